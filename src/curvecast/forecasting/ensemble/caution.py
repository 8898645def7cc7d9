"""Wider intervals for the steps at which a series is too short to have made many separate errors."""

import numpy as np

from ..data.series import GriddedSeries
from .combination import bands_of

_FEW_ERRORS = 0.15  # the intervals widen by this much over the number of separate errors
_ENOUGH_ERRORS = 8
_BEST_OVER_COPYING = 0.75
_FEWEST_CHANGES = 4


def caution(series: GriddedSeries, expected: np.ndarray) -> np.ndarray:
    """A factor for each step, given the absolute error that the rehearsals lead one to expect there.

    Where few of them fit in the series, the forecast is not believed to be far better than copying the past.
    """
    steps = np.arange(1, len(expected) + 1)
    period = series.season.period
    n_errors = np.maximum(len(series) / np.maximum(steps, period) - 1, 1)
    factors = 1 + _FEW_ERRORS * np.minimum(steps / period, 1) / n_errors
    if n_errors[-1] >= _ENOUGH_ERRORS or series.covariates:
        return factors
    bands = bands_of(len(steps))
    first_steps = np.searchsorted(bands, np.arange(bands[-1] + 1)) + 1
    least = _BEST_OVER_COPYING * np.array([_copying_error(series, step) for step in first_steps])[bands]
    least *= np.clip(2 - 2 * n_errors / _ENOUGH_ERRORS, 0, 1)
    # Running sums keep the hard and the easy times of a cycle in their proportion.
    so_far = expected.cumsum()
    return np.maximum(factors, least.cumsum() / np.where(so_far > 0, so_far, np.inf))


def _copying_error(series: GriddedSeries, step: int) -> float:
    """Of the best way to copy, with a drift, from at least so many steps before."""
    season, errors = series.season, []
    for length in {1, season.period, season.week, season.year} - {0}:
        lag = -(-step // length) * length
        changes = series.filled[lag:] - series.filled[:-lag]
        changes = changes[-max(2 * lag, 12) :]
        if len(changes) >= _FEWEST_CHANGES:
            errors.append(np.abs(changes - np.median(changes)).mean())
    if len(series) <= _FEWEST_CHANGES + 1:  # so few values are apt to lie close together by chance
        errors.append(2 * np.sqrt(step) * np.abs(np.diff(series.filled)).sum() / max(len(series) - 1, 1))
    return min(errors, default=0.0)
