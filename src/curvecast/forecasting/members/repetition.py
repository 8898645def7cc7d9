"""Members that repeat the past: the last value, cycle, week or year, and averages of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..data.seasons import Season
from .base import Block, Forecasts, Kind
from .histories import Histories, from_histories, mean_of_known, median_of_known
from .long_seasons import emphasis

_CYCLES_AVERAGED = 20
_WEEKS_AVERAGED = 4
_YEARS_AVERAGED = 3
_WEEKS_AROUND = 2  # on each side of the same week in an earlier year
_WEEKS_OF_LEVEL = 8
_NEXT_FURTHER = 0.6  # each year back, and each week aside, counts this much of the one before


@dataclass(frozen=True)
class Repetition:
    """The last value, the last cycle, the mean of many cycles, the last week and the median of some weeks."""

    prior: float
    name = "repetition"
    kind: Kind = "classical"

    def forecast(self, block: Block) -> list[Forecasts]:
        season = block.season
        span = max(int(season.lags(_CYCLES_AVERAGED)), _WEEKS_AVERAGED * season.week)
        return from_histories(block, span, partial(_repetitions, season, block.horizon))


def _repetitions(season: Season, horizon: int, past: Histories) -> np.ndarray:
    ahead = np.arange(horizon)
    phases = season.phases(ahead)
    cycles = past.at(season.lags(np.arange(1, _CYCLES_AVERAGED + 1)) - np.arange(season.period)[:, None])
    variants = [cycles[:, phases, 0], mean_of_known(cycles, axis=2)[:, phases]]
    if season.period > 1:
        variants.append(past.at(np.ones(horizon, dtype=int)))
    if season.cycles_a_week:
        week = season.week
        weeks = past.at(week * np.arange(1, _WEEKS_AVERAGED + 1) - np.arange(min(week, horizon))[:, None])
        variants += [weeks[:, ahead % week, 0], median_of_known(weeks)[:, ahead % week]]
    return np.where(np.isnan(variants).any(axis=2, keepdims=True), np.nan, variants)


@dataclass(frozen=True)
class EarlierYears:
    """For days and finer steps: the same weekday a year ago, and its average over nearby weeks and years."""

    prior: float
    name = "earlier years"
    kind: Kind = "classical"

    def forecast(self, block: Block) -> list[Forecasts]:
        season = block.season
        if not 0 < season.year <= max(map(len, block.series)):
            return []
        span = _YEARS_AVERAGED * season.year + (_WEEKS_OF_LEVEL + _WEEKS_AROUND + 1) * season.week
        found = from_histories(block, span, partial(_earlier_years, season, block.horizon))
        return [
            forecasts._replace(emphasis=emphasis(series, season.year, season.week, block.horizon))
            for series, forecasts in zip(block.series, found, strict=True)
        ]


def _earlier_years(season: Season, horizon: int, past: Histories) -> np.ndarray:
    logs, restore = past.logged()
    return restore(year_paths(season, horizon, logs))


def year_paths(season: Season, horizon: int, past: Histories) -> np.ndarray:
    """The copy of last year, then the usual year: as it was, at the recent level, and between the two."""
    n_recent = _WEEKS_OF_LEVEL * season.week
    steps = np.arange(-n_recent, horizon)
    years_back = np.maximum(steps, 0) // season.year + 1
    total, weight = np.zeros((2, len(past.values), len(steps)))
    for year in range(_YEARS_AVERAGED):
        for week in range(-_WEEKS_AROUND, _WEEKS_AROUND + 1):
            back = season.years(years_back + year) + week * season.week - steps
            values = np.where(back > 0, past.at(np.maximum(back, 1)), np.nan)
            share = _NEXT_FURTHER ** (year + abs(week))
            total += share * np.nan_to_num(values)
            weight += share * ~np.isnan(values)
    usual = total / np.where(weight > 0, weight, np.nan)
    changes = past.at(-steps[:n_recent]) - usual[:, :n_recent]
    usual, ahead = usual[:, n_recent:], steps[n_recent:]
    lasting = np.nan_to_num(mean_of_known(changes, axis=1))[:, None]
    latest = np.nan_to_num(mean_of_known(changes[:, -season.week :], axis=1))[:, None]
    fading = 0.5 ** (ahead / (2 * season.week))
    copy = past.at(season.year - ahead % season.year)
    paths = [copy, usual, usual + lasting, usual + fading * latest + (1 - fading) * lasting / 2]
    return np.where(past.counts[:, None] >= season.year, paths, np.nan)
