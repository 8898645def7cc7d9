"""Automatic candidates. They come in ascending batches: a later one is tried only while larger is better."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .._checks import candidates_of
from .._state import saveable
from ..errors import CurvecastError
from ..neighbors import Space
from .holdout import Holdout

_SMALL_SAMPLE = 400  # up to here all candidates are cheap enough to try at once
_SAMPLED_DISTANCES = 500_000


def neighbor_batches(holdout: Holdout, fewest: int, usual: int, most: int, count: int) -> list[np.ndarray]:
    """A geometric ladder of `count` k from `fewest` to `usual`, then a few more at a time up to `most`.

    Rungs that would take all the rows left by a hold-out become k = n, which weighs all rows alike.
    """
    n_rows = len(holdout.groups)
    top = n_rows if n_rows <= min(_SMALL_SAMPLE, most) else min(usual, n_rows)
    batches = [np.geomspace(min(fewest, top), top, count).round()]
    steps = max(1.5, (top / fewest) ** (1 / (count - 1))) ** np.arange(1, max(2, count // 5))
    while batches[-1][-1] < min(most, n_rows):
        batches.append(np.minimum(batches[-1][-1] * steps, min(most, n_rows)).round())
    ladder, left, reached = [], holdout.fewest_left, 0
    for batch in batches:
        rungs = np.unique(np.where(batch >= left, n_rows, batch)).astype(np.int64)
        if rungs[-1] > reached:
            ladder.append(rungs[rungs > reached])
            reached = rungs[-1]
    return ladder


def bandwidth_batches(
    space: Space, holdout: Holdout, fewest: int, usual_share: float, most_share: float, count: int
) -> list[np.ndarray]:
    """Quantiles of the positive training distances: `count` of them, from where a window holds about `fewest`
    rows to `usual_share`; then up to `most_share`, and if that is all, on to nearly equal weights."""
    distances = _positive_distances(space, holdout)

    def quantiles(orders: np.ndarray) -> np.ndarray:
        return np.unique(distances[(orders * (len(distances) - 1)).astype(int)])

    near = quantiles(np.geomspace(min(fewest / len(space), usual_share / 2), usual_share, count))
    far = quantiles(np.geomspace(usual_share, min(most_share, 1), 5))
    if most_share >= 1:
        far = np.append(far, distances[-1] * np.array([2, 10]))
    far = far[far > near[-1]]
    if len(space) <= _SMALL_SAMPLE:
        return [np.append(near, far)]
    return [batch for batch in (near, far[:2], far[2:]) if len(batch)]


@saveable
@dataclass
class Quantiles:
    """Bandwidth candidates as quantile orders of the positive training distances.

    ``bandwidth=Quantiles([1 / 15, 1 / 10, 1 / 5, 1 / 2])``. Beyond 700 rows they come from a sample of the rows.
    """

    orders: float | Sequence[float]

    def bandwidths(self, space: Space, holdout: Holdout) -> np.ndarray:
        orders = candidates_of("A quantile's order", self.orders)
        if orders[-1] > 1:
            raise CurvecastError(f"Quantile orders run up to 1; got {self.orders!r}.")
        return np.unique(np.quantile(_positive_distances(space, holdout), orders, method="inverted_cdf"))


def _positive_distances(space: Space, holdout: Holdout) -> np.ndarray:
    """Ascending; a lone 1 if all curves are the same."""
    rows = holdout.sample(max(32, _SAMPLED_DISTANCES // len(space)))
    squared = np.sort(space.squared(space.points[rows]), axis=None)
    return np.sqrt(squared[np.searchsorted(squared, 0, side="right") :]) if squared[-1] else np.ones(1)
