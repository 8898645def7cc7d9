"""Quantiles, means and totals from the errors made at earlier origins, step by step ahead.

An error is expected to be  difficulty(origin, step) × growth(step) × size(series, step).  The signed ratios of
actual to expected errors, each judged without its own origin, are pooled over a series' peers, and their
quantiles give the forecast's.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.series import GriddedSeries
from ..members.peers import Cohort
from .caution import caution
from .rehearsal import Rehearsal

_PROFILE_PRIOR = 8.0  # errors' worth of belief that a series has the usual growth
_ERRORS_FOR_GROWTH = 40  # neighbouring steps are merged until they have this many
_RATIOS_A_STEP = 400  # likewise
_MOST_GROUPS = 50
_TAIL_RATIOS = 3  # a quantile needs this many ratios beyond it; further out, Student's t takes over
_TAIL_FREEDOM = 4
_STUDENT_ORIGINS = 2.0  # origins' worth of belief in Student's t
_SYMMETRY_ORIGINS = 20.0  # in equal tails
_PEER_ORIGINS = 8.0  # and in the size of the peers' errors
_FEWEST_PEERS = 10
_FEWEST_FOR_A_CHANGE, _CLEAR_CHANGE = 6, 3.5  # values, and standard errors
_BUSY = 0.9  # the share of steps with demand, once it has taken off
_MEMORY = 0.97  # an origin counts this much of the next nearer one
_SHARE_OF_WORST = 0.5
_HEADROOM = 2.0  # of the ceiling, over the mean error and over the present difficulty
_UNTRIED = 2.0  # the size of the errors of a series too short to have made any
# The mean is an integral of the quantiles. These slices of probability are thinner in the tails.
_SLICES = np.diff(special.ndtr(np.linspace(-3, 3, 24)), prepend=0, append=1)
_MIDPOINTS = np.cumsum(_SLICES) - _SLICES / 2


class Distribution(NamedTuple):
    offsets: np.ndarray  # (probabilities, steps): each quantile less the point forecast
    mean: np.ndarray
    total_offsets: np.ndarray  # each quantile of the sum so far, less the sum of the point forecasts


def distributions(
    panel: Sequence[GriddedSeries],
    rehearsals: Sequence[Rehearsal],
    cohorts: Sequence[Cohort],
    probabilities: np.ndarray,
) -> list[Distribution]:
    period, count = panel[0].season.period, len(probabilities)
    by_step = _offsets(rehearsals, cohorts, period, np.concatenate([probabilities, _MIDPOINTS]), centred=True)
    sums = [rehearsal.cumulative() for rehearsal in rehearsals]
    in_total = _offsets(sums, cohorts, period, probabilities, centred=False)
    found = []
    is_alone = np.concatenate(
        [np.full(len(cohort.targets), cohort.n_peers < _FEWEST_PEERS) for cohort in cohorts]
    )
    for number, (series, rehearsal) in enumerate(zip(panel, rehearsals, strict=True)):
        errors, total_errors = by_step[number], in_total[number]
        if is_alone[number]:
            factors = caution(series, _SLICES @ np.abs(errors[count:]))
            errors, total_errors = errors * factors, total_errors * factors
        if not series.filled.any():  # nothing but zeros gives no size to go by
            errors, total_errors = 0 * errors, 0 * total_errors
        offsets = rehearsal.as_offsets(errors)
        mean = _mean(
            rehearsal,
            _SLICES @ np.maximum(rehearsal.points[0] + offsets[count:], series.lowest),
            series.filled,
        )
        found.append(Distribution(offsets[:count].copy(), mean, sums[number].as_offsets(total_errors)))
    return found


def _mean(rehearsal: Rehearsal, integral: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The integral of the quantiles; but for sparse demand, brought to the level of the recent values.

    Its ratios are wild, and would let a few series decide the means of all.
    """
    known = ~np.isnan(rehearsal.actual)
    actual, points = rehearsal.actual[known], rehearsal.points[known]
    if not (actual > 0).any() or actual.min() != 0:
        return integral
    # Zeros that are foreseen, such as those of the night, do not make a series sparse.
    missed = np.abs(actual - points).sum() / actual.sum()
    sparseness = min(2 * np.mean(actual == 0), 1) * np.clip((missed - 0.4) / 0.3, 0, 1)
    shape = integral / integral.mean() if integral.any() else 1
    return (1 - sparseness) * integral + sparseness * _current_level(values, actual) * shape


