"""Forecast from earlier origins, and score the forecasts against what followed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from curvecast._checks import check_count
from curvecast._progress import report
from curvecast.errors import CurvecastError

from .base import Forecaster, Levels, check_horizon, check_limit, read_levels, warn_of
from .data.calendar import NO_STAMP
from .data.gridding import NothingUsable
from .data.series import GriddedSeries, Panel
from .results import level_name, long_frame, messages
from .scores import score

MOST_ORIGINS = 10_000
_FEWEST_BEFORE_AN_ORIGIN = 2
BASELINE = "seasonal naive"


@dataclass(frozen=True, repr=False)
class Backtest:
    """The scores of a forecaster beside those of seasonal naive, and the forecasts behind them."""

    summary: pd.DataFrame  # a row a method: MASE, sMAPE, RMSE, and coverage-80 and so on
    by_step: pd.DataFrame  # the same for each step ahead, with columns step and method
    forecasts: pd.DataFrame  # a row for each observed value that was forecast
    description: str  # the forecaster's one-line summary at the last origin
    notes: dict[Hashable, list[str]]
    skipped: dict[Hashable, str]

    def messages(self) -> list[str]:
        return messages(self.notes, self.skipped)

    def __repr__(self) -> str:
        return self.summary.to_string(float_format="{:.4g}".format, na_rep="")


def backtest(
    forecaster: Forecaster,
    data: Any,
    horizon: int,
    n_origins: int = 3,
    *,
    step: int | None = None,
    level: Levels = (80, 95),
) -> Backtest:
    """Refit a copy of the forecaster at each of `n_origins` origins, on the values before it alone.

    The last origin lies `horizon` steps before the end of each series, and the others `step` apart (by
    default, one horizon). Gaps are never scored. Covariates that the forecaster names are taken as known
    in advance; it uses no others here, since any other column might give y away.
    """
    if not isinstance(forecaster, Forecaster):
        raise CurvecastError(f"backtest needs an AutoForecaster or a KernelForecaster, not {forecaster!r}.")
    model, levels = clone(forecaster), read_levels(level)
    panel = model._read(data)
    if model._named_covariates() is None:
        panel = replace(panel, series=[replace(one, covariates={}) for one in panel.series])
    check_limit("n_origins", n_origins, MOST_ORIGINS)
    horizon = check_horizon(horizon, n_origins * len(panel.series))
    step = horizon if step is None else step
    check_count("step", step)
    needed = horizon + (n_origins - 1) * step + _FEWEST_BEFORE_AN_ORIGIN
    if (longest := max(map(len, panel.series))) < needed:
        raise CurvecastError(
            f"{n_origins} origins {step} steps apart with a horizon of {horizon} need {needed} values, but the "
            f"{'longest ' * panel.has_ids}series has {longest}. Use fewer origins or a shorter horizon."
        )

    parts: dict[Hashable, list[dict[str, np.ndarray]]] = {one.name: [] for one in panel.series}
    notes: dict[Hashable, list[str]] = {name: list(remarks) for name, remarks in panel.notes.items()}
    failures: dict[Hashable, str] = {}
    for done, back in enumerate(horizon + step * np.arange(n_origins)[::-1]):
        report("Forecasting from past origins", done, n_origins)
        found, remarks, failed = _forecast_from(model, panel, int(back), horizon, levels)
        failures |= failed
        if found:
            description = model.summary()
        for name, columns in found.items():
            parts[name].append(columns)
        for name, lines in remarks.items():
            # A note that recurs at each origin with other counts is kept once, in its latest form.
            heads = {line.partition(":")[0] for line in lines}
            notes[name] = [old for old in notes.get(name, []) if old.partition(":")[0] not in heads] + lines

    skipped = dict(panel.skipped)
    for name, scored in parts.items():
        reason = failures.get(name, "it has too few values before the origin, or none after it")
        if not scored:
            skipped[name] = reason
        elif len(scored) < n_origins:
            notes.setdefault(name, []).append(
                f"only {len(scored)} of {n_origins} origins were scored: {reason}"
            )
    rows = [(name, columns) for name, scored in parts.items() for columns in scored]
    if not rows:
        raise NothingUsable(skipped)
    forecasts = long_frame(panel, rows, stamps=("origin", "ds"))
    methods = {type(model).__name__: "forecast", BASELINE: "naive"}
    summary, by_step = score(forecasts, methods, [level_name(level) for level in levels])
    result = Backtest(summary, by_step, forecasts, description, notes, skipped)
    warn_of(result.messages(), "the result's notes and skipped")
    return result


def _forecast_from(
    model: Forecaster, panel: Panel, back: int, horizon: int, levels: np.ndarray
) -> tuple[dict[Hashable, dict[str, np.ndarray]], dict[Hashable, list[str]], dict[Hashable, str]]:
    """The scored rows of each series from the origin `back` steps before its end; notes; and failures."""
    whole = {one.name: one for one in panel.series if len(one) - back >= _FEWEST_BEFORE_AN_ORIGIN}
    past = [one.until(len(one) - back) for one in whole.values()]
    following = {}
    for one in past:
        ahead = np.arange(1, horizon + 1)
        stamps = one.stamps(len(one) - 1 + ahead)
        seen = ~np.isnan(whole[one.name].ahead_of(np.array([len(one)]), horizon)[0]) & (stamps != NO_STAMP)
        following[one.name] = stamps[seen], ahead[seen]
    try:
        model._fit_panel(replace(panel, series=past, notes={}, skipped={}))
        found, notes, failures = model._run(model.panel_.series, following, horizon, levels, top=0)
    except NothingUsable as error:
        return {}, {}, error.reasons
    scored = {}
    for one, result in found:
        stamps, ahead = following[one.name]
        if len(ahead):
            scored[one.name] = {
                "origin": np.repeat(one.existing_stamps(np.array([len(one) - 1])), len(ahead)),
                "ds": stamps,
                "step": ahead,
                "y": whole[one.name].values[len(one) - 1 + ahead],
                **result.columns(one, levels, ahead),
                "naive": one.seasonal_naive(horizon)[ahead - 1],
                "scale": np.full(len(ahead), _mase_scale(one)),
            }
    return scored, notes, failures


def _mase_scale(series: GriddedSeries) -> float:
    """The mean absolute change over one period between observed values; NaN if there is none, or it is 0."""
    lag = series.season.period if len(series) > series.season.period else 1
    changes = np.abs(series.values[lag:] - series.values[:-lag])
    return float(np.nanmean(changes)) if np.nansum(changes) > 0 else np.nan
