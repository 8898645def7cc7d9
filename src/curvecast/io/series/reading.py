"""Read one series, or a panel of them, into a long frame."""

from pathlib import Path

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.names import check_choice, counted, option, quoted
from curvecast.io.series.layouts import Across, find_across, stamps_across, with_keys_apart
from curvecast.io.series.resampling import resampled
from curvecast.io.series.roles import (
    Names,
    guess_id,
    guess_values,
    listed,
    named_columns,
    read_covariate,
    read_ids,
)
from curvecast.io.series.time_columns import TimeOptions, find_time, read_time
from curvecast.io.tables.codes import Codes
from curvecast.io.tables.reading import TableOptions, read_table
from curvecast.io.tables.table import Table


def read_series(
    path: str | Path,
    *,
    time: Names = None,
    value: Names = None,
    id_column: Names = None,
    covariates: Names = (),
    layout: str | None = None,
    day_first: bool | None = None,
    timezone: str | None = None,
    resample: str | None = None,
    every: str | None = None,
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    missing: Codes = None,
) -> pd.DataFrame:
    """Read a series or a panel. Several columns are named in a list, or with commas between them.

    Parameters
    ----------
    path
        A file, or ``"-"`` for standard input.
    time
        The time's column, or its parts from coarse to fine, such as ``"year,month"``;
        ``"none"`` numbers the rows instead.
    value
        The column to forecast. Several columns are read as one series each.
    id_column
        The column or columns that tell the series of a long panel apart.
    covariates
        Columns to keep beside the value: numbers, true or false, or day types in words.
    layout
        ``"long"`` for one value a row, or ``"wide"`` for one series in each column of numbers.
    day_first
        Whether 01/02/2024 is 1 February. By default the spacing of the dates decides.
    timezone
        The zone, such as ``"Australia/Melbourne"``, to which times in UTC or with offsets are converted.
    resample
        ``"mean"`` or ``"sum"``, to bring values at uneven or changing steps to one step.
    every
        That step, such as ``"15min"``, ``"1h"``, ``"day"`` or ``"month"``. By default the coarsest in the file.
    sheet, separator, decimal, header_row, missing
        As for `read_curves`.

    Returns
    -------
    The columns ``unique_id`` (for a panel), ``ds``, ``y`` and the covariates, in the file's order.
    ``attrs["summary"]`` says in a line what was read.
    """
    check_choice("layout", layout, ["long", "wide"])
    check_choice("resample", resample, ["mean", "sum"])
    if every is not None and resample is None:
        raise CurvecastError(
            f"{option('every')} needs {option('resample', 'mean')} or {option('resample', 'sum')}."
        )
    table = with_keys_apart(read_table(path, TableOptions(sheet, separator, decimal, header_row, missing)))
    options = TimeOptions(day_first, timezone)
    values, ids, extras = (named_columns(table, names) for names in (value, id_column, covariates))
    times = [] if time == "none" else named_columns(table, time) or find_time(table, values + ids + extras)
    used = times + values + ids + extras
    if len(set(used)) < len(used):
        twice = table.names[max(used, key=used.count)]
        raise CurvecastError(
            f"Column {twice!r} is named twice among the time, value, id and covariates. Drop one."
        )
    across = None if values or layout else find_across(table, times)
    if across:
        times = [] if across.kind == "dates" else times
        values, origin = across.columns, f"{across.kind} across"
        frame, ids = _from_across(table, across, times, ids, extras, options)
    else:
        stamps = read_time(table, times, options) if times else None
        ids = ids or guess_id(table, used, stamps)
        values = values or guess_values(table, used + ids, layout, has_time=bool(times))
        frame, origin = _from_rows(table, stamps, values, ids), f"value {listed(table, values)}"
    # Rows stay in step with the table: its rows, each repeated once for every column of values.
    for column in extras:
        if table.names[column] in ("unique_id", "ds", "y"):
            raise CurvecastError(f"A covariate cannot be named {table.names[column]!r}. Rename the column.")
        frame[table.names[column]] = np.repeat(read_covariate(table, column), len(values))
    if frame["y"].isna().all():
        raise CurvecastError(
            f"{table.source} has no values in {listed(table, values)}. Check {option('value')}."
        )
    if len(values) > 1:
        frame = _without_padding(frame, table, keep_future=bool(extras))
    if resample is not None:
        frame = resampled(frame, resample, every, table.notes)
    table.note_unused(table.others(times + values + ids + extras))
    roles = [origin] + [f"{role} {listed(table, at)}" for role, at in (("time", times), ("id", ids)) if at]
    frame.attrs["summary"] = "; ".join([_extent(frame), ", ".join(roles), *table.notes])
    return frame


