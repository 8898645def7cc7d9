"""Which steps each series is forecast for: so many after its end, or all up to one date."""

from collections.abc import Hashable
from contextlib import suppress
from datetime import date, datetime
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from curvecast._checks import check_count
from curvecast.errors import CurvecastError

from .calendar import HOUR, StampFormat
from .series import GriddedSeries, Panel

LONGEST_HORIZON = 100_000
MOST_FORECAST_ROWS = 20_000_000


class StepsAhead(NamedTuple):
    stamps: np.ndarray
    ahead: np.ndarray  # how many positions after the last value each stamp lies
    overdue: int = 0  # how many of them have already passed for the series' peers

    @property
    def reach(self) -> int:
        return int(self.ahead.max(initial=1))


def steps_wanted(panel: Panel, horizon: int | None, until: Any) -> dict[Hashable, StepsAhead]:
    """By id. A series that already reaches `until` has none."""
    if (horizon is None) == (until is None):
        raise CurvecastError("Give either a horizon, in steps, or the date `until` which to forecast.")
    if horizon is not None:
        horizon = check_horizon(horizon, len(panel.series))
        return {one.name: StepsAhead(*one.following(horizon)) for one in panel.series}
    last, present = _last_stamp(until, panel.stamp_format), max(one.last_stamp for one in panel.series)
    counts = [_steps_to(one, last) for one in panel.series]
    if max(counts) > LONGEST_HORIZON or sum(counts) > MOST_FORECAST_ROWS:
        raise CurvecastError(
            f"until={until!r} lies {max(counts):,} steps ahead, but the limits are {LONGEST_HORIZON:,} steps "
            f"and {MOST_FORECAST_ROWS:,} rows in all. Give an earlier one."
        )
    wanted = {}
    for one, count in zip(panel.series, counts, strict=True):
        stamps, ahead = one.following(count)
        within = stamps <= last
        overdue = np.count_nonzero(stamps[within] <= present) if last > present else 0
        wanted[one.name] = StepsAhead(stamps[within], ahead[within], int(overdue))
    if not any(len(steps.stamps) for steps in wanted.values()):
        end = panel.stamp_format.listed(np.array([present]))
        raise CurvecastError(
            f"until={until!r} leaves no step to forecast: the data end at {end}. Give a later one."
        )
    return wanted


def check_limit(name: str, value: int, most: int) -> None:
    check_count(name, value)
    if value > most:
        raise CurvecastError(f"{name} is {value:,}, but the limit is {most:,}.")


def check_horizon(horizon: int, n_forecasts: int) -> int:
    check_limit("horizon", horizon, LONGEST_HORIZON)
    horizon = int(horizon)
    if horizon * n_forecasts > MOST_FORECAST_ROWS:
        raise CurvecastError(
            f"{n_forecasts:,} forecasts of {horizon:,} steps exceed the limit of {MOST_FORECAST_ROWS:,} rows. "
            "Shorten the horizon, or take the series in batches."
        )
    return horizon


def _steps_to(series: GriddedSeries, stamp: int) -> int:
    """At least as many as reach the stamp: an hour may come twice on the way."""
    calendar = series.calendar
    position = int(calendar.locate(np.array([stamp]))[0][0])
    repeated = 2 * HOUR // calendar.step if calendar.unit == "time" and calendar.zone is not None else 0
    return max(position - (series.start + len(series) - 1) + repeated, 1)


def _last_stamp(until: Any, stamp_format: StampFormat) -> int:
    """A day, month or year is taken to its end, as in pandas' slices. A time without a zone is a local one."""
    if stamp_format.resolution is None:
        if isinstance(until, bool) or not isinstance(until, Integral) or abs(int(until)) >= 2**62:
            raise CurvecastError(f"The steps are numbered, so until must be a whole number; got {until!r}.")
        return int(until)
    moment = _read_moment(until)
    if moment.tz is None and stamp_format.zone is not None:
        moment = moment.tz_localize(stamp_format.zone, ambiguous=False, nonexistent="shift_forward")
    elif moment.tz is not None and stamp_format.zone is None:
        raise CurvecastError(
            f"until={until!r} has a time zone, but the data's times have none. Leave it out."
        )
    return int(moment.floor("us", ambiguous=False).as_unit("us").asm8.view("i8"))


def _read_moment(until: Any) -> pd.Timestamp:
    if isinstance(until, pd.Period):
        return until.end_time
    if isinstance(until, datetime | np.datetime64) and not pd.isna(until):
        return pd.Timestamp(until)
    if isinstance(until, str | date | Integral):
        with suppress(ValueError):
            text = str(until).strip()
            moment = pd.to_datetime(text, format="ISO8601")
            if not pd.isna(moment):
                return pd.Period(text).end_time if len(text) <= len("2025-12-31") else moment
    raise CurvecastError(f"until must be a date such as '2025-12-31', with the year first; got {until!r}.")
