"""Infer the calendar of a series from its stamps, whichever of them are missing."""

import numpy as np

from .calendar import (
    DAY,
    FIRST_BUSINESS_DAY,
    HOUR,
    LAST_BUSINESS_DAY,
    MINUTE,
    MONTH_END,
    NO_STAMP,
    SECOND,
    WEEK,
    Calendar,
    as_datetimes,
    day_in_months,
    month_numbers,
    wall_clock,
)

_WEEKEND = (2, 3)  # days of the week are counted from Thursday 1 January 1970
_TIMES_ABSENT_TO_BE_CLOSED = 4

# One zone for each rule in wide use about when the clock goes back.
_SUMMER_TIME_RULES = (
    "Europe/Paris",
    "Europe/London",
    "Europe/Athens",
    "America/New_York",
    "America/Mexico_City",
    "America/Santiago",
    "America/Sao_Paulo",
    "America/Asuncion",
    "America/Havana",
    "Australia/Sydney",
    "Pacific/Auckland",
    "Africa/Cairo",
    "Africa/Casablanca",
    "Asia/Beirut",
    "Asia/Jerusalem",
    "Asia/Tehran",
)


def infer_calendar(stamps: np.ndarray, *, timed: bool, zone: str | None) -> Calendar:
    """The calendar that holds most of two or more sorted, distinct stamps."""
    if not timed:
        step = _usual_step(stamps)
        return Calendar("count", step, step, (_commonest(stamps % step),))
    local = _on_clock(stamps, zone)
    if zone is None:
        return local
    # Readings every six hours of UTC, say, drift on the local clock, and so stay on their own.
    universal = _on_clock(stamps, None)
    drifts_through_the_day = local.step < DAY and DAY % local.step != 0
    if local.unit == "time" and (local.step < SECOND or drifts_through_the_day):
        return universal
    fits_local, fits_universal = _count_on_grid(local, stamps), _count_on_grid(universal, stamps)
    if fits_local == fits_universal and (local.unit == "month" or local.step > HOUR):
        return universal if _starts_at_midnight(universal) and not _starts_at_midnight(local) else local
    return local if fits_local >= fits_universal else universal


def _count_on_grid(calendar: Calendar, stamps: np.ndarray) -> int:
    _, on_grid = calendar.locate(stamps)
    return int(on_grid.sum())


def _starts_at_midnight(calendar: Calendar) -> bool:
    if calendar.unit == "month":
        return calendar.time_of_day == 0
    return calendar.slots[0] % min(calendar.step, DAY) == 0


def is_clock_change(wall: np.ndarray) -> bool:
    """Whether all these local times came twice somewhere, because summer time ended."""
    times = as_datetimes(wall)
    return any(
        (times.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward").asi8 == NO_STAMP).all()
        for zone in _SUMMER_TIME_RULES
    )


def _commonest(values: np.ndarray) -> int:
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[counts.argmax()])


def _usual_step(ticks: np.ndarray) -> int:
    """The commonest spacing, or a shorter one that divides it and is too frequent to be a stray stamp."""
    spacings, counts = np.unique(np.diff(ticks), return_counts=True)
    usual = spacings[counts.argmax()]
    return int(spacings[(usual % spacings == 0) & (counts >= 0.4 * counts.max())][0])


def _on_clock(stamps: np.ndarray, zone: str | None) -> Calendar:
    wall = stamps if zone is None else np.unique(wall_clock(stamps, zone))
    if len(wall) < 2:
        return _on_clock(stamps, None)
    step = _usual_step(wall)
    if step >= 27 * DAY and (monthly := _monthly(wall, step, zone)):
        return monthly
    phase = _commonest(wall % step)
    if DAY % step == 0 and (slots := _open_slots(wall[wall % step == phase], step)):
        return Calendar("time", step, WEEK, slots, zone)
    return Calendar("time", step, step, (phase,), zone)


def _monthly(wall: np.ndarray, spacing: int, zone: str | None) -> Calendar | None:
    months = month_numbers(wall)
    distinct = np.unique(months)
    if len(distinct) < max(2, 0.95 * len(months)):
        return None
    midnights = wall - wall % DAY
    usual_day = _commonest((midnights - day_in_months(months, 1)) // DAY + 1)
    days = (1, MONTH_END, usual_day, FIRST_BUSINESS_DAY, LAST_BUSINESS_DAY)
    hits = [np.count_nonzero(day_in_months(months, day) == midnights) for day in days]
    if max(hits) < len(wall) and not (np.diff(wall) % spacing).any():
        return None  # every four weeks, say
    step = _usual_step(distinct)
    slots = (_commonest(months % step),)
    return Calendar("month", step, step, slots, zone, days[np.argmax(hits)], _commonest(wall % DAY))


def _open_slots(wall: np.ndarray, step: int) -> tuple[int, ...]:
    """The slots of a week with closing days or hours; empty if it has none, or too few weeks show them."""
    days, times = np.divmod(wall, DAY)
    open_days, open_times = np.unique(days % 7), np.unique(times)
    closed = tuple(day for day in range(7) if day not in open_days)
    days_spanned, days_until_closed = days[-1] - days[0], (np.array(closed) - days[0]) % 7
    weekends_show = closed == _WEEKEND and (days_until_closed < days_spanned).all()
    if not weekends_show and days_spanned < 7 * _TIMES_ABSENT_TO_BE_CLOSED:
        open_days = np.arange(7)
    around_the_clock = len(open_times) == DAY // step
    days_seen = len(np.unique(days))
    # Unless the open times are well attended, the others are more likely missing than closed.
    attended = len(wall) >= 0.75 * days_seen * len(open_times)
    if not around_the_clock and (days_seen < _TIMES_ABSENT_TO_BE_CLOSED or not attended):
        if len(open_days) == 7 or step < MINUTE:
            return ()
        open_times = np.arange(times[0] % step, DAY, step)
    if len(open_days) * len(open_times) == WEEK // step:
        return ()
    return tuple((open_days[:, None] * DAY + open_times).ravel().tolist())
