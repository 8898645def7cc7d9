"""What every regressor says about itself: intervals, unusual curves, suspect rows and its error."""

from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from .._checks import check_count
from ..errors import warn
from ..neighbors import Neighborhoods, Reach, search
from .core import RegressorCore
from .inputs import Rows
from .novelty import novelty
from .shapes import Shapes, learn_shapes
from .trust import Calibration
from .validation import error_summary

# Times the median and the 90% quantile of error over expected error. For normal errors both are 3.4 standard
# deviations; the second keeps the list short where large errors are usual.
_ODD_RESPONSE = np.array([5.0, 2.05])


class CurveRegressor(RegressorCore):
    """The base of all regressors. A subclass also puts its choices into words, in `_describe`."""

    def _describe(self, response: int) -> str:
        raise NotImplementedError

    @property
    def _lowest_response(self) -> float:
        return -np.inf

    def _after_fit(self, X: np.ndarray, rows: Rows) -> None:
        self._warn_of_ruling_row(rows)
        # Most fits are never asked for diagnostics, so learning the shapes waits.
        self.curves_ = X.copy() if self.schema_.is_one_curve else None

    def _warn_of_ruling_row(self, rows: Rows) -> None:
        training = self.training_
        if "_validation" in vars(self) and training.holdout.n_groups >= 30:
            squares = training.shares * (training.responses - self._validation.held_out) ** 2
            is_real = squares > 1e-6 * training.responses.var(axis=0)
            rules = (is_real & (squares > 0.8 * squares.sum(axis=0))).any(axis=1)
            if rules.any() and np.ptp(training.responses):
                warn(
                    f"Over 80% of the validation error comes from {rows.label(training.positions[rules])}, which "
                    "therefore steers the fit: check its curve and its reference value."
                )

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.of(self._space, self.training_, self._validation.held_out)

    def _locate(self, rows: Rows) -> np.ndarray:
        return self._once(rows, "points", self.semimetric_.transform)

    def _assess(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        points = self._locate(rows)
        return self._once(
            rows, "assessed", lambda _: self._calibration.assess(self._space, points, self.training_)
        )

    def predict_interval(self, X: Any, level: float = 90, grid: Any = None) -> np.ndarray:
        """Conformal prediction intervals as (rows, 2), or (rows, responses, 2); `level` is in per cent."""
        rows = self.prepare(X, grid)
        half_widths = np.hstack(
            [part._calibration.factor(level, part.training_) * part._assess(rows)[0] for part in self._parts]
        )
        centres = self._predict_rows(rows)[0]
        bounds = np.stack([centres - half_widths, centres + half_widths], axis=-1)
        return self._shaped(np.maximum(bounds, self._lowest_response))

    def diagnose(self, X: Any, grid: Any = None) -> pd.DataFrame:
        """For each row: is the curve `unusual` (its `novelty` is over 1, as for about 1% of ordinary curves),
        was its neighbourhood `widened`, and how many of its points were `interpolated`."""
        rows = self.prepare(X, grid)
        scores = self._novelty(rows)
        columns = {"unusual": scores > 1, "novelty": scores, "widened": self._predict_rows(rows)[1]}
        return pd.DataFrame(columns | {"interpolated": rows.gaps}, index=rows.index)

    def _novelty(self, rows: Rows) -> np.ndarray:
        # The part with the most rows knows best what curves look like, and asking one keeps false alarms at 1%.
        part = max(self._parts, key=lambda each: len(each.training_))
        return novelty(part._strangeness(rows), part._training_strangeness()[part.training_.holdout.firsts])

    def _training_strangeness(self) -> np.ndarray:
        isolation = self._calibration.isolation[:, None]
        return isolation if self._shapes is None else np.hstack([isolation, self._shapes[1]])

    def _strangeness(self, rows: Rows) -> np.ndarray:
        isolation = self._assess(rows)[1][:, None]
        return (
            isolation
            if self._shapes is None
            else np.hstack([isolation, self._shapes[0].strangeness(rows.values)])
        )

    @cached_property
    def _shapes(self) -> tuple[Shapes, np.ndarray] | None:
        curves = self.curves_
        if curves is None:
            return None
        self.training_.require_holdout()
        shapes, self.curves_ = learn_shapes(curves, self.training_.holdout), None
        return shapes

    def nearest(self, X: Any, n_nearest: int = 5, grid: Any = None) -> pd.DataFrame:
        """Each row's nearest training samples: `row`, `response`, `rank`, `id`, `distance` and `measured`."""
        check_count("n_nearest", n_nearest)
        rows, tables = self.prepare(X, grid), []
        for name, part, column in self._by_response():
            count = min(n_nearest, len(part.training_))
            nearest = partial(Neighborhoods.nearest, count=count)
            tiles = search(part._space, part._locate(rows), Reach(count), nearest)
            index, distances = (np.concatenate(each).ravel() for each in zip(*tiles, strict=True))
            table = {
                "row": np.repeat(rows.index, count),
                "response": name,
                "rank": np.tile(np.arange(1, count + 1), len(rows.values)),
                "id": part.training_.ids[index],
                "distance": distances,
                "measured": part.training_.responses[index, column],
            }
            tables.append(pd.DataFrame(table))
        return pd.concat(tables, ignore_index=True)

    def held_out(self, level: float | None = None) -> pd.DataFrame:
        """Each training row as validation saw it: `response`, `id`, `position` in X, `measured`, `predicted`,
        whether it has an `odd_curve` or an `odd_response`, and with `level`, the interval `lo` to `hi`."""
        tables = []
        for name, part, column in self._by_response():
            training, calibration, strangeness = (
                part.training_,
                part._calibration,
                part._training_strangeness(),
            )
            predicted, ratios = part._validation.held_out[:, column], calibration.ratios[:, column]
            is_real = calibration.errors[:, column] > 1e-9 * np.abs(training.responses[:, column]).max()
            table = {
                "response": name,
                "id": training.ids,
                "position": training.positions,
                "measured": training.responses[:, column],
                "predicted": predicted,
                "odd_curve": novelty(strangeness, strangeness[training.holdout.firsts]) > 1,
                "odd_response": is_real & (ratios > max(np.quantile(ratios, [0.5, 0.9]) * _ODD_RESPONSE)),
            }
            if level is not None:
                half_widths = calibration.factor(level, training)[column] * calibration.expected[:, column]
                table |= {
                    "lo": np.maximum(predicted - half_widths, self._lowest_response),
                    "hi": predicted + half_widths,
                }
            tables.append(pd.DataFrame(table | part._held_out_extras()))
        return pd.concat(tables, ignore_index=True)

    def _held_out_extras(self) -> dict[str, np.ndarray]:
        return {}

    def suspects(self) -> pd.DataFrame:
        """The rows of `held_out` that deserve a second look. The model keeps them all."""
        table = self.held_out()
        return table[table["odd_curve"] | table["odd_response"]].reset_index(drop=True)

    def summary(self) -> pd.DataFrame:
        """A row a response: `n` rows used, the `rmse`, `r2`, `bias` and `rpd` to expect on new samples, and
        the `model` in words."""
        return pd.DataFrame(
            [part._summary(column) for _, part, column in self._by_response()], index=self.response_names_
        )

    def _summary(self, response: int) -> dict[str, Any]:
        measured, predicted = self.training_.responses[:, response], self._validation.held_out[:, response]
        errors = error_summary(measured, predicted, self.training_.evidence)
        return {"n": len(measured), **errors, "model": self._describe(response)}
