"""The published forecaster: functional kernel regression, with an optional power transform."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from curvecast._checks import check_choice, is_auto
from curvecast._state import record, saveable
from curvecast.errors import CurvecastError

from ..base import Forecaster
from ..data.gridding import NothingUsable
from ..data.horizons import check_limit
from ..data.series import GivenPanel, GriddedSeries
from ..ensemble.parallel import run_tasks, workers
from ..fitted import ForecasterFit
from ..running import Outcome
from .curve_regression import CurveRegression
from .exponents import AUTOMATIC, choose_exponent
from .transforms import POWER_TRANSFORMS, Transform

_Result = TypeVar("_Result")
_MOST_ORIGINS = 1000


@record
class KernelForecasterFit(ForecasterFit):
    exponents: dict[Hashable, float]  # the λ of each series; empty without a transform
    scores: dict[Hashable, np.ndarray]  # of each candidate; NaN if it was not tried

    def method(self, series: GriddedSeries) -> CurveRegression:
        settings = self.settings
        lag = (
            series.season.period if settings["difference"] == "seasonal" else int(settings["difference"] or 0)
        )
        transform = Transform(settings["transform"], self.exponents.get(series.name, 1.0), lag)
        return CurveRegression(settings["regressor"], transform, settings["n_origins"])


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
        ("auto": -3 to 3, from coarse to fine). If 1 is a candidate, it stays unless the gain is clear.
    n_origins
        How many origins, a cycle apart, choose λ and calibrate the intervals.
    timezone, n_jobs, scheduler, clean
        As for `AutoForecaster`.

    Attributes
    ----------
    lambda_
        The λ in use: a number, a dict by id for a panel, or None without a transform.
    lambda_results_
        The candidates tried (``"lambda"``) and their mean squared errors (``"score"``), by id for a panel.
    """

    fit_: KernelForecasterFit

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
        clean: bool = True,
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
        self.clean = clean

    @property
    def lambda_(self) -> float | dict[Hashable, float] | None:
        return self._by_series(self.fit_.exponents)

    @property
    def lambda_results_(self) -> Any:
        given = _candidates(self.fit_.settings["lmbda"])
        candidates, results = AUTOMATIC if given is None else given, {}
        for name, scores in self.fit_.scores.items():
            shown = ~np.isnan(scores) | np.isnan(scores).all()
            results[name] = {"lambda": candidates[shown], "score": scores[shown]}
        return self._by_series(results)

    def _by_series(self, values: dict[Hashable, Any]) -> Any:
        if not values:
            return None
        return values if self.panel_.has_ids else values[None]

    def _read(self, data: Any) -> GivenPanel:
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
        if self.transform is None and not is_auto(self.lmbda):
            raise CurvecastError("lmbda needs a transform: give transform='box-cox' or 'yeo-johnson'.")
        _candidates(self.lmbda)
        return super()._read(data)

    def _fit_panel(self, given: GivenPanel) -> None:
        fit = KernelForecasterFit.of(self._settings(), given, exponents={}, scores={})
        if self.transform is not None:
            series, candidates = fit.panel.series, _candidates(self.lmbda)
            choices = self._each(
                [partial(choose_exponent, fit.method(one), one, candidates) for one in series]
            )
            exponents, scores, skipped = {}, {}, dict(given.skipped)
            for one, choice in zip(series, choices, strict=True):
                if isinstance(choice, str):
                    skipped[one.name] = choice
                else:
                    exponents[one.name], scores[one.name] = choice
            if not exponents:
                raise NothingUsable(skipped)
            usable = replace(
                given, series=[one for one in given.series if one.name in exponents], skipped=skipped
            )
            fit = replace(fit, given=usable, exponents=exponents, scores=scores)
        self.fit_ = fit

    def _forecast_series(
        self, series: list[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int
    ) -> list[Outcome]:
        return self._each(
            [partial(self.fit_.method(one).forecast, one, horizon, probabilities, top) for one in series]
        )

    def _each(self, tasks: Sequence[Callable[[], _Result]]) -> list[_Result | str]:
        with workers(self.n_jobs, self.scheduler) as n_jobs:
            return run_tasks(
                "Fitting each series", [partial(_result_or_reason, task) for task in tasks], n_jobs
            )


def _candidates(lmbda: Any) -> np.ndarray | None:
    if is_auto(lmbda):
        return None
    given = np.asarray(lmbda)
    if given.dtype.kind not in "iuf" or not given.size or not np.isfinite(given).all():
        raise CurvecastError(f"lmbda must be a number, a sequence of numbers or 'auto', not {lmbda!r}.")
    return np.unique(given.astype(float))


def _result_or_reason(task: Callable[[], _Result]) -> _Result | str:
    try:
        return task()
    except CurvecastError as error:
        return str(error).rstrip(".")
