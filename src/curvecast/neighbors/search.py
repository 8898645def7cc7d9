"""The exact neighbour search, a tile of queries at a time, so that memory never grows as n²."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from .._runtime import compiled, map_in_threads
from ..semimetrics.spaces import Block, Space, direct_squared
from .kernels import TIE

_Result = TypeVar("_Result")

_TILE_CELLS = 1 << 19
_FEWEST_TILE_ROWS = 64  # a thinner matrix product runs well below the processor's peak
_MOST_TILE_CELLS = 1 << 23


class Reach(NamedTuple):
    """What a search must return: the `count` nearest points with their ties, and all within a radius."""

    count: int  # type: ignore[assignment]
    squared_radius: float = 0.0


@dataclass(frozen=True)
class Exclusion:
    """The points that each query may not use: query i is barred from ``order[start[i]:stop[i]]``."""

    order: np.ndarray
    start: np.ndarray
    stop: np.ndarray

    @classmethod
    def between(cls, labels: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> "Exclusion":
        """Bar query i from the points whose label lies in [lowest[i], highest[i]].

        With group numbers for all three, that is leave-one-group-out; with times, it keeps the future out.
        """
        order = np.argsort(labels, kind="stable")
        ordered = labels[order]
        start, stop = np.searchsorted(ordered, lowest), np.searchsorted(ordered, highest, side="right")
        return cls(order, start, np.maximum(start, stop))  # an empty interval bars nothing

    def __getitem__(self, queries: slice | np.ndarray) -> "Exclusion":
        return Exclusion(self.order, self.start[queries].copy(), self.stop[queries].copy())


class Neighborhoods(NamedTuple):
    """What a search found for the queries `rows`: at least its reach, in no particular order.

    Query i has the points ``index[i, :found[i]]`` at squared distances ``squared[i, :found[i]]``. Past
    that, `squared` is infinite and `index` is 0.
    """

    rows: slice
    found: np.ndarray
    index: np.ndarray  # type: ignore[assignment]
    squared: np.ndarray

    def nearest_squared(self, count: int) -> np.ndarray:
        """Each query's `count` smallest squared distances, ascending; infinite where points run out."""
        squared = self.squared
        if count == 1:
            return squared.min(axis=1, keepdims=True)
        if squared.shape[1] > 2 * count:
            squared = np.partition(squared, count - 1, axis=1)[:, :count]
        return np.sort(squared, axis=1)[:, :count]

    def nearest(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The indices of each query's `count` nearest points, nearest first, and their distances."""
        order = np.argsort(self.squared, axis=1, kind="stable")[:, :count]
        return np.take_along_axis(self.index, order, 1), np.sqrt(np.take_along_axis(self.squared, order, 1))


def search(
    space: Space,
    queries: np.ndarray,
    reach: Reach,
    consume: Callable[[Neighborhoods], _Result],
    exclusion: Exclusion | None = None,
) -> list[_Result]:
    """Find each tile's neighbourhoods and hand them to `consume`, on all cores. Results keep their order."""
    step = max(_TILE_CELLS // len(space), min(_FEWEST_TILE_ROWS, _MOST_TILE_CELLS // len(space)), 1)
    step = min(step, max(len(queries) // 8, 32))  # enough tiles to share out when `consume` is the slow part

    def run(first: int) -> _Result:
        rows = slice(first, min(first + step, len(queries)))
        barred = None if exclusion is None else exclusion[rows]
        return consume(find(space, queries[rows], reach, barred)._replace(rows=rows))

    return [run(0)] if len(queries) <= step else map_in_threads(run, range(0, len(queries), step))


def find(
    space: Space, queries: np.ndarray, reach: Reach, exclusion: Exclusion | None = None
) -> Neighborhoods:
    """Search for one tile of queries, on the calling thread.

    A few neighbours among many points are sifted by cheap estimates, with a margin that covers their
    error, and the survivors are measured again directly. The result is as exact as in double precision.
    """
    queries = np.ascontiguousarray(queries, dtype=np.float64)
    coarse = reach.squared_radius == 0 and 12 * reach.count < len(space)
    block = space.block(queries, coarse)
    if exclusion is not None:
        _bar(block.estimates, exclusion.order, exclusion.start, exclusion.stop)
    # Places in the flattened block, row by row.
    passed = np.flatnonzero(block.estimates <= _cuts(block, reach)[:, None])
    starts = passed.searchsorted(np.arange(len(queries) + 1) * len(space))
    found = starts[1:] - starts[:-1]
    shape = (len(queries), max(int(found.max()), reach.count))
    index, squared = np.empty(shape, np.int32), np.empty(shape)
    _gather(block.estimates, passed, starts, block.doubtful, queries, space.points, index, squared)
    return Neighborhoods(slice(0, len(queries)), found, index, squared)


def _cuts(block: Block, reach: Reach) -> np.ndarray:
    """For each query, an estimate that nothing within its reach exceeds."""
    estimates = block.estimates
    rows, points = estimates.shape
    largest = float(np.finfo(estimates.dtype).max)  # finite, so that barred points stay out
    if reach.count > points or reach.squared_radius == np.inf:
        return np.full(rows, largest, estimates.dtype)
    farthest = np.maximum(_kth_bound(estimates, reach.count) + block.error, reach.squared_radius / block.unit)
    cuts = (farthest + block.error) * (1 + 4 * TIE + 3 * block.relative_error)
    return np.minimum(cuts, largest).astype(estimates.dtype)


def _kth_bound(estimates: np.ndarray, count: int) -> np.ndarray:
    """The k-th smallest of many disjoint minima bounds the k-th smallest of all, at a fraction of the cost."""
    rows, points = estimates.shape
    folds = points // max(6 * count, 128)
    if folds > 1:
        estimates = estimates[:, : points - points % folds].reshape(rows, folds, points // folds).min(axis=1)
    return np.maximum(np.partition(estimates, count - 1, axis=1)[:, count - 1], 0).astype(np.float64)


@compiled
def _bar(estimates: np.ndarray, order: np.ndarray, start: np.ndarray, stop: np.ndarray) -> None:
    for row in range(len(start)):
        for place in range(start[row], stop[row]):
            estimates[row, order[place]] = np.inf


@compiled
def _gather(
    estimates: np.ndarray,
    passed: np.ndarray,
    starts: np.ndarray,
    doubtful: np.ndarray,
    queries: np.ndarray,
    points: np.ndarray,
    index: np.ndarray,
    squared: np.ndarray,
) -> None:
    """Fill `index` and `squared` from the estimates that passed, measuring the doubtful ones again."""
    for row in range(len(queries)):
        places, values, limit = passed[starts[row] : starts[row + 1]], estimates[row], doubtful[row]
        for place in range(len(places)):
            point = np.uint64(
                places[place] - row * len(values)
            )  # unsigned, to spare the test for a negative index
            estimate = np.float64(values[point])
            index[row, place] = point
            squared[row, place] = (
                direct_squared(queries, row, points, point) if estimate < limit else estimate
            )
        for place in range(len(places), index.shape[1]):
            index[row, place], squared[row, place] = 0, np.inf
