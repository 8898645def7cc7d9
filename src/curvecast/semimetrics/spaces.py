"""Training points together with the way to measure squared distances to them, a block at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._runtime import compiled
from .._state import derived

# Two points this close, relative to their squared norms, differ only by the rounding of their embedding.
ROUNDING = 1e-22
# Below this share of the query's squared norm, |a|² + |b|² - 2ab has cancelled too many digits to be kept.
_CANCELLATION = 1e-4


class Block(NamedTuple):
    """Estimated squared distances from some queries to all points, in units of `unit`.

    An estimate e of row i is within ``error[i] + relative_error * e`` of the truth. Those below
    ``doubtful[i]`` must be measured again, directly, before use.
    """

    estimates: np.ndarray
    unit: float
    error: np.ndarray
    relative_error: float
    doubtful: np.ndarray


@compiled
def direct_squared(queries: np.ndarray, row: int, points: np.ndarray, column: int | np.uint64) -> float:
    """The squared distance between two rows, from their differences; exactly 0 for duplicates."""
    total, size = 0.0, 0.0
    for axis in range(points.shape[1]):
        difference = queries[row, axis] - points[column, axis]
        total += difference * difference
        size += queries[row, axis] * queries[row, axis]
    return total if total > ROUNDING * size else 0.0


@compiled
def _settle(squared: np.ndarray, doubtful: np.ndarray, queries: np.ndarray, points: np.ndarray) -> None:
    for row in range(squared.shape[0]):
        for column in range(squared.shape[1]):
            if squared[row, column] < doubtful[row]:
                squared[row, column] = direct_squared(queries, row, points, column)


class Space:
    """Points under any semi-metric: `measure(A, B)` gives the squared distances between rows."""

    def __init__(self, points: np.ndarray, measure: Callable[[np.ndarray, np.ndarray], np.ndarray]):
        self.points = points
        self.measure = measure

    def __len__(self) -> int:
        return len(self.points)

    def squared(self, queries: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        """Exact squared distances from each query to all points, or to those in `columns`."""
        return self.measure(queries, self.points if columns is None else self.points[columns])

    def block(self, queries: np.ndarray, coarse: bool) -> Block:
        """Distances for a search to sift; `coarse` allows single precision."""
        none = np.zeros(len(queries))
        return Block(np.ascontiguousarray(self.squared(queries)), 1.0, none, 0.0, none)


class PrecomputedSpace(Space):
    """Each point, and each query, is its own row of distances to the points."""

    def __init__(self, points: np.ndarray):
        self.points = points

    def squared(self, queries: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        return np.square(queries if columns is None else queries[:, columns])


class EuclideanSpace(Space):
    """Coordinates, whose distances are one matrix product. Fastest when they lie around the origin."""

    def __init__(self, points: np.ndarray):
        self.points = np.ascontiguousarray(points, dtype=np.float64)
        self._norms = np.einsum("ij,ij->i", self.points, self.points)
        self._unit = float(self._norms.max(initial=0.0)) or 1.0

    def _augmented(self, scale: float, dtype: type) -> np.ndarray:
        # Two more columns let the product add both squared norms itself.
        augmented: np.ndarray = np.ones((len(self), self.points.shape[1] + 2), dtype)
        np.multiply(self.points, scale, out=augmented[:, :-2], casting="same_kind")
        augmented[:, -2] = self._norms * scale**2
        return augmented

    @derived
    def _fine(self) -> np.ndarray:
        return self._augmented(1.0, np.float64)

    @derived
    def _coarse(self) -> np.ndarray:
        return self._augmented(self._unit**-0.5, np.float32)

    def block(self, queries: np.ndarray, coarse: bool) -> Block:
        norms = np.einsum("ij,ij->i", queries, queries)
        coarse = coarse and norms.max() < 1e20 * self._unit  # else single precision would overflow
        right, unit = (self._coarse, self._unit) if coarse else (self._fine, 1.0)
        norms /= unit
        left = np.ones((len(queries), right.shape[1]), right.dtype)
        np.multiply(queries, -2 * unit**-0.5, out=left[:, :-2], casting="same_kind")
        left[:, -1] = norms
        # The product errs by at most γ(|a|² + |b|²), and |b|² ≤ 2|a|² + 2|a - b|².
        limits = np.finfo(right.dtype)
        gamma = float(limits.eps) * (right.shape[1] + 4)
        error = 3 * gamma * norms + float(limits.tiny) * right.shape[1]
        doubtful = np.full(len(norms), np.inf) if coarse else _CANCELLATION * norms
        return Block(left @ right.T, unit, error, 2 * gamma, doubtful)

    def squared(self, queries: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        if columns is not None:
            return EuclideanSpace(self.points[columns]).squared(queries)
        queries = np.ascontiguousarray(queries)
        block = self.block(queries, coarse=False)
        _settle(block.estimates, block.doubtful, queries, self.points)
        return block.estimates
