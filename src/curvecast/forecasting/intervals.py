"""Prediction intervals from the errors made at earlier origins, step by step ahead.

An error is expected to be  difficulty(origin, step) × growth(step) × size(series, step).  The ratios of
actual to expected errors, each judged without its own origin, are pooled over a series' peers, and their
quantiles give the half-widths.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from .peers import Cohort
from .series import GriddedSeries

_PROFILE_PRIOR = 8.0  # errors' worth of belief that a series has the usual growth
_RATIOS_A_STEP = 400  # neighbouring steps are merged until they have this many
_TAIL_RATIOS = 5  # a quantile needs this many ratios beyond it; further out, Student's t takes over
_TAIL_FREEDOM = 4
_PRIOR_ORIGINS = 2.0


class Rehearsal(NamedTuple):
    """Arrays of (origins, steps), where origin 0 is the present."""

    errors: np.ndarray  # NaN where unknown
    difficulty: np.ndarray  # positive; only its ratios within a series matter


def half_widths(
    panel: Sequence[GriddedSeries],
    rehearsals: Sequence[Rehearsal],
    cohorts: Sequence[Cohort],
    levels: np.ndarray,
) -> list[np.ndarray]:
    """For each series, an array of (levels, steps)."""
    sizes = [np.abs(rehearsal.errors) / rehearsal.difficulty for rehearsal in rehearsals]
    widths = []
    for cohort in cohorts:
        period = panel[cohort.targets[0]].season.period
        growth = _growth(sizes[: cohort.n_peers], period)
        expected = [_expected(size / growth) * growth for size in sizes[: cohort.targets.stop]]
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios = np.vstack([sizes[peer] / expected[peer] for peer in range(cohort.n_peers)])
        multiples = _multiples(np.where(np.isfinite(ratios), ratios, np.nan), levels)
        for number in cohort.targets:
            size = expected[number][0] * rehearsals[number].difficulty[0]
            if np.isnan(size).any():
                size = _random_walk_error(panel[number], len(size))
            widths.append(multiples * size)
    return widths


def _growth(sizes: Sequence[np.ndarray], period: int) -> np.ndarray:
    """The usual error at each step, relative to a series' mean. Unseen steps grow like a random walk's."""
    steps = np.arange(sizes[0].shape[1])
    walk = np.sqrt(1 + steps / period)
    total, count = np.zeros(len(steps)), np.zeros(len(steps))
    for size in sizes:
        relative = size / walk
        if (whole := np.nansum(relative)) > 0:
            seen = np.count_nonzero(~np.isnan(relative), axis=0)
            total += np.nansum(relative, axis=0) * seen.sum() / whole
            count += seen
    if not count.any():
        return walk
    reach = int(40 // count[count > 0].mean())
    total, count = _window_sums(total, reach), _window_sums(count, reach)
    seen = count > 0
    return walk * np.interp(steps, steps[seen], (total[seen] + 2) / (count[seen] + 2))


def _expected(sizes: np.ndarray) -> np.ndarray:
    """For each origin and step, the mean size at the other origins: near that step, shrunk to all steps."""
    others = 1 - np.eye(len(sizes))
    totals, counts = others @ np.nan_to_num(sizes), others @ ~np.isnan(sizes)
    seen = counts.sum(axis=1, keepdims=True)
    overall = totals.sum(axis=1, keepdims=True) / np.where(seen > 0, seen, np.nan)
    return (_window_sums(totals, 1) + _PROFILE_PRIOR * overall) / (_window_sums(counts, 1) + _PROFILE_PRIOR)


def _window_sums(values: np.ndarray, reach: int) -> np.ndarray:
    steps = np.arange(values.shape[-1])
    sums = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return sums[..., np.minimum(steps + reach + 1, len(steps))] - sums[..., np.maximum(steps - reach, 0)]


def _multiples(ratios: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The quantiles of the ratios at each step, as (levels, steps); few ratios are helped by Student's t."""
    n_steps = ratios.shape[1]
    seen = ~np.isnan(ratios)
    theory = _student(levels)
    if not seen.any():
        return np.tile(theory[:, None], n_steps)
    counts = seen.sum(axis=0)
    n_groups = max(counts.sum() // _RATIOS_A_STEP, 1)
    groups = np.minimum((np.cumsum(counts) - counts), counts.sum() - 1) * n_groups // counts.sum()
    centres, quantiles = [], []
    for group in np.unique(groups):
        steps = np.flatnonzero(groups == group)
        sample = ratios[:, steps][seen[:, steps]]
        shown = np.minimum(levels, max(1 - _TAIL_RATIOS / len(sample), 0.5))
        centres.append(np.average(steps, weights=counts[steps]))
        quantiles.append(np.quantile(sample, shown, method="weibull") * theory / _student(shown))
    measured = np.array([np.interp(np.arange(n_steps), centres, row) for row in np.transpose(quantiles)])
    n_origins = np.count_nonzero(seen.any(axis=1))
    return (n_origins * measured + _PRIOR_ORIGINS * theory[:, None]) / (n_origins + _PRIOR_ORIGINS)


def _student(levels: np.ndarray) -> np.ndarray:
    """Quantiles of |t|, whose mean is 1 at four degrees of freedom."""
    return special.stdtrit(_TAIL_FREEDOM, (1 + levels) / 2)


def _random_walk_error(series: GriddedSeries, horizon: int) -> np.ndarray:
    """For a series too short to have made any error. A single value is taken to be uncertain by its size."""
    values, period = series.filled, series.season.period
    lag = period if len(values) >= period + 3 else 1
    size = np.abs(values[lag:] - values[:-lag]).mean() if len(values) > 1 else abs(values[0])
    return size * np.sqrt(1 + np.arange(horizon) // lag)
