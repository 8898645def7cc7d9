"""Scatter correction: each curve loses its own baseline and gain."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .._checks import check_choice
from .._state import saveable
from ..errors import CurvecastError, listing
from .grids import Columns, column_names

SCATTER_METHODS = ("snv", "msc", "detrend")


@saveable
class ScatterCorrection(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Scatter correction as a `Pipeline` step. Semi-metrics on curves apply it through their `scatter=`.

    Parameters
    ----------
    method : "snv", "msc" or "detrend"
        Standard normal variate: subtract the curve's mean, divide by its standard deviation. Multiplicative
        scatter correction: fit a + b × (the mean training curve), subtract a, divide by b. Detrend: SNV, then
        subtract the least-squares parabola. A flat curve has no shape, and becomes flat again.
    grid : array, optional
        The abscissae, for the parabola.
    """

    n_features_in_: int
    reference_: np.ndarray
    parabolas_: np.ndarray

    def __init__(self, method: str = "snv", grid: Any = None):
        self.method = method
        self.grid = grid

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("scatter correction", self.method, SCATTER_METHODS)
        names = column_names(X)
        X = self._validated(X, reset=True)
        self.reference_ = self.parabolas_ = np.empty(0)
        if self.method == "msc":
            self.reference_ = X.mean(axis=0)
        if self.method == "detrend":
            grid = Columns.of(np.zeros(X.shape[1], bool), names, self.grid).curve_grid()
            self.parabolas_ = np.linalg.qr(np.vander((grid - grid.mean()) / (np.ptp(grid) or 1.0), 3))[0]
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.correct(self._validated(X, reset=False))

    def _validated(self, X: Any, reset: bool) -> np.ndarray:
        X = validate_data(self, X, dtype=np.float64, reset=reset, ensure_all_finite=False)
        broken = np.flatnonzero(~np.isfinite(X).all(axis=1))
        if len(broken):
            raise CurvecastError(
                f"Row {listing(broken)} (counting from 0) holds NaN or infinity. Mend it, or correct scatter "
                "inside the regressor, which interpolates gaps: semimetric=L2(scatter='snv')."
            )
        return X

    def correct(self, curves: np.ndarray) -> np.ndarray:
        """`transform`, for a float array that is already checked."""
        levels = curves.mean(axis=1, keepdims=True)
        shapes = curves - levels
        gains = np.sqrt(np.einsum("ij,ij->i", shapes, shapes) / max(curves.shape[1] - 1, 1))[:, None]
        is_flat = gains <= 1e-14 * np.abs(levels)
        if self.method == "msc":
            reference = self.reference_ - self.reference_.mean()
            gains = (shapes @ reference)[:, None] / (reference @ reference or 1.0)
        shapes /= np.where(is_flat | (gains == 0), np.inf, gains)
        if self.method == "msc":
            shapes += self.reference_.mean()
        if self.method == "detrend":
            shapes -= (shapes @ self.parabolas_) @ self.parabolas_.T
        return shapes
