"""Automatic candidates. They come in ascending batches: a later one is tried only while larger is better."""

import numpy as np

from ..neighbors import Space
from .holdout import Holdout

_SMALL_SAMPLE = 400  # up to here all candidates are cheap enough to try at once
_SAMPLED_DISTANCES = 500_000


def neighbor_batches(holdout: Holdout, fewest: int, usual: int, most: int, count: int) -> list[np.ndarray]:
    """A geometric ladder of `count` k from `fewest` to `usual`, then rungs half as large again up to `most`.

    Rungs that would take all the rows left by a hold-out become k = n, which weighs all rows alike.
    """
    n_rows = len(holdout.groups)
    top = n_rows if n_rows <= min(_SMALL_SAMPLE, most) else min(usual, n_rows)
    batches = [np.geomspace(min(fewest, top), top, count).round()]
    while batches[-1][-1] < min(most, n_rows):
        batches.append(np.minimum(batches[-1][-1] * np.array([1.5, 2.25, 3.4]), min(most, n_rows)).round())
    ladder, left, reached = [], holdout.fewest_left, 0
    for batch in batches:
        rungs = np.unique(np.where(batch >= left, n_rows, batch)).astype(np.int64)
        if rungs[-1] > reached:
            ladder.append(rungs[rungs > reached])
            reached = rungs[-1]
    return ladder


def bandwidth_batches(
    space: Space, holdout: Holdout, fewest: int, usual_share: float, count: int
) -> list[np.ndarray]:
    """Quantiles of the positive training distances: `count` of them, from where a window holds about `fewest`
    rows to `usual_share`; then the rest, up to a bandwidth that weighs all rows nearly alike."""
    rows = holdout.sample(max(32, _SAMPLED_DISTANCES // len(space)))
    squared = np.sort(space.squared(space.points[rows]), axis=None)
    squared = squared[np.searchsorted(squared, 0, side="right") :]
    if not len(squared):
        return [np.ones(1)]

    def quantiles(orders: np.ndarray) -> np.ndarray:
        return np.unique(np.sqrt(squared[(orders * (len(squared) - 1)).astype(int)]))

    near = quantiles(np.geomspace(min(fewest / len(space), usual_share / 2), usual_share, count))
    far = np.append(quantiles(np.geomspace(usual_share, 1, 5)), np.sqrt(squared[-1]) * np.array([2, 10]))
    batches = [near, far[far > near[-1]]]
    return [np.concatenate(batches)] if len(space) <= _SMALL_SAMPLE else batches
