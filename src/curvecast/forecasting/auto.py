"""The automatic forecaster."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from curvecast._state import saveable

from .base import Forecaster
from .data.series import GriddedSeries
from .ensemble.memory import remembered
from .ensemble.parallel import run_tasks, workers
from .ensemble.pool import forecast_block
from .members.peers import split_into_blocks
from .results import SeriesForecast
from .running import Outcome

_BLOCKS_THAT_KEEP_WORKERS_BUSY = 4


@saveable
class AutoForecaster(Forecaster):
    """Forecast one series or a panel by an ensemble of analogues, classical methods and a learned model.

    Each member is rehearsed at earlier origins. Its errors there set its weight, and the ensemble's errors
    set the intervals.

    Parameters
    ----------
    period
        Steps in a cycle. By default it follows from the timestamps, or for numbered steps from the values.
    n_jobs
        Worker processes, as in joblib. The result does not depend on it.
    covariates
        Columns whose future is known, such as temperature or holidays. By default, every column
        whose future is given, in rows after the last y or in `future`, and resembles its past.
    timezone
        The zone whose clock the pattern follows. Stamps without a zone are then read as UTC.
    scheduler
        The address of a Dask scheduler, whose workers then do the work.
    holidays
        The country or region whose holidays the series follow, such as "US" or "DE-BY".
    clean
        Whether codes for missing values, glitches and an unfinished last period are taken as gaps.
    """

    def __init__(
        self,
        period: int | None = None,
        n_jobs: int | None = None,
        *,
        covariates: str | Sequence[str] | None = None,
        timezone: str | None = None,
        scheduler: str | None = None,
        holidays: str | None = None,
        clean: bool = True,
    ):
        self.period = period
        self.n_jobs = n_jobs
        self.covariates = covariates
        self.timezone = timezone
        self.scheduler = scheduler
        self.holidays = holidays
        self.clean = clean

    def _forecast_series(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[Outcome]:
        run = partial(self._run_blocks, series, horizon)
        return [*remembered(self, series, horizon, probabilities, top, run)]

    def _run_blocks(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[SeriesForecast]:
        blocks = split_into_blocks(series, horizon)
        with workers(self.n_jobs, self.scheduler) as n_jobs:
            # Workers take whole blocks if there are enough, and else the members of one block at a time.
            across, within = (n_jobs, 1) if len(blocks) >= _BLOCKS_THAT_KEEP_WORKERS_BUSY else (1, n_jobs)
            tasks = [
                partial(
                    forecast_block, [series[number] for number in block], horizon, probabilities, top, within
                )
                for block in blocks
            ]
            done = run_tasks("Forecasting blocks of series", tasks, across)
        results: dict[int, SeriesForecast] = {}
        for block, forecasts in zip(blocks, done, strict=True):
            results.update(zip(block, forecasts, strict=True))
        return [results[number] for number in range(len(series))]
