"""The grid that a series lives on: stamps to whole-numbered positions, and back.

A stamp is held as an integer: itself if it is one, else microseconds since 1970 (in UTC if it has a zone).
A *tick* is that stamp on the clock that the series follows: local microseconds, or months.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from curvecast._state import saveable
from curvecast.errors import CurvecastError, listing

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
WEEK = 7 * DAY
DAYS_A_YEAR = 365.2425
NO_STAMP = np.iinfo(np.int64).min  # NaT
LONGEST_INFERRED_PERIOD = 1440
_SMALLEST_CLOCK_CHANGE = 30 * MINUTE

MONTH_END = 31
FIRST_BUSINESS_DAY = 0
LAST_BUSINESS_DAY = -1


def as_datetimes(stamps: np.ndarray) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(stamps.view("datetime64[us]"))


def wall_clock(stamps: np.ndarray, zone: str | None) -> np.ndarray:
    if zone is None:
        return stamps
    return as_datetimes(stamps).tz_localize("UTC").tz_convert(zone).tz_localize(None).asi8


def month_numbers(wall: np.ndarray) -> np.ndarray:
    return wall.view("datetime64[us]").astype("datetime64[M]").astype(np.int64)


def day_in_months(months: np.ndarray, day: int) -> np.ndarray:
    """Midnight of the given day of each month; a day past the month's end means its last."""
    first = months.astype("datetime64[M]").astype("datetime64[D]")
    last = (months + 1).astype("datetime64[M]").astype("datetime64[D]") - np.timedelta64(1, "D")
    if day == FIRST_BUSINESS_DAY:
        dates = np.busday_offset(first, 0, roll="forward")
    elif day == LAST_BUSINESS_DAY:
        dates = np.busday_offset(last, 0, roll="backward")
    else:
        dates = np.minimum(first + np.timedelta64(day - 1, "D"), last)
    return dates.astype(np.int64) * DAY


