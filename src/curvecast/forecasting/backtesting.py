"""Forecast from earlier origins, and score the forecasts against what followed."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import clone

from curvecast._checks import check_count
from curvecast._progress import report
from curvecast.errors import CurvecastError, listing

from .base import Forecaster, warn_of
from .data.calendar import NO_STAMP
from .data.cleaning import fit_to_score
from .data.future import with_future
from .data.gridding import NothingUsable
from .data.horizons import StepsAhead, check_horizon, check_limit, steps_wanted
from .data.screening import screen_covariates
from .data.series import GivenPanel, GivenSeries, GriddedSeries
from .fitted import ForecasterFit
from .results import Columns, Levels, Prediction, long_frame, messages, probabilities_of, quantile_columns
from .running import run_method
from .scores import QUANTILE_LOSS, quantile_loss, score

MOST_ORIGINS = 10_000
BASELINE = "seasonal naive"
_FEWEST_BEFORE_AN_ORIGIN = 2
_DECILES = np.arange(1, 10) / 10
_KEYS = ("unique_id", "origin", "step")

_Series = TypeVar("_Series", bound=GivenSeries)


@dataclass(frozen=True, repr=False)
class Backtest:
    """The scores of forecasters beside those of seasonal naive, and the forecasts behind them."""

    summary: pd.DataFrame  # a row a method: MASE, sMAPE, RMSE, coverage-80 and so on, and quantile-loss
    by_step: pd.DataFrame  # the same for each step ahead, with columns step and method
    forecasts: pd.DataFrame  # a row for each observed value that was forecast; for a dict, by each method
    description: str  # the first forecaster's one-line summary at the last origin
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]
    covariates: list[str]  # those that were used

    def messages(self) -> list[str]:
        return messages(self.notes, self.skipped)

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.4g}".format, na_rep="")


def backtest(
    forecaster: Forecaster | Mapping[str, Forecaster],
    data: Any,
    horizon: int,
    n_origins: int = 3,
    *,
    step: int | None = None,
    level: Levels = (80, 95),
    quantiles: Levels = None,
    max_history: int | None = None,
    future: Any = None,
) -> Backtest:
    """Refit a copy of the forecaster at each of `n_origins` origins, on the values before it alone.

    Several forecasters, given by name in a dict, are scored on the same values. The last origin lies
    `horizon` steps before the end of each series, and the others `step` apart (by default, one horizon).
    With `max_history`, each fit sees only so many values: a sliding window. The quantile loss is that of
    the `quantiles`, or else of the deciles. Gaps, codes for missing values and a doubtful last value are
    never scored.

    The covariates are those that `predict` would use, given the same data and `future`. Their actual values
    stand in for forecasts of them.
    """
    models = _by_name(forecaster)
    check_limit("n_origins", n_origins, MOST_ORIGINS)
    horizon = check_horizon(horizon, n_origins)
    step = horizon if step is None else step
    check_count("step", step)
    if max_history is not None:
        check_count("max_history", max_history, least=_FEWEST_BEFORE_AN_ORIGIN)
    columns = quantile_columns(level, quantiles)
    scored_quantiles = quantile_columns(None, _DECILES if columns and quantiles is None else quantiles)
    plan = _Plan(horizon, n_origins, step, max_history, columns, scored_quantiles)
    trials = {name: _Trial(model, data, future, plan) for name, model in models.items()}
    frames = _on_shared_rows({name: trial.forecasts() for name, trial in trials.items()})

    first = next(iter(frames.values()))
    naive = first[[name for name in (*_KEYS, "y", "scale") if name in first]].assign(forecast=first["naive"])
    summary, by_step = score(frames | {BASELINE: naive})
    if isinstance(forecaster, Mapping):
        first = pd.concat(frames, names=["method"]).reset_index("method").reset_index(drop=True)
    notes: dict[Hashable, list[str]] = {}
    for trial in trials.values():
        for name, lines in trial.notes.items():
            notes[name] = list(dict.fromkeys(notes.get(name, []) + lines))
    skipped = {name: reason for trial in trials.values() for name, reason in trial.skipped.items()}
    covariates = list(dict.fromkeys(name for trial in trials.values() for name in trial.covariates))
    description = next(iter(trials.values())).description
    result = Backtest(summary, by_step, first, description, notes, skipped, covariates)
    warn_of(result.messages(), "the result's notes and skipped")
    return result


def _by_name(forecaster: Any) -> dict[str, Forecaster]:
    named = forecaster if isinstance(forecaster, Mapping) else {type(forecaster).__name__: forecaster}
    if not named or not all(isinstance(one, Forecaster) for one in named.values()):
        raise CurvecastError(
            f"backtest needs an AutoForecaster, a KernelForecaster or a dict of them, not {forecaster!r}."
        )
    if BASELINE in named:
        raise CurvecastError(f"{BASELINE!r} is the name of the baseline. Give the forecaster another.")
    return {str(name): clone(one) for name, one in named.items()}


def _on_shared_rows(frames: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Only what every forecaster forecast is scored, and by the first one's scale."""
    if len(frames) == 1:
        return frames
    first, *others = frames.values()
    keys = [key for key in _KEYS if key in first]
    shared = first[[*keys, "naive", "scale"]]
    for rows in others:
        shared = shared.merge(rows[keys])
    if shared.empty:
        raise CurvecastError(
            f"No series can be forecast by all of {listing(frames)}. Backtest them one by one."
        )
    return {
        name: shared.merge(rows.drop(columns=["naive", "scale"]))[rows.columns]
        for name, rows in frames.items()
    }


