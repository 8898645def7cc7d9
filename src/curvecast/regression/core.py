"""What every regressor does around its own fit: input, missing responses, and several responses."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._state import build_derived, derived, stored_attributes
from ..errors import CurvecastError, warn
from ..fits.censoring import censoring_weights
from ..neighbors import Space
from ..selection import Holdout
from ..semimetrics import Precomputed, Semimetric, as_semimetric
from ..semimetrics.grids import Columns
from .inputs import Rows, Schema
from .training import Training, as_flags, as_group_codes, as_responses, as_weights, response_names
from .validation import Validation


class RegressorCore(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Fitting and predicting, up to the model's own part.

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

    def _after_fit(self, X: np.ndarray, rows: Rows) -> None:
        """The last look at the training curves."""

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
            used &= weights > 0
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
        self._after_fit(X, rows)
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

    def prepare(self, X: Any, grid: Any = None) -> Rows:
        """Check and match new rows once. Methods that are given the result as X share their work on it."""
        self._require_fit()
        if not isinstance(X, Rows):
            rows = self.schema_.rows(X, grid, type(self).__name__)
            rows.results["schema"] = self.schema_
            return rows
        if X.results.get("schema") is not self.schema_ or grid is not None:
            raise CurvecastError(
                "These rows were prepared for another fit or grid: pass the curves themselves."
            )
        return X

    def _values(self, rows: Rows) -> np.ndarray:
        return rows.values[:, self.training_.positions] if self.schema_.is_precomputed else rows.values

    def _predict_rows(self, rows: Rows) -> tuple[np.ndarray, np.ndarray]:
        results = [part._once(rows, "predictions", part._predict) for part in self._parts]
        return np.hstack([result[0] for result in results]), np.any([result[1] for result in results], axis=0)

    def _once(self, rows: Rows, name: str, work: Callable[[np.ndarray], Any]) -> Any:
        """What `work` makes of the rows' values, remembered for as long as the rows are."""
        key = (id(self.training_), name)
        if key not in rows.results:
            rows.results[key] = work(self._values(rows))
        return rows.results[key]

    def _shaped(self, by_response: np.ndarray) -> np.ndarray:
        return by_response[:, 0] if self.is_flat_ else by_response

    def predict(self, X: Any, grid: Any = None) -> np.ndarray:
        """Predict the response. Curves on another grid (numeric column names, or `grid`) are resampled."""
        rows = self.prepare(X, grid)
        predictions, widened = self._predict_rows(rows)
        if widened.any():
            warn(
                f"Too few training curves lie in the neighbourhood of {rows.label(widened)}: used the nearest ones."
            )
        return self._shaped(predictions)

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
