"""The last value has no later one to confirm it: an unfinished month looks just like a sudden fall."""

import numpy as np

from ..series import Doubt, GriddedSeries
from .reasons import comes_back, may_be_yearly

FEWEST_SURPRISES = 8
_YEARS_EXAMINED, _FEWEST_EXAMINED = 1.2, 200
_CYCLES_COMPARED = 3
LOG_OFFSET = 0.1  # of the usual size, so that a zero has a logarithm
_FALL_OVER_RECORD, _RISE_OVER_RECORD = 1.5, 3.0
_OVER_USUAL = 7.0
_SMALLEST_CHANGE = 0.12  # on the log scale


def doubt_of(series: GriddedSeries, is_unfinished: bool = False) -> Doubt | None:
    """Whether the series ends in a surprise far beyond its earlier ones. Its peers may show it `is_unfinished`."""
    count = _length_of_outage(series)
    values = series.values[: len(series) - count + 1][-steps_examined(series) :]
    before = values[:-1][~np.isnan(values[:-1])]
    is_mostly_zero = 2 * np.count_nonzero(before) < len(before)
    if len(before) < 2 or not np.ptp(before) or (is_mostly_zero and not is_unfinished):
        return None  # a launch and sparse demand are all surprises
    is_log = before.min() >= 0 and values[-1] >= 0
    offset = LOG_OFFSET * before.mean()
    scaled = np.log(values + offset) if is_log else values
    surprises = _surprises(scaled, series)
    if np.isnan(surprises[-1]) or not (is_unfinished or _stands_out(series, surprises, is_log, count)):
        return None
    expected = scaled[-1] - surprises[-1]
    return Doubt(float(values[-1]), float(max(np.exp(expected) - offset, 0) if is_log else expected), count)


def steps_examined(series: GriddedSeries) -> int:
    year = series.season.period * max(series.season.cycles_a_year, series.season.cycles_a_week * 8, 5)
    return max(int(_YEARS_EXAMINED * year), _FEWEST_EXAMINED)


def _length_of_outage(series: GriddedSeries) -> int:
    """How many values are in doubt: the last, or up to a day of zeros. A longer silence is taken as real."""
    longest = max(series.season.period if series.season.cycles_a_week else 0, 2)
    alive = np.flatnonzero(series.values[-longest - 1 :][::-1] != 0)
    return max(int(alive[0]), 1) if len(alive) else 1


def _surprises(values: np.ndarray, series: GriddedSeries) -> np.ndarray:
    """Each change from the value before, less the usual change at that phase if the season foretells it."""
    changes = np.diff(values, prepend=np.nan)
    season = series.season
    lags = [lag for lag in (season.period, season.period * season.cycles_a_week) if lag > 1]
    candidates = [changes - _usual_changes(changes, lag) for lag in lags] + [changes]
    best, least = changes, np.inf
    for surprises in candidates:
        known = surprises[np.isfinite(surprises)]
        if np.isfinite(surprises[-1]) and len(known) > FEWEST_SURPRISES and np.abs(known[:-1]).mean() < least:
            best, least = surprises, np.abs(known[:-1]).mean()
    return best


def _usual_changes(changes: np.ndarray, lag: int) -> np.ndarray:
    """The median of the changes at the same phase of the last few cycles."""
    earlier = np.full((_CYCLES_COMPARED, len(changes)), np.nan)
    for cycles, row in enumerate(earlier, 1):
        row[cycles * lag :] = changes[: -cycles * lag]
    earlier.sort(axis=0)  # NaN goes last
    count, steps = np.isfinite(earlier).sum(axis=0), np.arange(len(changes))
    return (earlier[(count - 1) // 2, steps] + earlier[count // 2, steps]) / 2


def _stands_out(series: GriddedSeries, surprises: np.ndarray, is_log: bool, count: int) -> bool:
    last, earlier = surprises[-1], np.sort(np.abs(surprises[:-1][np.isfinite(surprises[:-1])]))
    if len(earlier) < FEWEST_SURPRISES or (is_log and abs(last) < _SMALLEST_CHANGE):
        return False
    # Periods are often cut short, so a fall may pass over the rarest surprises; a rise must beat them all.
    is_fall = last < 0 and is_log
    record = earlier[-1 - len(earlier) // 100] if is_fall else earlier[-1]
    record = max(record, np.nanmax(np.abs(surprises[-4:-1]), initial=0))
    least = max(
        (_FALL_OVER_RECORD if is_fall else _RISE_OVER_RECORD) * record,
        _OVER_USUAL * earlier[len(earlier) // 2],
    )
    if abs(last) <= least and not _is_beyond_all(series):
        return False
    step = np.array([len(series) - count])
    alike = step[0] + 1 - len(surprises) + np.flatnonzero(surprises / last > 0.5)
    is_first_peak = last > 0 and abs(last) < np.log(100) and may_be_yearly(series, step)[0]
    return not is_first_peak and not comes_back(series, step, alike)[0]


def _is_beyond_all(series: GriddedSeries) -> bool:
    """In a noisy series, even an absurd value is a modest surprise on the log scale."""
    highest, lowest = np.nanmax(series.values[:-1]), np.nanmin(series.values[:-1])
    return bool(series.values[-1] - highest > _RISE_OVER_RECORD * (highest - lowest))
