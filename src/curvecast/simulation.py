"""Simulated curves that depend on each other in time."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from ._checks import check_count, check_positive
from .errors import CurvecastError
from .semimetrics.grids import trapezoid_weights

Coefficient = float | np.ndarray | Callable[..., Any]


class GarchSample(NamedTuple):
    """Curves X and their conditional variances σ², one a row in time order, on a grid."""

    curves: np.ndarray
    variances: np.ndarray
    grid: np.ndarray


def _default_delta(t: np.ndarray) -> np.ndarray:
    return 0.5 * t * (1 - t)


def _default_kernel(t: np.ndarray, s: np.ndarray) -> np.ndarray:
    return 12 * t * (1 - t) * s * (1 - s)


def simulate_garch(
    n_curves: int,
    n_points: int = 50,
    *,
    delta: Coefficient = _default_delta,
    alpha: Coefficient = _default_kernel,
    beta: Coefficient = _default_kernel,
    correlation_length: float = 2.0,
    burn_in: int = 200,
    random_state: Any = 0,
) -> GarchSample:
    """Draw consecutive curves of a functional GARCH(1, 1) process, on an even grid from 0 to 1.

    Xᵢ = σᵢ εᵢ, with σᵢ²(t) = δ(t) + ∫ α(t, s) X²ᵢ₋₁(s) ds + ∫ β(t, s) σ²ᵢ₋₁(s) ds by the trapezoid rule. The εᵢ are
    independent Ornstein-Uhlenbeck curves of variance 1. The default coefficients and innovations follow
    ``dgp.fgarch`` in the R package FTSgof, whose code has five times the δ of its help page. They give
    E X²(t) = 2.5 t(1 - t).

    Parameters
    ----------
    delta : number, values on the grid, or function of an array t
        By default 0.5 t(1 - t). Multiplying it by c² multiplies the curves by c.
    alpha, beta : number, matrix with t down the rows, or function of arrays t and s
        By default 12 t(1 - t) s(1 - s) each. Together they must leave the variance finite.
    correlation_length : float
        ε(t) and ε(s) have correlation exp(-|t - s| / correlation_length).
    burn_in : int
        So many curves are drawn first and dropped. The first of all has the stationary mean as its variance.
    random_state : int, RandomState or None
        The seed; None for other curves each time.

    Examples
    --------
    >>> curves, variances, grid = simulate_garch(100, n_points=3, delta=2, alpha=0, beta=0.5)
    >>> curves.shape, variances[0].round(9), grid
    ((100, 3), array([4., 4., 4.]), array([0. , 0.5, 1. ]))
    """
    check_count("n_curves", n_curves)
    check_count("n_points", n_points, least=2)
    check_count("burn_in", burn_in, least=0)
    check_positive("correlation_length", correlation_length)
    grid = np.linspace(0, 1, n_points)
    t, s = np.meshgrid(grid, grid, indexing="ij")
    floor, weights = _on_grid("delta", delta, grid), trapezoid_weights(grid)
    shock, memory = _on_grid("alpha", alpha, t, s) * weights, _on_grid("beta", beta, t, s) * weights
    variance = _stationary_variance(floor, shock + memory)

    curves = _innovations(burn_in + n_curves, grid, correlation_length, random_state)
    variances = np.empty_like(curves)
    for row, curve in enumerate(curves):
        variances[row] = variance
        curve *= np.sqrt(variance)
        variance = floor + shock @ curve**2 + memory @ variance
    return GarchSample(curves[burn_in:], variances[burn_in:], grid)


def _on_grid(name: str, given: Coefficient, *points: np.ndarray) -> np.ndarray:
    values, shape = np.asarray(given(*points) if callable(given) else given), points[0].shape
    if values.dtype.kind not in "iuf" or values.shape not in ((), shape):
        raise CurvecastError(
            f"{name} must be a number, numbers of shape {shape}, or a function that returns either; got "
            f"{values.dtype.name} of shape {values.shape}."
        )
    if not (np.isfinite(values) & (values >= 0)).all():
        raise CurvecastError(
            f"{name} must be finite and not negative, but runs from {values.min():g} to {values.max():g}."
        )
    return np.broadcast_to(values, shape)


def _stationary_variance(floor: np.ndarray, operator: np.ndarray) -> np.ndarray:
    """E σ², which solves m = δ + (α + β) m."""
    persistence = np.abs(np.linalg.eigvals(operator)).max()
    if persistence > 1 - 1e-9:
        raise CurvecastError(
            f"The variance grows without bound: the operator alpha + beta has spectral radius {persistence:.4g}, "
            "which must be below 1. Lower alpha or beta."
        )
    return np.maximum(np.linalg.solve(np.eye(len(floor)) - operator, floor), floor)  # whatever the rounding


def _innovations(n_curves: int, grid: np.ndarray, correlation_length: float, random_state: Any) -> np.ndarray:
    try:
        random = check_random_state(random_state)
    except ValueError as error:
        raise CurvecastError(
            f"random_state must be a whole number from 0, a RandomState or None; got {random_state!r}."
        ) from error
    noise = random.standard_normal((n_curves, len(grid)))
    for point, kept in enumerate(np.exp(-np.diff(grid) / correlation_length), 1):
        noise[:, point] = kept * noise[:, point - 1] + np.sqrt(1 - kept**2) * noise[:, point]
    return noise
