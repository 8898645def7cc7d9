"""Why an odd value may be real: a covariate or a holiday accounts for it, or the calendar brings it back."""

from collections.abc import Collection

import numpy as np

from ..calendar import DAY
from ..series import GriddedSeries

_RARE, _RARE_FOR_A_FLAG = 0.05, 0.25
_MOST_STATES_OF_A_FLAG = 8
_DAYS_THAT_A_FEAST_MOVES = 28
_DAYS_THAT_MONTHS_DIFFER = 3.5  # with a shift off the weekend
_RECURRENCES = 3
_CHANCE = 0.1


def explained_steps(series: GriddedSeries, named: Collection[str]) -> np.ndarray:
    """Whether each step is a holiday, or has a covariate in a rare state.

    Of the columns that nobody named only flags count: a side column, such as revenue, shares y's glitches.
    """
    explained = np.zeros(len(series), dtype=bool)
    if series.holidays is not None and series.calendar.unit == "time" and series.calendar.step <= DAY:
        steps = np.arange(len(series))
        explained |= (series.days_off(steps) > 0) | (series.days_since_holidays(steps) == 0).any(axis=1)
    for name, columns in series.covariates.items():
        for column in columns[: len(series)].T:
            known = column[~np.isnan(column)]
            if len(known) and (name in named or len(np.unique(known)) <= _MOST_STATES_OF_A_FLAG):
                low, high = np.quantile(known, [_RARE, 1 - _RARE])
                explained |= (column < low) | (column > high)
                states, counts = np.unique(known, return_counts=True)
                if len(states) == 2 and counts.min() <= _RARE_FOR_A_FLAG * len(known):
                    explained |= column == states[counts.argmin()]
    return explained


def comes_back(series: GriddedSeries, steps: np.ndarray, alike: np.ndarray) -> np.ndarray:
    """Whether each step has one of the steps `alike` a year away, or two at shorter turns of the calendar."""

    # Among many events, some would fall within a wide slack by chance.
    n_events = int(np.count_nonzero(np.diff(alike, prepend=-2) > 1))
    widest = _CHANCE * len(series) / max(n_events, 1)

    def found(lag: float, slack: float) -> np.ndarray:
        slack = min(slack, widest)
        first, last = np.round(steps + lag - slack), np.round(steps + lag + slack)
        return np.searchsorted(alike, last, "right") > np.searchsorted(alike, first)

    year = steps_a_year(series)
    recurs = np.zeros(len(steps), dtype=bool)
    if year is not None:
        slack = year * _DAYS_THAT_A_FEAST_MOVES / 365
        recurs |= found(year, slack) | found(-year, slack)
    for lag, slack in _shorter_turns(series):
        turns = [turn for turn in range(1 - _RECURRENCES, _RECURRENCES) if turn]
        recurs |= sum(found(turn * lag, slack) for turn in turns) >= _RECURRENCES - 1
    return recurs


def may_be_yearly(series: GriddedSeries, steps: np.ndarray) -> np.ndarray:
    """Whether the series is too short to show that each step is no yearly event, and that would matter."""
    year = steps_a_year(series)
    if year is None:
        return np.zeros(len(steps), dtype=bool)
    seen_once = (steps < year) & (steps + year >= len(series))
    is_next_soon = (len(series) - steps > year / 2) | (year < series.season.period + 1)
    return seen_once & is_next_soon


def steps_a_year(series: GriddedSeries) -> float | None:
    """Numbered steps have no year, so their cycle stands in for it. None if there is no such season."""
    year = series.season.period if series.calendar.unit == "count" else series.calendar.steps_a_year
    return year if year > 1.5 else None


def _shorter_turns(series: GriddedSeries) -> list[tuple[float, float]]:
    """The cycle, week, month and quarter in steps, each with its slack."""
    season, calendar = series.season, series.calendar
    turns = [(season.length, 0.0), (season.period * season.cycles_a_week, 0.0)]
    if calendar.unit != "count":
        slack = calendar.steps_a_year * _DAYS_THAT_MONTHS_DIFFER / 365
        turns += [(calendar.steps_a_year / 12, slack), (calendar.steps_a_year / 4, slack)]
    return [(lag, slack) for lag, slack in turns if lag > 1]