def _long_frame(ids: pd.Series | None, stamps: pd.Series, values: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({"ds": stamps.array, "y": values.ravel()}, copy=False)
    if ids is not None:
        frame.insert(0, "unique_id", ids.array)
    return frame


def _from_rows(table: Table, stamps: pd.Series | None, values: list[int], ids: list[int]) -> pd.DataFrame:
    labels = read_ids(table, ids) if ids else None
    if stamps is None:
        table.notes.append("no time column, so the rows are numbered")
        groups = pd.Series(0 if labels is None else labels, index=range(len(table)))
        stamps = groups.groupby(groups).cumcount() + 1
    if len(values) > 1:
        names = [table.names[table.find(table.names[at])] for at in values]  # refuses a repeated name
        each = pd.Series(names * len(table), dtype="str")
        labels = each if labels is None else labels.repeat(len(values)).reset_index(drop=True) + "/" + each
        stamps = stamps.repeat(len(values))
    numbers = table.numbers(values)
    return _long_frame(labels, stamps, numbers)


def _from_across(
    table: Table, across: Across, times: list[int], ids: list[int], extras: list[int], options: TimeOptions
) -> tuple[pd.DataFrame, list[int]]:
    stamps = stamps_across(table, across, times, options)
    used = times + across.columns + extras
    if across.kind != "dates":
        ids = ids or guess_id(table, used, stamps[:: len(across.columns)].reset_index(drop=True))
    elif not ids and len(table) > 1:
        ids = [at for at in table.others(used) if len(table.factorized(at)[1]) == len(table)][:1]
        varying = [at for at in table.others(used) if len(table.factorized(at)[1]) > 1]
        ids = ids or [at for at in varying if not table.is_numeric(at)]
        if not ids or read_ids(table, ids).duplicated().any():
            raise CurvecastError(
                f"{table.source} has one series a row, but no column tells them apart. "
                f"Give {option('id_column')}."
            )
    labels = read_ids(table, ids).repeat(len(across.columns)) if ids else None
    return _long_frame(labels, stamps, table.numbers(across.columns)), ids


def _without_padding(frame: pd.DataFrame, table: Table, keep_future: bool) -> pd.DataFrame:
    """Drop the empty cells before a series starts and after it ends, which only fill out the rectangle."""
    series = pd.factorize(frame["unique_id"])[0] if "unique_id" in frame else np.zeros(len(frame), dtype=int)
    ranks = pd.Series(pd.factorize(frame["ds"], sort=True)[0])
    observed = ranks.where(frame["y"].notna()).groupby(series)
    keep = (ranks >= observed.transform("min")) & (keep_future | (ranks <= observed.transform("max")))
    if len(
        empty := frame["unique_id"][observed.transform("count") == 0].unique() if "unique_id" in frame else []
    ):
        table.caution(f"left out {quoted(empty)} for having no values")
    if not keep.all():
        table.notes.append(f"left out {counted(int((~keep).sum()), 'empty cell')} before or after a series")
    order = np.argsort(series, kind="stable")
    return frame.take(order[keep.to_numpy()[order]]).reset_index(drop=True)


def _extent(frame: pd.DataFrame) -> str:
    first, last = (str(stamp).removesuffix(" 00:00:00") for stamp in (frame["ds"].min(), frame["ds"].max()))
    panel = f"{frame['unique_id'].nunique():,} series, " if "unique_id" in frame else ""
    missing = int(frame["y"].isna().sum())
    gaps = f" and {missing:,} missing" if missing else ""
    return f"{panel}{counted(len(frame) - missing, 'value')}{gaps} from {first} to {last}"
