"""Global distance-based linear regression."""

from typing import Any

import numpy as np

from .._runtime import map_in_threads
from .._state import saveable
from ..fits import Shrinkage
from ..fits.global_linear import Spectrum, features_of
from ..fits.local_linear import check_gram_size
from .base import CurveRegressor
from .settings import describe_setting, public_rank, setting_columns, shrinkage_of
from .validation import Validation

_AUTO_RANKS = np.array([*range(1, 21), 22, 25, 30, 35, 40, 50])
_AUTO_RIDGES = np.logspace(-10, 2, 25)
# Refitting without each group costs groups × one decomposition. Past this many operations, ten folds do.
_REFIT_BUDGET = 2e9


@saveable
class DistanceRegressor(CurveRegressor):
    """Weighted linear regression on the coordinates that the distances imply (Cuadras and Arenas).

    With coordinates (L2, derivatives, PCA, ...) this is weighted principal component or ridge regression, at
    any n. Otherwise it decomposes the n × n matrix of distances, and n is limited to 5,000.

    Parameters
    ----------
    semimetric : name, `Semimetric` or function
    rank, ridge
        As in `LocalLinearRegressor`.
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    rank_, ridge_, cv_results_
    n_folds_ : int
        After validation: the number of groups if it was leave-one-out, else 10.

    Examples
    --------
    >>> distances = [[0, 1, 3], [1, 0, 2], [3, 2, 0]]  # between the points 0, 1 and 3
    >>> model = DistanceRegressor("precomputed", rank=1).fit(distances, [0, 10, 30])
    >>> model.predict([[2, 1, 1]]).round(9)
    array([20.])
    """

    _choices = ("rank_", "ridge_")

    def __init__(
        self,
        semimetric: Any = "l2",
        rank: Any = None,
        ridge: Any = None,
        *,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.semimetric = semimetric
        self.rank = rank
        self.ridge = ridge
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _settings(self) -> Shrinkage:
        return shrinkage_of(self.rank, self.ridge, _AUTO_RANKS, _AUTO_RIDGES)

    def _fit(self, X: np.ndarray) -> None:
        training, settings, semimetric = self.training_, self._settings(), self._semimetrics()[0]
        if not semimetric.has_coordinates:
            check_gram_size(len(X), "The training set has", "use LocalLinearRegressor")
        self.semimetric_ = semimetric.fit(X, training.responses, self.schema_.columns)
        self.points_ = semimetric.own_points(X)
        features = features_of(self._space)
        spectrum = Spectrum(features, training.weights, not semimetric.has_coordinates)
        best = 0
        if len(settings.ranks) > 1 or semimetric.sees_response:
            training.require_holdout()
            self._validation = self._score(features, spectrum, X)
            best = self._validation.best
        self.rule_ = spectrum.rule(training.responses[:, 0], settings.only(best))
        self.rank_, self.ridge_ = public_rank(settings.ranks[best]), float(settings.ridges[best])

    def _validate(self) -> Validation:
        features = features_of(self._space)
        return self._score(
            features, Spectrum(features, self.training_.weights, not self.semimetric_.has_coordinates), None
        )

    def _score(self, features: np.ndarray, spectrum: Spectrum, X: np.ndarray | None) -> Validation:
        training, settings = self.training_, self._settings()
        y, holdout = training.responses[:, 0], training.holdout
        is_blind = not self.semimetric_.sees_response
        self.n_folds_ = holdout.n_groups
        if settings.is_plain_ridge and spectrum.is_euclidean and is_blind and holdout.suits_closed_form:
            predictions = spectrum.held_out_ridge(y, settings.ridges, holdout.groups)
        else:
            if not is_blind or holdout.n_groups * features.size * min(features.shape) > _REFIT_BUDGET:
                self.n_folds_ = min(10, holdout.n_groups)
            folds, predictions = holdout.folds(self.n_folds_), np.empty((len(y), len(settings.ranks)))
            refits = map_in_threads(lambda fold: self._refit(features, None if is_blind else X, *fold), folds)
            for (_, held), refit in zip(folds, refits, strict=True):
                predictions[held] = refit
        return Validation.of(setting_columns(settings), predictions, training)

    def _refit(
        self, features: np.ndarray, X: np.ndarray | None, kept: np.ndarray, held: np.ndarray
    ) -> np.ndarray:
        """Every setting's predictions for `held` from `kept`. Given X, the semi-metric is refitted too."""
        training, is_gram = self.training_, not self.semimetric_.has_coordinates
        if X is not None:
            blind = self._semimetrics()[0].fit(X[kept], training.responses[kept], self.schema_.columns)
            features = features_of(blind.space(blind.transform(X)))
        if is_gram:
            features = features.take(kept, axis=1)
        spectrum = Spectrum(features[kept], training.weights[kept], is_gram)
        rule = spectrum.rule(training.responses[kept, 0], self._settings())
        return rule.intercept + features[held] @ rule.slopes

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.rule_(self._space, self.semimetric_.own_points(X)), np.zeros(len(X), bool)

    def _drop_points(self) -> None:
        """With coordinates, predictions need the rule alone. The points can be far larger."""
        if self.semimetric_.has_coordinates:
            self.points_ = self.points_[:0].copy()
            del self._space

    def _describe(self, response: int) -> str:
        setting = describe_setting(np.inf if self.rank_ is None else self.rank_, self.ridge_)
        return f"global distance-based linear fit ({setting}) by {self.semimetric_!r}"
