"""Finding scans of one sample from the curves and reference values alone.

Replicates share something besides their reference value. So what that value explains is taken out of the
curves first: the levels of a designed experiment are then no closer within than between.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammainc

from ..neighbors import EuclideanSpace, Exclusion, Neighborhoods, Reach, search
from .coarse import coarse_views
from .holdout import first_copies, joined

FEWEST_SAMPLES = 7  # many scans of fewer samples cannot be told from many samples at a few levels
USUAL_SCANS = 12
_FEW_SCANS, _MOST_SCANS = 3, 64
_FEWEST_POINTS = 8  # fewer columns are close by chance too often
_MOST_PROBED, _GLANCES = 400, 9
_TIGHT, _VERY_TIGHT = 0.5, 0.1  # a replicate's distance, over that of the next other curve
_BY_CHANCE = 1e-4


class _Ties(NamedTuple):
    """What some rows see around them. `partner` is a replicate's row, or the row itself."""

    partner: np.ndarray
    is_very_tight: np.ndarray
    has_gap: np.ndarray
    nearest_is_tied: np.ndarray


def replicate_labels(X: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """A label for each row, equal for scans of one sample. `responses` is (rows, any number), without NaN.

    Identical curves are left as they are: they need no finding.
    """
    labels = np.arange(len(X))
    if X.shape[1] < _FEWEST_POINTS or len(X) < FEWEST_SAMPLES:
        return labels
    has_ties = not responses.size or len(np.unique(responses[:, 0])) < len(X)
    may_have_own_values = responses.size > 0 and _looks_clustered(X, responses[:, 0])
    if not (has_ties or may_have_own_values):
        return labels
    distinct = np.flatnonzero(first_copies(X) == labels)
    if len(distinct) < FEWEST_SAMPLES:
        return labels
    X, responses, one_level = X[distinct], responses[distinct], np.zeros(len(distinct), int)
    levels = np.unique(np.column_stack([one_level, responses]), axis=0, return_inverse=True)[1].ravel()
    spaces = [EuclideanSpace(_without_trend(view, responses)) for view in coarse_views(X)]
    found = _within_levels(spaces, levels)
    if may_have_own_values and np.mean(np.bincount(found)[found] > 1) < 0.8:
        found = joined(found, _within_levels(spaces, one_level))
    labels[distinct] = distinct[_firsts(found)]
    return labels


def _looks_clustered(X: np.ndarray, y: np.ndarray) -> bool:
    """A glance at a few rows among those next in y, which spares most data the search for scans whose
    reference values differ a little."""
    order, reach = np.argsort(y), min(32, len(y) - 1)
    middles = np.linspace(0, len(y) - 1, _GLANCES).astype(int)
    starts = np.clip(middles - reach // 2, 0, len(y) - 1 - reach)
    rows = order[np.column_stack([middles, starts[:, None] + np.arange(reach + 1)])]
    for view in coarse_views(X[rows.ravel()]):
        points = view.reshape(*rows.shape, -1)
        distances = np.sort(np.linalg.norm(points[:, 1:] - points[:, :1], axis=2))[:, 1:USUAL_SCANS]
        is_gap = (distances[:, :-1] > 0) & (distances[:, :-1] < _TIGHT / 2 * distances[:, 1:])
        if is_gap.any(axis=1).mean() > 0.5:
            return True
    return False


def _within_levels(spaces: list[EuclideanSpace], levels: np.ndarray) -> np.ndarray:
    """Replicates among the rows of each level, from any of the spaces."""
    every = np.arange(len(levels))
    n_tied = np.bincount(levels)[levels]
    tied, chance = np.flatnonzero(n_tied > 1), (n_tied - 1) / (len(levels) - 1)
    if not len(tied):
        return every
    # At a few levels or classes, equal values are no news: only a pattern in many rows counts.
    has_few_levels = levels.max() + 1 < FEWEST_SAMPLES and n_tied.max() > _FEW_SCANS
    labels, is_similar = every, False
    for space in spaces:
        by_content = tied[np.lexsort((np.linalg.norm(space.points[tied], axis=1), levels[tied]))]
        probed = by_content[:: 1 + len(tied) // _MOST_PROBED]
        ties = _look(space, levels, probed)
        is_tight = ties.partner != probed
        is_news = not has_few_levels and _is_no_luck(is_tight.sum(), chance[probed][ties.has_gap].sum())
        are_very_tight = ties.is_very_tight.mean() > 0.3
        if is_news or are_very_tight or is_tight.mean() > 0.8:
            partners, all_ties = every.copy(), _look(space, levels, tied)
            # Beside very tight scans, a looser cluster among a few levels is more likely chance.
            is_believed = all_ties.is_very_tight | (not (are_very_tight and has_few_levels))
            partners[tied] = np.where(is_believed, all_ties.partner, tied)
            labels = joined(labels, partners)
        is_similar |= _is_no_luck(ties.nearest_is_tied.sum(), 2 * chance[probed].sum())
    if has_few_levels:
        sizes = np.bincount(labels)[labels]
        are_few_and_large = len(np.unique(labels)) < FEWEST_SAMPLES and sizes.max() > _FEW_SCANS
        found_the_levels = are_few_and_large or np.mean(2 * sizes > n_tied) > 0.5
        return every if found_the_levels else _firsts(labels)
    return _firsts(_with_whole_levels(labels, levels) if is_similar else labels)


def _with_whole_levels(labels: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Where nearly every value stands a few times, scans that differ much (as fluorescence makes them) still count."""
    n_tied = np.bincount(levels)[levels]
    is_few = (n_tied > 1) & (n_tied <= USUAL_SCANS)
    if is_few.mean() < 0.9:
        return labels
    is_alone = np.bincount(labels)[labels] == 1
    has_loner = np.bincount(levels, is_alone)[levels] > 0
    return joined(labels, np.where(is_few & has_loner, _firsts(levels), np.arange(len(levels))))


def _firsts(labels: np.ndarray) -> np.ndarray:
    """For each row, the first row with its label."""
    _, firsts, which = np.unique(labels, return_index=True, return_inverse=True)
    return firsts[which]


def _without_trend(points: np.ndarray, responses: np.ndarray) -> np.ndarray:
    spreads = responses.std(axis=0)
    scaled = (responses - responses.mean(axis=0)) / np.where(spreads > 0, spreads, 1.0)
    design = np.column_stack([np.ones(len(points)), scaled, scaled[:, :1] ** 2])
    points = points - points.mean(axis=0)
    return points - design @ np.linalg.lstsq(design, points, rcond=1e-9)[0]


def _look(space: EuclideanSpace, levels: np.ndarray, rows: np.ndarray) -> _Ties:
    """A row's replicates are its nearest curves, if they all have its value and a gap follows them."""
    count = min(_MOST_SCANS, len(space) - 1)
    # Among few levels, a larger cluster is a level or a kind of sample.
    most_others = (
        count if levels.max() + 1 >= FEWEST_SAMPLES else max(_FEW_SCANS, len(space) // FEWEST_SAMPLES) - 1
    )

    def look(found: Neighborhoods) -> _Ties:
        own, (index, distances) = rows[found.rows], found.nearest(count)
        inner, outer = distances[:, :-1], distances[:, 1:]
        is_gap = inner < _TIGHT * outer
        is_tied = np.logical_and.accumulate(levels[index[:, :-1]] == levels[own, None], axis=1)
        is_tied[:, most_others:] = False
        ends_a_sample = is_gap & is_tied
        sharpest = np.divide(inner, outer, out=np.ones_like(inner), where=ends_a_sample).argmin(axis=1)
        n_replicates = np.where(ends_a_sample.any(axis=1), sharpest + 1, 0)
        replicates = np.where(np.arange(count) < n_replicates[:, None], index, own[:, None])
        # The first of them stands for all; a row that is itself the first points to its nearest.
        first = replicates.min(axis=1)
        partner = np.where(first == own, replicates[:, 0], first)
        is_very_tight = (is_tied & (inner < _VERY_TIGHT * outer)).any(axis=1)
        return _Ties(partner, is_very_tight, is_gap.any(axis=1), is_tied[:, 0])

    themselves = Exclusion.between(np.arange(len(space)), rows, rows)
    tiles = search(space, space.points[rows], Reach(count), look, themselves)
    return _Ties(*map(np.concatenate, zip(*tiles, strict=True)))


def _is_no_luck(found: int, expected: float) -> bool:
    """By the Poisson tail, in pairs, since two rows see each other."""
    return bool(found > 0 and gammainc(found / 2, expected / 2) < _BY_CHANCE)
