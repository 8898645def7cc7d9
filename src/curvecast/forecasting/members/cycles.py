"""A series cut into curves that end at the phase of its last value, on the raw or the log scale."""

from functools import cached_property

import numpy as np

from ..data.series import GriddedSeries
from .smoothing import seasonal_shapes, smooth

MOST_WINDOWS = 2000
_CYCLES_SMOOTHED = 20
_FEWEST_SMOOTHED = 60
_SHAPE_MEMORY = 0.8
_LOG_HEADROOM = 7.0  # a forecast on the log scale stays below a thousand times the record


class Cycles:
    """Row i of every array belongs to the window that ends i cycles before the last value.

    `effect` is what covariates add at each step, past and future; it is taken out first and put back last.
    """

    def __init__(self, series: GriddedSeries, log: bool, effect: np.ndarray | None = None):
        self.series, self.season, self.period = series, series.season, series.season.period
        self.effect = effect
        self.is_log = log and series.lowest == 0
        self.unit = np.abs(series.filled).mean() or 1.0
        self.offset = 0.1 if series.filled.min() <= 0 else 0.0
        self.scaled = series.filled / self.unit
        if self.is_log:
            self.scaled = np.log(self.scaled + self.offset)
        self.values = self.scaled if effect is None else self.scaled - effect[: len(series)]
        ends = len(series) - self.season.lags(np.arange(min(len(series) // self.period + 1, MOST_WINDOWS)))
        self.ends = ends[ends > 0]
        self.n_windows = np.count_nonzero(ends >= shortest_window(self.period))
        self.phases = self.season.phases(np.arange(-max(_CYCLES_SMOOTHED * self.period, _FEWEST_SMOOTHED), 0))

    def restore(self, forecasts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Forecasts (..., rows, steps) on the series' own scale."""
        if self.effect is not None:
            forecasts = forecasts + self.effect[self.ends[rows, None] + np.arange(forecasts.shape[-1])]
        if self.is_log:
            forecasts = np.exp(np.minimum(forecasts, self.scaled.max() + _LOG_HEADROOM)) - self.offset
        return forecasts * self.unit

    def past(self, cycles: int) -> np.ndarray:
        """(windows, cycles, period), oldest cycle first. Before its start, a series repeats itself."""
        back = np.arange(self.period) - self.season.lags(np.arange(cycles, 0, -1))[:, None]
        ends = self.ends[: self.n_windows, None, None]
        steps = ends + back
        return self.values[np.where(steps < 0, steps % self.period, steps)]

    def future(self, horizon: int) -> np.ndarray:
        """(windows, horizon), with NaN past the last value."""
        padded = np.concatenate([self.values, np.full(horizon, np.nan)])
        return padded[self.ends[: self.n_windows, None] + np.arange(horizon)]

    def examples(self, horizon: int) -> np.ndarray:
        """The windows that can be learnt from: what followed is known, and is not mostly filling."""
        ends = self.ends[: self.n_windows]
        rows = np.flatnonzero(ends + horizon <= len(self.values))
        seen = np.concatenate([[0], np.cumsum(~np.isnan(self.series.values))])
        share = (seen[ends[rows] + horizon] - seen[ends[rows]]) / horizon
        return rows[share >= 0.6 * seen[-1] / len(self.values)]

    @cached_property
    def shapes(self) -> np.ndarray:
        """The seasonal term at each phase, as known at each end; phase 0 is the step after it."""
        return seasonal_shapes(self.values, self.ends, self.phases, self.period, _SHAPE_MEMORY)

    @cached_property
    def levels(self) -> np.ndarray:
        """The exponentially smoothed level at each end."""
        return smooth(self.values, self.ends, self.phases, self.shapes, factors=False, trend=False)[0]


def shortest_window(period: int) -> int:
    return max(2 * period, 4)
