"""Semi-metrics that integrate along the curve.

Each takes ``scatter=`` ("snv", "msc" or "detrend") to correct the curves first; see `ScatterCorrection`.
"""

import numpy as np

from .._checks import check_count, check_positive
from .._state import saveable
from ..errors import CurvecastError
from .base import CurveSemimetric
from .bases import fourier_basis, spline_basis
from .grids import on_even_grid, trapezoid_weights
from .shifted import ShiftedSpace
from .spaces import Space


@saveable
class L2(CurveSemimetric):
    """d² = ∫ (a - b)², by the trapezoid rule on the real grid."""

    roots_: np.ndarray

    def __init__(self, scatter: str | None = None):
        self.scatter = scatter

    def _fit_map(self) -> None:
        self.roots_ = np.sqrt(trapezoid_weights(self.grid_))

    def _map(self, curves: np.ndarray) -> np.ndarray:
        curves *= self.roots_
        return curves


@saveable
class Derivative(CurveSemimetric):
    """d² = ∫ (a⁽ᵠ⁾ - b⁽ᵠ⁾)² between smoothed curves.

    Parameters
    ----------
    order : int
        q, from 0 (smoothing alone) to 5.
    n_basis : int, optional
        The number of B-splines, of degree max(3, q + 2), fitted by least squares; the integral is then
        exact. Fewer smooth more. By default a quarter of the points, but at least 10 and at most 100.
    window : int, optional
        Smooth by a Savitzky-Golay filter of this odd length and degree max(2, q) instead.
    """

    matrix_: np.ndarray | None

    def __init__(
        self,
        order: int = 1,
        n_basis: int | None = None,
        window: int | None = None,
        scatter: str | None = None,
    ):
        self.order = order
        self.n_basis = n_basis
        self.window = window
        self.scatter = scatter

    def _fit_map(self) -> None:
        check_count("order", self.order, least=0)
        if self.order > 5:
            raise CurvecastError(f"order must be at most 5; got {self.order}.")
        points = len(self.grid_)
        if self.window is not None:
            check_count("window", self.window, least=max(2, self.order) + 1)
            if self.n_basis is not None or self.window % 2 == 0:
                raise CurvecastError("Give either n_basis (B-splines) or an odd window (Savitzky-Golay).")
            self._require_points(self.window)
            self.matrix_ = None
            return
        self._require_points(max(2, self.order + 1))
        degree = min(max(3, self.order + 2), points - 1)
        n_basis = min(max(10, points // 4), 100, points) if self.n_basis is None else self.n_basis
        check_count("n_basis", n_basis, least=degree + 1)
        self._require_points(n_basis)
        basis = spline_basis(self.grid_, n_basis, degree)
        self.matrix_ = (basis.gram_root(self.order) @ np.linalg.pinv(basis.evaluate(self.grid_, 0))).T

    def _map(self, curves: np.ndarray) -> np.ndarray:
        if self.matrix_ is not None:
            return curves @ self.matrix_
        from scipy.signal import savgol_filter

        even, step = np.linspace(self.grid_[0], self.grid_[-1], len(self.grid_), retstep=True)
        curves = on_even_grid(curves, self.grid_)
        slopes = savgol_filter(curves, self.window, max(2, self.order), deriv=self.order, delta=step)
        return slopes * np.sqrt(trapezoid_weights(even))


@saveable
class Fourier(CurveSemimetric):
    """L2 between Fourier expansions cut after `n_harmonics`, or between their derivatives of some `order`.

    `period` is in the grid's units, and is the grid's range by default.
    """

    matrix_: np.ndarray

    def __init__(
        self, n_harmonics: int = 5, order: int = 0, period: float | None = None, scatter: str | None = None
    ):
        self.n_harmonics = n_harmonics
        self.order = order
        self.period = period
        self.scatter = scatter

    def _fit_map(self) -> None:
        check_count("n_harmonics", self.n_harmonics)
        check_count("order", self.order, least=0)
        self._require_points(2 * self.n_harmonics + 2)
        period = np.ptp(self.grid_) if self.period is None else self.period
        check_positive("period", period)
        basis = fourier_basis(self.grid_, self.n_harmonics, period)
        roots = np.sqrt(trapezoid_weights(self.grid_))
        coefficients = np.linalg.pinv(basis.evaluate(self.grid_, 0) * roots[:, None]) * roots
        self.matrix_ = (basis.gram_root(self.order) @ coefficients).T

    def _map(self, curves: np.ndarray) -> np.ndarray:
        return curves @ self.matrix_


@saveable
class Shift(CurveSemimetric):
    """The smallest L2 distance over horizontal shifts of up to `max_shift`, in the grid's units.

    Shifts are whole steps of an even grid; the limit is a twentieth of the range by default. The integral
    runs over the overlap, and is scaled up to the whole range so that long shifts gain nothing by it.
    """

    steps_: int

    def __init__(self, max_shift: float | None = None, scatter: str | None = None):
        self.max_shift = max_shift
        self.scatter = scatter

    @property
    def has_coordinates(self) -> bool:
        return False

    def _fit_map(self) -> None:
        self._require_points(3)
        self.centre_ = np.full_like(self.centre_, self.centre_.mean())  # only a level survives a shift
        span, steps = np.ptp(self.grid_), len(self.grid_) - 1
        if self.max_shift is None:
            self.steps_ = max(1, steps // 20)
            return
        if self.max_shift != 0:
            check_positive("max_shift", self.max_shift)
        self.steps_ = int(self.max_shift / span * steps + 1e-6)
        if self.max_shift > span / 2 or (self.max_shift and not self.steps_):
            raise CurvecastError(
                f"max_shift is in the grid's units, and must lie between one step ({span / steps:g}) and half "
                f"the range ({span / 2:g}); got {self.max_shift:g}."
            )

    def _map(self, curves: np.ndarray) -> np.ndarray:
        return on_even_grid(curves, self.grid_)

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return self.space(B).squared(A)

    def space(self, points: np.ndarray) -> Space:
        return ShiftedSpace(points, self.steps_, np.ptp(self.grid_))
