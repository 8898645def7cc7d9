"""Find the column or columns that hold a series' time, and read them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from curvecast._dates import (
    CLOCK_OR_SPAN,
    DATE,
    MONTH,
    MONTHS,
    Wording,
    in_utc,
    parse_clock,
    parse_iso,
    parse_packed,
    parse_stamps,
    with_shared_offset,
)
from curvecast.errors import CurvecastError
from curvecast.io.names import folded, is_named, option, quoted
from curvecast.io.tables.table import Table

PARTS = {
    "year": r"year|yr|yyyy|jahr|année|año|anno",
    "quarter": r"quarter|qtr",
    "month": r"month|mon?|mm|monat|mois|mes",
    "week": r"week|wk",
    "day": r"#? ?day|dd|dy|tag|jour|día",
    "day of year": r"doy|day of (the )?year|[jy]day|julian day",
    "hour": r"hour|hr|hh|hour ending|he|stunde|heure|hora",
    "minute": r"minute|min",
}
_DATE_NAME = r"(.* )?(date|datum|fecha|date ?time|time ?stamp)( .*)?"
_TIME_NAME = rf"ds|t|time( .*)?|zeit|period|step|{_DATE_NAME}"
_YEAR = r"(1[6-9]|20)\d\d"
_MONTH_POINT_YEAR = r"(0\d|1[0-2])\.(19|20)\d\d"
_LATER_PARTS = {
    "year": ["month", "day of year", "quarter", "week", "day"],
    "month": ["day"],
    "day": ["hour"],
    "day of year": ["hour"],
    "hour": ["minute"],
}


@dataclass
class TimeOptions:
    day_first: bool | None
    timezone: str | None


def wording(place: Callable[[int], str]) -> Wording:
    settle_order = f"Give {option('day_first', True)} or {option('day_first', False)}"
    return Wording(place, settle_order, f"number the rows with {option('time', 'none')}")


def find_time(table: Table, excluded: list[int]) -> list[int]:
    """The time's columns, the coarsest first; none if the rows are simply in order."""
    free = table.others(excluded)
    parts = {
        part: found[0]
        for part, name in PARTS.items()
        if (found := [at for at in table.named(name) if at in free])
    }
    parts = parts or _unnamed_parts(table, free)
    if "year" in parts and "month" not in parts and "day" in parts:
        is_yearly = len(table.factorized(parts["year"])[1]) == len(table)  # as with the day of first bloom
        if is_yearly or not _counts_days(table, parts["day"]):
            del parts["day"]
    looked_at = free[:50] + free[50:][-5:]
    clocks = [at for at in looked_at if table.share(at, CLOCK_OR_SPAN) >= 0.5]
    dates = [at for at in looked_at if table.share(at, DATE) >= 0.5]
    named = [at for at in table.named(_TIME_NAME) if at in free and at not in clocks]
    dates = dates or [
        at
        for at in named
        if is_named(table.header[at], _DATE_NAME) and not ("year" in parts and is_decimal_year(table, at))
    ]
    if dates:
        date = max(dates, key=lambda at: len(table.factorized(at)[1])) if dates[1:] else dates[0]
        if table.share(date, r".*\d:\d.*") > table.share(date, r".*[ t]0?0:00(:00(\.0+)?)?"):
            return [date]
        hours = [parts[part] for part in ("hour", "minute") if part in parts and "hour" in parts]
        numbered = [at for at in table.named("time|zeit") if at in free and table.share(at, r"\d{1,4}") == 1]
        within_day = clocks[:1] or hours or numbered[:1]
        return [date, *within_day] if within_day and len(table.factorized(date)[1]) < len(table) else [date]
    if "year" in parts and "ds" not in (folded(table.header[at]) for at in named):
        chain = ["year"]
        while later := [part for part in _LATER_PARTS.get(chain[-1], []) if part in parts]:
            chain.append(later[0])
        if len(chain) > 1 or not named:
            return [parts[part] for part in chain] + (clocks[:1] if chain[-1].startswith("day") else [])
    if found := named or clocks or list(parts.values()):
        return found[:1]
    has_years_across = len(table.named(r"(19|20)\d\d")) >= 3
    if (
        has_years_across
        and free
        and table.share(free[0], MONTH) == 1
        and len(table.factorized(free[0])[1]) > 1
    ):
        return free[:1]
    if len(free) > 1 and table.share(free[0], rf"{_MONTH_POINT_YEAR}|(19|20)\d\d(0\d|1[0-2])([0-3]\d)?") == 1:
        return free[:1]
    if len(free) > 1 and is_decimal_year(table, free[0]):
        return free[:1]
    if len(free) > 1 and table.share(free[0], r"\d+") == 1 and len(table) > 2:
        steps = np.diff(table.numbers(free[:1])[:, 0])
        if (steps == 1).all() or (not table.header[free[0]] and (steps > 0).all()):
            return free[:1]
    return []


