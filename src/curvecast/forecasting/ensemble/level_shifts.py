"""A level that stepped within the last cycle and has held since. Older rehearsals would vote for the old one."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.series import GriddedSeries

_FEWEST_SINCE = 3
_FEWEST_CYCLES = 3
_STANDS_OUT = 8.0  # times the mean departure of the earlier changes over a cycle
_HOLDS = 0.3  # each change since lies within this share of the step


class _Step(NamedTuple):
    size: float
    age: int  # how many values lie after it
    unsteadiness: float


def at_the_present_level(series: GriddedSeries) -> GriddedSeries:
    """The series with its values before such a step moved by it, as a term or as a factor."""
    period = series.season.period
    # Among days and hours, a few unusual steps are more often a spell of weather or a holiday.
    if (
        series.season.week
        or series.covariates
        or len(series) < _FEWEST_CYCLES * period
        or period < _FEWEST_SINCE
    ):
        return series
    term = _step(series.filled, period)
    factor = _step(np.log(series.filled), period) if series.filled.min() > 0 else None
    values = series.values.copy()
    # A factor that was measured in a trough would be magnified at the peak, so it must fit clearly better.
    if factor and (not term or 2 * factor.unsteadiness < term.unsteadiness):
        values[: -factor.age] *= np.exp(factor.size)
    elif term:
        values[: -term.age] = np.maximum(values[: -term.age] + term.size, series.lowest)
    else:
        return series
    return replace(series, values=values)


def _step(values: np.ndarray, period: int) -> _Step | None:
    changes = (values[period:] - values[:-period])[-5 * period :]
    count = int(np.abs(np.diff(changes[-period - 1 :]))[::-1].argmax()) + 1
    if count < _FEWEST_SINCE:
        return None
    earlier = changes[:-count] - changes[:-count].mean()
    since = changes[-count:] - changes[:-count].mean()
    size = float(since.mean())
    if abs(size) <= _STANDS_OUT * max(np.abs(earlier).mean(), abs(earlier[-1]) / 2):
        return None
    unsteadiness = float(np.abs(since / size - 1).max())
    return _Step(size, count, unsteadiness) if unsteadiness < _HOLDS else None
