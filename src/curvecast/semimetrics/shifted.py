"""The smallest L2 distance between curves over horizontal shifts."""

import numpy as np

from .._runtime import compiled
from .._state import derived
from .grids import trapezoid_weights
from .spaces import CANCELLATION, ROUNDING, Space

_STACKED_ROWS, _STACKED_CELLS = 1024, 1 << 18


class ShiftedSpace(Space):
    """Curves on an even grid of length `span`, which may move by up to `steps` points either way.

    Only the queries move and take the integral's weights, so all shifts are one product with the points.
    """

    def __init__(self, points: np.ndarray, steps: int, span: float):
        self.points = np.ascontiguousarray(points, dtype=np.float64)
        self.steps, self.span = steps, span

    @derived
    def _weights(self) -> np.ndarray:
        """For each shift, the integral's weight of each of a point's values: 0 outside the overlap."""
        length = self.points.shape[1]
        weights = np.zeros((2 * self.steps + 1, length))
        for row, shift in zip(weights, range(-self.steps, self.steps + 1), strict=True):
            overlap, first = length - abs(shift), max(-shift, 0)
            row[first : first + overlap] = trapezoid_weights(np.linspace(0, self.span, overlap))
        return weights

    @derived
    def _norms(self) -> np.ndarray:
        """Squared, as (shifts, points)."""
        return self._weights @ np.square(self.points).T

    def squared(self, queries: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        if columns is not None:
            return ShiftedSpace(self.points[columns], self.steps, self.span).squared(queries)
        squared, step = np.empty((len(queries), len(self))), max(1, _STACKED_ROWS // len(self._weights))
        for first in range(0, len(queries), step):
            self._measure(queries[first : first + step], squared[first : first + step])
        return squared

    def _measure(self, queries: np.ndarray, out: np.ndarray) -> None:
        length = self.points.shape[1]
        padded = np.pad(np.asarray(queries, float), [(0, 0), (self.steps, self.steps)])
        moved = np.lib.stride_tricks.sliding_window_view(padded, length, axis=1).copy()
        weighted = moved * self._weights  # as (queries, shifts, values)
        norms = np.einsum("qsv,qsv->qs", weighted, moved)
        stacked = weighted.reshape(-1, length)
        step = _STACKED_CELLS // len(stacked) + 1  # so many points' products stay in the processor's cache
        for first in range(0, len(self), step):
            products = (stacked @ self.points[first : first + step].T).reshape(*norms.shape, -1)
            _smallest(products, norms, self._norms, moved, self.points, self._weights, first, out)


@compiled
def _smallest(
    products: np.ndarray,
    norms: np.ndarray,
    point_norms: np.ndarray,
    moved: np.ndarray,
    points: np.ndarray,
    weights: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Fill the columns of `out` from `first` on. Estimates that have cancelled too many digits are measured again."""
    n_queries, n_shifts, count = products.shape
    for query in range(n_queries):
        smallest = out[query, first : first + count]
        smallest.fill(np.inf)
        for shift in range(n_shifts):
            norm, others = norms[query, shift], point_norms[shift, first : first + count]
            estimates, n_doubtful = products[query, shift], 0
            for point in range(count):
                estimates[point] = norm + others[point] - 2 * estimates[point]
                n_doubtful += estimates[point] < CANCELLATION * norm
            for point in range(count if n_doubtful else 0):
                if estimates[point] < CANCELLATION * norm:
                    direct = _weighted_squared(moved[query, shift], points[first + point], weights[shift])
                    estimates[point] = direct if direct > ROUNDING * norm else 0.0
            for point in range(count):
                smallest[point] = estimates[point] if estimates[point] < smallest[point] else smallest[point]


@compiled
def _weighted_squared(a: np.ndarray, b: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for place in range(len(a)):
        difference = a[place] - b[place]
        total += weights[place] * difference * difference
    return total
