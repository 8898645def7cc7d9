"""The values before each origin as the rows of a matrix, so that a member cannot see past an origin."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from .base import Block, Forecasts

_CELLS_AT_A_TIME = 400_000
_OFFSET_FOR_ZEROS = 0.1  # of the mean, added before logarithms are taken
_LOG_HEADROOM = 7.0  # a forecast on the log scale stays below a thousand times the record


@dataclass(frozen=True)
class Histories:
    """A row for each origin of the series `numbers`, in turn."""

    numbers: range
    values: np.ndarray  # (rows, steps before the origin, oldest first); NaN before a series begins
    counts: np.ndarray  # of the values in each row

    def logged(self) -> tuple[Self, Callable[[np.ndarray], np.ndarray]]:
        """The logarithms of the rows that have no negative value, and the way back for their forecasts."""
        lowest, mean = np.nanmin(self.values, axis=1), np.nanmean(self.values, axis=1)
        is_log = ((lowest >= 0) & (mean > 0))[:, None]
        offset = np.where(lowest == 0, _OFFSET_FOR_ZEROS * mean, 0.0)[:, None]
        logs = np.log(self.values + offset, out=self.values.copy(), where=is_log)
        ceiling = np.nanmax(logs, axis=1, keepdims=True) + _LOG_HEADROOM

        def restore(forecasts: np.ndarray) -> np.ndarray:
            return np.exp(np.minimum(forecasts, ceiling), out=forecasts.copy(), where=is_log) - offset

        return replace(self, values=logs), restore

    def at(self, back: np.ndarray) -> np.ndarray:
        """The values so many steps before the origins, where 1 is the last value; NaN if there is none."""
        span = self.values.shape[1]
        return np.where(back <= span, self.values[:, np.maximum(span - back, 0)], np.nan)


def from_histories(block: Block, span: int, method: Callable[[Histories], np.ndarray]) -> list[Forecasts]:
    """Apply a method, which gives (variants, rows, steps), to at most `span` values before each origin."""
    span = min(span, max(map(len, block.series)))
    size = max(_CELLS_AT_A_TIME // ((span + block.horizon) * max(map(len, block.origins))), 1)
    forecasts: list[Forecasts] = []
    for first in range(0, len(block.series), size):
        numbers = range(first, min(first + size, len(block.series)))
        values = np.vstack([before(block.series[n].filled, block.origins[n], span) for n in numbers])
        counts = np.minimum(np.concatenate([block.origins[n] for n in numbers]), span)
        forecasts += map(Forecasts, block.by_series(method(Histories(numbers, values, counts)), numbers))
    return forecasts


def before(values: np.ndarray, origins: np.ndarray, span: int) -> np.ndarray:
    """A row of the `span` values before each origin."""
    steps = origins[:, None] + np.arange(-span, 0)
    return np.where(steps >= 0, values[np.maximum(steps, 0)], np.nan)


def mean_of_known(values: np.ndarray, axis: int) -> np.ndarray:
    """Like `np.nanmean`, which warns where all are NaN."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis)
    return np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)


def median_of_known(values: np.ndarray) -> np.ndarray:
    """Along the last axis. Like `np.nanmedian`, which is slow and warns where all are NaN."""
    counts = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    middles = np.concatenate([(counts - 1) // 2, counts // 2], axis=-1)
    return np.take_along_axis(np.sort(values, axis=-1), middles, axis=-1).mean(axis=-1)
