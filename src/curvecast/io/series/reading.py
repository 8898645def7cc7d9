"""Read one series, or a panel of them, into a long frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.names import check_choice, counted, folded, is_named, option, quoted
from curvecast.io.series.layouts import Across, find_across, stamps_across
from curvecast.io.series.time_columns import PARTS, TimeOptions, find_time, read_time
from curvecast.io.tables.numerals import MISSING, TRUTHS
from curvecast.io.tables.reading import read_table
from curvecast.io.tables.scales import is_counter
from curvecast.io.tables.table import Table

Names = str | Sequence[str] | None

_ID_NAME = r"(.* )?id|series( name)?"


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
    sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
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
    sheet, separator, decimal, header_row
        As for `read_curves`.

    Returns
    -------
    The columns ``unique_id`` (for a panel), ``ds``, ``y`` and the covariates, in the file's order.
    ``attrs["summary"]`` says in a line what was read.
    """
    check_choice("layout", layout, ["long", "wide"])
    table = read_table(path, sheet=sheet, separator=separator, decimal=decimal, header_row=header_row)
    options = TimeOptions(day_first, timezone)
    values, ids, extras = (_columns(table, names) for names in (value, id_column, covariates))
    times = [] if time == "none" else _columns(table, time) or find_time(table, values + ids + extras)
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
        ids = ids or _guess_id(table, used, stamps)
        values = values or _guess_values(table, used + ids, layout, has_time=bool(times))
        frame, origin = _from_rows(table, stamps, values, ids), f"value {_listed(table, values)}"
    # Rows stay in step with the table: its rows, each repeated once for every column of values.
    for column in extras:
        if table.names[column] in ("unique_id", "ds", "y"):
            raise CurvecastError(f"A covariate cannot be named {table.names[column]!r}. Rename the column.")
        frame[table.names[column]] = np.repeat(_covariate(table, column), len(values))
    if frame["y"].isna().all():
        raise CurvecastError(
            f"{table.source} has no values in {_listed(table, values)}. Check {option('value')}."
        )
    if len(values) > 1:
        frame = _without_padding(frame, table, keep_future=bool(extras))
    table.note_unused(table.others(times + values + ids + extras))
    roles = [origin] + [f"{role} {_listed(table, at)}" for role, at in (("time", times), ("id", ids)) if at]
    frame.attrs["summary"] = "; ".join([_extent(frame), ", ".join(roles), *table.notes])
    return frame


def _columns(table: Table, names: Names) -> list[int]:
    if isinstance(names, str):
        names = [names] if folded(names) in map(folded, table.names) else names.split(",")
    return [table.find(name) for name in names or ()]


def _listed(table: Table, columns: list[int]) -> str:
    return quoted(table.names[column] for column in columns)


def _guess_id(table: Table, used: list[int], stamps: pd.Series | None) -> list[int]:
    """A column named as an id, or the text that accounts for times that repeat."""
    free = table.others(used)
    if exact := [at for at in table.named("unique id") if at in free]:
        return exact[:1]
    named = [at for at in table.named(_ID_NAME) if at in free]
    repeats = 0 if stamps is None else int(stamps.duplicated().sum())
    # A few repeats come from daylight saving or a pasted row, not from a panel.
    if repeats > len(table) / 20:
        texts = [at for at in free if at not in named and not table.is_numeric(at)]
        for columns in [[at] for at in named + texts] + [named + texts]:
            keys = pd.DataFrame({at: table.factorized(at)[0] for at in columns})
            has_groups = columns and 2 * len(keys.drop_duplicates()) <= len(table)
            if has_groups and keys.assign(ds=stamps).duplicated().sum() < repeats / 10:
                return columns
        if free and repeats > 4:
            table.caution(f"{repeats:,} times repeat; for a panel, give {option('id_column')}")
    return [at for at in named if 1 < len(table.factorized(at)[1]) <= len(table) / 2][:1]


