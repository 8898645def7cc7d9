"""Semi-metrics on a few scores of the curves."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from .._checks import check_count
from .._state import saveable
from ..errors import CurvecastError
from .base import Semimetric
from .grids import Columns
from .names import as_semimetric

# Directions whose spread is under this share of the largest are rounding noise.
SPREAD_FLOOR = 1e-10


def principal_axes(centred: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The singular values above rounding noise, descending, and their directions, one a column."""
    step = max(4 * centred.shape[1], 2000)
    while len(centred) > 2 * centred.shape[1]:  # a block's triangular factor stands for it, in little memory
        centred = np.vstack(
            [np.linalg.qr(centred[first : first + step], mode="r") for first in range(0, len(centred), step)]
        )
    _, spreads, axes = np.linalg.svd(centred, full_matrices=False)
    kept = np.flatnonzero(spreads > SPREAD_FLOOR * spreads[0])[:most]
    return spreads[kept], axes[kept].T


class Derived(Semimetric):
    """A semi-metric that works on the centred coordinates of another, its `base`."""

    base: Any
    base_: Semimetric
    mean_: np.ndarray

    @property
    def sees_response(self) -> bool:
        return as_semimetric(self.base).sees_response

    @property
    def columns_read(self) -> np.ndarray | slice:
        return self.base_.columns_read

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        return as_semimetric(self.base).curve_positions(columns)

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.base_ = as_semimetric(self.base).fit(X, y, self.columns_)
        if not self.base_.has_coordinates:
            raise CurvecastError(f"base must have coordinates, as 'l2' and Derivative do; got {self.base!r}.")
        points = self.base_.transform(X)
        self.mean_ = points.mean(axis=0)
        self._fit_centred(points - self.mean_, y)

    def transform(self, X: Any) -> np.ndarray:
        return self._map_centred(self.base_.transform(X) - self.mean_)

    def _fit_centred(self, centred: np.ndarray, y: np.ndarray | None) -> None:
        raise NotImplementedError

    def _map_centred(self, centred: np.ndarray) -> np.ndarray:
        raise NotImplementedError


class Projection(Derived):
    """Euclidean distance after a learned linear map."""

    n_components: int
    matrix_: np.ndarray

    def _fit_centred(self, centred: np.ndarray, y: np.ndarray | None) -> None:
        check_count("n_components", self.n_components)
        matrix = self._directions(centred, y)
        self.matrix_ = matrix if matrix.size else np.zeros((centred.shape[1], 1))  # all curves are the same

    def _directions(self, centred: np.ndarray, y: np.ndarray | None) -> np.ndarray:
        raise NotImplementedError

    def _map_centred(self, centred: np.ndarray) -> np.ndarray:
        return centred @ self.matrix_


@saveable
class PCA(Projection):
    """Euclidean distance on the first scores of the centred covariance operator.

    Parameters
    ----------
    n_components : int
        Cut down to the number of directions in which the curves vary.
    whiten : bool or float
        Divide each score by its standard deviation; or by a power of it, from 0 to 1.
    base : semi-metric with coordinates
        The inner product. The default weighs by quadrature; ``Derivative(2)`` gives the PCA of derivatives.
    """

    deviations_: np.ndarray

    def __init__(self, n_components: int = 3, whiten: bool | float = False, base: Any = "l2"):
        self.n_components = n_components
        self.whiten = whiten
        self.base = base

    def _directions(self, centred: np.ndarray, y: np.ndarray | None) -> np.ndarray:
        if not (isinstance(self.whiten, int | float | np.bool_) and 0 <= self.whiten <= 1):
            raise CurvecastError(f"whiten must be True, False or a power from 0 to 1; got {self.whiten!r}.")
        spreads, axes = principal_axes(centred, self.n_components)
        self.deviations_ = spreads / np.sqrt(max(len(centred) - 1, 1))
        return axes / self.deviations_ ** float(self.whiten)


@saveable
class PLS(Projection):
    """Euclidean distance on partial least squares scores, in the coordinates of `base`.

    The scores have seen y, so a regressor validates with scores refitted without the held-out rows.
    """

    def __init__(self, n_components: int = 5, base: Any = "l2"):
        self.n_components = n_components
        self.base = base

    @property
    def sees_response(self) -> bool:
        return True

    def _directions(self, centred: np.ndarray, y: np.ndarray | None) -> np.ndarray:
        if y is None:
            raise CurvecastError("The PLS semi-metric needs the responses: call fit(X, y).")
        axes = principal_axes(centred)[1]
        return axes @ pls_rotations(centred @ axes, y, self.n_components) if axes.size else axes


def pls_rotations(centred: np.ndarray, y: np.ndarray, n_components: int) -> np.ndarray:
    """The map from centred points to their PLS scores: as many as asked for, or as the data hold."""
    from sklearn.cross_decomposition import PLSRegression

    n_components = max(1, min(n_components, int(np.linalg.matrix_rank(centred.T @ centred, hermitian=True))))
    # On unit scales, because scikit-learn stops at absolute thresholds.
    points, y = centred / (np.abs(centred).max() or 1.0), y / (np.ptp(y, axis=0).max() or 1.0)
    for count in range(n_components, 0, -1) if np.ptp(y, axis=0).any() else ():
        # It divides by zero when what is left of y is uncorrelated with the points.
        with (
            warnings.catch_warnings(),
            np.errstate(invalid="raise", divide="raise"),
            suppress(FloatingPointError),
        ):
            warnings.filterwarnings("ignore", "y residual is constant")
            return PLSRegression(count, scale=False, tol=1e-12).fit(points, y).x_rotations_
    return np.eye(centred.shape[1], n_components)
