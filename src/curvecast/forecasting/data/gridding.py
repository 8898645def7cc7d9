"""Put each series of a table on its calendar, and say what had to be mended or could not be."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from curvecast.errors import CurvecastError, listing

from .calendar import DAY, HOUR, NO_STAMP, Calendar, StampFormat
from .covariates import means_by_step, read_covariates
from .frequency import infer_calendar, is_clock_change
from .seasons import detect_period, season_of
from .series import GivenPanel, GivenSeries, GriddedSeries
from .tables import read_table

LARGEST_VALUE = 1e100  # squares must not overflow
MOST_STEPS_A_ROW = 5
_ROWS_THAT_SHOW_A_CALENDAR = 30


def read_panel(data: Any, timezone: str | None, covariates: Sequence[str] | None) -> GivenPanel:
    _check_zone(timezone)
    table = read_table(data, wall_clock_if_mixed=timezone is None)
    timed = table.stamp_format.resolution is not None
    if timezone is not None and not timed:
        raise CurvecastError(f"timezone={timezone!r} needs timestamps, but the steps are numbered. Drop it.")
    zone = timezone or table.stamp_format.zone
    values = table.numbers("y")
    encoded, categories, unusable = read_covariates(table, covariates)
    rows_by_series = table.rows_by_series()
    calendars = _calendars({name: table.stamps[rows] for name, rows in rows_by_series.items()}, timed, zone)

    series, notes, skipped = [], {}, {}
    for name, rows in rows_by_series.items():
        try:
            placed = _Rows(table.stamps[rows], values[rows], calendars[name], table.stamp_format)
            one, remarks = placed.on_grid(name, {column: known[rows] for column, known in encoded.items()})
        except CurvecastError as error:
            skipped[name] = str(error)
        else:
            series.append(one)
            if remarks:
                notes[name] = remarks
    if not series:
        raise NothingUsable(skipped)
    rows_ahead = table.frame[table.stamps > max(one.last_stamp for one in series)]
    for name, reason in unusable.items():
        if rows_ahead[name].notna().any():
            notes.setdefault(None, []).append(f"the column {name!r} is not used: {reason}")
    return GivenPanel(series, table.stamp_format, categories, notes, skipped, unusable)


def with_seasons(panel: GivenPanel, period: int | None) -> list[GriddedSeries]:
    """Give each series its cycle: the period given, else the calendar's, else the one the values show."""
    if period is None and panel.stamp_format.resolution is None:
        period = detect_period([one.values for one in panel.series])
    return [
        GriddedSeries(
            **vars(one), season=season_of(one.calendar, int(period or one.calendar.natural_period or 1))
        )
        for one in panel.series
    ]


class NothingUsable(CurvecastError):
    """Every series was skipped, for the `reasons` given by id."""

    def __init__(self, reasons: dict[Hashable, str]):
        super().__init__(reasons)
        self.reasons = reasons

    def __str__(self) -> str:
        if list(self.reasons) == [None]:
            return f"The series cannot be forecast: {self.reasons[None]}."
        each = listing((f"{name} ({reason})" for name, reason in self.reasons.items()), most=3)
        return f"No series can be forecast: {each}."


def _check_zone(timezone: str | None) -> None:
    try:
        if timezone is not None:
            ZoneInfo(timezone)
    except (KeyError, ValueError, TypeError, OSError):
        raise CurvecastError(
            f"Unknown timezone {timezone!r}. Give a name like 'Australia/Melbourne'."
        ) from None


def _calendars(
    stamps: dict[Hashable, np.ndarray], timed: bool, zone: str | None
) -> dict[Hashable, Calendar | None]:
    """Each series' own calendar. One with few rows takes the panel's usual calendar, if it fits."""
    distinct = {name: np.unique(times) for name, times in stamps.items()}
    # Most series of a panel have the very same stamps.
    variants = {times.tobytes(): times for times in distinct.values()}
    inferred = {
        key: infer_calendar(times, timed=timed, zone=zone)
        for key, times in variants.items()
        if len(times) > 1
    }
    calendars = {name: inferred.get(times.tobytes()) for name, times in distinct.items()}
    votes: Counter[Calendar | None] = Counter()
    for name, calendar in calendars.items():
        votes[calendar] += len(distinct[name]) - 1
    usual = votes.most_common(1)[0][0] or (None if timed else Calendar("count", 1, 1, (0,)))
    for name, times in distinct.items():
        if usual is not None and _may_borrow(usual, calendars[name], times):
            calendars[name] = usual
    return calendars


def _may_borrow(usual: Calendar, own: Calendar | None, times: np.ndarray) -> bool:
    """Whether a series has too few rows to show its calendar, and fits the usual one."""
    if len(times) >= _ROWS_THAT_SHOW_A_CALENDAR:
        return False
    positions, on_grid = usual.locate(times)
    if own is None or len(times) < 3:
        return bool(on_grid.all())
    keeps_its_day_of_month = own.unit == "month" and own.step == usual.step
    return bool(on_grid.all() and np.diff(positions).min() == 1 and not keeps_its_day_of_month)


