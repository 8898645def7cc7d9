"""Members that smooth a series and carry its trend on: the Theta method and its kin."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from ..data.seasons import Season
from .base import Block, Forecasts, Kind
from .histories import Histories, from_histories, mean_of_known
from .long_seasons import emphasis, first_cycle_emphasis
from .smoothing import DAMPING, seasonal_shapes, smooth, smoothed_span

_WEEKS_SMOOTHED = 6
_FEWEST_FOR_A_TREND = 7
_FEWEST_FOR_A_STEADY_RISE = 5


@dataclass(frozen=True)
class Trends:
    """With the shape of the cycle or of the week taken out and put back, or with no season at all."""

    season: Literal["cycle", "week", "none"]
    prior: float
    kind: Kind = "classical"

    @property
    def name(self) -> str:
        return f"trends, season: {self.season}"

    def forecast(self, block: Block) -> list[Forecasts]:
        own = block.season
        if self.season == "cycle":
            season, span = own, smoothed_span(own.period)
        elif self.season == "week" and own.cycles_a_week:
            season, span = Season(own.week, own.week), _WEEKS_SMOOTHED * own.week
        elif self.season == "none" and own.period > 1:
            season, span = Season(1, 1), max(smoothed_span(1), 2 * own.period)
        else:
            return []
        found = from_histories(block, span, partial(_on_both_scales, season, own.period, block.horizon))
        if self.season == "week":
            factors = [emphasis(series, own.week, own.period, block.horizon) for series in block.series]
        elif self.season == "cycle":
            factors = [first_cycle_emphasis(series, block.horizon) for series in block.series]
        else:
            return found
        return [forecasts._replace(emphasis=factor) for forecasts, factor in zip(found, factors, strict=True)]


def _on_both_scales(season: Season, period: int, horizon: int, past: Histories) -> np.ndarray:
    """A positive series has its season as factors, and its trend as a line or as steady growth."""
    logs, restore = past.logged()
    span = past.values.shape[1]
    phases = season.phases(np.arange(-span, horizon))
    log_shapes = seasonal_shapes(logs.values, past.counts, season)
    is_positive = np.nanmin(past.values, axis=1, keepdims=True) > 0
    factors = np.exp(np.where(is_positive, log_shapes, 0.0))[:, phases]
    terms = np.zeros_like(factors)
    if not is_positive.all():
        terms = np.where(is_positive, 0.0, seasonal_shapes(past.values, past.counts, season))[:, phases]
    adjusted = replace(past, values=past.values / factors[:, :span] - terms[:, :span])
    on_raw = lines(adjusted, horizon, period)[1:] * factors[:, span:] + terms[:, span:]
    on_log = restore(lines_around(logs, log_shapes[:, phases], period)[[0, 1, 3]])
    return np.where(past.counts[:, None] >= season.period, np.concatenate([on_raw, on_log]), np.nan)


def lines_around(past: Histories, pattern: np.ndarray, period: int) -> np.ndarray:
    """`lines` of the values less a pattern, which runs on over the steps ahead and is added to them."""
    span = past.values.shape[1]
    adjusted = replace(past, values=past.values - pattern[:, :span])
    return lines(adjusted, pattern.shape[1] - span, period) + pattern[:, span:]


def lines(past: Histories, horizon: int, period: int) -> np.ndarray:
    """The smoothed level with none, half (the Theta method) or all of the slope; and a damped trend."""
    ahead = np.arange(1, horizon + 1)
    level, _, slope = smooth(past.values, past.counts, trend=False)[:, :, None]
    start, trend, _ = smooth(past.values, past.counts, trend=True)[:, :, None]
    belief = _belief_in_a_trend(past, period)[:, None]
    drift = belief * slope * ahead
    damped = level + belief * (start - level + trend * np.cumsum(DAMPING**ahead))
    return np.stack([np.broadcast_to(level, drift.shape), level + drift / 2, level + drift, damped])


def _belief_in_a_trend(past: Histories, period: int) -> np.ndarray:
    """From 0 to 1. In a few values, or in part of a cycle, a slope is noise or season unless it is very steady."""
    belief = np.minimum(past.counts / max(1.25 * period, _FEWEST_FOR_A_TREND), 1) ** 3
    if (unsure := (belief < 1) & (past.counts >= _FEWEST_FOR_A_STEADY_RISE)).any():
        changes = np.diff(past.values[unsure], axis=1)
        pace = mean_of_known(changes, axis=1)
        scatter = mean_of_known(np.square(changes - pace[:, None]), axis=1)
        belief[unsure] = np.fmax(belief[unsure], 1 - 3 * scatter / np.where(pace**2 > 0, pace**2, np.nan))
    return belief
