"""Wider intervals for the steps at which a series is too short to have made many separate errors."""

import numpy as np

from ..data.series import GriddedSeries
from ..members.long_seasons import first_cycle_emphasis
from .combination import bands_of
from .launches import SURE_OF_A_LAUNCH

_FEW_ERRORS = 0.15  # the intervals widen by this much over the number of separate errors
_ENOUGH_ERRORS = 8
_BEST_OVER_COPYING = 0.8
_FEWEST_CHANGES = 4
_MOST_OVER_THE_MEAN = 4.0
_LEAST_FOR_A_NEW_SEASON = 0.45


def caution(series: GriddedSeries, expected: np.ndarray) -> np.ndarray:
    """A factor for each step, given the absolute error that the rehearsals lead one to expect there.

    Where few of them fit in the series, the forecast is not believed to be far better than copying the past.
    """
    steps = np.arange(1, len(expected) + 1)
    period = series.season.period
    n_errors = np.maximum(len(series) / np.maximum(steps, period) - 1, 1)
    factors = 1 + _FEW_ERRORS * np.minimum(steps / period, 1) / n_errors
    # The rehearsals knew no season. If the present forecast leans on one, their errors overstate its own.
    if len(series) < 1.5 * period and (emphasis := first_cycle_emphasis(series, len(steps))) is not None:
        factors *= np.maximum(emphasis**-0.25, _LEAST_FOR_A_NEW_SEASON)
    # A series that has only just moved for the first time may well stay where it went.
    moved = series.filled != series.filled[0]
    if moved.argmax() > max(SURE_OF_A_LAUNCH, len(series) - SURE_OF_A_LAUNCH):
        factors = np.maximum(factors, 0.6 * np.ptp(series.filled) / np.where(expected > 0, expected, np.inf))
    if n_errors[-1] >= _ENOUGH_ERRORS or series.covariates:
        return factors
    bands = bands_of(len(steps))
    first_steps = np.searchsorted(bands, np.arange(bands[-1] + 1)) + 1
    least = _BEST_OVER_COPYING * np.array([_copying_error(series, step) for step in first_steps])[bands]
    least *= np.clip(2 - 2 * n_errors / _ENOUGH_ERRORS, 0, 1)
    # The cap keeps narrow the steps that are far easier than the rest, such as those of the night.
    so_far = expected.cumsum()
    cap = _MOST_OVER_THE_MEAN * least.cumsum() / np.where(so_far > 0, so_far, np.inf)
    return np.maximum(factors, np.minimum(least / np.where(expected > 0, expected, np.inf), cap))


def _copying_error(series: GriddedSeries, step: int) -> float:
    """Of the best way to copy, with a drift, from at least so many steps before."""
    season, errors = series.season, []
    for length in {1, season.period, season.week, season.year} - {0}:
        lag = -(-step // length) * length
        changes = series.filled[lag:] - series.filled[:-lag]
        changes = changes[-max(2 * lag, 12) :]
        if len(changes) >= _FEWEST_CHANGES:
            errors.append(np.abs(changes - np.median(changes)).sum() / (len(changes) - 1.5))
    if len(series) <= _FEWEST_CHANGES + 1:  # so few values are apt to lie close together by chance
        errors.append(1.7 * np.sqrt(step) * np.abs(np.diff(series.filled)).sum() / max(len(series) - 1, 1))
    return min(errors, default=0.0)
