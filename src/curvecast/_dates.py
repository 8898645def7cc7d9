"""Dates and clock times as people write them, in a file or in a frame. One reading holds for a whole column."""

import datetime
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from curvecast.errors import CurvecastError

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name: number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
MONTHS |= {name[:3]: number for name, number in MONTHS.items()} | {"sept": 9}
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?"
CLOCK_OR_SPAN = rf"({CLOCK})(?: ?[-–] ?{CLOCK})?"
MONTH = "(?:" + "|".join(MONTHS) + ")"
DATE = (
    r"(?:(?:[a-z]{3,9},? )?\d{1,4}[-/.] ?\d\d?[-/.] ?\d{1,4}\b|\d{4}-\d\d-\d\dt|\d{8}[t :_]\d).*"
    r"|\d{4}[-/m]\d\d?|(?:19|20)\d\d-[0-3]\d\d|\d\d?[-/]\d{4}"
    rf"|(?:\w+,? )?(?:\d+\W*)?{MONTH}\W*\d.*|\d{{4}}\W*(?:{MONTH}|q[1-4]|w\d\d)|q[1-4]\W*\d{{4}}"
)
_STAMP = (
    rf"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\W+)?(?P<date>.*?)"
    rf"(?:(?:[t_]|,? +)(?P<clock>{CLOCK}) ?(?P<offset>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?$"
)
# Rarer ways to write the clock, and the usual way.
_CLOCK_FORMS = {
    r"(:\d\d(?: ?[ap]m)?) [-–] .*\d:\d\d.*": r"\1",  # a span stands for its start
    r"(:\d\d(?: ?[ap]m)?) \(?(?:uhr|[a-z]{1,3}[sd]t|[cew]et)\)?$": r"\1",
    r"^(\d{8})[t :_](\d\d)(\d\d)(z?)$": r"\1 \2:\3\4",
    r"^(\d{8})[t :_](\d\d)(\d\d)(\d\d)(z?)$": r"\1 \2:\3:\4\5",
    r"(\.\d{4} \d\d?)\.(\d\d)$": r"\1:\2",
    r"^(\d{4}-\d\d-\d\d)[t ](\d\d)$": r"\1 \2:00",
    r"(\d \d\d?) ?([ap]m)$": r"\1:00 \2",
}
_ORDERS = {"%d-%m-%Y": "day first", "%m-%d-%Y": "month first"}
_ORDERS |= {"%d-%m-%y": "day first", "%m-%d-%y": "month first", "%y-%m-%d": "year first"}
_FORMATS = ["%Y-%m-%d", "%Y-%m", "%m-%Y", "%Y%m%d", "%d-%b-%Y", "%b-%d-%Y", "%Y-%b-%d", "%b-%Y", "%Y-%b"]
_FORMATS += ["%d-%b-%y", "%b-%y", "%G-w%V-%u", "%Y-d%j", "%Y", *_ORDERS]
_REMEDY = "Write every date in one form, such as 2024-01-31 or 2024-01-31 13:30"
# Dates written as one number, each form with its least and greatest value.
_PACKED = {
    "%Y%m": (170001, 220012),
    "%Y%m%d": (17000101, 22001231),
    "%Y%m%d%H": (1.99e9, 2.1e9),
    "%Y%m%d%H%M": (1.9e11, 2.1e11),
    "%Y%m%d%H%M%S": (1.9e13, 2.1e13),
}


class Wording(NamedTuple):
    """What a message says differently of a file and of a frame."""

    place: Callable[[int], str]  # where the stamp at a position stands
    settle_order: str  # how to say whether the day or the month comes first
    without_dates: str  # how to do without dates

    def refuse(self, wrong: pd.Series, texts: np.ndarray, cause: str) -> None:
        if wrong.any():
            at = int(wrong.argmax())
            raise CurvecastError(f"{self.place(at)}: {texts[at][:60]!r} {cause}.")


