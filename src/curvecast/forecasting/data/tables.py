"""Whatever the user holds (an array, a Series, a long frame) as plain columns."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from curvecast._dates import DATE, Wording, in_utc, parse_packed, parse_stamps, with_shared_offset
from curvecast.errors import CurvecastError, listing, warn

from .calendar import StampFormat

KEY_COLUMNS = ("unique_id", "ds", "y")
_WORDING = Wording(
    place=lambda row: f"Column 'ds', row {row}",
    settle_order="Convert the column with pandas.to_datetime and its format",
    without_dates="number the steps",
)


@dataclass
class LongTable:
    frame: pd.DataFrame
    stamps: np.ndarray
    stamp_format: StampFormat

    def rows_by_series(self) -> dict[Hashable, np.ndarray]:
        """Row numbers in time order, for each id in order of appearance; a lone series has the id None."""
        if "unique_id" not in self.frame:
            return {None: np.argsort(self.stamps, kind="stable")}
        codes, ids = pd.factorize(self.frame["unique_id"])
        _refuse_blanks(codes < 0, "unique_id")
        order = np.lexsort((self.stamps, codes))
        plain = [name if isinstance(name, int | float | str) else str(name) for name in ids.tolist()]
        return dict(zip(plain, np.split(order, np.cumsum(np.bincount(codes))[:-1]), strict=True))

    def numbers(self, name: str) -> np.ndarray:
        column = self.frame[name]
        if column.dtype.kind in "mMc":
            raise CurvecastError(f"Column {name!r} must hold real numbers, but its type is {column.dtype}.")
        numbers = pd.to_numeric(column, errors="coerce")
        unreadable = np.flatnonzero(numbers.isna() & column.notna())
        if len(unreadable):
            cells = listing((f"{column.iloc[row]!r} (row {row})" for row in unreadable), most=4)
            raise CurvecastError(f"Column {name!r} must hold numbers, but has {cells}. Leave gaps empty.")
        return numbers.to_numpy(dtype=float, na_value=np.nan)


def read_table(data: Any, *, with_y: bool = True, wall_clock_if_mixed: bool = True) -> LongTable:
    frame = _as_frame(data)
    if not len(frame):
        raise CurvecastError("The data have no rows.")
    if frame.columns.has_duplicates:
        raise CurvecastError(f"Column names repeat: {listing(frame.columns[frame.columns.duplicated()])}.")
    if with_y and "y" not in frame:
        raise CurvecastError(
            f"The frame has no column 'y'; its columns are {listing(frame.columns)}. "
            "Rename the values to 'y', the times to 'ds' and any series ids to 'unique_id'."
        )
    if "ds" not in frame:
        frame = frame.assign(ds=_implied_stamps(frame))
    frame = frame.reset_index(drop=True)
    return LongTable(frame, *_read_stamps(frame["ds"], wall_clock_if_mixed))


def _as_frame(data: Any) -> pd.DataFrame:
    if type(data).__module__.startswith("polars") and hasattr(data, "to_pandas"):
        data = data.to_pandas()
    if isinstance(data, pd.Series):
        data = data.to_frame("y")
    if isinstance(data, pd.DataFrame):
        keys = [name for name in data.index.names if name in KEY_COLUMNS and name not in data]
        frame = data.reset_index(keys) if keys else data
        return frame.set_axis(["y"], axis=1) if frame.shape[1] == 1 and "ds" not in frame else frame
    advice = "Give several series, or dated values, as a long frame with columns unique_id, ds and y."
    try:
        values = np.ma.filled(data.astype(float), np.nan) if np.ma.isMaskedArray(data) else np.asarray(data)
    except ValueError:
        raise CurvecastError(f"A series must be a flat sequence of numbers. {advice}") from None
    if values.ndim != 1:
        raise CurvecastError(
            f"A series must be one-dimensional, but this {type(data).__name__} has shape {values.shape}. {advice}"
        )
    return pd.DataFrame({"y": values})


def _implied_stamps(frame: pd.DataFrame) -> Any:
    index = frame.index
    if isinstance(index, pd.MultiIndex):
        raise CurvecastError("Name the levels of the index 'unique_id' and 'ds', or make them columns.")
    if index.dtype.kind not in "iu":
        return index
    dated = [name for name, column in frame.items() if name not in KEY_COLUMNS and _holds_dates(column)]
    if dated:
        raise CurvecastError(f"The frame has no column 'ds'. Rename the times, {dated[0]!r}, to 'ds'.")
    if "unique_id" in frame:
        return frame.groupby("unique_id", dropna=False).cumcount().to_numpy()
    if index.name is None and not index.is_monotonic_increasing:
        warn(
            "The rows are not in the order of their index, which is taken as the time. If the row order is "
            "the time, use reset_index(drop=True)."
        )
    return index


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    return column.dtype.kind == "O" and bool(
        column.head(100).astype(str).str.fullmatch(DATE, case=False, na=False).all()
    )


def _refuse_blanks(blank: np.ndarray, name: str) -> None:
    if blank.any():
        rows = listing(np.flatnonzero(blank))
        raise CurvecastError(f"Column {name!r} is empty in rows {rows}. Fill or drop those rows.")


def _read_stamps(column: pd.Series, wall_clock_if_mixed: bool) -> tuple[np.ndarray, StampFormat]:
    _refuse_blanks(column.isna().to_numpy(), "ds")
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(column.dtype.categories.dtype)
    column = column.infer_objects()
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(dtype=float)
        unusable = np.flatnonzero(~(np.abs(numbers) < 2.0**62) | (numbers != np.round(numbers)))
        if len(unusable):
            raise CurvecastError(
                f"Column 'ds' must hold timestamps or whole numbers, but row {unusable[0]} has "
                f"{numbers[unusable[0]]}. Convert it to dates, or number the steps."
            )
        steps = column.to_numpy(dtype=np.int64)
        if (packed := parse_packed(steps, _WORDING)) is None:
            return steps, StampFormat(None)
        column = packed
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    times = pd.DatetimeIndex(column if column.dtype.kind == "M" else _parse(column, wall_clock_if_mixed))
    return times.as_unit("us").asi8, StampFormat(times.unit, _zone_name(times.tz))


def _parse(column: pd.Series, wall_clock_if_mixed: bool) -> pd.Series:
    codes, distinct = pd.factorize(column.astype(str))
    texts = np.array([text.strip() for text in distinct], dtype=object)[codes]
    stamps, offsets = parse_stamps(texts, _WORDING, day_first=None, notes=[])
    if offsets is None:
        return stamps
    if (fixed := with_shared_offset(stamps, offsets)) is not None:
        return fixed
    return stamps if wall_clock_if_mixed else in_utc(stamps, offsets)


def _zone_name(zone: Any) -> str | None:
    if zone is None:
        return None
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):  # zoneinfo, pytz
        return name
    if path := getattr(zone, "_filename", None):  # dateutil
        return path.rpartition("zoneinfo/")[2]
    offset = zone.utcoffset(None)
    if offset is None:
        raise CurvecastError(
            f"The time zone {zone!r} has no name. Use tz_convert with one like 'Europe/Paris'."
        )
    hours, minutes = divmod(abs(int(offset.total_seconds())) // 60, 60)
    return f"UTC{'-' if offset.days < 0 else '+'}{hours:02}:{minutes:02}" if offset else "UTC"
