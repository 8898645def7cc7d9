"""The published forecaster: functional kernel regression, with an optional power transform."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from curvecast._checks import check_choice, is_auto
from curvecast._state import saveable
from curvecast.errors import CurvecastError

from ..base import Forecaster, Outcome, check_limit
from ..data.gridding import NothingUsable
from ..data.series import GriddedSeries, Panel
from ..ensemble.parallel import run_tasks, workers
from .curve_regression import CurveRegression
from .transforms import POWER_TRANSFORMS, Transform

_Result = TypeVar("_Result")
_EXPONENTS = np.linspace(-3, 3, 25)
_MOST_ORIGINS = 1000


@saveable
class KernelForecaster(Forecaster):
    """Cut a series into curves of one period, and regress each value after a curve on that curve.

    Parameters
    ----------
    period
        Steps in a cycle. By default it follows from the timestamps, or for numbered steps from the values.
    regressor
        Any curvecast regressor, with any semi-metric. By default a `KernelRegressor`.
    transform : None, "box-cox" or "yeo-johnson"
        Box-Cox is applied before the difference, and Yeo-Johnson after it.
    difference : None, a lag, or "seasonal"
    lmbda : number, sequence of candidates, or "auto"
        The transform's λ. It is chosen by squared error a cycle ahead, from rolling origins inside the data
        ("auto": -3 to 3 in quarters). If 1 is a candidate, it stays unless the gain is clear.
    n_origins
        How many origins, a cycle apart, choose λ and calibrate the intervals.
    timezone, n_jobs, scheduler
        As for `AutoForecaster`.

    Attributes
    ----------
    lambda_
        The λ in use: a number, a dict by id for a panel, or None without a transform.
    lambda_results_
        The candidates (``"lambda"``) and their mean squared errors (``"score"``), by id for a panel.
    """

    def __init__(
        self,
        period: int | None = None,
        regressor: Any = None,
        transform: str | None = None,
        difference: int | str | None = None,
        *,
        lmbda: float | Sequence[float] | str = "auto",
        n_origins: int = 8,
        timezone: str | None = None,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ):
        self.period = period
        self.regressor = regressor
        self.transform = transform
        self.difference = difference
        self.lmbda = lmbda
        self.n_origins = n_origins
        self.timezone = timezone
        self.n_jobs = n_jobs
        self.scheduler = scheduler

    @property
    def lambda_(self) -> float | dict[Hashable, float] | None:
        return self._by_series(self.exponents_)

    @property
    def lambda_results_(self) -> Any:
        candidates = self._candidates()
        return self._by_series(
            {name: {"lambda": candidates, "score": row} for name, row in self.scores_.items()}
        )

    def _by_series(self, values: dict[Hashable, Any]) -> Any:
        if not values:
            return None
        return values if self.panel_.has_ids else values[None]

    def _read(self, data: Any) -> Panel:
        check_choice("transform", self.transform, (None, *POWER_TRANSFORMS))
        is_lag = isinstance(self.difference, Integral) and int(self.difference) >= 0
        if not is_lag and self.difference not in (None, "seasonal"):
            raise CurvecastError(
                f"difference must be None, a lag such as 1, or 'seasonal', not {self.difference!r}."
            )
        if self.regressor is not None and (
            isinstance(self.regressor, type) or not hasattr(self.regressor, "fit")
        ):
            raise CurvecastError(f"regressor must be one such as KernelRegressor(), not {self.regressor!r}.")
        check_limit("n_origins", self.n_origins, _MOST_ORIGINS)
        self._candidates()
        return super()._read(data)

    def _candidates(self) -> np.ndarray:
        if is_auto(self.lmbda):
            return _EXPONENTS
        if self.transform is None:
            raise CurvecastError("lmbda needs a transform: give transform='box-cox' or 'yeo-johnson'.")
        given = np.asarray(self.lmbda)
        if given.dtype.kind not in "iuf" or not given.size or not np.isfinite(given).all():
            raise CurvecastError(
                f"lmbda must be a number, a sequence of numbers or 'auto', not {self.lmbda!r}."
            )
        return np.unique(given.astype(float))

    def _method(self, series: GriddedSeries) -> CurveRegression:
        lag = series.season.period if self.difference == "seasonal" else int(self.difference or 0)
        transform = Transform(self.transform, self.exponents_.get(series.name, 1.0), lag)
        return CurveRegression(self.regressor, transform, self.n_origins)

    def _fit_panel(self, panel: Panel) -> None:
        super()._fit_panel(panel)
        self.exponents_: dict[Hashable, float] = {}
        self.scores_: dict[Hashable, np.ndarray] = {}
        if self.transform is None:
            return
        series, skipped = self.panel_.series, dict(panel.skipped)
        choices = self._each(
            [partial(self._method(one).choose_exponent, one, self._candidates()) for one in series]
        )
        for one, choice in zip(series, choices, strict=True):
            if isinstance(choice, str):
                skipped[one.name] = choice
            else:
                self.exponents_[one.name], self.scores_[one.name] = choice
        if not self.exponents_:
            del self.panel_, self.exponents_, self.scores_
            raise NothingUsable(skipped)
        self.panel_ = replace(
            self.panel_, series=[one for one in series if one.name not in skipped], skipped=skipped
        )

    def _forecast_series(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[Outcome]:
        return self._each(
            [partial(self._method(one).forecast, one, horizon, probabilities, top) for one in series]
        )

    def _each(self, tasks: Sequence[Callable[[], _Result]]) -> list[_Result | str]:
        with workers(self.n_jobs, self.scheduler) as n_jobs:
            return run_tasks(
                "Fitting each series", [partial(_result_or_reason, task) for task in tasks], n_jobs
            )


def _result_or_reason(task: Callable[[], _Result]) -> _Result | str:
    try:
        return task()
    except CurvecastError as error:
        return str(error).rstrip(".")
