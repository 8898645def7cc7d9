"""A lockdown or a closure: months far below the series' other years, from which it has recovered."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

from ..series import GriddedSeries
from .reasons import steps_a_year

_YEARS_COMPARED = 4  # on each side; no collapse lasts longer
_DEEP, _STILL_LOW, _SUDDEN = np.log(2), np.log(1.2), np.log(1.6)
_OVER_USUAL_CHANGE = 6.0
_SHORTEST, _SHORTEST_RECOVERY = 2, 2
_FEWEST_CHANGES = 6
_MOST_EMPTY_MONTHS = 0.05


def find_collapse(series: GriddedSeries) -> np.ndarray:
    """The steps of a deep, sudden and finished fall, in a series whose other years resemble each other."""
    year = steps_a_year(series)
    if year is None or year < 4 or series.lowest < 0 or len(series) < 2 * year:
        return np.arange(0)
    if series.calendar.unit == "count" and series.season.cycles_a_week:
        return np.arange(0)  # the cycle is a day, and would take a long weekend for a collapse
    months_a_year = min(round(year), 12)
    month_of = (np.arange(len(series)) * months_a_year / year).astype(np.int64)
    seen = ~np.isnan(series.values)
    counts = np.bincount(month_of, seen)
    means = np.bincount(month_of, np.nan_to_num(series.values)) / np.where(counts > 0, counts, np.nan)
    before, after = means[:-months_a_year], means[months_a_year:]
    if not (np.maximum(before, after) > np.exp(_SUDDEN) * np.minimum(before, after)).any():
        return np.arange(0)  # as with most series, no month is far from the same one a year before
    if (usual := np.nanmedian(means)) == 0:
        return np.arange(0)
    is_low = _collapsed_months(np.log(means + 0.01 * usual), months_a_year)
    if np.mean(means[~is_low] == 0) > _MOST_EMPTY_MONTHS:
        return np.arange(0)  # sparse demand has its lulls
    return np.flatnonzero(is_low[month_of] & seen)


def _collapsed_months(logs: np.ndarray, year: int) -> np.ndarray:
    level = logs - _good_year(logs, year)
    depth = _depth_of_valleys(level, _YEARS_COMPARED * year)
    is_low = np.zeros(len(logs), dtype=bool)
    if not (depth > _DEEP).any():
        return is_low
    valleys, _ = ndimage.label(depth > _STILL_LOW)
    for (months,) in ndimage.find_objects(valleys):
        onset = slice(max(months.start - 1, 0), months.start + 2)
        is_sudden = depth[onset].max() > _SUDDEN and np.ptp(logs[onset]) > _SUDDEN
        has_ended = months.stop + _SHORTEST_RECOVERY <= len(logs)
        is_low[months] = is_sudden and has_ended and np.sum(depth[months] > _DEEP) >= _SHORTEST
    calm = np.where(is_low, np.nan, logs)
    changes = calm[year:] - calm[:-year]
    changes = changes[np.isfinite(changes)]
    if not is_low.any() or is_low.mean() > 0.6 or len(changes) < _FEWEST_CHANGES:
        return np.zeros_like(is_low)
    usual_change = np.quantile(np.abs(changes - np.median(changes)), 0.75)
    return is_low & (np.quantile(depth[is_low], 0.75) > _OVER_USUAL_CHANGE * usual_change)


def _good_year(logs: np.ndarray, year: int) -> np.ndarray:
    """For each month, the second best of that month in the years around; the best, if there are only two."""
    margin = _YEARS_COMPARED * year
    padded = np.pad(np.where(np.isnan(logs), -np.inf, logs), margin, constant_values=-np.inf)
    ranked = np.sort(sliding_window_view(padded, 2 * margin + 1)[:, ::year], axis=1)
    return np.where(np.isfinite(ranked[:, -3]), ranked[:, -2], ranked[:, -1])


def _depth_of_valleys(level: np.ndarray, reach: int) -> np.ndarray:
    """How far each level lies below a normal one, as far as the series got there both before and after."""
    capped = np.where(np.isnan(level), -np.inf, np.minimum(level, 0))
    highest = sliding_window_view(np.pad(capped, reach, constant_values=-np.inf), reach + 1).max(axis=1)
    rim = np.minimum(highest[: len(level)], highest[reach:])
    return np.nan_to_num(rim - level).clip(0)