def parse_packed(numbers: np.ndarray, wording: Wording) -> pd.Series | None:
    """Dates written as numbers, such as 202401 or 20240131; None if the numbers are no such dates."""
    low, high = np.quantile(numbers, [0.1, 0.9], method="nearest")
    for form, (least, greatest) in _PACKED.items():
        if least <= low and high <= greatest:
            codes, distinct = pd.factorize(numbers)
            texts = np.array([f"{number:.15g}" for number in distinct], dtype=object)
            dates = pd.to_datetime(texts, format=form, errors="coerce").as_unit("us")
            stamps = pd.Series(dates.where((least <= distinct) & (distinct <= greatest)).take(codes))
            if stamps.notna().mean() > 0.9:
                wording.refuse(stamps.isna(), texts[codes], "is not a date like the others. Correct it")
                return stamps
    return None


def parse_clock(texts: pd.Series) -> pd.Series:
    """Times of day as lengths of time, with NaT for anything else. 24:00 is the next midnight.

    A span such as 13:00-14:00 stands for its start.
    """
    codes, distinct = pd.factorize(texts)
    seconds = np.array([_seconds(text.lower()) for text in distinct], dtype=float)
    return pd.Series(np.round(seconds * 1e6).astype("timedelta64[us]")[codes], index=texts.index)


def as_clock(length: datetime.timedelta) -> str:
    """A length of time as a time of day, which may be 24:00:00."""
    minutes, seconds = divmod(length.total_seconds(), 60)
    return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")


def _seconds(text: str) -> float:
    if not (found := re.fullmatch(CLOCK_OR_SPAN, text)):
        return np.nan
    text = found[1]
    hour, minute, second = [*map(float, text.rstrip(" apm").replace(",", ".").split(":")), 0.0][:3]
    if text.endswith("m"):
        hour = hour % 12 + 12 * text.endswith("pm") if hour <= 12 else np.nan
    seconds = 3600 * hour + 60 * minute + second
    return seconds if minute < 60 and second < 60 and seconds <= 86_400 else np.nan


def parse_iso(cells: pa.ChunkedArray) -> pd.Series | None:
    """The fast way, for a column of nothing but ISO 8601 without offsets; else None."""
    try:
        cells[:10].cast(pa.timestamp("us"))  # a cast that fails is slow to say so
        return None if cells.null_count else pd.Series(cells.cast(pa.timestamp("us")).to_numpy(), copy=False)
    except pa.ArrowInvalid:
        return None


def parse_stamps(
    texts: np.ndarray,
    wording: Wording,
    day_first: bool | None,
    notes: list[str],
    clock: pd.Series | None = None,
) -> tuple[pd.Series, np.ndarray | None]:
    """Local clock times, and their offsets from UTC in minutes if they have any.

    ``clock`` holds times of day from another column.
    """
    codes, distinct = pd.factorize(texts)
    parts = _split(distinct).take(codes).reset_index(drop=True)

    def refuse(wrong: pd.Series, cause: str) -> None:
        wording.refuse(wrong, texts, cause)

    if clock is None:
        clock = parse_clock(parts["clock"].replace("", "0:00"))
    else:
        refuse(
            parse_clock(parts["clock"]) > pd.Timedelta(0),
            "has a time of day already. Take the time from this column alone",
        )
    date_codes, dates = pd.factorize(parts["date"])
    readings = _readings(pd.Series([_plain_date(date) for date in dates]), day_first)
    stamps = {form: days.take(date_codes).reset_index(drop=True) + clock for form, days in readings.items()}
    form = next(iter(stamps))
    order = f", read {_ORDERS[form]}" if form in _ORDERS else ""
    if stamps[form].isna().all():
        refuse(
            stamps[form].isna(),
            f"is not a date{order}. {_REMEDY}, or {wording.without_dates}",
        )
    refuse(stamps[form].isna(), f"is not a date like the others{order}. {_REMEDY}")
    if any(not other.equals(stamps[form]) for other in stamps.values()):
        evenness = {form: _evenness(each) for form, each in stamps.items()}
        form, rival = sorted(evenness, key=lambda form: -evenness[form])[:2]
        if evenness[form] < 0.6 or evenness[rival] > evenness[form] / 2:
            refuse(
                stamps[form] != stamps[rival],
                f"may be {_ORDERS.get(form, 'year first')} or {_ORDERS.get(rival, 'year first')}, "
                "and the spacing does not tell. "
                f"{wording.settle_order}, or write dates as 2024-01-31",
            )
    if form in _ORDERS:
        notes.append(f"dates read {_ORDERS[form]}")
    if (parts["offset"] == "").all():
        return stamps[form], None
    refuse(parts["offset"] == "", "has no offset from UTC, unlike other stamps. Give all or none an offset")
    minutes = parts["offset"].map({offset: _minutes(offset) for offset in parts["offset"].unique()})
    refuse(minutes.abs() > 18 * 60, "has an impossible offset from UTC. Correct it")
    return stamps[form], minutes.to_numpy()


