"""The earlier origins at which the members are rehearsed."""

from collections.abc import Sequence

import numpy as np

from ..data.series import GriddedSeries

_FEWEST, _MOST = 8, 56  # for each series
_ORIGINS_A_BLOCK = 1000
_MOST_REHEARSED_STEPS = 20_000
_MOST_STEPS = 200_000  # which even the fewest origins may not exceed
_REHEARSED_SHARE = 0.7  # of a series; what is forecast from a mere stub of it says little about the present


def origins_of(block: Sequence[GriddedSeries], horizon: int) -> list[np.ndarray]:
    """For each series, counts of values, descending from its length. Few series need more, and can afford them."""
    count = max(min(_ORIGINS_A_BLOCK // len(block), _MOST, _MOST_REHEARSED_STEPS // horizon), _FEWEST)
    count = min(count, max(_MOST_STEPS // horizon, 2))
    return [_origins(series, count, horizon) for series in block]


def _origins(series: GriddedSeries, count: int, horizon: int) -> np.ndarray:
    """Whole cycles back, where analogues can be rehearsed too; and in between if that gives too few."""
    season, furthest = series.season, int(_REHEARSED_SHARE * len(series))
    spacing = max(min(horizon // (3 * season.period), furthest // (season.period * count)), 1)
    lags = season.lags(spacing * np.arange(1, count + 1))
    lags = lags[lags <= furthest]
    lacking = min(count, 2 * _FEWEST) - len(lags) - 2
    if lacking > 0:
        between = np.ceil(furthest * (np.arange(1, lacking + 1) / (lacking + 1)) ** 1.7).astype(np.int64)
        lags = np.union1d(lags, np.maximum(between, np.arange(1, lacking + 1)))
    return len(series) - np.concatenate([[0], lags[lags <= furthest]])


def actual_after(series: GriddedSeries, origins: np.ndarray, horizon: int) -> np.ndarray:
    """What to score. A gap is filled from both of its sides, so an origin inside one has seen what follows it."""
    actual = series.ahead_of(origins, horizon)
    actual[np.isnan(series.values[origins - 1])] = np.nan
    return actual
