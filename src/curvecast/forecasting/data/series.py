"""One series on its grid, and a panel of them: plain data that can be saved or sent to a worker."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np

from curvecast._state import derived, saveable

from .calendar import NO_STAMP, Calendar, StampFormat
from .seasons import Season, fill_gaps


@saveable
@dataclass(frozen=True, eq=False)
class GriddedSeries:
    name: Hashable
    calendar: Calendar
    start: int  # position of the first value
    values: np.ndarray  # NaN in gaps
    last_stamp: int
    covariates: dict[str, np.ndarray]  # a row a position from `start`, maybe past the last value
    season: Season = field(default_factory=lambda: Season(1, 1))

    def __len__(self) -> int:
        return len(self.values)

    @derived
    def filled(self) -> np.ndarray:
        return fill_gaps(self.values, self.season)

    @derived
    def lowest(self) -> float:
        """No forecast or bound may fall below this."""
        return 0.0 if np.nanmin(self.values) >= 0 else -np.inf

    def stamps(self, steps: np.ndarray) -> np.ndarray:
        return self.calendar.stamps(self.start + steps)

    def following(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        return self.calendar.following(self.start + len(self) - 1, self.last_stamp, count)

    def moments(self, steps: np.ndarray) -> np.ndarray:
        """When each step was, on a scale that all series of a panel share.

        Numbered steps are each series' own count, so such series are taken to end together.
        """
        if self.calendar.unit == "count":
            return steps - (len(self) - 1)
        return self.existing_stamps(steps)

    def existing_stamps(self, steps: np.ndarray) -> np.ndarray:
        """Like `stamps`, but a step that the clock skipped gets the stamp before it."""
        stamps = self.stamps(steps)
        skipped = stamps == NO_STAMP
        return self.existing_stamps(steps - skipped) if skipped.any() else stamps

    def until(self, length: int) -> "GriddedSeries":
        """The first `length` values. Covariates are known in advance, so they stay."""
        last_stamp = int(self.existing_stamps(np.array([length - 1]))[0])
        return replace(self, values=self.values[:length].copy(), last_stamp=last_stamp)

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


@saveable
@dataclass(frozen=True, eq=False)
class Panel:
    series: list[GriddedSeries]
    stamp_format: StampFormat
    categories: dict[str, list[str]]  # of the covariates that are text
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]

    @property
    def has_ids(self) -> bool:
        return self.series[0].name is not None
