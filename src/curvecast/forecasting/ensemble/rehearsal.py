"""A forecast's errors at earlier origins, and how hard each step looked beforehand."""

from typing import NamedTuple, Self

import numpy as np

from ..data.series import GriddedSeries
from .launches import SURE_OF_A_LAUNCH
from .origins import actual_after

_DISAGREEMENT_POWER = 0.7  # difficulty is a geometric blend; the rest comes from the series' volatility
_LEARNED_POWER = 0.45
_SHOCK = 10.0  # an error of so many times its difficulty
_DEEPEST_FALL = 0.01  # of the forecast; a fall to less counts as no deeper
_TINY = 1e-300


class Rehearsal(NamedTuple):
    """Arrays of (origins, steps), where origin 0 is the present.

    A series that was never zero or less falls by ratios: its errors below are the forecast times a logarithm.
    """

    origins: np.ndarray
    points: np.ndarray
    actual: np.ndarray  # NaN where unknown
    difficulty: np.ndarray  # (2, origins, steps): for errors below and above; positive, in the series' units
    is_positive: bool

    @classmethod
    def of(
        cls,
        series: GriddedSeries,
        origins: np.ndarray,
        points: np.ndarray,
        disagreement: np.ndarray | None = None,
        spreads: np.ndarray | None = None,
    ) -> Self:
        """The members' `disagreement`, and the `spreads` that one of them expects, tell hard steps from easy."""
        period = series.season.period
        disagreement = np.zeros_like(points) if disagreement is None else disagreement
        recent, lasting = (_volatility(series, origins, span) for span in (max(5 * period, 6), len(series)))
        so_far = disagreement.cumsum(axis=1) / np.arange(1, points.shape[1] + 1)
        doubt = 0.75 * disagreement + 0.25 * so_far + 0.2 * recent
        difficulty = np.tile(doubt**_DISAGREEMENT_POWER * lasting ** (1 - _DISAGREEMENT_POWER), (2, 1, 1))
        if spreads is not None and (known := spreads.sum(axis=0) > 0).any():
            ratios = spreads[:, known] / difficulty[:, known]
            difficulty[:, known] *= (ratios / np.median(ratios.mean(axis=0)) + 0.02) ** _LEARNED_POWER
        actual = actual_after(series, origins, points.shape[1])
        # What was forecast from a mere stub of the series says little about the present.
        stub = min(max(3 * period, 4), 0.6 * len(series))
        actual[origins < (max(stub, period) if len(series) >= period + 2 else stub)] = np.nan
        # Nor does the time before it first moved, if that was only just now.
        first_move = np.argmax(series.filled != series.filled[0])
        if len(series) - first_move < SURE_OF_A_LAUNCH:
            actual[origins <= first_move] = np.nan
        return cls(origins, points, actual, difficulty, bool(np.nanmin(series.values) > 0))

    def cumulative(self) -> Self:
        """The same for the sums up to each step. A step in a gap counts as if its forecast had been right."""
        known = ~np.isnan(self.actual)
        sums = np.where(known, np.where(known, self.actual, self.points).cumsum(axis=1), np.nan)
        counted = known | ~known.any(axis=1, keepdims=True)
        difficulty = np.maximum((self.difficulty * counted).cumsum(axis=2), self.difficulty)
        return self._replace(points=self.points.cumsum(axis=1), actual=sums, difficulty=difficulty)

    def errors(self) -> np.ndarray:
        errors = self.actual - self.points
        if self.is_positive:
            fell = errors < 0
            errors[fell] = self.points[fell] * np.log(
                np.maximum(self.actual[fell] / self.points[fell], _DEEPEST_FALL)
            )
        return errors

    def as_offsets(self, errors: np.ndarray) -> np.ndarray:
        """From errors of the present forecast, as `errors` measures them, to differences from it."""
        if not self.is_positive:
            return errors
        point = np.maximum(self.points[0], _TINY)
        return np.where(errors < 0, point * np.expm1(errors.clip(-100 * point, 0) / point), errors)

    def sizes(self) -> np.ndarray:
        """The errors over their difficulty. A shock, such as a level shift, is not magnified by its aftermath.

        It came when the difficulty was low, and has itself made the present difficulty high.
        """
        errors, (below, above) = self.errors(), self.difficulty
        then, now = np.where(errors < 0, below, above), np.where(errors < 0, below[0], above[0])
        return np.sign(errors) * np.minimum(np.abs(errors) / then, np.maximum(np.abs(errors) / now, _SHOCK))


def _volatility(series: GriddedSeries, origins: np.ndarray, span: int) -> np.ndarray:
    """A column of the mean absolute changes over a cycle, in the `span` values before each origin; never 0."""
    values, period = series.filled, series.season.period
    if len(values) == 1:  # a single value is taken to be uncertain by its size
        return np.full((len(origins), 1), 5 * abs(values[0]) + _TINY)
    lag = period if len(values) >= 2 * period else 1
    sums = np.concatenate([np.zeros(lag + 1), np.abs(values[lag:] - values[:-lag]).cumsum()])
    stops = np.maximum(origins, lag + 1)
    starts = np.maximum(stops - span, lag)
    floor = 0.05 * sums[-1] / (len(values) - lag) + 1e-14 * np.abs(values).max() + _TINY
    return ((sums[stops] - sums[starts]) / (stops - starts) + floor)[:, None]
