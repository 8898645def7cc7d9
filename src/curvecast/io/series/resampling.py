"""Values at uneven or changing steps, brought to one step by their mean or their sum."""

import re

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.names import counted, option

_FIXED_STEPS = [
    "1s",
    "5s",
    "10s",
    "30s",
    "1min",
    "5min",
    "10min",
    "15min",
    "30min",
    "1h",
    "2h",
    "3h",
    "6h",
    "12h",
]
_PERIODS = {"day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
_LENGTHS = {step: pd.Timedelta(step) for step in _FIXED_STEPS}
_LENGTHS |= {name: pd.Timedelta(days=days) for name, days in _DAYS.items()}
_SPELLINGS = {
    "minute": "1min",
    "hour": "1h",
    "daily": "day",
    "24h": "day",
    "w": "week",
    "q": "quarter",
    "y": "year",
}
_SPELLINGS |= {"d": "day", "1d": "day", "1w": "week", "h": "1h", "min": "1min", "s": "1s"}
_RUN = 9  # so many spacings in a row show a step, and not a gap


def resampled(frame: pd.DataFrame, how: str, every: str | None, notes: list[str]) -> pd.DataFrame:
    """Each value counts in the step in which its time lies. Covariates get their mean, or their first text."""
    if frame["ds"].dtype.kind != "M":
        raise CurvecastError(f"{option('resample')} needs dates or times, but the steps are numbered.")
    ids = ["unique_id"] if "unique_id" in frame else []
    frame = frame.assign(_series=pd.factorize(frame["unique_id"])[0] if ids else 0).sort_values(
        ["_series", "ds"]
    )
    spacings = frame.groupby("_series")["ds"].diff()
    step = _named_step(every) if every else _coarsest_step(spacings)
    starts = _starts(frame["ds"], step)
    rules = {name: "mean" if cells.dtype.kind == "f" else "first" for name, cells in frame.items()}
    del rules["_series"], rules["ds"]
    steps = frame.groupby(["_series", starts])
    result = steps.agg(rules)
    if how == "sum":
        # A sum that lacks a part would pass for a low value.
        is_whole = (steps["y"].count() == steps.size()) & ~_is_cut(frame, spacings, starts, step)
        if partial := int((~is_whole & result["y"].notna()).sum()):
            notes.append(f"{counted(partial, 'sum')} with a part missing count as missing")
        result["y"] = steps["y"].sum().where(is_whole)
    notes.append(f"resampled to every {step} by the {how}")
    return result.reset_index()[frame.columns.drop("_series")]


def _named_step(every: str) -> str:
    step = every.lower().replace(" ", "")
    step = _SPELLINGS.get(step, step)
    is_fixed = re.fullmatch(r"[1-9]\d{0,4}(s|min|h)", step) and not _LENGTHS["day"] % pd.Timedelta(step)
    if step not in _PERIODS and not is_fixed:
        raise CurvecastError(
            f"{option('every')} takes day, week, month, quarter, year, or a part of a day such as 15min or 1h, "
            f"not {every!r}."
        )
    return step


def _coarsest_step(spacings: pd.Series) -> str:
    """The shortest usual step that is no shorter than the spacing in any part of the data."""
    seconds = spacings.dt.total_seconds()
    seconds = seconds[seconds > 0]
    if not len(seconds):
        raise CurvecastError(f"The times do not show a step. Give one with {option('every')}.")
    coarsest = seconds.rolling(min(_RUN, len(seconds))).median().max()
    return next(
        (step for step, length in _LENGTHS.items() if length.total_seconds() >= 0.9 * coarsest), "year"
    )


def _starts(stamps: pd.Series, step: str) -> pd.Series:
    """The start of each stamp's step, on the local clock."""
    local = stamps.dt.tz_localize(None)
    if step in _PERIODS:
        starts = local.dt.to_period(_PERIODS[step]).dt.start_time
    else:
        starts = local.dt.floor(step)
        if pd.Timedelta(step) <= pd.Timedelta(hours=1):  # the hour that autumn repeats is two steps
            return stamps - (local - starts)
    summer = np.ones(len(starts), dtype=bool)
    return starts.dt.tz_localize(stamps.dt.tz, ambiguous=summer, nonexistent="shift_forward")


def _is_cut(frame: pd.DataFrame, spacings: pd.Series, starts: pd.Series, step: str) -> pd.Series:
    """For each step, whether its series starts or ends within it: one more value would still lie in that step."""
    series = frame["_series"]
    is_cut = pd.Series(False, index=frame.index)
    for end, direction in ("head", -1), ("tail", 1):
        near = getattr(spacings.groupby(series), end)(_RUN)
        outermost = getattr(frame["ds"].groupby(series), end)(1)
        beyond = outermost + direction * near.groupby(series).max().to_numpy()
        is_cut[outermost.index] |= _starts(beyond, step) == starts[outermost.index]
    return is_cut.groupby([series, starts]).any()