def _guess_values(table: Table, used: list[int], layout: str | None, has_time: bool) -> list[int]:
    free = table.others(used)
    numeric = [at for at in free if table.is_numeric(at)]
    if len(numeric) > 1:
        beside = "|".join([_ID_NAME, *(name for part, name in PARTS.items() if part != "minute")])
        numeric = [
            at for at in numeric if not is_named(table.header[at], beside) and not _is_label(table, at)
        ]
    if layout != "wide":
        # A column named y is the value even if it is empty or spoilt; its neighbour must not stand in.
        numeric = [at for at in table.named("y") or table.named("value") if at in free] or numeric
    if not numeric and len(free) == 1:
        return free
    if not numeric:
        raise CurvecastError(
            f"{table.source} has no column of numbers to forecast among {quoted(table.names)}. "
            f"Name it with {option('value')}, or check {option('separator')}."
        )
    if len(numeric) > 1 and layout != "wide":
        raise CurvecastError(
            f"{table.source} has several columns of numbers: {_listed(table, numeric)}. Choose one, as with "
            f"{option('value', table.names[numeric[0]])}, "
            f"or give {option('layout', 'wide')} if each is a series."
        )
    texts = [at for at in free if at not in numeric and not table.is_numeric(at)]
    if not has_time and (dated := [at for at in texts if table.share(at, r".*\d.*") >= 0.5]):
        table.caution(f"{_listed(table, dated)} was not read as time, so the rows are taken as evenly spaced")
    return numeric


def _is_label(table: Table, column: int) -> bool:
    """Whether a column of numbers counts the rows, or repeats one serial number such as a meter's."""
    if table.share(column, r"\d{6,}") == 1 and len(table.factorized(column)[1]) == 1 < len(table):
        return True
    is_whole = column == 0 and len(table) > 2 and table.share(column, r"\d+") == 1
    return is_whole and is_counter(table.numbers([column])[:, 0])


def _ids(table: Table, columns: list[int]) -> pd.Series:
    labels = [table.labels(column) for column in columns]
    for column, texts in zip(columns, labels, strict=True):
        table.refuse(texts == "", column, "the id of a series", "Fill it in on every row")
    joined = labels[0]
    for texts in labels[1:]:
        joined = joined + "/" + texts
    return joined


def _long_frame(ids: pd.Series | None, stamps: pd.Series, values: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({"ds": stamps.array, "y": values.ravel()}, copy=False)
    if ids is not None:
        frame.insert(0, "unique_id", ids.array)
    return frame


def _from_rows(table: Table, stamps: pd.Series | None, values: list[int], ids: list[int]) -> pd.DataFrame:
    labels = _ids(table, ids) if ids else None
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
        ids = ids or _guess_id(table, used, stamps[:: len(across.columns)].reset_index(drop=True))
    elif not ids and len(table) > 1:
        ids = [at for at in table.others(used) if len(table.factorized(at)[1]) == len(table)][:1]
        if not ids:
            raise CurvecastError(
                f"{table.source} has one series a row, but no column tells them apart. "
                f"Give {option('id_column')}."
            )
    labels = _ids(table, ids).repeat(len(across.columns)) if ids else None
    return _long_frame(labels, stamps, table.numbers(across.columns)), ids


def _covariate(table: Table, column: int) -> np.ndarray:
    if table.share(column, "|".join(TRUTHS)) == 1:
        texts = pd.Series(table.text(column)).str.lower()
        table.refuse(~texts.isin([*TRUTHS, *MISSING]).to_numpy(), column, "true or false")
        return texts.map(TRUTHS).to_numpy(float)
    if table.share(column, "(?s).*") and not table.is_numeric(column):
        texts = pd.Series(table.text(column))
        return texts.mask(texts.str.lower().isin(MISSING)).to_numpy(object)
    return table.numbers([column])[:, 0]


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
