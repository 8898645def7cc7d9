"""One series on its grid, and a panel of them: as they were given, and as the forecasters see them."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from curvecast._state import derived, record

from .calendar import (
    DAY,
    LAST_BUSINESS_DAY,
    MONTH_END,
    Calendar,
    StampFormat,
    day_in_months,
    month_numbers,
    wall_clock,
)
from .holidays import Holidays, holidays_of
from .seasons import Season, fill_gaps


@record
class GivenSeries:
    name: Hashable
    calendar: Calendar
    start: int  # position of the first value
    values: np.ndarray  # NaN in gaps
    last_stamp: int
    covariates: dict[str, np.ndarray]  # a row a position from `start`, maybe past the last value

    def __len__(self) -> int:
        return len(self.values)

    def stamps(self, steps: np.ndarray) -> np.ndarray:
        return self.calendar.stamps(self.start + steps)

    def following(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        return self.calendar.following(self.start + len(self) - 1, self.last_stamp, count)

    def moments(self, steps: np.ndarray) -> np.ndarray:
        """When each step was, on the clock that all series of a panel share."""
        return self.existing_stamps(steps)

    def existing_stamps(self, steps: np.ndarray) -> np.ndarray:
        return self.calendar.existing_stamps(self.start + steps)

    def until(self, length: int) -> Self:
        """The first `length` values. Covariates are known in advance, so they stay."""
        last_stamp = int(self.existing_stamps(np.array([length - 1]))[0])
        return replace(self, values=self.values[:length].copy(), last_stamp=last_stamp)

    def latest(self, length: int) -> Self:
        """The last `length` values, or all if there are fewer."""
        dropped = max(len(self) - length, 0)
        covariates = {name: rows[dropped:] for name, rows in self.covariates.items()}
        return replace(self, start=self.start + dropped, values=self.values[dropped:], covariates=covariates)


@dataclass(frozen=True)
class Doubt:
    """The last values may be a glitch or a real change. They stand as gaps, and the intervals cover both."""

    given: float  # the last value, as it was given
    expected: float  # what it would have been without the glitch
    count: int  # how many values are in doubt


@dataclass(frozen=True, eq=False)
class GriddedSeries(GivenSeries):
    """With its cycle and its holidays, and with gaps where cleaning left values out."""

    season: Season = field(default_factory=lambda: Season(1, 1))
    doubt: Doubt | None = None
    holidays: Holidays | None = None

    @derived
    def filled(self) -> np.ndarray:
        return fill_gaps(self.values, self.season)

    @derived
    def lowest(self) -> float:
        """No forecast or bound may fall below this."""
        return 0.0 if np.nanmin(self.values) >= 0 else -np.inf

    def days(self, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last local day of each dated step, counted from 1 January 1970.

        A week is taken to start at its stamp, and a month, quarter or year to end at one that ends a month.
        """
        calendar = self.calendar
        wall = wall_clock(self.existing_stamps(steps), calendar.zone)
        if calendar.unit != "month":
            return wall // DAY, wall // DAY + max(calendar.step // DAY - 1, 0)
        months = month_numbers(wall)
        if calendar.day_of_month in (MONTH_END, LAST_BUSINESS_DAY):
            months = months - (calendar.step - 1)
        return day_in_months(months, 1) // DAY, day_in_months(months + calendar.step - 1, MONTH_END) // DAY

    def days_since_holidays(self, steps: np.ndarray) -> np.ndarray:
        """(steps, holidays): 0 where a step holds the holiday, -1 on its eve, 1 a day later, and so on."""
        if self.holidays is None:
            return np.empty((len(steps), 0), dtype=np.int8)
        return self.holidays.days_since(*self.days(steps))

    def days_off(self, steps: np.ndarray) -> np.ndarray:
        """How many public holidays, or days in lieu, each step holds or lies in."""
        if self.holidays is None:
            return np.zeros(len(steps), dtype=np.int64)
        return self.holidays.count_days_off(*self.days(steps))

    def seasonal_naive(self, horizon: int) -> np.ndarray:
        """The last observed value at each phase, or the last of all where a phase has none."""
        period = self.season.period if len(self) >= self.season.period else 1
        seen = np.flatnonzero(~np.isnan(self.values))
        latest = np.full(period, -1)
        np.maximum.at(latest, (seen - len(self)) % period, seen)
        return self.values[np.where(latest < 0, seen[-1], latest)][np.arange(horizon) % period]

    def ahead_of(self, origins: np.ndarray, horizon: int) -> np.ndarray:
        """The observed values after each origin (a count of values), with NaN in gaps and past the end."""
        padded = np.concatenate([self.values, np.full(horizon, np.nan)])
        return padded[origins[:, None] + np.arange(horizon)]


@record
class GivenPanel:
    series: list[GivenSeries]
    stamp_format: StampFormat
    categories: dict[str, list[str]]  # of the covariates that are text
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]
    unusable_columns: dict[str, str]  # why each cannot be a covariate

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for one in self.series:
            digest.update(repr((one.name, one.last_stamp, list(one.covariates))).encode())
            for values in (one.values, *one.covariates.values()):
                digest.update(values.tobytes())
        return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Panel:
    series: list[GriddedSeries]
    stamp_format: StampFormat
    categories: dict[str, list[str]]
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]
    unusable_columns: dict[str, str]

    @property
    def has_ids(self) -> bool:
        return self.series[0].name is not None


def with_holidays(series: list[GriddedSeries], region: str | None, reach: int) -> list[GriddedSeries]:
    """Give all series the same holidays, from before the first value to `reach` steps after the last."""
    if region is None:
        return series
    ends = np.concatenate([one.existing_stamps(np.array([0, len(one) + reach])) for one in series])
    years = 1970 + month_numbers(ends) // 12
    holidays = holidays_of(region, int(years.min()) - 1, int(years.max()) + 1)
    return [replace(one, holidays=holidays) for one in series]
