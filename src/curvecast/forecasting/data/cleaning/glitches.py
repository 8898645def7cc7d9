"""Brief faults in the past of a series: spikes, and readings that dropped to zero."""

import numpy as np
from scipy import ndimage

from ..series import GriddedSeries
from .reasons import comes_back, may_be_yearly

_FEWEST_VALUES = 12
_NEIGHBOURHOOD = 7  # its median passes over three bad values in a row, and follows a shift of level
_DWARFS = 4.0
_DWARFS_SPARSE_DEMAND = 15.0
_BEYOND_ANY_SEASON = 100.0
_MOST_SPIKES, _MOST_SHARE_OF_SPIKES = 3, 0.01
_MOST_SHARE_OF_DROPOUTS = 0.1
_FAR_ABOVE_ZERO = 0.25  # of the usual value nearby


def find_spikes(series: GriddedSeries, explained: np.ndarray) -> np.ndarray:
    """The few steps whose departure from their neighbours dwarfs every other, and has no reason.

    Measured against the series' own largest departures, floods and promotions pass as usual.
    """
    seen = np.flatnonzero(~np.isnan(series.values))
    if len(seen) < _FEWEST_VALUES:
        return np.arange(0)
    values = series.values[seen]
    departures = values - ndimage.median_filter(values, _NEIGHBOURHOOD, mode="nearest")
    sizes = np.abs(departures)
    most = max(_MOST_SPIKES, int(_MOST_SHARE_OF_SPIKES * len(seen)))
    largest = np.sort(sizes)[::-1][: most + 1]
    if largest[0] <= _DWARFS * largest[-1]:
        return np.arange(0)
    # A smooth series hardly departs from a running median, so its steps set a floor.
    floor = np.median(np.abs(np.diff(values)))
    rest = np.maximum(largest[1:], floor)
    dwarfs = _DWARFS if floor > 0 and np.mean(values == 0) < 0.2 else _DWARFS_SPARSE_DEMAND
    breaks = np.flatnonzero((largest[:-1] > dwarfs * rest) & (rest > 0))
    if not len(breaks):
        return np.arange(0)
    # Unlike `departures`, these also show a peak in the first or last value, which may vouch for another.
    peaks = values - ndimage.median_filter(values, _NEIGHBOURHOOD, mode="mirror")
    spikes = []
    for row in np.flatnonzero(sizes >= largest[breaks[-1]]):
        step, likeness = seen[[row]], peaks / departures[row]
        if explained[step] or comes_back(series, step, seen[likeness > 1 / _DWARFS]):
            continue
        is_absurd = sizes[row] > _BEYOND_ANY_SEASON * np.abs(values[sizes < largest[breaks[-1]]]).max()
        if is_absurd or not may_be_yearly(series, step):
            spikes.append(seen[row])
    return np.array(spikes, dtype=np.int64)


def find_dropouts(series: GriddedSeries, explained: np.ndarray) -> np.ndarray:
    """Zeros inside a series that otherwise stays far above zero. Those before a launch and at the end stay."""
    values = series.values
    alive = np.flatnonzero(values > 0)
    if len(alive) < _FEWEST_VALUES or series.lowest < 0:
        return np.arange(0)
    all_zeros = np.flatnonzero(values == 0)
    zeros = all_zeros[(alive[0] < all_zeros) & (all_zeros < alive[-1])]
    if not 0 < len(zeros) <= _MOST_SHARE_OF_DROPOUTS * len(alive):
        return np.arange(0)
    usual = ndimage.median_filter(values[alive], max(2 * series.season.period + 1, 15), mode="reflect")
    if np.quantile(values[alive] / usual, 0.01) < _FAR_ABOVE_ZERO or usual.min() < 10 * _resolution(
        values[alive]
    ):
        return np.arange(0)
    # A run of zeros, such as a closed day of hourly values, is judged by its start.
    is_start = np.diff(zeros, prepend=-2) > 1
    starts, run = zeros[is_start], np.cumsum(is_start) - 1
    is_real = comes_back(series, starts, starts) | may_be_yearly(series, starts)
    is_real |= np.bincount(run, explained[zeros]) > 0
    return zeros[~is_real[run]]


def _resolution(values: np.ndarray) -> float:
    """1 for counts: a few sales a day may well be none."""
    return 1.0 if (values == np.round(values)).all() else 0.0