def _unnamed_parts(table: Table, free: list[int]) -> dict[str, int]:
    """A year that repeats and the finer parts beside it, where the first columns have no names."""
    if free[:2] != [0, 1] or any(table.header[:2]) or table.share(0, _YEAR) < 1:
        return {}
    parts, keys = {"year": 0}, pd.DataFrame({0: table.text(0)})
    forms = {"month": r"0?[1-9]|1[0-2]", "day": r"0?[1-9]|[12]\d|3[01]", "hour": r"[01]?\d|2[0-4]"}
    if _counts_days(table, 1):
        forms = {"day": r"[0-3]?\d?\d", "hour": forms["hour"]}
    for column, (part, form) in zip(free[1:-1], forms.items(), strict=False):
        if not keys.duplicated().any() or table.share(column, form) < 1:
            break
        parts[part], keys[column] = column, table.text(column)
    return parts if len(parts) > 1 and keys.duplicated().mean() < 0.05 else {}


def _counts_days(table: Table, column: int) -> bool:
    """Whether a column runs past the days of any month, and the weeks of a year, as the day of the year does."""
    texts = table.factorized(column)[1]
    largest = max(map(int, texts)) if all(map(str.isdecimal, texts)) else 0
    return (31 if table.header[column] else 53) < largest <= 366


def is_decimal_year(table: Table, column: int) -> bool:
    """Whether a column holds times such as 1958.208, which rise by less than a year."""
    if table.share(column, _YEAR + r"(\.\d+)?") < 1 or len(table) < 6:
        return False
    texts = [table.cell(row, column) for row in range(min(len(table), 24))]
    if not all(re.fullmatch(r"[\d.]+", text) for text in texts):
        return False
    steps = np.diff(np.array(texts, dtype=float))
    return bool((steps > 0).all() and np.median(steps) < 0.3)


def read_time(table: Table, columns: list[int], options: TimeOptions) -> pd.Series:
    """Each row's timestamp or whole number."""
    first, offsets = columns[0], None
    if len(columns) > 1 and table.share(first, r"\d{4}(\.0)?") >= 0.5:
        stamps = _from_parts(table, columns)
    else:
        clock = time_of_day(table, columns[1:]) if columns[1:] else None
        if pa.types.is_timestamp(table.columns[first].type):
            stamps = table.columns[first].to_pandas().dt.as_unit("us")
            table.refuse(stamps.isna(), first, "a time", "Fill it in or remove the row")
            stamps = stamps if clock is None else stamps + clock
        elif table.is_numeric(first) and table.share(first, f"{DATE}|{_MONTH_POINT_YEAR}") < 1:
            stamps = _from_numbers(table, first, is_date=clock is not None)
            stamps = stamps if clock is None else stamps + clock
        elif clock is None and (plain := parse_iso(table.columns[first])) is not None:
            stamps = plain
        else:
            texts = table.text(first)
            table.refuse(texts == "", first, "a time", "Fill it in or remove the row")
            stamps, offsets = parse_stamps(
                texts, wording(lambda row: table.place(row, first)), options.day_first, table.notes, clock
            )
    return zoned(_without_drift(stamps, table), offsets, table, table.names[first], options.timezone)


