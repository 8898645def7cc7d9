"""What every regressor does around its own fit: input, missing responses, intervals and diagnostics."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._checks import check_count
from .._state import build_derived, derived, saveable, stored_attributes
from ..errors import CurvecastError, warn
from ..fits.censoring import censoring_weights
from ..neighbors import Neighborhoods, Reach, Space, search
from ..selection import Holdout
from ..semimetrics import Precomputed, Semimetric, as_semimetric
from ..semimetrics.grids import Columns
from .inputs import Rows, Schema
from .novelty import novelty
from .training import Training, as_flags, as_group_codes, as_responses, as_weights, response_names
from .trust import Calibration, error_summary

_ODD_RESPONSE = 5.0  # times the median ratio of error to expected error: 3.4 standard deviations if normal


@saveable
@dataclass
class Validation:
    """Every candidate's score, and each training row's prediction from the other rows, selection included."""

    table: dict[str, np.ndarray]
    held_out: np.ndarray


class CurveRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """The base of all regressors.

    A subclass fits checked arrays in `_fit`, predicts them in `_predict`, and validates itself in
    `_validate`. `_fit` also sets `semimetric_` and `points_`, by which curves count as near or unusual.
    """

    _shares_fit: ClassVar[bool] = False  # whether one fit serves several responses on the same rows
    _choices: ClassVar[tuple[str, ...]] = ()  # the attributes that say what was chosen

    grid: Any
    semimetric_: Semimetric
    points_: np.ndarray
    training_: Training

    def _check_parameters(self) -> None:
        """Refuse wrong parameters before any data is read."""

    def _check_responses(self, responses: np.ndarray, used: np.ndarray, rows: Rows) -> None:
        """Refuse responses that this model cannot use."""

    def _semimetrics(self) -> list[Semimetric]:
        return [as_semimetric(getattr(self, "semimetric", "l2"))]

    def _fit(self, X: np.ndarray) -> None:
        raise NotImplementedError

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Predictions as (rows, responses), and which rows had their neighbourhood widened."""
        raise NotImplementedError

    def _validate(self) -> Validation:
        raise NotImplementedError

    def _describe(self, response: int) -> str:
        raise NotImplementedError

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, censored: Any = None
    ) -> Self:
        """Learn from curves X, one a row, and responses y, one column or several.

        Rows with a missing y, or a weight of 0, are left out. Rows with equal `groups` (replicate scans) are
        held out together in validation, as identical curves are. Where `censored` is true, y is only a
        lower bound: the other rows then take inverse Kaplan-Meier weights.
        """
        self._forget()
        try:
            self._fit_inputs(X, y, sample_weight, groups, censored)
        except BaseException:
            self._forget()  # half a fit must not pass for a model
            raise
        return self

    def _forget(self) -> None:
        for name in list(vars(self)):
            if name.endswith("_") or isinstance(getattr(type(self), name, None), cached_property):
                delattr(self, name)

    def _fit_inputs(self, X: Any, y: Any, sample_weight: Any, groups: Any, censored: Any) -> None:
        self._check_parameters()
        self.schema_, rows = Schema.learn(X, self.grid, self._semimetrics())
        if self.schema_.is_precomputed and rows.values.shape[0] != rows.values.shape[1]:
            raise CurvecastError(
                f"Precomputed distances must be a square matrix in fit; got {rows.values.shape}."
            )
        responses = as_responses(y, rows)
        self.is_flat_ = responses.ndim == 1
        responses = responses.reshape(len(responses), -1)
        self.response_names_ = response_names(y, responses.shape[1])
        self.n_features_in_ = rows.values.shape[1]
        if all(isinstance(name, str) for name in getattr(X, "columns", [None])):
            self.feature_names_in_ = np.array(self.schema_.columns.names, dtype=object)
        self.interpolated_rows_ = np.flatnonzero(rows.gaps)
        if censored is not None and responses.shape[1] > 1:
            raise CurvecastError("censored describes one response: fit each censored response on its own.")
        flags = None if censored is None else as_flags(censored, rows)
        self._fit_responses(
            rows, responses, as_weights(sample_weight, rows), as_group_codes(groups, rows), flags
        )

    def _fit_responses(
        self, rows: Rows, responses: np.ndarray, weights: np.ndarray, groups: Any, censored: np.ndarray | None
    ) -> None:
        missing = np.isnan(responses)
        self.n_missing_ = self._each(missing.sum(axis=0))
        if responses.shape[1] > 1 and not (self._shares_fit and (missing == missing[:, :1]).all()):
            self.estimators_ = [self._part(name) for name in self.response_names_]
            for column, part in enumerate(self.estimators_):
                part._fit_responses(rows, responses[:, [column]], weights, groups, None)
            for name in self._choices:
                chosen = [getattr(part, name) for part in self.estimators_]
                setattr(self, name, None if chosen[0] is None else np.array(chosen))
            return
        used = ~missing[:, 0] & (weights > 0)
        if censored is not None and used.any():
            weights[used] *= censoring_weights(responses[used, 0], censored[used], weights[used])
            used &= ~censored
        if used.sum() < 2:
            raise CurvecastError(
                f"{used.sum()} sample of the {len(used)} has a known {self.response_names_[0]!r} (not NaN, censored "
                "or of weight 0), and a fit needs at least 2: add rows with reference values."
            )
        self._check_responses(responses, used, rows)
        X = rows.values if used.all() else rows.values[used]
        if self.schema_.is_precomputed and not used.all():
            X = X[:, used]
        holdout = Holdout.of(
            X,
            responses[used],
            None if groups is None else groups[used],
            getattr(self, "group_duplicates", True),
            getattr(self, "gap", 0),
        )
        self.training_ = Training(
            responses[used], weights[used], holdout, np.flatnonzero(used), rows.index[used]
        )
        self._fit(X)
        build_derived(self)  # now, because scikit-learn expects predict to leave a model unchanged

    def _fit_as_member(self, X: np.ndarray, training: Training) -> Self:
        """Fit one response on arrays that another regressor has checked, as a member of it."""
        self.schema_ = Schema(Columns.of(np.zeros(X.shape[1], bool)), {}, [], False)
        self.is_flat_, self.response_names_, self.training_ = True, ["y"], training
        self._fit(X)
        return self

    def _part(self, name: str) -> Self:
        """An unfitted copy for one response, that reads X as this model does."""
        part = clone(self)
        part.schema_, part.n_features_in_ = self.schema_, self.n_features_in_
        part.is_flat_, part.response_names_ = True, [name]
        return part

    def _each(self, values: np.ndarray) -> Any:
        """A value for each response; a plain number if y was one-dimensional."""
        return values[0].item() if self.is_flat_ else values

    def _require_fit(self) -> None:
        if not self.__sklearn_is_fitted__():  # asked first, because scikit-learn's own check is slow
            check_is_fitted(self)

    @property
    def _parts(self) -> list[Self]:
        """The models that hold the fit: this one, or one for each response."""
        self._require_fit()
        return getattr(self, "estimators_", [self])

    def _by_response(self) -> Iterator[tuple[str, Self, int]]:
        for part in self._parts:
            for column, name in enumerate(part.response_names_):
                yield name, part, column

    def _rows(self, X: Any, grid: Any) -> Rows:
        self._require_fit()
        return self.schema_.rows(X, grid, type(self).__name__)

    def _values(self, rows: Rows) -> np.ndarray:
        return rows.values[:, self.training_.positions] if self.schema_.is_precomputed else rows.values

    def _locate(self, rows: Rows) -> np.ndarray:
        return self.semimetric_.transform(self._values(rows))

    def _predict_rows(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        results = [part._predict(part._values(rows)) for part in self._parts]
        return np.hstack([result[0] for result in results]), np.any([result[1] for result in results], axis=0)

    def _shaped(self, by_response: np.ndarray) -> np.ndarray:
        return by_response[:, 0] if self.is_flat_ else by_response

    def predict(self, X: Any, grid: Any = None) -> np.ndarray:
        """Predict the response. Curves on another grid (numeric column names, or `grid`) are resampled."""
        rows = self._rows(X, grid)
        predictions, widened = self._predict_rows(rows)
        if widened.any():
            warn(
                f"Too few training curves lie in the neighbourhood of {rows.label(widened)}: used the nearest ones."
            )
        return self._shaped(predictions)

    def predict_interval(self, X: Any, level: float = 90, grid: Any = None) -> np.ndarray:
        """Conformal prediction intervals as (rows, 2), or (rows, responses, 2); `level` is in per cent."""
        rows = self._rows(X, grid)
        half_widths = np.hstack(
            [
                part._calibration.factor(level, part.training_)
                * part._calibration.assess(part._space, part._locate(rows), part.training_)[0]
                for part in self._parts
            ]
        )
        centres = self._predict_rows(rows)[0]
        return self._shaped(np.stack([centres - half_widths, centres + half_widths], axis=-1))

    def diagnose(self, X: Any, grid: Any = None) -> pd.DataFrame:
        """For each row: is the curve `unusual` (its `novelty` is over 1, as for about 1% of ordinary curves),
        was its neighbourhood `widened`, and how many of its points were `interpolated`."""
        rows = self._rows(X, grid)
        scores = self._novelty(rows)
        columns = {"unusual": scores > 1, "novelty": scores, "widened": self._predict_rows(rows)[1]}
        return pd.DataFrame(columns | {"interpolated": rows.gaps}, index=rows.index)

    def _novelty(self, rows: Rows) -> np.ndarray:
        # The part with the most rows knows best what curves look like, and asking one keeps false alarms at 1%.
        part = max(self._parts, key=lambda each: len(each.training_))
        return novelty(part._strangeness(rows), part._training_strangeness())

    def _training_strangeness(self) -> np.ndarray:
        return self._calibration.isolation[:, None]

    def _strangeness(self, rows: Rows) -> np.ndarray:
        return self._calibration.assess(self._space, self._locate(rows), self.training_)[1][:, None]

    def nearest(self, X: Any, n_nearest: int = 5, grid: Any = None) -> pd.DataFrame:
        """Each row's nearest training samples: `row`, `response`, `rank`, `id`, `distance` and `measured`."""
        check_count("n_nearest", n_nearest)
        rows, tables = self._rows(X, grid), []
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
                "odd_curve": novelty(strangeness, strangeness) > 1,
                "odd_response": is_real & (ratios > _ODD_RESPONSE * np.median(ratios)),
            }
            if level is not None:
                half_widths = calibration.factor(level, training)[column] * calibration.expected[:, column]
                table |= {"lo": predicted - half_widths, "hi": predicted + half_widths}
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
        errors = error_summary(measured, predicted, self.training_.weights)
        return {"n": len(measured), **errors, "model": self._describe(response)}

    @property
    def cv_results_(self) -> Any:
        """Each candidate's parameters and `score` (lower is better), as a dict of arrays. A list of such dicts
        if the responses were fitted one by one (see `estimators_`)."""
        tables = [
            {
                name: self._shaped(column) if column.ndim == 2 else column
                for name, column in part._validation.table.items()
            }
            for part in self._parts
        ]
        return tables if "estimators_" in vars(self) else tables[0]

    @cached_property
    def _validation(self) -> Validation:
        """Made by `_fit` when there is something to choose, else on first use."""
        self.training_.require_holdout()
        return self._validate()

    @cached_property
    def _calibration(self) -> Calibration:
        return Calibration.of(self._space, self.training_, self._validation.held_out)

    @derived
    def _space(self) -> Space:
        return self.semimetric_.space(self.points_)

    def __getstate__(self) -> dict[str, Any]:
        kept = stored_attributes(self)
        return {
            name: value
            for name, value in super().__getstate__().items()
            if name in kept or name not in vars(self)
        }

    def __sklearn_is_fitted__(self) -> bool:
        return "schema_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        given = getattr(self, "semimetric", None)
        is_precomputed = isinstance(given, Precomputed) or (
            isinstance(given, str) and given.lower() == "precomputed"
        )
        tags.input_tags.pairwise = tags.input_tags.positive_only = is_precomputed
        tags.input_tags.allow_nan = not is_precomputed
        return tags