def _current_level(values: np.ndarray, actual: np.ndarray) -> float:
    """The mean of `actual`; or of the last values, from where they depart from it far beyond chance."""
    counts = np.arange(1, len(values) + 1)
    means = np.cumsum(values[::-1]) / counts
    departures = np.abs(means - actual.mean()) * np.sqrt(counts) * (counts >= _FEWEST_FOR_A_CHANGE)
    departures[len(values) // 2 :] = 0
    # A few large orders are the nature of sparse demand, and no rise.
    is_still_sparse = np.cumsum(values[::-1] > 0) < _BUSY * counts
    departures[is_still_sparse & (means > actual.mean())] = 0
    return float(
        means[departures.argmax()] if departures.max() > _CLEAR_CHANGE * actual.std() else actual.mean()
    )


def _offsets(
    rehearsals: Sequence[Rehearsal],
    cohorts: Sequence[Cohort],
    period: int,
    probabilities: np.ndarray,
    centred: bool,
) -> list[np.ndarray]:
    """For each series, its quantiles less its point forecast. If `centred`, that is the median."""
    signed = [rehearsal.sizes() for rehearsal in rehearsals]
    sizes = [np.abs(size) for size in signed]
    walk = np.sqrt(1 + np.arange(sizes[0].shape[1]) / period)
    tails = np.maximum(np.abs(_student(probabilities)), 1)[:, None]
    offsets = []
    for cohort in cohorts:
        growth = _growth(sizes[: cohort.n_peers], walk)
        relative = [size / growth for size in sizes[: max(cohort.n_peers, cohort.targets.stop)]]
        means = [np.nanmean(size) for size in relative[: cohort.n_peers] if np.nansum(size) > 0]
        usual = float(np.median(means)) if len(means) >= _FEWEST_PEERS else None
        expected = [_expected(size, usual) * growth for size in relative]
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios = np.vstack([signed[peer] / expected[peer] for peer in range(cohort.n_peers)])
        multiples = _multiples(ratios, probabilities, centred)
        for number in cohort.targets:
            rehearsal = rehearsals[number]
            below, above = rehearsal.difficulty[:, 0] * np.where(
                np.isnan(expected[number][0]), _UNTRIED * growth, expected[number][0]
            )
            ceiling = tails * _largest_error(rehearsal, walk)
            errors = (multiples * np.where(multiples < 0, below, above)).clip(-ceiling, ceiling)
            offsets.append(errors)
    return offsets


def _largest_error(rehearsal: Rehearsal, walk: np.ndarray) -> np.ndarray:
    """A ceiling on the error to expect at each step. Ratios run wild where one error dwarfs the others."""
    errors = np.abs(rehearsal.actual - rehearsal.points)
    seen = np.flatnonzero(~np.isnan(errors).all(axis=0))
    if not len(seen):
        return np.full(len(walk), np.inf)
    made = max(_SHARE_OF_WORST * np.nanmax(errors), _HEADROOM * np.nanmean(errors))
    return np.maximum(
        made * np.maximum(walk / walk[seen[-1]], 1), _HEADROOM * rehearsal.difficulty[1, 0] * walk
    )


def _growth(sizes: Sequence[np.ndarray], walk: np.ndarray) -> np.ndarray:
    """The usual error at each step, relative to a series' mean. Unseen steps grow like a random walk's."""
    steps = np.arange(len(walk))
    total, count = np.zeros(len(steps)), np.zeros(len(steps))
    for size in sizes:
        relative = size / walk
        if (whole := np.nansum(relative)) > 0:
            seen = np.count_nonzero(~np.isnan(relative), axis=0)
            total += np.nansum(relative, axis=0) * seen.sum() / whole
            count += seen
    if not count.any():
        return walk
    reach = int(_ERRORS_FOR_GROWTH // count[count > 0].mean())
    total, count = _sums_around(total, reach), _sums_around(count, reach)
    seen = count > 0
    return walk * np.interp(steps, steps[seen], (total[seen] + 2) / (count[seen] + 2))


def _expected(sizes: np.ndarray, usual: float | None) -> np.ndarray:
    """For each origin and step, the mean size at the other origins: near that step, shrunk to all steps.

    That in turn is shrunk to the peers' `usual` size, on the log scale.
    """
    places = np.arange(len(sizes))
    others = _MEMORY ** np.abs(places[:, None] - places)
    np.fill_diagonal(others, 0)
    known = ~np.isnan(sizes)
    totals, counts = others @ np.where(known, sizes, 0.0), others @ known
    seen = counts.sum(axis=1, keepdims=True)
    overall = totals.sum(axis=1, keepdims=True) / np.where(seen > 0, seen, np.nan)
    own = (_sums_around(totals, 1) + _PROFILE_PRIOR * overall) / (_sums_around(counts, 1) + _PROFILE_PRIOR)
    if usual is None:
        return own
    trust = seen / (seen + _PEER_ORIGINS * sizes.shape[1])
    return np.maximum(own, 0.01 * usual) ** trust * usual ** (1 - trust)


def _sums_around(values: np.ndarray, reach: int) -> np.ndarray:
    """Along the last axis, the sum of each value and those within `reach` of it."""
    steps = np.arange(values.shape[-1])
    sums = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return sums[..., np.minimum(steps + reach + 1, len(steps))] - sums[..., np.maximum(steps - reach, 0)]


def _multiples(ratios: np.ndarray, probabilities: np.ndarray, centred: bool) -> np.ndarray:
    """The quantiles of the ratios at each step, as (probabilities, steps); few ratios are helped by Student's t."""
    n_steps, seen = ratios.shape[1], np.isfinite(ratios)
    theory = _student(probabilities)
    if not seen.any():
        return np.tile(theory[:, None], n_steps)
    counts = seen.sum(axis=0)
    n_groups = min(max(counts.sum() // _RATIOS_A_STEP, 1), _MOST_GROUPS)
    groups = np.minimum(np.cumsum(counts) - counts, counts.sum() - 1) * n_groups // counts.sum()
    n_origins = np.count_nonzero(seen.any(axis=1))
    skew = n_origins / (n_origins + _SYMMETRY_ORIGINS)
    centres, quantiles = [], []
    for group in np.unique(groups[counts > 0]):
        inside = seen & (groups == group)
        sample = ratios[inside]
        own, median = _quantiles(sample, probabilities)
        mirrored, _ = _quantiles(np.concatenate([sample, -sample]), probabilities)
        if centred:
            own = _centred(own, median, probabilities)
        centres.append(np.average(np.arange(n_steps), weights=inside.sum(axis=0)))
        # From few origins, a long tail is believed sooner than a short one.
        wider = np.where(probabilities < 0.5, np.minimum(own, mirrored), np.maximum(own, mirrored))
        quantiles.append(skew * own + (1 - skew) * np.where(probabilities == 0.5, 0, wider))
    measured = np.array([np.interp(np.arange(n_steps), centres, row) for row in np.transpose(quantiles)])
    return (n_origins * measured + _STUDENT_ORIGINS * theory[:, None]) / (n_origins + _STUDENT_ORIGINS)


def _centred(quantiles: np.ndarray, median: float, probabilities: np.ndarray) -> np.ndarray:
    """With the median moved to zero, in the same order. The far tails keep their place, and the middle gives way."""
    sides = 2 * probabilities - 1
    shifted = quantiles - median
    with_the_bias = shifted + median * np.abs(sides) ** 3
    against_it = np.sign(sides) * np.maximum(np.sign(sides) * quantiles, np.abs(shifted) * 0.75)
    return np.where(sides * median > 0, with_the_bias, against_it)


def _quantiles(sample: np.ndarray, probabilities: np.ndarray) -> tuple[np.ndarray, float]:
    """And the median. Where the sample runs out, a tail goes on as Student's t does."""
    sample, places = np.sort(sample), np.arange(1, len(sample) + 1) / (len(sample) + 1)
    edge = min(_TAIL_RATIOS / len(sample), 0.25)
    shown = probabilities.clip(edge, 1 - edge)
    median, stretch, beyond = (
        float(np.interp(0.5, places, sample)),
        np.ones(len(shown)),
        shown != probabilities,
    )
    stretch[beyond] = _student(probabilities[beyond]) / _student(shown[beyond])
    return median + stretch * (np.interp(shown, places, sample) - median), median


def _student(probabilities: np.ndarray) -> np.ndarray:
    """Quantiles of t, whose mean size is 1 at four degrees of freedom."""
    return special.stdtrit(_TAIL_FREEDOM, probabilities)
