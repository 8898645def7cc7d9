"""Prediction intervals from the errors made at earlier origins, step by step ahead.

An error is expected to be  difficulty(origin, step) × growth(step) × size(series, step).  The ratios of
actual to expected errors, each judged without its own origin, are pooled over a series' peers, and their
quantiles give the half-widths.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from ..data.series import GriddedSeries
from ..members.peers import Cohort

_PROFILE_PRIOR = 8.0  # errors' worth of belief that a series has the usual growth
_RATIOS_A_STEP = 400  # neighbouring steps are merged until they have this many
_TAIL_RATIOS = 5  # a quantile needs this many ratios beyond it; further out, Student's t takes over
_TAIL_FREEDOM = 4
_STUDENT_ORIGINS = 2.0  # origins' worth of belief in Student's t
_PEER_ORIGINS = 8.0  # and in the size of the peers' errors
_FEWEST_PEERS = 10
_MEMORY = 0.97  # an origin counts this much of the next nearer one
_DISAGREEMENT_POWER = 0.7
_SHOCK = 10.0  # an error of so many times its difficulty
_SHARE_OF_WORST = 0.5
_HEADROOM = 2.0  # of the ceiling, over the mean error and over the present difficulty
_TINY = 1e-300


class Rehearsal(NamedTuple):
    """Arrays of (origins, steps), where origin 0 is the present."""

    errors: np.ndarray  # NaN where unknown
    difficulty: np.ndarray  # positive, in the units of the series

    @classmethod
    def of(
        cls, series: GriddedSeries, ends: np.ndarray, errors: np.ndarray, disagreement: np.ndarray
    ) -> "Rehearsal":
        """From the errors at the origins `ends`, and how far the members of an ensemble disagreed there."""
        period = series.season.period
        # What was forecast from a mere stub of the series says little about the present.
        errors = np.where(ends[:, None] >= min(max(3 * period, 4), 0.6 * len(series)), errors, np.nan)
        disagreement = np.nan_to_num(disagreement)
        recent, lasting = (_volatility(series, ends, span) for span in (max(5 * period, 6), len(series)))
        doubt = 0.75 * disagreement + 0.25 * disagreement.mean(axis=1, keepdims=True) + 0.2 * recent
        return cls(errors, doubt**_DISAGREEMENT_POWER * lasting ** (1 - _DISAGREEMENT_POWER))

    def sizes(self) -> np.ndarray:
        """The errors over their difficulty. A shock, such as a level shift, is not magnified by its aftermath.

        It came when the difficulty was low, and has itself made the present difficulty high.
        """
        errors = np.abs(self.errors)
        return np.minimum(errors / self.difficulty, np.maximum(errors / self.difficulty[0], _SHOCK))

    def largest_size(self, period: int) -> np.ndarray:
        """A ceiling on the error to expect at each step. Ratios run wild where one error dwarfs the others."""
        seen = np.flatnonzero(~np.isnan(self.errors).all(axis=0))
        if not len(seen):
            return np.full(self.errors.shape[1], np.inf)
        walk = _walk(self.errors.shape[1], period)
        errors = np.abs(self.errors)
        made = max(_SHARE_OF_WORST * np.nanmax(errors), _HEADROOM * np.nanmean(errors))
        return np.maximum(made * np.maximum(walk / walk[seen[-1]], 1), _HEADROOM * self.difficulty[0] * walk)


def offsets(
    panel: Sequence[GriddedSeries],
    rehearsals: Sequence[Rehearsal],
    cohorts: Sequence[Cohort],
    probabilities: np.ndarray,
) -> list[np.ndarray]:
    """For each series, its quantiles less its point forecast, as (probabilities, steps)."""
    signed = 2 * probabilities - 1
    levels = np.maximum(np.abs(signed), 1e-3)
    return [np.sign(signed)[:, None] * widths for widths in _half_widths(panel, rehearsals, cohorts, levels)]


def _half_widths(
    panel: Sequence[GriddedSeries],
    rehearsals: Sequence[Rehearsal],
    cohorts: Sequence[Cohort],
    levels: np.ndarray,
) -> list[np.ndarray]:
    """For each series, an array of (levels, steps)."""
    sizes = [rehearsal.sizes() for rehearsal in rehearsals]
    widths = []
    for cohort in cohorts:
        period = panel[cohort.targets[0]].season.period
        growth = _growth(sizes[: cohort.n_peers], period)
        relative = [size / growth for size in sizes[: cohort.targets.stop]]
        means = [np.nanmean(size) for size in relative[: cohort.n_peers] if np.nansum(size) > 0]
        usual = float(np.median(means)) if len(means) >= _FEWEST_PEERS else None
        expected = [_expected(size, usual) * growth for size in relative]
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios = np.vstack([sizes[peer] / expected[peer] for peer in range(cohort.n_peers)])
        multiples = _multiples(np.where(np.isfinite(ratios), ratios, np.nan), levels)
        for number in cohort.targets:
            size = expected[number][0] * rehearsals[number].difficulty[0]
            if np.isnan(size).any():
                size = _random_walk_error(panel[number], len(size))
            ceiling = _student(levels)[:, None] * rehearsals[number].largest_size(period)
            widths.append(np.minimum(multiples * size, ceiling))
    return widths


def _walk(horizon: int, period: int) -> np.ndarray:
    return np.sqrt(1 + np.arange(horizon) / period)


def _growth(sizes: Sequence[np.ndarray], period: int) -> np.ndarray:
    """The usual error at each step, relative to a series' mean. Unseen steps grow like a random walk's."""
    steps = np.arange(sizes[0].shape[1])
    walk = _walk(len(steps), period)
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


def _expected(sizes: np.ndarray, usual: float | None) -> np.ndarray:
    """For each origin and step, the mean size at the other origins: near that step, shrunk to all steps.

    That in turn is shrunk to the peers' `usual` size, on the log scale.
    """
    others = (1 - np.eye(len(sizes))) * _MEMORY ** np.abs(np.subtract.outer(*[np.arange(len(sizes))] * 2))
    totals, counts = others @ np.nan_to_num(sizes), others @ ~np.isnan(sizes)
    seen = counts.sum(axis=1, keepdims=True)
    overall = totals.sum(axis=1, keepdims=True) / np.where(seen > 0, seen, np.nan)
    own = (_window_sums(totals, 1) + _PROFILE_PRIOR * overall) / (_window_sums(counts, 1) + _PROFILE_PRIOR)
    if usual is None:
        return own
    trust = seen / (seen + _PEER_ORIGINS * sizes.shape[1])
    return own**trust * usual ** (1 - trust)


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
    return (n_origins * measured + _STUDENT_ORIGINS * theory[:, None]) / (n_origins + _STUDENT_ORIGINS)


def _student(levels: np.ndarray) -> np.ndarray:
    """Quantiles of |t|, whose mean is 1 at four degrees of freedom."""
    return special.stdtrit(_TAIL_FREEDOM, (1 + levels) / 2)


def _volatility(series: GriddedSeries, ends: np.ndarray, span: int) -> np.ndarray:
    """A column of the mean absolute changes over a cycle, in the `span` values before each end; never 0."""
    values, lag = series.filled, _lag_of_changes(series)
    if len(values) == 1:  # a single value is taken to be uncertain by its size
        return np.full((len(ends), 1), abs(values[0]) + _TINY)
    sums = np.concatenate([np.zeros(lag + 1), np.abs(values[lag:] - values[:-lag]).cumsum()])
    stops = np.maximum(ends, lag + 1)
    starts = np.maximum(stops - span, lag)
    floor = 0.05 * sums[-1] / (len(values) - lag) + 1e-14 * np.abs(values).max() + _TINY
    return ((sums[stops] - sums[starts]) / (stops - starts) + floor)[:, None]


def _lag_of_changes(series: GriddedSeries) -> int:
    return series.season.period if len(series) >= series.season.period + 3 else 1


def _random_walk_error(series: GriddedSeries, horizon: int) -> np.ndarray:
    """For a series too short to have made any error."""
    size = _volatility(series, np.array([len(series)]), len(series))[0]
    return size * np.sqrt(1 + np.arange(horizon) // _lag_of_changes(series))