@dataclass
class _Rows:
    """The rows of one series, in time order."""

    stamps: np.ndarray
    values: np.ndarray
    calendar: Calendar | None
    stamp_format: StampFormat

    def on_grid(self, name: Hashable, covariates: dict[str, np.ndarray]) -> tuple[GivenSeries, list[str]]:
        observed = self._observed()
        if self.calendar is None:
            raise CurvecastError("it has one timestamp, and two are needed to tell the frequency")
        calendar = self.calendar
        positions, on_grid = calendar.locate(self.stamps)
        if not on_grid.all():
            strays = self.stamp_format.listed(self.stamps[~on_grid])
            raise CurvecastError(
                f"its stamps are spaced as {calendar.frequency!r}, except {strays}. "
                "Mend or drop those rows, or bring the series to one step with --resample mean or sum "
                "(resample= in read_series)"
            )
        self._check_density(positions)
        notes = self._check_repeats(calendar, positions[observed], observed)
        start = int(positions[observed].min())
        steps = positions - start
        values = means_by_step(self.values[:, None], steps, steps[observed].max() + 1)[:, 0]
        known = {column: means_by_step(rows, steps, steps.max() + 1) for column, rows in covariates.items()}
        series = GivenSeries(name, calendar, start, values, int(self.stamps[observed][-1]), known)
        gaps = np.flatnonzero(np.isnan(values))
        if len(gaps):
            gaps = series.stamps(gaps)
            gaps = gaps[gaps != NO_STAMP]
        if len(gaps):
            notes.append(
                f"{len(gaps)} of {len(values)} values are missing and were filled: {self.stamp_format.listed(gaps, 3)}"
            )
        return series, notes + self._cautions(series, steps)

    def _cautions(self, series: GivenSeries, steps: np.ndarray) -> list[str]:
        """What is taken as it stands, but may not be what was meant."""
        notes = []
        empty = steps.max() + 1 - len(series)
        if empty and all(np.isnan(rows[len(series) :]).all() for rows in series.covariates.values()):
            end = self.stamp_format.listed(np.array([series.last_stamp]))
            notes.append(
                f"y is empty after {end}, so the forecast starts there, {empty} steps before the last row"
            )
        if series.calendar.unit == "month":
            moved = self.stamps[np.abs(series.stamps(steps) - self.stamps) >= DAY]
            if len(moved):
                notes.append(
                    f"the day of the month varies, and was set to the usual one: {self.stamp_format.listed(moved, 3)}"
                )
        return notes

    def _observed(self) -> np.ndarray:
        observed = ~np.isnan(self.values)
        if not observed.any():
            raise CurvecastError("it has no value of y")
        if (huge := np.abs(self.values) > LARGEST_VALUE).any():
            raise CurvecastError(
                f"y is infinite or beyond {LARGEST_VALUE:g} at {self.stamp_format.listed(self.stamps[huge])}. "
                "Mend those values, or leave them empty"
            )
        return observed

    def _check_density(self, positions: np.ndarray) -> None:
        span = int(positions[-1]) - int(positions[0]) + 1
        if span > MOST_STEPS_A_ROW * len(positions):
            widest = np.diff(positions).argmax()
            before, after = self.stamp_format.write(self.stamps[widest : widest + 2]).astype(str)
            raise CurvecastError(
                f"its {len(positions)} rows span {span} steps, and at least one step in {MOST_STEPS_A_ROW} needs "
                f"a row; the widest gap is from {before} to {after}. Mend a stray stamp, drop the early part, "
                "or add the absent rows"
            )

    def _check_repeats(self, calendar: Calendar, positions: np.ndarray, observed: np.ndarray) -> list[str]:
        stamps, values = self.stamps[observed], self.values[observed]
        # With a zone, the two passes of a repeated hour share a position but not a stamp.
        same = np.diff(positions if calendar.unit == "month" else stamps) == 0
        clashing = np.unique(stamps[1:][same & (np.diff(values) != 0)])
        if not len(clashing):
            return [f"{same.sum()} repeated rows were dropped"] if same.any() else []
        twice_at_most = not (same[1:] & same[:-1]).any()
        local = calendar.unit == "time" and calendar.zone is None and calendar.step <= HOUR
        if local and twice_at_most and is_clock_change(clashing):
            return [
                f"the hour that repeats when summer time ends was averaged: {self.stamp_format.listed(clashing)}"
            ]
        raise CurvecastError(
            f"stamps repeat with different values: {self.stamp_format.listed(clashing)}. "
            "Keep one row for each, or tell the series apart with a unique_id column"
        )
