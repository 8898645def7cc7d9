"""A forecaster's last run, so that `predict`, `explain` and `totals` do the work once between them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import joblib
import numpy as np

from ..data.series import GriddedSeries
from ..results import SeriesForecast

# What a next call is likely to ask for is found at once.
_USUAL_PROBABILITIES = (0.025, 0.1, 0.5, 0.9, 0.975)
_USUAL_TOP = 5


class _Run(NamedTuple):
    question: str | None  # a hash of the series and the horizon
    probabilities: np.ndarray
    top: int
    results: list[SeriesForecast]


# Kept beside the forecasters, so that no copy or file of one carries a run along.
_last_runs: WeakKeyDictionary[object, _Run] = WeakKeyDictionary()


def remembered(
    owner: object,
    series: list[GriddedSeries],
    horizon: int,
    probabilities: np.ndarray,
    top: int,
    forecast: Callable[[np.ndarray, int], list[SeriesForecast]],
) -> list[SeriesForecast]:
    """The results of `forecast(probabilities, top)`, taken from the owner's last run if that holds them."""
    question, run = joblib.hash((horizon, [_content(one) for one in series])), _last_runs.get(owner)
    if not (
        run
        and run.question == question
        and run.top >= top
        and np.isin(probabilities, run.probabilities).all()
    ):
        more, most = np.union1d(probabilities, _USUAL_PROBABILITIES), max(top, _USUAL_TOP)
        run = _last_runs[owner] = _Run(question, more, most, forecast(more, most))
    rows = np.searchsorted(run.probabilities, probabilities)
    return [
        replace(
            result,
            offsets=result.offsets[rows],
            total_offsets=None if result.total_offsets is None else result.total_offsets[rows],
            analogues=result.analogues[:top],
        )
        for result in run.results
    ]


def _content(series: GriddedSeries) -> tuple:
    covariates = [(name, rows.tobytes()) for name, rows in series.covariates.items()]
    grid = repr((series.name, series.calendar, series.season, series.start))
    return grid, series.values.tobytes(), covariates, series.holidays and series.holidays.days_off.tobytes()
