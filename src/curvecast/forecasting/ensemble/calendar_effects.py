"""What the calendar adds to a series: holidays, days of the month, and the weekdays that a month holds.

No curve repeats these, so they are taken out before the members see the series, and put back afterwards.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.calendar import DAY, WEEK
from ..data.series import GriddedSeries
from ..members.histories import median_of_known

_DAYS_AROUND_A_HOLIDAY = 4
_FEWEST_MONTHS = 3
_MOST_MONTHS = 300  # habits change
_HOPELESS = 0.3  # an effect this far from clear is not looked at again
_TINY = 1e-300
_MOSTLY = 0.7  # of its occurrences must bear an effect out
_FEWEST_MONTHS_FOR_WEEKDAYS = 48
# An effect must be so many standard errors from nothing. Days of the month are many, and nobody named them.
_CLEAR_FOR_A_HOLIDAY, _CLEAR_FOR_A_DATE = 1.5, 4.0
_CLEAR_FOR_WEEKDAYS = 4.0  # an F ratio


class CalendarEffect(NamedTuple):
    """For each step ahead, a forecast of the ordinary series is multiplied by `factors`, then `terms` are added."""

    ordinary: GriddedSeries
    factors: np.ndarray
    terms: np.ndarray


class _Events(NamedTuple):
    occurs: np.ndarray  # (events, days), where a step longer than a day counts as one
    fewest: int  # occurrences
    clear: float


def calendar_effect(series: GriddedSeries, horizon: int) -> CalendarEffect:
    none = CalendarEffect(series, np.ones(horizon), np.zeros(horizon))
    calendar = series.calendar
    if calendar.unit == "month":
        return (calendar.step == 1 and _of_months(series, horizon)) or none
    if calendar.unit == "time" and calendar.step <= WEEK:
        return _of_days(series, horizon) or none
    return none


def _of_months(series: GriddedSeries, horizon: int) -> CalendarEffect | None:
    """A regression on how many of each weekday a month holds, and on the holidays that change their month."""
    if len(series) < _FEWEST_MONTHS_FOR_WEEKDAYS or np.nanmin(series.values) <= 0:
        return None
    steps = np.arange(len(series) + horizon)
    first, last = series.days(steps)
    weekdays = np.arange(7)[:, None]
    counts = (last - weekdays) // 7 - (first - 1 - weekdays) // 7
    design = np.vstack(
        [counts - counts.mean(axis=0), counts.sum(axis=0) == 29, (series.days_since_holidays(steps) == 0).T]
    ).T
    # Monthly changes, less the mean change into that month of the year, have neither trend nor season.
    table = np.diff(np.column_stack([np.log(series.values), design[: len(series)]]), axis=0)
    months = np.flatnonzero(~np.isnan(table[:, 0]))[-_MOST_MONTHS:]
    table, in_month = table[months], np.eye(12)[months % 12]
    table -= in_month @ (in_month.T @ table / np.maximum(in_month.sum(axis=0), 1)[:, None])
    changes, causes = table[:, 0], table[:, 1:]
    coefficients, _, rank, _ = np.linalg.lstsq(causes, changes, rcond=1e-9)
    if not 0 < rank < (len(changes) - 12) / 3:
        return None
    fitted = causes @ coefficients
    explained, noise = fitted @ fitted / rank, np.square(changes - fitted).sum() / (len(changes) - 12 - rank)
    # The weekdays swing from month to month, and so do the changes of noise: chance alone gives an F up to 1.6.
    if explained <= _CLEAR_FOR_WEEKDAYS * noise + 1e-20:
        return None
    factors = np.exp((design - design.mean(axis=0)) @ coefficients * (1 - 1.5 * noise / explained))
    ordinary = replace(series, values=series.values / factors[: len(series)])
    return CalendarEffect(ordinary, factors[len(series) :], np.zeros(horizon))


def _of_days(series: GriddedSeries, horizon: int) -> CalendarEffect | None:
    """The mean departure on each kind of day, at each time of day, from the same weekday in the weeks around."""
    calendar = series.calendar
    a_day, a_week = (calendar.steps_a_day, calendar.steps_in(WEEK)) if calendar.step <= DAY else (1, 1)
    if a_day % 1 or len(series) < 4 * a_week:
        return None
    a_day, a_week = int(a_day), int(a_week)
    first_days, _ = series.days(np.arange(a_day))
    # So many steps of the first day had passed when the series began.
    lead = a_day - np.count_nonzero(first_days == first_days[0])
    n_days = -(-(lead + len(series) + horizon) // a_day)
    middays = np.arange(n_days) * a_day - lead + a_day // 2

    def by_day(values: np.ndarray) -> np.ndarray:
        padding = (lead, n_days * a_day - lead - len(values))
        return np.pad(values, padding, constant_values=np.nan).reshape(n_days, a_day)

    usual = _usual(series.values, a_week)
    is_relative = series.lowest == 0 and np.nanmin(usual, initial=np.inf) > 0
    units = by_day(usual if is_relative else np.ones(len(series)))
    departures = by_day(series.values - usual)
    effects = np.zeros((n_days, a_day))
    for events in (_holidays(series, middays), _dates(series, middays)):
        _take_out(events, departures, units, effects)
    if not effects.any():
        return None
    effects = effects.ravel()[lead : lead + len(series) + horizon]
    past, ahead = effects[: len(series)], effects[len(series) :]
    values = series.values - past * (np.where(np.isnan(usual), series.values, usual) if is_relative else 1)
    plain = np.concatenate([series.values[past == 0], usual])
    ordinary = replace(series, values=np.maximum(values, np.nanmin(plain)))
    if is_relative:
        return CalendarEffect(ordinary, np.maximum(1 + ahead, 0), np.zeros(horizon))
    return CalendarEffect(ordinary, np.ones(horizon), ahead)


def _usual(values: np.ndarray, a_week: int) -> np.ndarray:
    """The median of the same time one to three weeks before and after."""
    padded = np.pad(values, 3 * a_week, constant_values=np.nan)
    around = [padded[week * a_week :][: len(values)] for week in (0, 1, 2, 4, 5, 6)]
    return median_of_known(np.column_stack(around))


def _holidays(series: GriddedSeries, middays: np.ndarray) -> _Events:
    """Days off, each holiday and the days around it. On a weekend each may well have another effect."""
    if series.holidays is None:
        return _Events(np.empty((0, len(middays)), dtype=bool), 1, _CLEAR_FOR_A_HOLIDAY)
    first, last = series.days(middays)
    since, off = series.days_since_holidays(middays).T, series.days_off(middays) > 0
    if (last > first).any():
        weeks = [since == 0, (since < 0) & (since >= -7), (since > 0) & (since <= 7)]
        return _Events(np.vstack(weeks), 2, 2 * _CLEAR_FOR_A_HOLIDAY)
    in_lieu = off & ~(since == 0).any(axis=0)
    offsets = sorted(range(-_DAYS_AROUND_A_HOLIDAY, _DAYS_AROUND_A_HOLIDAY + 1), key=abs)
    kinds = np.vstack(
        [
            off,
            in_lieu,
            np.roll(off, 1) & ~off,
            np.roll(off, -1) & ~off,
            *(since == offset for offset in offsets),
        ]
    )
    workday = np.is_busday(first.astype("datetime64[D]"))
    return _Events(np.vstack([kinds & workday, kinds & ~workday]), 1, _CLEAR_FOR_A_HOLIDAY)


def _dates(series: GriddedSeries, middays: np.ndarray) -> _Events:
    """Each day of the month from its start, the last three, and its first and last working day."""
    first, last = (days.astype("datetime64[D]") for days in series.days(middays))
    month = np.stack([first, last]).astype("datetime64[M]")
    days = np.arange(30).astype("timedelta64[D]")
    opening = month.astype("datetime64[D]")
    closing = (month + np.timedelta64(1, "M")).astype("datetime64[D]") - days[1]
    dates = [opening + day for day in days[:28]] + [closing - day for day in days[:3]]
    dates += [np.busday_offset(opening, 0, "forward"), np.busday_offset(closing, 0, "backward")]
    dates += [np.busday_offset(opening + days[14], 0, "backward")]
    dates += [opening + days[28], np.minimum(opening + days[29], closing)]
    occurs = ((first <= np.array(dates)) & (np.array(dates) <= last)).any(axis=1)
    return _Events(np.asarray(occurs), _FEWEST_MONTHS, _CLEAR_FOR_A_DATE)


def _take_out(events: _Events, departures: np.ndarray, units: np.ndarray, effects: np.ndarray) -> None:
    """Move the clearest effect from `departures` to `effects`, then the next, while any is clear."""
    seen = ~np.isnan(departures)
    units = np.where(seen, units, 0.0)
    counts = events.occurs @ seen.mean(axis=1)
    is_open = (counts >= events.fewest - 0.5) & (counts < seen.mean(axis=1).sum() / 2)
    occurs, counts = events.occurs[is_open].astype(float), counts[is_open]
    size, all_units = np.abs(departures[seen]).max(initial=0.0) or 1.0, units.sum(axis=0) + _TINY
    while len(occurs):
        # Skewed values depart from a median on every day, which is no effect of the calendar.
        rest = np.where(seen, departures, 0.0) / size
        rest -= units * (rest.sum(axis=0) / all_units)
        sums = occurs @ rest
        signal = np.square(sums / counts[:, None]).mean(axis=1)
        # One freak day must not pass for a rule: the event's own scatter counts, if it is more than the usual.
        scatter = (occurs @ np.square(rest).mean(axis=1) - counts * signal) / np.maximum(counts - 1, 1)
        noise = np.maximum(scatter, np.square(1.25 * np.abs(rest[seen]).mean()) + 1e-18) / counts
        clearness = np.sqrt(signal / noise) / events.clear
        for best in np.argsort(-signal * counts):
            days = occurs[best] > 0
            # Christmas alone would make every 25th look low.
            if (
                clearness[best] > 1
                and np.count_nonzero(rest[days] @ sums[best] > 0) >= _MOSTLY * counts[best]
            ):
                break
        else:
            return
        own_units = units[days].sum(axis=0)
        contrast = own_units * (1 - own_units / all_units)
        effect = size * sums[best] / np.where(contrast > 0, contrast, np.inf)
        effect *= max(
            1 - (scatter[best] / counts[best] if counts[best] > 2 else noise[best]) / signal[best], 0
        )
        effects[days] += effect
        departures[days] -= effect * units[days]
        clearness[best] = 0
        occurs, counts = occurs[clearness > _HOPELESS], counts[clearness > _HOPELESS]
