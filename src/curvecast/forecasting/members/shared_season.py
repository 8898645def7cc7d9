"""A member that lends each series the season of the whole panel, which a young series has not yet seen."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..data.seasons import Season
from ..data.series import GriddedSeries
from .base import Block, Forecasts, Kind
from .histories import Histories, before, from_histories
from .repetition import year_paths
from .smoothing import seasonal_shapes, smoothed_span
from .trends import lines_around

_CYCLES_COMPARED = 6
_FEWEST_COMPARED = 36
_FOR_THE_YOUNG = 100.0  # times the prior weight


@dataclass(frozen=True)
class SharedSeason:
    prior: float
    name = "shared season"
    kind: Kind = "classical"

    def forecast(self, block: Block) -> list[Forecasts]:
        if len(block.series) == 1 or block.season.period == 1:
            return []
        on_grid = defaultdict(list)
        for series in block.given:
            on_grid[series.calendar].append(series)
        indices = {calendar: _Index(panel, block.horizon) for calendar, panel in on_grid.items()}
        found = from_histories(block, _span(block.season), partial(_around_index, block, indices))
        return [
            forecasts._replace(emphasis=_emphasis(series, indices[series.calendar]))
            for series, forecasts in zip(block.series, found, strict=True)
        ]


def _span(season: Season) -> int:
    return max(min(_CYCLES_COMPARED * season.period, 2000), _FEWEST_COMPARED)


class _Index:
    """The panel as one series: the running sum of the mean logarithmic change at each step, like a price index."""

    def __init__(self, panel: Sequence[GriddedSeries], horizon: int):
        self.season, self.horizon = panel[0].season, horizon
        stop = max(series.start + len(series) for series in panel)
        self.start = max(min(series.start for series in panel), stop - 4 * max(map(len, panel)))
        totals, counts = np.zeros((2, stop - self.start))
        for series in panel:
            seen = np.flatnonzero(series.values > 0)
            if len(seen) > 1:
                # A change across a gap is known only once the gap has ended.
                positions = series.start - self.start + seen[1:]
                changes, inside = np.diff(np.log(series.values[seen])), positions >= 0
                totals[positions[inside]] += changes[inside]
                counts[positions[inside]] += 1
        self.values = np.cumsum(totals / np.maximum(counts, 1))
        self._patterns: dict[int, np.ndarray] = {}

    def pattern(self, position: int) -> np.ndarray:
        """The season before and after a position, as it was known there."""
        if position not in self._patterns:
            self._patterns[position] = self._pattern(position - self.start)
        return self._patterns[position]

    def _pattern(self, origin: int) -> np.ndarray:
        season, steps = self.season, np.arange(-_span(self.season), self.horizon)
        if origin < season.period:
            return np.full(len(steps), np.nan)
        if 0 < season.year <= origin:
            past = self._before(origin, 2 * season.year)
            return np.concatenate(
                [past.at(-steps[steps < 0])[0], year_paths(season, self.horizon, past)[0][0]]
            )
        past = self._before(origin, smoothed_span(season.period))
        return seasonal_shapes(past.values, past.counts, season)[0, season.phases(steps)]

    def _before(self, origin: int, span: int) -> Histories:
        origins = np.array([origin])
        return Histories(range(1), before(self.values, origins, span), np.minimum(origins, span))


def _emphasis(series: GriddedSeries, index: _Index) -> np.ndarray | None:
    """A series' own record says nothing about a part of the season that only its peers have been through."""
    season, known = series.season, series.start + len(series) - index.start
    length = season.year if 0 < season.year <= known else season.period
    if len(series) >= length:
        return None
    return _FOR_THE_YOUNG ** np.minimum(7 * np.arange(1, index.horizon + 1) / length, 1)


def _around_index(block: Block, indices: dict, past: Histories) -> np.ndarray:
    patterns = np.array(
        [
            indices[block.series[number].calendar].pattern(block.series[number].start + origin)
            for number in past.numbers
            for origin in block.origins[number].tolist()
        ]
    )
    logs, restore = past.logged()
    forecasts = restore(
        lines_around(logs, patterns[:, -past.values.shape[1] - block.horizon :], block.season.period)[[0, 1]]
    )
    return np.where(np.nanmin(past.values, axis=1, keepdims=True) >= 0, forecasts, np.nan)
