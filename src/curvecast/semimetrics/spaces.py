"""Training points together with the way to measure squared distances to them, a block at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .._runtime import compiled
from .._state import derived

# Two points this close, relative to their squared norms, differ only by the rounding of their embedding.
ROUNDING = 1e-22
# Below this share of the query's squared norm, |a|² + |b|² - 2ab has cancelled too many digits to be kept.
CANCELLATION = 1e-4

_OUTLINE_AXES, _SAMPLED_FOR_AXES = 22, 128
_FEWEST_FOR_OUTLINE = 1000
_PROBES, _PROBED_NEIGHBORS = 16, 30
_AFFORDABLE_SHARE = 0.01  # of all points: measuring so many directly costs a fraction of the full product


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
        """Distances for a search to sift; `coarse` allows rough estimates, if they are cheaper."""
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
        self._norms = _squared_norms(self.points)
        self._unit = float(self._norms.max(initial=0.0)) or 1.0

    @derived
    def _fine(self) -> "_Product":
        return _Product(self.points, self._norms, 1.0, np.float64)

    @derived
    def _coarse(self) -> "_Product":
        return _Product(self.points, self._norms, self._unit, np.float32)

    @derived
    def _outline(self) -> "_Outline | None":
        """None where it would save less than it costs, as for short curves or noise."""
        if len(self) < _FEWEST_FOR_OUTLINE or self.points.shape[1] < 2 * _OUTLINE_AXES:
            return None
        outline = _Outline(self.points, self._norms, self._unit)
        return outline if outline.is_sharp(self.points[:: len(self) // _PROBES]) else None

    def block(self, queries: np.ndarray, coarse: bool) -> Block:
        norms = _squared_norms(queries)
        if not coarse or norms.max() > 1e20 * self._unit:  # single precision would overflow
            return self._fine.block(queries, norms)
        outlined = self._outline.block(queries, norms) if self._outline else None
        return outlined or self._coarse.block(queries, norms)

    def squared(self, queries: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        if columns is not None:
            return EuclideanSpace(self.points[columns]).squared(queries)
        queries = np.ascontiguousarray(queries)
        block = self.block(queries, coarse=False)
        _settle(block.estimates, block.doubtful, queries, self.points)
        return block.estimates


class _Product:
    """|a|² + |b|² - 2ab for given points b, as one matrix product: two more columns carry the squared norms."""

    def __init__(self, points: np.ndarray, norms: np.ndarray, unit: float, dtype: type):
        self.unit, self.is_coarse = unit, dtype is np.float32
        self.right: np.ndarray = np.ones((len(points), points.shape[1] + 2), dtype)
        np.multiply(points, unit**-0.5, out=self.right[:, :-2], casting="same_kind")
        self.right[:, -2] = norms / unit
        precision, width = np.finfo(self.right.dtype), self.right.shape[1]
        self.gamma, self.underflow = float(precision.eps) * (width + 4), float(precision.tiny) * width

    def block(self, queries: np.ndarray, norms: np.ndarray) -> Block:
        norms = norms / self.unit
        left = np.empty((len(queries), self.right.shape[1]), self.right.dtype)
        np.multiply(queries, -2 * self.unit**-0.5, out=left[:, :-2], casting="same_kind")
        left[:, -2], left[:, -1] = 1, norms
        # The product errs by at most γ(|a|² + |b|²), and |b|² ≤ 2|a|² + 2|a - b|².
        error = 3 * self.gamma * norms + self.underflow
        doubtful = np.full(len(norms), np.inf) if self.is_coarse else CANCELLATION * norms
        return Block(left @ self.right.T, self.unit, error, 2 * self.gamma, doubtful)


class _Outline:
    """Smooth curves lie close to a few axes, so a much narrower product estimates their distances.

    It leaves out the product of the two parts that are off the axes, which their lengths bound.
    """

    def __init__(self, points: np.ndarray, norms: np.ndarray, unit: float):
        sample = points[:: len(points) // _SAMPLED_FOR_AXES] * unit**-0.5
        # Any orthonormal axes give a true bound. One step of power iteration makes it a tight one.
        self.axes = np.linalg.qr(sample.T @ (sample @ sample[:_OUTLINE_AXES].T))[0]
        scores = points @ self.axes
        self.farthest_off = float(_off_axes(scores, norms).max())
        self.product = _Product(scores, norms, unit, np.float32)

    def block(self, queries: np.ndarray, norms: np.ndarray) -> Block | None:
        """None for queries that the axes suit less than they suit the points."""
        scores = queries @ self.axes
        off = _off_axes(scores, norms)
        if off.sum() > 2 * len(off) * self.farthest_off:
            return None
        block = self.product.block(scores, norms)
        left_out = 2 * off * (self.farthest_off / block.unit)
        return block._replace(error=block.error + (1 + block.relative_error) * left_out)

    def is_sharp(self, probes: np.ndarray) -> bool:
        """Whether the margin of error lets few points pass for neighbours of the probes."""
        block = self.block(probes, _squared_norms(probes))
        assert block is not None
        edges = np.partition(block.estimates, _PROBED_NEIGHBORS, axis=1)[:, _PROBED_NEIGHBORS]
        passing = block.estimates <= (edges + 2 * block.error)[:, None]
        return bool(passing.sum(axis=1).mean() - _PROBED_NEIGHBORS < _AFFORDABLE_SHARE * passing.shape[1])


def _squared_norms(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _off_axes(scores: np.ndarray, norms: np.ndarray) -> np.ndarray:
    """The length of what scores on orthonormal axes leave of their rows, with room for rounding."""
    return np.sqrt(np.maximum(norms * (1 + 1e-10) - _squared_norms(scores), 0))
