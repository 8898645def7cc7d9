"""B-spline and Fourier bases, and integrals of their derivatives."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr


class Basis(NamedTuple):
    """`evaluate(x, order)` is the (len(x), functions) matrix of derivatives; `pieces` bound its smooth parts."""

    evaluate: Callable[[np.ndarray, int], np.ndarray]
    pieces: np.ndarray

    def gram_root(self, order: int) -> np.ndarray:
        """R such that |Rc|² is the integral of the squared derivative of the function with coefficients c."""
        nodes, weights = np.polynomial.legendre.leggauss(8)  # exact for splines up to degree 7
        starts, halves = self.pieces[:-1, None], np.diff(self.pieces)[:, None] / 2
        values = self.evaluate((starts + halves * (nodes + 1)).ravel(), order)
        return qr(values * np.sqrt(halves * weights).reshape(-1, 1), mode="raw")[1]


def spline_basis(grid: np.ndarray, n_basis: int, degree: int) -> Basis:
    """B-splines whose knots lie at quantiles of the ascending grid, so that every piece holds points."""
    from scipy.interpolate import BSpline

    breaks = np.quantile(grid, np.linspace(0, 1, n_basis - degree + 1))
    splines = BSpline(np.pad(breaks, degree, mode="edge"), np.eye(n_basis), degree)
    return Basis(splines, breaks)


def fourier_basis(grid: np.ndarray, n_harmonics: int, period: float) -> Basis:
    """The constant, and a cosine and a sine for each harmonic."""
    frequencies = 2 * np.pi / period * np.repeat(np.arange(n_harmonics + 1), 2)[1:]
    phases = np.append(0, np.tile([0, -np.pi / 2], n_harmonics))

    def evaluate(x: np.ndarray, order: int) -> np.ndarray:
        return frequencies**order * np.cos(np.outer(x - grid[0], frequencies) + phases + order * np.pi / 2)

    return Basis(evaluate, np.linspace(grid[0], grid[-1], 4 * n_harmonics + 1))
