"""Semi-metrics that know nothing of the grid."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from .._state import saveable
from ..errors import CurvecastError, listing
from .base import Semimetric, robust_centre
from .grids import Columns
from .spaces import PrecomputedSpace, Space


class Columnwise(Semimetric):
    """A semi-metric that serves separate measurements as well as curves."""

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        return super().curve_positions(columns) if columns.may_be_curve else []

    def transform(self, X: Any) -> np.ndarray:
        X = self.matched(X)
        if np.isnan(X.sum()):
            rows, columns = (np.flatnonzero(np.isnan(X).any(axis=axis)) for axis in (1, 0))
            raise CurvecastError(
                f"Column {self.columns_.label(columns)} is missing in row {listing(rows)} (counting from 0): "
                "fill it in, or use 'gower', which allows missing cells."
            )
        return X


@saveable
class Euclidean(Columnwise):
    """d² = Σ (a - b)² over the columns."""

    centre_: np.ndarray

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        super()._fit(X, y)
        self.centre_ = robust_centre(X)

    def transform(self, X: Any) -> np.ndarray:
        return super().transform(X) - self.centre_


class Pairwise(Semimetric):
    """A semi-metric without coordinates."""

    @property
    def has_coordinates(self) -> bool:
        return False


@saveable
class Manhattan(Pairwise, Columnwise):
    """d = Σ |a - b| over the columns."""

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return np.square(cdist(A, B, "cityblock"))


class Function(Pairwise):
    """A user's ``function(A, B)``, which gives the matrix of distances between the rows of two arrays.

    It is called on blocks of rows, from several threads. A model that holds one cannot be saved.
    """

    def __init__(self, function: Callable[[np.ndarray, np.ndarray], np.ndarray]):
        self.function = function

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        distances = np.asarray(self.function(A, B), dtype=float)
        if distances.shape != (len(A), len(B)):
            raise CurvecastError(
                f"The semi-metric function must return a row for each of A's {len(A)} rows and a column for "
                f"each of B's {len(B)}, but it returned shape {distances.shape}."
            )
        if not (np.isfinite(distances) & (distances >= 0)).all():
            raise CurvecastError(
                "The semi-metric function returned NaN, infinite or negative distances: mend it."
            )
        return np.square(distances)


@saveable
class Precomputed(Pairwise):
    """X holds distances: square and symmetric in `fit`; a column for each training row in `predict`."""

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        super()._fit(X, y)
        X = self.transform(X)
        tolerance = 1e-6 * X.max()
        wrong = (np.diagonal(X) > tolerance) | (np.abs(X - X.T).max(axis=1) > tolerance)
        if wrong.any():
            raise CurvecastError(
                "Precomputed distances must be symmetric with a zero diagonal, but are not so in row "
                f"{listing(np.flatnonzero(wrong))} (counting from 0): pass distances, not similarities."
            )

    def transform(self, X: Any) -> np.ndarray:
        X = self.matched(X)
        wrong = np.flatnonzero(~(X >= 0).all(axis=1))
        if len(wrong):
            raise CurvecastError(
                f"Row {listing(wrong)} (counting from 0) holds NaN or a negative number. Negative values in "
                "data cannot be distances, and none may be missing: mend them."
            )
        return X

    def space(self, points: np.ndarray) -> Space:
        return PrecomputedSpace(points)

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        return []
