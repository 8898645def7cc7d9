"""The published method for one series: regress each value after a curve on that curve."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from curvecast.errors import CurvecastError
from curvecast.estimators import KernelRegressor

from ..data.seasons import repeat_to
from ..data.series import GriddedSeries
from ..ensemble.intervals import distributions
from ..ensemble.rehearsal import Rehearsal
from ..members.cycles import MOST_CURVES
from ..members.peers import Cohort
from ..results import SeriesForecast
from .transforms import Transform

FEWEST_PAIRS = 4
MOST_CYCLES_AHEAD = 24
_POINTS_WITHOUT_A_SEASON = 4
_PAIRS_FOR_A_GAP = 10
_RECORDS_THAT_SHOW_A_TREND = 3


@dataclass(frozen=True)
class CurveRegression:
    regressor: Any
    transform: Transform
    n_origins: int

    def forecast(
        self, series: GriddedSeries, horizon: int, probabilities: np.ndarray, top: int
    ) -> SeriesForecast:
        result = self._from_end(series, horizon, top)
        if not self.transform.lag and _falls_back_from_a_trend(series, result.point):
            result.notes.append(
                "the series has trended beyond its past curves, and the forecast falls back to them. "
                "Give difference='seasonal' to follow the trend"
            )
        result.offsets = np.zeros((len(probabilities), horizon))
        if (probabilities != 0.5).any():  # the median is the point, and needs no rehearsal
            origins, points = [len(series)], [result.point]
            for origin in self.origins(series):
                try:
                    points.append(self._from_end(series.until(origin), horizon).point)
                except CurvecastError:  # so early that a fixed n_neighbors exceeds the curves
                    break
                origins.append(origin)
            rehearsal = Rehearsal.of(series, np.array(origins), np.array(points))
            (spread,) = distributions([series], [rehearsal], [Cohort(range(1), 1)], probabilities)
            # The published forecast is both mean and median, so the totals are centred on its sum.
            result.offsets = spread.offsets
            result.total_offsets = spread.total_offsets - spread.total_offsets[probabilities == 0.5]
        return result

    def origins(self, series: GriddedSeries) -> list[int]:
        origins = len(series) - series.season.lags(np.arange(1, self.n_origins + 1))
        return origins[origins >= 2].tolist()

    def fewest_values(self, series: GriddedSeries) -> int:
        return self.transform.lag + _curve_length(series) + int(series.season.lags(FEWEST_PAIRS))

    def loss(self, past: GriddedSeries, actual: np.ndarray) -> float:
        """The mean squared error of the forecast from `past`; infinite if there is no forecast."""
        try:
            point = self._regress(past, len(actual), top=0)[0]
        except CurvecastError:  # such as values that a relative loss cannot take
            return np.inf
        with np.errstate(over="ignore"):
            return float(np.nanmean((actual - point) ** 2)) if np.isfinite(point).all() else np.inf

    def _from_end(self, series: GriddedSeries, horizon: int, top: int = 0) -> SeriesForecast:
        result = SeriesForecast(
            series.seasonal_naive(horizon), np.empty((0, horizon)), shares={"classical": 1.0}
        )
        if len(self._pairs(series, 1)) < FEWEST_PAIRS:
            result.notes.append(
                f"simple forecast (seasonal naive): analogues need {self.fewest_values(series)} values with few "
                f"gaps at period {series.season.period}, and there are {np.count_nonzero(~np.isnan(series.values))}"
            )
            return result
        point, result.analogues, is_widened = self._regress(series, horizon, top)
        if not np.isfinite(point).all():
            plain = replace(self, transform=replace(self.transform, kind=None))
            point, result.analogues, is_widened = plain._regress(series, horizon, top)
            result.notes.append(
                f"the forecast has no inverse at λ = {self.transform.exponent:g}, so no power transform is used"
            )
        if is_widened:
            result.notes.append("too few past curves lie within the bandwidth, so the nearest were used")
        result.point, result.shares = np.maximum(point, series.lowest), {"analogues": 1.0}
        return result

    def _pairs(self, series: GriddedSeries, cycle: int) -> np.ndarray:
        """The ends of the curves whose `cycle`-th successor is known and mostly observed, oldest first."""
        season = series.season
        oldest = min(len(series) // season.period, MOST_CURVES)
        ends = len(series) - season.lags(np.arange(oldest, cycle - 1, -1))
        ends = ends[ends >= self.transform.lag + _curve_length(series)]
        ends = ends[ends + season.lags(cycle) <= len(series)]
        seen = ~np.isnan(series.ahead_of(ends + season.lags(cycle - 1), season.period))
        return ends[seen.mean(axis=1) >= 0.5]

    def _model(self, n_pairs: int) -> Any:
        model = KernelRegressor() if self.regressor is None else clone(self.regressor)
        given = model.get_params()
        # Identical curves are a pattern that repeats, not replicate scans that must be held out together.
        if "group_duplicates" in given:
            model.set_params(group_duplicates=False)
        # The curves next in time are too alike to judge a bandwidth by.
        if given.get("gap") == 0 and n_pairs >= _PAIRS_FOR_A_GAP:
            model.set_params(gap=1)
        return model

    def _regress(self, series: GriddedSeries, horizon: int, top: int) -> tuple[np.ndarray, list, bool]:
        """One fit for each cycle ahead, so that a longer horizon leaves the nearer forecasts as they were."""
        season, lag = series.season, self.transform.lag
        values = np.concatenate([np.full(lag, np.nan), self.transform.apply(series.filled)])
        behind = np.arange(-_curve_length(series), 0)
        latest, analogues, is_widened = values[None, behind], [], False
        pieces: list[np.ndarray] = []
        for cycle in range(1, MOST_CYCLES_AHEAD + 1):
            ahead = np.arange(int(season.lags(cycle - 1)), min(int(season.lags(cycle)), horizon))
            ends = self._pairs(series, cycle) if len(ahead) else ahead
            if pieces and len(ends) < FEWEST_PAIRS:
                break
            responses = values[ends[:, None] + ahead]
            try:
                predicted, widened, weights = _fit_and_predict(
                    self._model(len(ends)),
                    values[ends[:, None] + behind],
                    responses,
                    latest,
                    top > 0 and cycle == 1,
                )
            except CurvecastError:
                if not pieces:
                    raise
                break  # too few curves reach this far for the regressor's fixed settings
            pieces.append(predicted)
            is_widened |= widened
            if top and cycle == 1:
                heaviest = np.argsort(-weights, kind="stable")[:top]
                analogues = [
                    (series.name, int(ends[row]), weights[row]) for row in heaviest if weights[row] > 0
                ]
        with np.errstate(all="ignore"):
            point = self.transform.invert(repeat_to(np.concatenate(pieces), season, horizon), series.filled)
        return point, analogues, is_widened


def _curve_length(series: GriddedSeries) -> int:
    return series.season.period if series.season.period > 1 else _POINTS_WITHOUT_A_SEASON


def _falls_back_from_a_trend(series: GriddedSeries, point: np.ndarray) -> bool:
    """Whether each of the last curves set a record for its mean, and the forecast goes no further."""
    length = _curve_length(series)
    means = series.filled[len(series) % length :].reshape(-1, length).mean(axis=1)
    if len(means) < 2 * _RECORDS_THAT_SHOW_A_TREND:
        return False
    direction, first = np.sign(means[-1] - means[0]), point[:length]
    rising = direction * means
    records = rising[1:] > np.maximum.accumulate(rising)[:-1]
    advance = direction * (first - series.seasonal_naive(len(first))).mean()
    return bool(records[-_RECORDS_THAT_SHOW_A_TREND:].all() and advance <= 1e-9 * np.ptp(means))


def _fit_and_predict(
    model: Any, curves: np.ndarray, responses: np.ndarray, latest: np.ndarray, explain: bool
) -> tuple[np.ndarray, bool, np.ndarray]:
    """The values after `latest`, whether a window was widened, and if asked, each curve's kernel weight."""
    weights = np.zeros(len(curves))
    if not hasattr(model, "bare_fits"):  # any scikit-learn regressor will do
        model.fit(curves, responses[:, 0] if responses.shape[1] == 1 else responses)
        return model.predict(latest).ravel(), False, weights
    fits = model.bare_fits(curves, responses)
    values, widened = zip(*(fit.predict(latest) for fit in fits), strict=True)
    for fit in fits if explain else ():
        weights[fit.training.positions] += fit.neighbor_weights(latest) / len(fits)
    return np.hstack(values).ravel(), bool(np.any(widened)), weights
