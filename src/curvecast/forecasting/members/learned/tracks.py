"""The series of a panel laid end to end, so that one array operation serves rows from all of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...data.series import GriddedSeries

_LARGEST_LOG = 300.0

Means = Callable[[np.ndarray, np.ndarray | int], np.ndarray]


class Rows(NamedTuple):
    """Each row asks about one step of one series."""

    series: np.ndarray
    origins: np.ndarray  # counts of values
    ahead: np.ndarray  # 0 is the first step


class Tracks:
    """A *track* has a place for each step of each series and of its horizon.

    In the track of `values`, positive series are logged, and those with zeros are taken to their square roots.
    """

    def __init__(self, panel: Sequence[GriddedSeries], horizon: int):
        self.panel, self.season = panel, panel[0].season
        self.sizes = np.array([len(series) + horizon for series in panel])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.everywhere = np.arange(self.sizes.sum())
        self.steps = self.everywhere - self.starts.repeat(self.sizes)
        lowest = np.array([np.fmin.reduce(series.values) for series in panel])
        self.is_log, self.is_root = lowest > 0, lowest == 0
        padding = np.full(horizon, np.nan)
        self.values = np.concatenate([part for series in panel for part in (series.values, padding)])
        np.log(self.values, out=self.values, where=self.is_log.repeat(self.sizes))
        np.sqrt(self.values, out=self.values, where=self.is_root.repeat(self.sizes))

    def restore(self, values: np.ndarray, series: np.ndarray) -> np.ndarray:
        """From the scale of `values` to that of the numbered series."""
        restored = np.square(np.maximum(values, 0), out=values.copy(), where=self.is_root[series])
        return np.exp(np.minimum(values, _LARGEST_LOG), out=restored, where=self.is_log[series])

    def places(self, rows: Rows) -> np.ndarray:
        """Of the steps that the rows ask about."""
        return self.starts[rows.series] + rows.origins + rows.ahead

    def track(self, function: Callable[[GriddedSeries, np.ndarray], np.ndarray]) -> np.ndarray:
        """What a function gives for all the steps of each series."""
        parts = [
            function(series, np.arange(size)) for series, size in zip(self.panel, self.sizes, strict=True)
        ]
        return np.concatenate(parts)

    def at(self, track: np.ndarray, places: np.ndarray, back: np.ndarray | int) -> np.ndarray:
        """The track so many steps before each place; NaN before its series begins."""
        return np.where(back <= self.steps[places], track.take(places - back, mode="clip"), np.nan)

    def means(self, track: np.ndarray) -> Means:
        """A function of places and a count: the mean of the known values among so many up to each place."""
        known = ~np.isnan(track)
        # Each series is summed alone, so that its rounding owes nothing to the others.
        parts = np.split(np.where(known, track, 0.0), self.starts[1:])
        sums, counts = np.concatenate([part.cumsum() for part in parts]), known.cumsum()
        counts -= (counts - known)[self.starts].repeat(self.sizes)

        def mean(places: np.ndarray, width: np.ndarray | int) -> np.ndarray:
            inside, first = width <= self.steps[places], np.maximum(places - width, 0)
            count = counts[places] - inside * counts[first]
            return (sums[places] - inside * sums[first]) / np.where(count > 0, count, np.nan)

        return mean