@dataclass(frozen=True)
class _Plan:
    horizon: int
    n_origins: int
    step: int
    max_history: int | None
    columns: dict[str, float]  # the probability of each column to show
    scored_quantiles: dict[str, float]

    def check_length(self, series: list[GivenSeries]) -> None:
        check_horizon(self.horizon, self.n_origins * len(series))
        needed = self.horizon + (self.n_origins - 1) * self.step + _FEWEST_BEFORE_AN_ORIGIN
        if (longest := max(map(len, series))) < needed:
            which = "series" if series[0].name is None else "longest series"
            raise CurvecastError(
                f"{self.n_origins} origins {self.step} steps apart with a horizon of {self.horizon} need {needed} "
                f"values, but the {which} has {longest}. Use fewer origins or a shorter horizon."
            )


class _Trial:
    """One forecaster, from every origin."""

    def __init__(self, model: Forecaster, data: Any, future: Any, plan: _Plan):
        self.model, self.plan = model, plan
        given = model._read(data)
        plan.check_length(given.series)
        whole = ForecasterFit.of(model._settings() | {"clean": False}, given)
        self.panel = whole.panel
        self.given = given if whole.has_named_covariates else self._as_predict_would_see(given, future)
        self.notes = {name: list(lines) for name, lines in given.notes.items()}
        actual = self.panel.series
        if model.clean:
            actual, doubts = fit_to_score(actual, given.stamp_format, whole.named_covariates)
            self.notes |= {name: self.notes.get(name, []) + lines for name, lines in doubts.items()}
        self.actual = {one.name: one for one in actual}
        self.skipped = dict(given.skipped)
        self.covariates: list[str] = []
        self.description = ""
        self.origins: dict[Hashable, int] = {}  # how many values of each series lie before the present origin

    def _as_predict_would_see(self, given: GivenPanel, future: Any) -> GivenPanel:
        """Without the columns whose future is not given or not believable: they might give y away."""
        panel = self.panel
        if not panel.series[0].covariates:
            return given
        wanted = steps_wanted(panel, self.plan.horizon, until=None)
        if future is not None:
            panel, _, _ = with_future(panel, future, self.model.timezone, wanted)
        series = []
        for own, one in zip(given.series, panel.series, strict=True):
            steps = wanted[one.name]
            used = screen_covariates(one, panel, steps, steps.reach, are_named=False).series.covariates
            series.append(replace(own, covariates={name: own.covariates[name] for name in used}))
        return replace(given, series=series)

    def forecasts(self) -> pd.DataFrame:
        plan = self.plan
        parts: dict[Hashable, list[Columns]] = {name: [] for name in self.actual}
        failures: dict[Hashable, str] = {}
        for done in range(plan.n_origins):
            report("Forecasting from past origins", done, plan.n_origins)
            found, failed = self._from_origin(back=plan.horizon + (plan.n_origins - 1 - done) * plan.step)
            failures |= failed
            for one in found:
                parts[one.series.name].append(self._scored(one))
        for name, scored in parts.items():
            reason = failures.get(name, "it has too few values before the origin")
            if not scored:
                self.skipped[name] = reason
            elif len(scored) < plan.n_origins:
                note = f"only {len(scored)} of {plan.n_origins} origins were scored: {reason}"
                self.notes.setdefault(name, []).append(note)
        rows = [(name, columns) for name, scored in parts.items() for columns in scored]
        if not rows:
            raise NothingUsable(self.skipped)
        return long_frame(self.panel, rows, stamps=("origin", "ds"))

    def _from_origin(self, back: int) -> tuple[list[Prediction], dict[Hashable, str]]:
        """The forecasts from `back` steps before the end of each series, and why others have none."""
        model, plan = self.model, self.plan
        self.origins = {one.name: len(one) - back for one in self.given.series}
        cuts = (
            self._before_origin(one)
            for one in self.given.series
            if len(one) - back >= _FEWEST_BEFORE_AN_ORIGIN
        )
        past = [one for one in cuts if not np.isnan(self._before_origin(self.actual[one.name]).values).all()]
        if not past:
            return [], {}
        try:
            model._fit_panel(replace(self.given, series=past, notes={}, skipped={}))
            wanted = {one.name: self._observed_ahead(one.name) for one in past}
            probabilities = probabilities_of(plan.columns | plan.scored_quantiles)
            run = run_method(model._forecast_series, model.fit_, model.panel_, wanted, probabilities, top=0)
        except NothingUsable as error:
            return [], error.reasons
        self.description, self.covariates = model.summary(), run.covariates
        for name, lines in run.notes.items():
            # A note that recurs at each origin with other counts is kept once, in its latest form.
            heads = {line.partition(":")[0] for line in lines}
            older = [line for line in self.notes.get(name, []) if line.partition(":")[0] not in heads]
            self.notes[name] = older + lines
        return run.found, run.skipped

    def _before_origin(self, series: _Series) -> _Series:
        past = series.until(self.origins[series.name])
        return past if self.plan.max_history is None else past.latest(self.plan.max_history)

    def _observed_ahead(self, name: Hashable) -> StepsAhead:
        actual, ahead = self.actual[name], np.arange(1, self.plan.horizon + 1)
        steps = self.origins[name] - 1 + ahead
        stamps = actual.stamps(steps)
        seen = ~np.isnan(actual.values[steps]) & (stamps != NO_STAMP)
        return StepsAhead(stamps[seen], ahead[seen])

    def _scored(self, found: Prediction) -> Columns:
        plan, name = self.plan, found.series.name
        actual, stamps = self.actual[name], found.stamps
        past = replace(self._before_origin(actual), season=found.series.season)
        ahead = found.ahead - (len(past) - len(found.series))  # a gap at the origin was forecast across
        y = actual.values[self.origins[name] - 1 + ahead]
        found_columns = found.by_step(plan.columns | plan.scored_quantiles)
        columns = {
            "origin": np.full(len(ahead), past.last_stamp),
            "ds": stamps,
            "step": ahead,
            "y": y,
            **{column: found_columns[column] for column in ("forecast", *plan.columns)},
            "naive": past.seasonal_naive(plan.horizon)[ahead - 1],
            "scale": np.full(len(ahead), _mase_scale(past)),
            "mean": found_columns["mean"],
        }
        if plan.scored_quantiles:
            quantiles = {p: found_columns[column] for column, p in plan.scored_quantiles.items()}
            columns[QUANTILE_LOSS] = quantile_loss(y, quantiles)
        return columns


def _mase_scale(series: GriddedSeries) -> float:
    """The mean absolute change over one period between observed values; NaN if there is none, or it is 0."""
    lag = series.season.period if len(series) > series.season.period else 1
    changes = np.abs(series.values[lag:] - series.values[:-lag])
    return float(np.nanmean(changes)) if np.nansum(changes) > 0 else np.nan