@saveable
@dataclass(frozen=True)
class Calendar:
    """Slots that repeat every `span` ticks: one slot for an even grid, five a week for business days."""

    unit: str  # "count", "time" or "month"
    step: int  # ticks between adjacent slots
    span: int
    slots: tuple[int, ...]
    zone: str | None = None
    day_of_month: int = 1
    time_of_day: int = 0

    def ticks(self, stamps: np.ndarray) -> np.ndarray:
        wall = wall_clock(stamps, self.zone)
        return month_numbers(wall) if self.unit == "month" else wall

    def locate(self, stamps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The position of each stamp, and whether it lies on the grid."""
        spans, within = np.divmod(self.ticks(stamps), self.span)
        slots = np.array(self.slots)
        rank = np.minimum(np.searchsorted(slots, within), len(slots) - 1)
        return spans * len(slots) + rank, slots[rank] == within

    def stamps(self, positions: np.ndarray) -> np.ndarray:
        """The stamp of each position: the later of a repeated hour, and NO_STAMP for a skipped one."""
        spans, rank = np.divmod(positions, len(self.slots))
        wall = spans * self.span + np.array(self.slots)[rank]
        if self.unit == "month":
            wall = day_in_months(wall, self.day_of_month) + self.time_of_day
        if self.zone is None:
            return wall
        skipped = "NaT" if self._feels_clock_changes else "shift_forward"
        summer = np.zeros(len(wall), dtype=bool)
        return as_datetimes(wall).tz_localize(self.zone, ambiguous=summer, nonexistent=skipped).asi8

    def existing_stamps(self, positions: np.ndarray) -> np.ndarray:
        """Like `stamps`, but a position that the clock skipped gets the stamp before it."""
        stamps = self.stamps(positions)
        skipped = stamps == NO_STAMP
        return self.existing_stamps(positions - skipped) if skipped.any() else stamps

    def following(self, position: int, stamp: int, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The `count` stamps after the given one, and how many positions ahead each is.

        Where the clock changes, a position is skipped or comes twice; it may then be 0 or less ahead.
        """
        if self.unit != "count" and 1970 + stamp / (DAYS_A_YEAR * DAY) + count / self.steps_a_year > 9999:
            raise CurvecastError(
                f"{count:,} steps ({self.frequency}) would pass the year 9999. Shorten the horizon."
            )
        if not self._feels_clock_changes:
            ahead = np.arange(1, count + 1)
            return self.stamps(position + ahead), ahead
        last = self.stamps(position + count + np.arange(2 * HOUR // self.step + 1)).max()
        stride = math.gcd(self.step, _SMALLEST_CLOCK_CHANGE)
        instants = np.arange(stamp + stride, last + 1, stride)
        positions, on_grid = self.locate(instants)
        return instants[on_grid][:count], positions[on_grid][:count] - position

    @property
    def _feels_clock_changes(self) -> bool:
        return self.zone is not None and self.unit == "time" and self.step <= HOUR

    @property
    def days_a_week(self) -> int:
        return len({slot // DAY for slot in self.slots}) if self.span == WEEK > self.step else 7

    def steps_in(self, duration: float) -> float:
        """How many steps make up so many ticks, on average."""
        return duration * len(self.slots) / self.span

    @property
    def steps_a_day(self) -> float:
        return self.steps_in(WEEK) / self.days_a_week

    @property
    def steps_a_year(self) -> float:
        return self.steps_in(12 if self.unit == "month" else DAYS_A_YEAR * DAY)

    @property
    def natural_period(self) -> int | None:
        """Steps in the day, week or year that such data usually repeat in; None for counted steps."""
        if self.unit == "count":
            return None
        if self.unit == "month" or self.step >= WEEK:
            return max(round(self.steps_a_year), 1)
        cycles = [self.steps_a_day, self.steps_in(WEEK), self.steps_in(HOUR), self.steps_in(MINUTE)]
        whole = [int(steps) for steps in cycles if steps % 1 == 0 and 2 < steps <= LONGEST_INFERRED_PERIOD]
        return whole[0] if whole else 1

    @property
    def frequency(self) -> str:
        """The spacing in words."""
        if self.unit == "count":
            return "numbered steps"
        if self.unit == "month":
            return {1: "monthly", 3: "quarterly", 12: "yearly"}.get(self.step, f"every {self.step} months")
        if self.step == DAY and self.days_a_week < 7:
            return "business days" if self.days_a_week == 5 else f"{self.days_a_week} days a week"
        names = {
            WEEK: "weekly",
            DAY: "daily",
            HOUR: "hourly",
            HOUR // 2: "half-hourly",
            MINUTE: "every minute",
        }
        units = {DAY: "days", HOUR: "hours", MINUTE: "minutes", SECOND: "seconds", 1: "microseconds"}
        size = next(size for size in units if self.step % size == 0)
        name = names.get(self.step, f"every {self.step // size} {units[size]}")
        return name if len(self.slots) == 1 else f"{name}, {len(self.slots)} steps a week"


@saveable
@dataclass(frozen=True)
class StampFormat:
    """How the user wrote the stamps, so that results are written alike."""

    resolution: str | None  # of timestamps; None for integers
    zone: str | None = None

    def write(self, stamps: np.ndarray) -> pd.Index:
        if self.resolution is None:
            return pd.Index(stamps)
        times = as_datetimes(np.ascontiguousarray(stamps))
        if self.zone is not None:
            times = times.tz_localize("UTC").tz_convert(self.zone)
        try:
            return times.as_unit(self.resolution)
        except pd.errors.OutOfBoundsDatetime:  # nanoseconds end in 2262
            return times

    def listed(self, stamps: np.ndarray, most: int = 5) -> str:
        """For a message."""
        shown = listing(self.write(stamps[:most]).astype(str), most)
        return shown if len(stamps) <= most else f"{shown} and {len(stamps) - most:,} more"
