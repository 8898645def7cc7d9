"""Finding scans of one sample from the curves and reference values alone.

Replicates share something besides their reference value. So what that value explains is taken out of the
curves first: the levels of a designed experiment are then no closer within than between.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import gammainc

from ..neighbors import EuclideanSpace, Exclusion, Neighborhoods, Reach, search
from .holdout import first_copies, joined

FEWEST_SAMPLES = 7  # many scans of fewer samples cannot be told from many samples at a few levels
_FEWEST_POINTS = 8  # fewer columns are close by chance too often
_MOST_POINTS = 128
_MOST_SCANS, _USUAL_SCANS, _FEW_SCANS = 40, 12, 3
_MOST_PROBED = 400
_TIGHT = 0.5  # a replicate's distance, over that of the next other curve
_BY_CHANCE = 1e-4


class _Ties(NamedTuple):
    """What some rows see around them. `partner` is a replicate's row, or the row itself."""

    partner: np.ndarray
    has_gap: np.ndarray
    nearest_is_tied: np.ndarray


def replicate_labels(X: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """A label for each row, equal for scans of one sample. `responses` is (rows, any number), without NaN.

    Identical curves are left as they are: they need no finding.
    """
    labels = np.arange(len(X))
    if X.shape[1] < _FEWEST_POINTS or (responses.size and len(np.unique(responses[:, 0])) == len(X)):
        return labels
    distinct = np.flatnonzero(first_copies(X) == labels)
    if len(distinct) >= FEWEST_SAMPLES:
        labels[distinct] = distinct[_among_distinct(X[distinct], responses[distinct])]
    return labels


def _among_distinct(X: np.ndarray, responses: np.ndarray) -> np.ndarray:
    every = np.arange(len(X))
    levels = np.unique(np.column_stack([responses, 0 * every]), axis=0, return_inverse=True)[1].ravel()
    n_tied = np.bincount(levels)[levels]
    tied, chance = np.flatnonzero(n_tied > 1), (n_tied - 1) / (len(X) - 1)
    # At a few levels or classes, equal values are no news: only a pattern in nearly all rows counts.
    has_few_levels = levels.max() + 1 < FEWEST_SAMPLES and n_tied.max() > _FEW_SCANS
    labels, is_similar = every, False
    for view in views(X) if len(tied) else ():
        space = EuclideanSpace(_without_trend(view, responses))
        by_content = tied[np.lexsort((np.linalg.norm(space.points[tied], axis=1), levels[tied]))]
        probed = by_content[:: 1 + len(tied) // _MOST_PROBED]
        ties = _look(space, levels, probed)
        is_tight = ties.partner != probed
        is_news = not has_few_levels and _is_no_luck(is_tight.sum(), chance[probed][ties.has_gap].sum())
        if is_news or is_tight.mean() > 0.8:
            partners = every.copy()
            partners[tied] = _look(space, levels, tied).partner
            labels = joined(labels, partners)
        is_similar |= _is_no_luck(ties.nearest_is_tied.sum(), 2 * chance[probed].sum())

    # Where nearly every value stands a few times, scans that differ much (as fluorescence makes them) still count.
    is_few = (n_tied > 1) & (n_tied <= _USUAL_SCANS)
    if is_similar and not has_few_levels and is_few.mean() >= 0.9:
        has_loner = np.bincount(levels, np.bincount(labels)[labels] == 1)[levels] > 0
        labels = joined(
            labels, np.where(is_few & has_loner, np.unique(levels, return_index=True)[1][levels], every)
        )
    _, firsts, which, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    if has_few_levels and (2 * sizes[which] > n_tied).mean() > 0.5:  # the levels themselves were found
        return every
    return firsts[which]


def views(X: np.ndarray) -> Iterator[np.ndarray]:
    """The curves in few points: as they are, and their slopes' shapes, which a repacking changes least."""
    starts = np.linspace(0, X.shape[1], min(X.shape[1], _MOST_POINTS), endpoint=False).astype(int)
    coarse = np.add.reduceat(X, starts, axis=1) / np.diff(np.append(starts, X.shape[1]))
    yield coarse
    for order in range(1, min(3, len(starts))):
        slopes = np.diff(coarse, order, axis=1)
        slopes -= slopes.mean(axis=1, keepdims=True)
        slopes /= np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), np.finfo(float).tiny)
        yield slopes


def _without_trend(points: np.ndarray, responses: np.ndarray) -> np.ndarray:
    spreads = responses.std(axis=0)
    scaled = (responses - responses.mean(axis=0)) / np.where(spreads > 0, spreads, 1.0)
    design = np.column_stack([np.ones(len(points)), scaled, scaled[:, :1] ** 2])
    points = points - points.mean(axis=0)
    return points - design @ np.linalg.lstsq(design, points, rcond=1e-9)[0]


def _look(space: EuclideanSpace, levels: np.ndarray, rows: np.ndarray) -> _Ties:
    """A row's replicates are its nearest curves, if they all have its value and a gap follows them."""
    count = min(_MOST_SCANS, len(space) - 1)

    def look(found: Neighborhoods) -> _Ties:
        own, (index, distances) = rows[found.rows], found.nearest(count)
        is_gap = distances[:, :-1] < _TIGHT * distances[:, 1:]
        is_tied = np.logical_and.accumulate(levels[index[:, :-1]] == levels[own, None], axis=1)
        n_replicates = ((is_gap & is_tied) * np.arange(1, count)).max(axis=1)
        replicates = np.where(np.arange(count) < n_replicates[:, None], index, own[:, None])
        # The first of them stands for all; a row that is itself the first points to its nearest.
        first = replicates.min(axis=1)
        return _Ties(np.where(first == own, replicates[:, 0], first), is_gap.any(axis=1), is_tied[:, 0])

    themselves = Exclusion.between(np.arange(len(space)), rows, rows)
    tiles = search(space, space.points[rows], Reach(count), look, themselves)
    return _Ties(*map(np.concatenate, zip(*tiles, strict=True)))


def _is_no_luck(found: int, expected: float) -> bool:
    """By the Poisson tail, in pairs, since two rows see each other."""
    return bool(found > 0 and gammainc(found / 2, expected / 2) < _BY_CHANCE)
