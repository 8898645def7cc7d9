"""A series cut into curves that end at the phase of its last value, on the raw or the log scale."""

from functools import cached_property

import numpy as np

from ..data.series import GriddedSeries
from .smoothing import seasonal_shapes, smooth, smoothed_span

MOST_CURVES = 2000
_OFFSET_FOR_ZEROS = 0.1  # of the unit, added before logarithms are taken
_LOG_HEADROOM = 7.0  # a forecast on the log scale stays below a thousand times the record
_CELLS_AT_A_TIME = 400_000


class Cycles:
    """Row i of every array belongs to the curve that ends i cycles before the last value."""

    def __init__(self, series: GriddedSeries, origins: np.ndarray, log: bool):
        self.series, self.season, self.period = series, series.season, series.season.period
        self.is_log = log and series.lowest == 0
        # The unit comes from before the oldest origin, so that no rehearsal depends on what followed it.
        sizes = np.abs(series.filled)
        self.unit = sizes[: max(origins[-1], np.argmax(sizes > 0) + 1)].mean() or 1.0
        self.offset = _OFFSET_FOR_ZEROS if series.filled.min() <= 0 else 0.0
        self.values = series.filled / self.unit
        if self.is_log:
            self.values = np.log(self.values + self.offset)
        ends = len(series) - self.season.lags(np.arange(min(len(series) // self.period + 1, MOST_CURVES)))
        self.ends = ends[ends >= shortest_curve(self.period)]
        # Only the origins at which a curve ends can be forecast from: their places, and those curves' rows.
        self.n_origins = len(origins)
        self.places, self.rows = np.nonzero(origins[:, None] == self.ends)

    def __len__(self) -> int:
        return len(self.ends)

    def restore(self, forecasts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Forecasts (..., rows, steps) on the series' own scale."""
        if self.is_log:
            records = np.maximum.accumulate(self.values)[self.ends[rows, None] - 1]
            forecasts = np.exp(np.minimum(forecasts, records + _LOG_HEADROOM)) - self.offset
        return forecasts * self.unit

    def past(self, cycles: int) -> np.ndarray:
        """(curves, cycles, period), oldest cycle first. Before its start, a series repeats itself."""
        back = np.arange(self.period) - self.season.lags(np.arange(cycles, 0, -1))[:, None]
        steps = self.ends[:, None, None] + back
        return self.values[np.where(steps < 0, steps % self.period, steps)]

    def future(self, horizon: int) -> np.ndarray:
        """(curves, horizon), with NaN past the last value."""
        padded = np.concatenate([self.values, np.full(horizon, np.nan)])
        return padded[self.ends[:, None] + np.arange(horizon)]

    def examples(self, horizon: int) -> np.ndarray:
        """The curves that can be learnt from: what followed is known, and is not mostly filling."""
        rows = np.flatnonzero(self.ends + horizon <= len(self.values))
        seen = np.concatenate([[0], np.cumsum(~np.isnan(self.series.values))])
        share = (seen[self.ends[rows] + horizon] - seen[self.ends[rows]]) / horizon
        return rows[share >= 0.6 * seen[-1] / len(self.values)]

    @cached_property
    def decomposition(self) -> tuple[np.ndarray, np.ndarray]:
        """At each curve's end, the smoothed level and the seasonal term at each phase after it."""
        span = min(smoothed_span(self.period), len(self.values))
        padded = np.concatenate([np.zeros(span), self.values])
        phases, levels, shapes = self.season.phases(np.arange(-span, 0)), [], []
        size = max(_CELLS_AT_A_TIME // span, 1)
        for first in range(0, len(self), size):
            ends = self.ends[first : first + size]
            past, counts = padded[ends[:, None] + np.arange(span)], np.minimum(ends, span)
            shapes.append(seasonal_shapes(past, counts, self.season))
            levels.append(smooth(past - shapes[-1][:, phases], counts, trend=False)[0])
        return np.concatenate(levels), np.concatenate(shapes)


def shortest_curve(period: int) -> int:
    return max(2 * period, 4)