def _without_drift(stamps: pd.Series, table: Table) -> pd.Series:
    """A sheet that adds 1/24 to the row above strays from the hour by milliseconds."""
    if stamps.dtype.kind != "M" or stamps.dt.tz is not None:
        return stamps
    ticks = stamps.to_numpy("datetime64[us]").view(np.int64)
    if not (ticks[:: len(ticks) // 200_000 + 1] % 1_000_000).any():  # a sample of a long column shows it
        return stamps
    rounded = stamps.dt.round("s")
    if (stamps - rounded).abs().max() > pd.Timedelta(
        milliseconds=100
    ) or rounded.nunique() < stamps.nunique():
        return stamps
    table.notes.append("times rounded to the second")
    return rounded


def zoned(
    stamps: pd.Series, offsets: np.ndarray | None, table: Table, name: str, timezone: str | None
) -> pd.Series:
    if timezone is not None:
        try:
            zone = ZoneInfo(timezone)
        except (KeyError, ValueError, OSError):
            raise CurvecastError(
                f"{option('timezone')} takes a name such as 'Europe/Paris', not {timezone!r}."
            ) from None
        if stamps.dtype.kind != "M" or not (
            offsets is not None or stamps.dt.tz or is_named(name, ".*(utc|gmt).*")
        ):
            raise CurvecastError(
                f"{table.source}: the times in {name!r} have no offset from UTC to convert from. Leave out "
                f"{option('timezone')} if they are local, or put 'utc' in the column's name if they are UTC."
            )
        if stamps.dt.tz is None:
            stamps = in_utc(stamps, np.zeros(len(stamps), dtype=int) if offsets is None else offsets)
        return stamps.dt.tz_convert(zone)
    if offsets is None:
        return stamps
    if (fixed := with_shared_offset(stamps, offsets)) is not None:
        return fixed
    table.notes.append(
        f"offsets from UTC change, so times are on the local clock; {option('timezone')} keeps them"
    )
    return stamps


def _whole(table: Table, column: int, what: str, low: float, high: float) -> np.ndarray:
    values = table.numbers([column], "every row needs its time")[:, 0]
    table.refuse(
        (values % 1 != 0) | (values < low) | (values > high),
        column,
        what,
        f"Correct it, or give {option('time')}",
    )
    return values.astype(np.int64)


def time_of_day(table: Table, columns: list[int]) -> pd.Series:
    if table.share(columns[0], r"\d{3,4}") >= 0.5:
        hour, minute = np.divmod(_whole(table, columns[0], "a time of day such as 1330", 0, 2400), 100)
        table.refuse(minute > 59, columns[0], "a time of day such as 1330")
        return pd.Series(pd.to_timedelta(60 * hour + minute, unit="min"))
    if table.is_numeric(columns[0]):
        minutes = 60 * _whole(table, columns[0], "an hour from 0 to 24", 0, 24)
        if columns[1:]:
            minutes += _whole(table, columns[1], "a minute", 0, 59)
        return pd.Series(pd.to_timedelta(minutes, unit="min"))
    clock = parse_clock(pd.Series(table.text(columns[0])))
    table.refuse(clock.isna().to_numpy(), columns[0], "a time of day such as 13:30")
    return clock


def years(table: Table, column: int) -> np.ndarray:
    return _whole(table, column, "a year of four digits", 1000, 9999)


def months(table: Table, column: int) -> np.ndarray:
    """Months from 1, by name or number; a quarter is its first month."""
    if is_named(table.header[column], PARTS["quarter"]):
        known = {f"{prefix}{quarter}": 3 * quarter - 2 for quarter in range(1, 5) for prefix in ("", "q")}
    else:
        known = MONTHS | {f"{month:0{digits}}": month for month in range(1, 13) for digits in (1, 2)}
    month = pd.Series(table.text(column)).str.lower().str.replace(r"\.0*$", "", regex=True).map(known)
    table.refuse(month.isna().to_numpy(), column, "a month or a quarter")
    return month.to_numpy(np.int64)


def month_starts(year: np.ndarray, month: np.ndarray) -> pd.Series:
    return pd.Series((12 * (year - 1970) + month - 1).astype("datetime64[M]").astype("datetime64[us]"))


def _from_parts(table: Table, columns: list[int]) -> pd.Series:
    year, second = years(table, columns[0]), columns[1]
    if is_named(table.header[second], PARTS["week"]):
        weeks = pd.Series(year).astype(str) + pd.Series(_whole(table, second, "a week", 1, 53)).map(
            "-{}-1".format
        )
        stamps = pd.to_datetime(weeks, format="%G-%V-%u", errors="coerce")
        table.refuse(stamps.isna().to_numpy(), second, "an ISO week of its year")
        return stamps
    if is_named(table.header[second], f"{PARTS['day of year']}|{PARTS['day']}") or (
        not table.header[second] and _counts_days(table, second)
    ):
        day = _whole(table, second, "a day of the year", 1, 366)
        stamps = month_starts(year, np.ones_like(year)) + pd.to_timedelta(day - 1, unit="D")
        table.refuse(stamps.dt.year != year, second, "a day of its year")
        return stamps + time_of_day(table, columns[2:]) if columns[2:] else stamps
    stamps = month_starts(year, months(table, second))
    if columns[2:]:
        day = _whole(table, columns[2], "a day of the month", 1, 31)
        table.refuse(day > stamps.dt.days_in_month.to_numpy(), columns[2], "a day of its month")
        stamps += pd.to_timedelta(day - 1, unit="D")
    return stamps + time_of_day(table, columns[3:]) if columns[3:] else stamps


def _from_numbers(table: Table, column: int, is_date: bool) -> pd.Series:
    """Dates in the guise of numbers, where the column's name and range say so; else a count."""
    values, name = table.numbers([column], "every row needs its time")[:, 0], table.header[column]
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    dated = is_date or is_named(name, rf"{_DATE_NAME}|month|day|time( .*)?")
    if (packed := parse_packed(values, wording(lambda row: table.place(row, column)))) is not None:
        return packed
    if (
        dated
        and low >= 10_000
        and high <= 80_000
        and (is_date or not is_named(name, "time") or (values % 1).any())
    ):
        table.notes.append("times read as a spreadsheet's day numbers")
        table.refuse((values < 61) | (values > 100_000), column, "a day number like the others")
        # Exported with a few decimals, a day number is exact only to about a second.
        seconds = values * 86_400
        minutes = np.round(seconds / 60) * 60
        seconds = (
            minutes
            if np.abs(seconds - minutes).max() < 5 and len(set(minutes)) == len(set(values))
            else seconds
        )
        return pd.Series(
            pd.Timestamp("1899-12-30") + pd.to_timedelta(seconds.round().astype(np.int64), unit="s")
        )
    for unit, scale in ("s", 1), ("ms", 1000):
        if dated and not is_date and 3e8 * scale <= low and high <= 4e9 * scale:
            table.notes.append("times read as Unix time")
            ticks = _whole(table, column, "a Unix time like the others", 0, 5e9 * scale)
            return pd.Series(pd.to_datetime(ticks, unit=unit, utc=True).as_unit("us"))
    if not is_date and is_decimal_year(table, column):
        month = np.floor(values * 12 + 0.1).astype(np.int64)  # it may mark the start of a month, rounded down
        if len(np.unique(month)) == len(np.unique(values)):
            table.notes.append("times read as years with decimals")
            return month_starts(month // 12, month % 12 + 1)
    if is_date:
        raise CurvecastError(
            f"{table.source}: {quoted([table.names[column]])} holds no dates. Check {option('time')}."
        )
    return pd.Series(_whole(table, column, "a date or a whole number", -(2**53), 2**53))
