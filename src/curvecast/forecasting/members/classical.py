"""Members that need no analogues: seasonal naive, seasonal means, the Theta method and a damped trend."""

from dataclasses import dataclass

import numpy as np

from .base import Block, Forecasts, Kind
from .cycles import Cycles
from .smoothing import DAMPING, smooth

_CYCLES_AVERAGED = 20


@dataclass(frozen=True)
class Classical:
    adjusted: bool = False  # for the covariates' effect
    name = "classical"
    kind: Kind = "classical"
    prior = 2.0

    def serves(self, block: Block) -> bool:
        return not self.adjusted or any(series.covariates for series in block.series)

    def forecast(self, block: Block) -> list[Forecasts]:
        return [self._of_series(block, number) for number in range(len(block.series))]

    def _of_series(self, block: Block, number: int) -> Forecasts:
        raw, log = (block.cycles(number, log=log, adjusted=self.adjusted) for log in (False, True))
        rows, horizon = block.origins[block.origins < len(raw.ends)], block.horizon
        values = np.concatenate(
            [raw.restore(_repetitions(raw, rows, horizon), rows), _smoothed(raw, log, rows, horizon)]
        )
        forecasts = Forecasts.absent(len(values), block.origins, horizon)
        forecasts.values[:, : len(rows)] = values
        return forecasts


def _repetitions(cycles: Cycles, rows: np.ndarray, horizon: int) -> np.ndarray:
    """The last cycle, the last week (or year, if a cycle is a week) and the mean of many cycles."""
    season, ends, ahead = cycles.season, cycles.ends[rows, None], np.arange(horizon)
    padded = np.concatenate([[np.nan], cycles.values])

    def at(back: np.ndarray) -> np.ndarray:
        return padded[np.maximum(ends + back + 1, 0)]

    phases = season.phases(ahead)
    longer = season.period * (season.cycles_a_week or round(season.cycles_a_year))
    lags = season.lags(np.arange(1, _CYCLES_AVERAGED + 1))
    earlier = at(np.arange(season.period) - lags[:, None, None])
    seen = np.count_nonzero(~np.isnan(earlier), axis=0)
    mean = np.nansum(earlier, axis=0) / np.where(seen > 2, seen, np.nan)
    last_week = at(ahead % longer - longer) if longer else np.full((len(rows), horizon), np.nan)
    members = np.stack([earlier[0][:, phases], last_week, mean[:, phases]])
    return np.where(np.isnan(members).any(axis=2, keepdims=True), np.nan, members)


def _smoothed(raw: Cycles, log: Cycles, rows: np.ndarray, horizon: int) -> np.ndarray:
    """Smoothing with half, all, or a damped form of the trend; on the raw scale and on the log scale."""
    ends, ahead = raw.ends[rows], np.arange(1, horizon + 1)
    phases = raw.season.phases(ahead - 1)

    def extrapolate(values: np.ndarray, shapes: np.ndarray, factors: bool) -> np.ndarray:
        level, _, slope = smooth(values, ends, raw.phases, shapes, factors=factors, trend=False)[:, :, None]
        start, trend, _ = smooth(values, ends, raw.phases, shapes, factors=factors, trend=True)[:, :, None]
        drift = slope * ahead * (ends[:, None] > 3)
        damped = start + trend * np.cumsum(DAMPING**ahead)
        lines = np.stack([level + 0 * drift, level + drift / 2, level + drift, damped])
        return lines * shapes[:, phases] if factors else lines + shapes[:, phases]

    proportional = log.is_log and not log.offset and raw.effect is None
    shapes = np.exp(log.shapes[rows]) if proportional else raw.shapes[rows]
    on_raw = raw.restore(extrapolate(raw.values, shapes, proportional)[1:], rows)
    on_log = log.restore(extrapolate(log.values, log.shapes[rows], False)[[0, 1, 3]], rows)
    # Between one cycle and two, the last cycle is known but the seasonal shape is not.
    shapeless = (raw.period <= ends) & (ends < 2 * raw.period)
    return np.where(shapeless[:, None], np.nan, np.concatenate([on_raw, on_log]))
