"""How much more to trust a member that knows a week or a year of which the series holds too few to prove it."""

import numpy as np

from ..data.series import GriddedSeries

_MOST_EMPHASIS = 200.0
_ENOUGH_REPEATS = 3  # from so many on, the rehearsals can show what knowing the season is worth
_CLEARLY_ALIKE = 0.75


def emphasis(series: GriddedSeries, length: int, part: int, horizon: int) -> np.ndarray | None:
    """For each step ahead. The season has `length` steps, and is judged by the means of `part` steps.

    It counts unless the series is about as unlike itself one season apart as half a season apart.
    """
    if not length <= len(series) < _ENOUGH_REPEATS * length:
        return None
    sums = np.cumsum(series.filled - series.filled[0])
    means = sums[part:] - sums[:-part]
    if len(means) > length:
        whole, half = (
            np.abs(means[lag:] - means[:-lag]).mean() for lag in (length, length // part // 2 * part)
        )
        if whole >= _CLEARLY_ALIKE * half:
            return None
    unproven = min(_ENOUGH_REPEATS - len(series) / length, 1)
    # Over the first steps, the latest values matter more than any season.
    return _MOST_EMPHASIS ** (unproven * np.minimum(7 * np.arange(1, horizon + 1) / length, 1))


def first_cycle_emphasis(series: GriddedSeries, horizon: int) -> np.ndarray | None:
    """For the cycle itself, in a series that has only just been through it: does it come back to where it began?"""
    period, values = series.season.period, series.filled
    if not 2 < period <= len(series) < 2 * period:
        return None
    half, whole, nearly = (np.abs(values[lag:] - values[:-lag]) for lag in (period // 2, period, period - 1))
    returned = whole.mean() if len(whole) > 1 else np.concatenate([whole, nearly]).mean()
    if half.mean() <= returned:
        return None
    likeness = half.mean() / max(returned, 0.1 * half.mean())
    return np.full(horizon, likeness ** (3 * (2 - len(series) / period)))
