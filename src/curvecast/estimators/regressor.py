"""What every regressor says: predictions, intervals, unusual curves, suspect rows and its error."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import MultiOutputMixin, RegressorMixin

from .._checks import levels_of
from ..errors import CurvecastError
from ..trust import AssessedFit, error_summary
from .base import CurveEstimator
from .fitted import FittedModel
from .flags import Flags
from .held_out import held_out_rows
from .inputs import Rows
from .notes import constant_notes, gross_error_notes
from .samples import Samples
from .targets import Numbers


def chosen(name: str) -> Any:
    """The attribute for one of the fits' `choices`. If y had columns, it is an array with a row for each."""

    def gather(model: "CurveRegressor") -> Any:
        choices = [part.fit.choices(column) for _, part, column in model._fitted.by_response()]
        if name not in choices[0]:
            raise AttributeError(f"This fit has no {name}.")
        values = [each[name] for each in choices]
        return values[0] if model.fit_.target.is_flat or values[0] is None else np.array(values)

    return property(gather)


class CurveRegressor(MultiOutputMixin, RegressorMixin, CurveEstimator):
    """The base of all regressors."""

    kind = "regressor"

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, censored: Any = None
    ) -> Self:
        """Learn from curves X, one a row, and responses y, one column or several.

        Rows with a missing y, or a weight of 0, are left out. Rows with equal `groups` (replicate scans, or
        batches) are held out together in validation; without `groups`, replicates are found. Where `censored`
        is true, y is only a lower bound: the other rows then take inverse Kaplan-Meier weights.
        """
        return self._fit(X, y, sample_weight=sample_weight, groups=groups, censored=censored)

    def _read_target(self, y: Any, rows: Rows) -> tuple[Numbers, np.ndarray]:
        return Numbers.read(y, rows)

    def _notes(self, fitted: FittedModel) -> list[str]:
        return [*gross_error_notes(fitted), *constant_notes(fitted)]

    def _flags(self, rows: Rows) -> Flags:
        flags = super()._flags(rows)
        for name, part, column in self.fit_.by_response():
            values, measured = self._prediction(rows, part).values, part.training.responses[:, column]
            # The limits are never narrower than the measured range, and may take a validation to find.
            if values[:, column].min() < measured.min() or values[:, column].max() > measured.max():
                sides = part.limits.sides(values)[:, column]
                calibrated = f"its calibrated range ({measured.min():.4g} to {measured.max():.4g})"
                flags = flags.adding(sides < 0, f"{name} below {calibrated}")
                flags = flags.adding(sides > 0, f"{name} above {calibrated}")
        return flags

    def predict(self, X: Any, grid: Any = None) -> np.ndarray:
        """Predict the response. Curves on another grid (numeric column names, or `grid`) are resampled.

        It warns of the rows that `diagnose` calls unusual.
        """
        rows = self.prepare(X, grid)
        self._warn_of_doubts(rows)
        return self.fit_.target.shaped(self._predictions(rows).values)

    def predict_interval(self, X: Any, level: Any = 90, grid: Any = None) -> np.ndarray:
        """Conformal prediction intervals as (rows, 2), or (rows, responses, 2).

        `level` is in per cent. A list of levels adds an axis before the last.
        """
        levels, rows = _some_levels(level), self.prepare(X, grid)
        by_level = [np.hstack([self._bounds(rows, part, one) for part in self.fit_.parts]) for one in levels]
        self._warn_of_doubts(rows)
        return self.fit_.target.shaped(by_level[0] if np.isscalar(level) else np.stack(by_level, axis=2))

    def _bounds(self, rows: Rows, part: AssessedFit, level: float) -> np.ndarray:
        scale, points = part.error_scale, self._points(rows, part)
        expected = self._once(rows, part, "expected", lambda _: scale.expected_at(part.fit.embedding, points))
        return part.bounds(
            self._prediction(rows, part).values, expected, self._novelty(rows).max(axis=1), level
        )

    def nearest(self, X: Any, n_nearest: int = 5, grid: Any = None) -> pd.DataFrame:
        """Each row's nearest training samples: `row`, `response`, `rank`, `id`, `distance` and `measured`."""
        rows, frames = self.prepare(X, grid), []
        for name, part, column in self.fit_.by_response():
            frame, found = self._nearest(rows, part, n_nearest)
            frame.insert(1, "response", name)
            frames.append(frame.assign(measured=part.training.responses[found, column]))
        return pd.concat(frames, ignore_index=True)

    def held_out(self, level: Any = None) -> pd.DataFrame:
        """Each training row as validation saw it: `response`, `id`, `position` in X, `measured`, `predicted`,
        whether it has an `odd_curve` or an `odd_response` or was `set_aside`, and with `level`, the interval
        `lo` to `hi`.

        A list of levels gives `lo-80`, `hi-80` and so on.
        """
        endings = (
            {}
            if level is None
            else {"" if np.isscalar(level) else f"-{one:g}": one for one in _some_levels(level)}
        )
        frames = [
            held_out_rows(self._fitted.samples, *response, endings) for response in self._fitted.by_response()
        ]
        return pd.concat(frames, ignore_index=True)

    def summary(self) -> pd.DataFrame:
        """A row a response: `n` rows used, the `rmse`, `r2`, `bias` and `rpd` to expect on new samples, and
        the `model` in words."""
        rows = [_summary(self.fit_.samples, part, column) for _, part, column in self._fitted.by_response()]
        return pd.DataFrame(rows, index=self.response_names_)

    @property
    def response_names_(self) -> list[str]:
        return list(self._fitted.target.names)

    @property
    def n_missing_(self) -> Any:
        counts = np.isnan(self._fitted.samples.responses[self.fit_.samples.is_real]).sum(axis=0)
        return counts.item() if self.fit_.target.is_flat else counts

    @property
    def estimators_(self) -> list[Self]:
        """A model for each response, if they were fitted one by one."""
        if len(self._fitted.parts) == 1:
            raise AttributeError("One fit serves all responses, so there are no estimators_.")
        return [self.holding(model) for model in self.fit_.one_for_each_part]

    @property
    def cv_results_(self) -> Any:
        """Each candidate's parameters and `score` (lower is better), as a dict of arrays. A list of such dicts
        if the responses were fitted one by one (see `estimators_`)."""
        shaped = self._fitted.target.shaped
        results = [
            {
                name: (shaped(values) if values.ndim == 2 else values).copy()
                for name, values in part.validation.candidates.items()
            }
            for part in self.fit_.parts
        ]
        return results if len(results) > 1 else results[0]


def _summary(samples: Samples, part: AssessedFit, column: int) -> dict[str, Any]:
    measured, evidence, baseline = (
        part.training.responses[:, column],
        part.training.evidence,
        part.fit.baseline,
    )
    errors = error_summary(measured, part.validation.held_out[:, column], evidence)
    row = {
        "n": int(samples.is_real[part.training.positions].sum()),
        **errors,
        "model": part.fit.describe(column),
    }
    if baseline is not None:
        errors = error_summary(measured, baseline.held_out[:, column], evidence)
        row |= {f"pls_{name}": value for name, value in errors.items()} | {"pls_model": baseline.description}
    return row


def _some_levels(level: Any) -> list[float]:
    levels = levels_of(level)
    if not levels:
        raise CurvecastError("level is empty: give a percentage such as 90, or a list of them.")
    return levels
