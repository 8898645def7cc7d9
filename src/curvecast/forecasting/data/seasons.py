"""The cycle that a series repeats in, and the filling of gaps along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .calendar import DAY, DAYS_A_YEAR, Calendar

_SERIES_EXAMINED = 64
_VALUES_EXAMINED = 4000
_LONGEST_DETECTED_PERIOD = 400


@dataclass(frozen=True)
class Season:
    period: int
    length: float  # of a cycle on average: 52.18 weeks, so that leap days and 53-week years shift nothing
    cycles_a_week: int = 0  # if a cycle is a day
    cycles_a_year: float = 0.0  # if a cycle is a day or a week

    @property
    def week(self) -> int:
        """Steps in a week, if a cycle is a day or a week; else 0."""
        return self.period * (self.cycles_a_week or (self.cycles_a_year > 0))

    @property
    def year(self) -> int:
        """Steps in the 52 weeks after which weekday and date nearly return, if a cycle is a day or a week; else 0."""
        return 52 * self.week if self.cycles_a_year else 0

    def years(self, count: np.ndarray) -> np.ndarray:
        """Steps in the whole number of weeks that is nearest to so many years."""
        return np.rint(count * DAYS_A_YEAR / 7).astype(np.int64) * self.week

    def lags(self, cycles: np.ndarray | int) -> np.ndarray:
        """The number of steps in so many cycles."""
        return np.rint(np.multiply(cycles, self.length)).astype(np.int64)

    def phases(self, steps: np.ndarray) -> np.ndarray:
        """The place in the cycle, from 0 to period - 1, of each step counted from the start of a cycle."""
        if self.length == self.period:
            return steps % self.period
        return np.rint(steps % self.length * self.period / self.length).astype(np.int64) % self.period


def season_of(calendar: Calendar, period: int) -> Season:
    if calendar.unit == "count":  # 24, 48 or 96 numbered steps are very likely a day
        return Season(period, period, cycles_a_week=7 if period % 24 == 0 and period % 7 else 0)
    if calendar.unit == "month" or period == 1:
        return Season(period, period)
    if calendar.step >= DAY and abs(period - calendar.steps_a_year) < 1:
        return Season(period, calendar.steps_a_year)
    days = period / calendar.steps_a_day
    return Season(
        period,
        period,
        cycles_a_week=calendar.days_a_week if days == 1 else 0,
        cycles_a_year=calendar.steps_a_year / period if days in (1, calendar.days_a_week) else 0.0,
    )


def fill_gaps(values: np.ndarray, season: Season) -> np.ndarray:
    """Replace NaN by the usual shape of the cycle, at the level of the values around the gap."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    steps = np.arange(len(values))
    seen, known = steps[~missing], values[~missing]
    shape = np.zeros(len(values))
    weekly = season.period * season.cycles_a_week
    if len(seen) >= 2 * season.period:
        phases = steps % weekly if 0 < 4 * weekly <= len(seen) else season.phases(steps)
        around = _centred_mean(
            np.interp(steps, seen, known), weekly if phases.max() >= season.period else season.period
        )
        shape = _means_by_group(known - around[seen], phases[seen], phases.max() + 1)[phases]
    year = season.period * season.cycles_a_year
    if year and len(seen) > 2 * year and np.diff(seen).max() > year / 12:
        shape = shape + _yearly_shape(known - shape[seen], seen, year, len(values))
    filled = shape + np.interp(steps, seen, known - shape[seen])
    return np.where(missing, filled.clip(known.min(), known.max()), values)


def _yearly_shape(known: np.ndarray, seen: np.ndarray, year: float, length: int) -> np.ndarray:
    """A smooth curve through the year, for a gap of months in daily or finer values."""
    angles = 2 * np.pi * np.outer(np.arange(length) / year, [1, 2, 3])
    waves = np.hstack([np.cos(angles), np.sin(angles)])
    design = np.column_stack([waves[seen], np.ones(len(seen)), seen / length])
    return waves @ np.linalg.lstsq(design, known)[0][: waves.shape[1]]


def _centred_mean(values: np.ndarray, width: int) -> np.ndarray:
    sums = np.concatenate([[0.0], np.cumsum(values)])
    starts = (np.arange(len(values)) - width // 2).clip(0, len(values) - width)
    return (sums[starts + width] - sums[starts]) / width


def _means_by_group(values: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    return np.bincount(groups, values, count) / np.maximum(np.bincount(groups, minlength=count), 1)


def detect_period(panel: Sequence[np.ndarray]) -> int:
    """The lag at whose multiples the series resemble themselves most; 1 if no lag stands out."""
    sample = [values[-_VALUES_EXAMINED:] for values in panel[:: -(-len(panel) // _SERIES_EXAMINED)]]
    longest = min(int(np.median([len(values) for values in sample])) // 3, _LONGEST_DETECTED_PERIOD)
    if longest < 2:
        return 1
    sample = [values for values in sample if np.count_nonzero(~np.isnan(values)) > 2 * longest + 2]
    if not sample:
        return 1
    lags = 2 * longest + 1
    periods = np.arange(2, longest + 1)
    noise = 1 / np.sqrt(sum(map(len, sample)))
    # Differences show a cycle under a wandering level; the levels show one under noise.
    for prepare in (np.diff, _detrended):
        correlation = np.mean([_autocorrelation(prepare(values), lags) for values in sample], axis=0)
        scores = np.array([_prominence(correlation, period) for period in periods.tolist()])
        if scores.max() > max(4 * noise, 0.1):
            best = periods[scores.argmax()]
            return int(periods[(best % periods == 0) & (scores >= 0.8 * scores.max())][0])
    return 1


def _detrended(values: np.ndarray) -> np.ndarray:
    steps, seen = np.linspace(-1, 1, len(values)), ~np.isnan(values)
    residuals = values - np.polyval(np.polyfit(steps[seen], values[seen], 2), steps)
    return residuals * (np.nanstd(residuals) > 1e-9 * np.nanmax(np.abs(values)))


def _autocorrelation(values: np.ndarray, lags: int) -> np.ndarray:
    seen = ~np.isnan(values)
    if not seen.any() or np.ptp(values[seen]) <= 1e-9 * np.abs(values[seen]).max():
        return np.zeros(lags)
    centred = np.where(seen, values - values[seen].mean(), 0.0)
    centred /= np.abs(centred).max()
    products = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(values))) ** 2)[:lags]
    return products / products[0] * len(values) / (len(values) - np.arange(lags))


def _prominence(correlation: np.ndarray, period: int) -> float:
    """How far the correlation at the first multiples of a period rises above that of the lags before each."""
    multiples = range(period, min(len(correlation), 6 * period + 1), period)
    rises = [correlation[lag] - max(correlation[lag - period + 1 : lag].mean(), 0.0) for lag in multiples]
    return float(min(np.mean(rises), 1.25 * rises[0]))


def repeat_to(values: np.ndarray, season: Season, length: int) -> np.ndarray:
    """Extend the last axis by repeating its last week, or its last cycle if there is no whole week."""
    known = values.shape[-1]
    if known >= length:
        return values
    week = season.period * season.cycles_a_week
    beyond = np.arange(length - known)
    steps = beyond % week - week if 0 < week <= known else season.phases(beyond) - season.period
    return np.concatenate([values, values[..., np.maximum(steps, -known)]], axis=-1)