def with_shared_offset(stamps: pd.Series, offsets: np.ndarray) -> pd.Series | None:
    """The stamps with their offset from UTC as their zone; None if it changes, which tells no zone."""
    if (offsets != offsets[0]).any():
        return None
    return stamps.dt.tz_localize(datetime.timezone(datetime.timedelta(minutes=int(offsets[0]))))


def in_utc(stamps: pd.Series, offsets: np.ndarray) -> pd.Series:
    return (stamps - offsets.astype("timedelta64[m]")).dt.tz_localize("UTC")


def _split(texts: np.ndarray) -> pd.DataFrame:
    """Date, clock and offset; Arrow does this many times faster than pandas."""
    cells = pc.utf8_lower(pa.array(texts, pa.string()))
    for form, usual in _CLOCK_FORMS.items():
        cells = pc.replace_substring_regex(cells, form, usual)
    found = pc.extract_regex(cells, "(?s)" + _STAMP)
    return pa.Table.from_struct_array(found).to_pandas()


def _plain_date(text: str) -> str:
    text = re.sub(r"^q([1-4])\W*(\d{4})$", r"\2q\1", text)
    text = re.sub(r"(?<=^\d{4})\W*q([1-4])$", lambda found: f"-{3 * int(found[1]) - 2}", text)
    text = re.sub(r"(?<=^\d{4})\W*w(\d\d)$", r"-w\1-1", text)
    text = re.sub(r"(?<=^\d{4})[-/](\d{3})$", r"-d\1", text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b|(?<=^\d{4})m(?=\d)", " ", text)
    text = re.sub("[a-z]{3,}", lambda word: f" {word[0][:3] if word[0] in MONTHS else word[0] + '?'} ", text)
    return re.sub(r"[-/., ]+", "-", text).strip("-")


def _readings(dates: pd.Series, day_first: bool | None) -> dict[str, pd.Series]:
    """Each format that reads every date; failing that, the one that reads most."""
    wanted = {None: None, True: "day first", False: "month first"}[day_first]
    readings = {}
    for form in _FORMATS:
        if wanted and _ORDERS.get(form, wanted) != wanted:
            continue
        days = pd.to_datetime(dates, format=form, errors="coerce").dt.as_unit("us")
        # pandas takes "today" and "now" under any format, and a year of fewer digits for %Y.
        days = days.where(dates.str.contains(r"\d{4}" if "%y" not in form else r"\d"))
        if "%y" in form:  # pandas puts '50 in 2050
            days = days.where(days.dt.year <= pd.Timestamp.now().year + 10, days - pd.DateOffset(years=100))
        if days.notna().all() and form not in _ORDERS:
            return {form: days}
        readings[form] = days
    best = max(readings, key=lambda form: readings[form].count())
    return {form: days for form, days in readings.items() if days.notna().all()} or {best: readings[best]}


def _evenness(stamps: pd.Series) -> float:
    """The share of a regular grid, at the usual step, that the stamps fill."""
    times = pd.DatetimeIndex(stamps.unique()).sort_values()
    months = (12 * times.year + times.month).to_numpy()
    monthly = len(set(months)) == len(times) and (times.day.nunique() == 1 or times.is_month_end.all())
    steps = np.diff(months if monthly else times.asi8)
    return (
        min(1.0, len(steps) * float(np.quantile(steps, 0.1, method="lower")) / steps.sum())
        if len(steps)
        else 1.0
    )


def _minutes(offset: str) -> int:
    digits = re.sub(r"\D", "", offset).ljust(4, "0")
    return (60 * int(digits[:2]) + int(digits[2:])) * (-1 if offset.startswith("-") else 1)
