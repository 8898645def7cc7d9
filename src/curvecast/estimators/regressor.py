"""What every regressor says: predictions, intervals, unusual curves, suspect rows and its error."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import MultiOutputMixin, RegressorMixin

from .._checks import levels_of
from ..errors import CurvecastError, warn
from ..trust import AssessedFit, error_summary
from ..trust.suspects import odd_responses, ruling_rows
from .base import CurveEstimator
from .fitted import FittedModel
from .inputs import Rows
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

        Rows with a missing y, or a weight of 0, are left out. Rows with equal `groups` (replicate scans) are
        held out together in validation, as identical curves are. Where `censored` is true, y is only a
        lower bound: the other rows then take inverse Kaplan-Meier weights.
        """
        return self._fit(X, y, sample_weight=sample_weight, groups=groups, censored=censored)

    def _read_target(self, y: Any, rows: Rows) -> tuple[Numbers, np.ndarray]:
        return Numbers.read(y, rows)

    def _notes(self, fitted: FittedModel) -> list[str]:
        notes, samples = [], fitted.samples
        for part in fitted.parts:
            if part.fit.validation is not None:
                ruling = part.training.positions[ruling_rows(part.fit.validation.held_out, part.training)]
                if len(ruling):
                    notes.append(
                        f"Over 80% of the validation error comes from {samples.label(ruling)}, which therefore "
                        "steers the fit: check its curve and its reference value."
                    )
        return notes

    def predict(self, X: Any, grid: Any = None) -> np.ndarray:
        """Predict the response. Curves on another grid (numeric column names, or `grid`) are resampled."""
        rows = self.prepare(X, grid)
        values, widened = self._predictions(rows)
        if widened.any():
            warn(
                f"Too few training curves lie in the neighbourhood of {rows.label(widened)}: used the nearest ones."
            )
        return self.fit_.target.shaped(values)

    def predict_interval(self, X: Any, level: Any = 90, grid: Any = None) -> np.ndarray:
        """Conformal prediction intervals as (rows, 2), or (rows, responses, 2).

        `level` is in per cent. A list of levels adds an axis before the last.
        """
        levels, rows = _some_levels(level), self.prepare(X, grid)
        by_level = [np.hstack([self._bounds(rows, part, one) for part in self.fit_.parts]) for one in levels]
        return self.fit_.target.shaped(by_level[0] if np.isscalar(level) else np.stack(by_level, axis=2))

    def _bounds(self, rows: Rows, part: AssessedFit, level: float) -> np.ndarray:
        scale, points = part.error_scale, self._points(rows, part)
        expected = self._once(rows, part, "expected", lambda _: scale.expected_at(part.fit.embedding, points))
        return part.bounds(self._prediction(rows, part).values, expected, level)

    def diagnose(self, X: Any, grid: Any = None) -> pd.DataFrame:
        """For each row: is the curve `unusual` (its `novelty` is over 1, as for about 1% of ordinary curves),
        was its neighbourhood `widened`, and how many of its points were `interpolated`."""
        rows = self.prepare(X, grid)
        scores = self._novelty(rows).max(axis=1)
        columns = {"unusual": scores > 1, "novelty": scores, "widened": self._predictions(rows).widened}
        return pd.DataFrame(columns | {"interpolated": rows.gaps}, index=rows.index)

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
        whether it has an `odd_curve` or an `odd_response`, and with `level`, the interval `lo` to `hi`.

        A list of levels gives `lo-80`, `hi-80` and so on.
        """
        frames = []
        for name, part, column in self._fitted.by_response():
            training, predicted = part.training, part.validation.held_out
            columns = {
                "response": name,
                "id": self.fit_.samples.index[training.positions],
                "position": training.positions,
                "measured": training.responses[:, column],
                "predicted": predicted[:, column],
                "odd_curve": part.novelty.training_scores(part.fit.embedding).max(axis=1) > 1,
                "odd_response": odd_responses(part.error_scale, training)[:, column],
            }
            for one in [] if level is None else _some_levels(level):
                ending = "" if np.isscalar(level) else f"-{one:g}"
                bounds = part.bounds(predicted, part.error_scale.expected, one)[:, column]
                columns |= {f"lo{ending}": bounds[:, 0], f"hi{ending}": bounds[:, 1]}
            if part.fit.baseline is not None:
                columns["pls"] = part.fit.baseline.held_out[:, column]
            frames.append(pd.DataFrame(columns))
        return pd.concat(frames, ignore_index=True)

    def suspects(self) -> pd.DataFrame:
        """The rows of `held_out` that deserve a second look. The model keeps them all."""
        rows = self.held_out()
        return rows[rows["odd_curve"] | rows["odd_response"]].reset_index(drop=True)

    def summary(self) -> pd.DataFrame:
        """A row a response: `n` rows used, the `rmse`, `r2`, `bias` and `rpd` to expect on new samples, and
        the `model` in words."""
        rows = [_summary(part, column) for _, part, column in self._fitted.by_response()]
        return pd.DataFrame(rows, index=self.response_names_)

    @property
    def response_names_(self) -> list[str]:
        return list(self._fitted.target.names)

    @property
    def n_missing_(self) -> Any:
        counts = np.isnan(self._fitted.samples.responses).sum(axis=0)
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
        if len(self._fitted.parts) > 1:
            return [model.cv_results_ for model in self.estimators_]
        candidates, shaped = self.fit_.parts[0].validation.candidates, self.fit_.target.shaped
        return {
            name: (shaped(values) if values.ndim == 2 else values).copy()
            for name, values in candidates.items()
        }


def _summary(part: AssessedFit, column: int) -> dict[str, Any]:
    measured, evidence, baseline = (
        part.training.responses[:, column],
        part.training.evidence,
        part.fit.baseline,
    )
    errors = error_summary(measured, part.validation.held_out[:, column], evidence)
    row = {"n": len(measured), **errors, "model": part.fit.describe(column)}
    if baseline is not None:
        errors = error_summary(measured, baseline.held_out[:, column], evidence)
        row |= {f"pls_{name}": value for name, value in errors.items()} | {"pls_model": baseline.description}
    return row


def _some_levels(level: Any) -> list[float]:
    levels = levels_of(level)
    if not levels:
        raise CurvecastError("level is empty: give a percentage such as 90, or a list of them.")
    return levels
