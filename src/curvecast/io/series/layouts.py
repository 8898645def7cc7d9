"""Tables in which time runs across the header: months or hours beside a date, or whole dates."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from curvecast._dates import CLOCK_OR_SPAN, DATE, MONTH, MONTHS, parse_clock, parse_stamps
from curvecast.errors import CurvecastError
from curvecast.io.names import folded, is_named, option, quoted
from curvecast.io.series.time_columns import (
    PARTS,
    TimeOptions,
    month_starts,
    months,
    read_time,
    time_of_day,
    wording,
    years,
    zoned,
)
from curvecast.io.tables.table import Table


@dataclass
class Across:
    kind: str  # "months", "hours" or "dates"; "years" with months down, or "days" with hours down
    columns: list[int]
    steps: np.ndarray  # each column's month, time of day or label


def with_keys_apart(table: Table) -> Table:
    r"""Eurostat packs several columns into the first, under a name such as ``unit,geo\time``."""
    names = table.header[0].partition("\\")[0].split(",")
    if "\\" not in table.header[0] or len(names) < 2 or table.share(0, ",".join(["[^,]*"] * len(names))) < 1:
        return table
    table.refuse(np.char.count(table.text(0).astype(str), ",") != len(names) - 1, 0, f"{len(names)} keys")
    keys = pc.split_pattern(table.columns[0], ",")
    return replace(
        table,
        header=names + table.header[1:],
        columns=[pc.list_element(keys, at) for at in range(len(names))] + table.columns[1:],
        column_numbers=[1] * len(names) + table.column_numbers[1:],
    )


def find_across(table: Table, time: list[int]) -> Across | None:
    header = [re.sub(r" \[YR\d+\]$", "", name) for name in table.header]  # the World Bank's "1960 [YR1960]"
    labels = {at: folded(header[at]) for at in table.others(time)}
    if len(time) == 1 and table.share(time[0], r"\d{4}(\.0)?") >= 0.5:
        if not any(header) and len(labels) == 12:
            return Across("months", list(labels), np.arange(1, 13))
        return _months(labels)
    if len(time) in (1, 3) and (hours := _hours(labels)):
        return hours
    dates = [at for at, label in labels.items() if re.fullmatch(rf"{DATE}|(19|20)\d\d", label)]
    if len(dates) < 3:
        return None
    steps = np.array(header, dtype=object)[dates]
    are_years = all(map(str.isdecimal, steps))
    if are_years and len(time) == 1 and _holds_months(table, time[0]):
        return Across("years", dates, steps.astype(np.int64))
    if not are_years and len(time) == 1 and _holds_hours(table, time[0]):
        return Across("days", dates, steps)
    return Across("dates", dates, steps)


def _holds_months(table: Table, column: int) -> bool:
    return (
        is_named(table.header[column], f"{PARTS['month']}|{PARTS['quarter']}")
        or table.share(column, MONTH) == 1
    )


def _holds_hours(table: Table, column: int) -> bool:
    return is_named(table.header[column], PARTS["hour"]) or table.share(column, CLOCK_OR_SPAN) >= 0.5


def _numbered(labels: dict[int, str], form: str) -> dict[int, int]:
    """Columns numbered without a gap from 0 or 1."""
    numbers = {at: int(found[1]) for at, label in labels.items() if (found := re.fullmatch(form, label))}
    ordered = sorted(numbers.values())
    return numbers if ordered in (list(range(len(ordered))), list(range(1, len(ordered) + 1))) else {}


def _months(labels: dict[int, str]) -> Across | None:
    months = {at: MONTHS[label.rstrip(".")] for at, label in labels.items() if label.rstrip(".") in MONTHS}
    if len(months) < 3:
        months = _numbered(labels, r"(?:m|x|month)? ?(1[0-2]|0?[1-9])")
        quarters = _numbered(labels, r"q(?:tr|uarter)? ?([1-4])")
        if len(months) != 12:
            months = {at: 3 * quarter - 2 for at, quarter in quarters.items() if len(quarters) == 4}
    return Across("months", list(months), np.array(list(months.values()))) if months else None


def _hours(labels: dict[int, str]) -> Across | None:
    clock = parse_clock(pd.Series(labels, dtype="str")).dropna()
    if len(clock) >= 3:
        steps = clock.to_numpy(copy=True)
        if (
            steps[-1] == np.timedelta64(0, "s") and (np.diff(steps[:-1]) > np.timedelta64(0, "s")).all()
        ):  # ..., 23:30, 00:00
            steps[-1] = np.timedelta64(1, "D")
        return Across("hours", list(clock.index), steps)
    slots = _numbered(labels, r"(?:h|he|hr|hour|x|p|period)? ?(\d\d?) ?h?")
    if len(slots) not in (24, 48, 96):
        return None
    numbers = np.array(list(slots.values()))
    # Hour 13 is 13:00, as in a column of hours; half and quarter hours are counted from midnight.
    minutes = 60 * numbers if len(slots) == 24 else 1440 // len(slots) * (numbers - numbers.min())
    return Across("hours", list(slots), minutes.astype("timedelta64[m]"))


def stamps_across(table: Table, across: Across, time: list[int], options: TimeOptions) -> pd.Series:
    """The time of each cell, row by row."""
    inside = [
        table.names[at] for at in table.others(across.columns) if across.columns[0] < at < across.columns[-1]
    ]
    if inside and (across.kind != "months" or len(across.columns) not in (4, 12)):
        raise CurvecastError(
            f"{table.source}: {across.kind} run across the header, but {quoted(inside)} cannot be read as such. "
            "Write them like the others (months in English), or remove those columns."
        )
    rows = np.repeat(np.arange(len(table)), len(across.columns))
    steps = np.tile(across.steps, len(table))
    if across.kind == "months":
        stamps = month_starts(years(table, time[0])[rows], steps)
    elif across.kind == "years":
        stamps = month_starts(steps, months(table, time[0])[rows])
    elif across.kind == "hours":
        days = read_time(table, time, options)
        if days.dtype.kind != "M":
            raise CurvecastError(
                f"{table.source}: hours run across, but {table.names[time[0]]!r} holds no dates. "
                f"Name the column of dates with {option('time')}."
            )
        return days.take(rows).reset_index(drop=True) + steps
    elif all(label.isdecimal() for label in across.steps):
        stamps = pd.Series(steps.astype(np.int64))
    else:
        places = [f"{table.source}, header, column {table.column_numbers[at]}" for at in across.columns]
        stamps, offsets = parse_stamps(
            across.steps, wording(places.__getitem__), options.day_first, table.notes
        )
        stamps = zoned(stamps, offsets, table, "the header", options.timezone)
        stamps = pd.concat([stamps] * len(table), ignore_index=True)
        return stamps + time_of_day(table, time).to_numpy()[rows] if across.kind == "days" else stamps
    return zoned(stamps, None, table, "the header", options.timezone)
