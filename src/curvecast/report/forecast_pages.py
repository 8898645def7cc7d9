"""The pages of a forecast and of a backtest."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import pandas as pd

from ..forecasting import Backtest, Forecast
from ..io.names import counted
from .backtest_plots import plot_backtest, plot_backtest_forecasts
from .choosing import chosen, series_names, series_rows, usual_horizon
from .forecast_plots import analogues_of, gridded, has_cycles, plot_analogues, plot_cycles, plot_forecast
from .rendering import Listing, Picture, Section, render
from .style import evenly
from .tables import backtest_table, forecast_table
from .wording import backtest_extent, shares_in_words, total_in_words

_MOST_SERIES = 6
_MOST_STEPS = 200
_FEWEST_FOR_COVERAGE = 20  # forecasts a step; a share of fewer is mostly noise
_SCORES = (
    "Seasonal naive repeats the last cycle. MASE is the mean absolute error over the usual change from one cycle "
    "to the next, and sMAPE the error in per cent: lower is better. Coverage is the per cent of values that fell "
    "inside an interval, and should be near its level. The quantile loss judges the whole spread of the "
    "forecast, on MASE's scale: lower is better."
)
_ANALOGUES = (
    "The past stretches that weigh most among the analogues, named by when their sequel began. Each is "
    "moved to the latest level; one from another series is also rescaled."
)


def forecast_page(
    forecaster: Any,
    forecast: Forecast,
    backtest: Backtest | None = None,
    *,
    series: Sequence[Hashable] = (),
    about: str = "",
    notes: Sequence[str] = (),
) -> str:
    """The HTML report of ``forecaster.forecast(horizon)``, with the result of `backtest` if it is given.

    `series` names those of a panel to draw; by default six, spread through it.
    """
    names, which = _shown(forecast.frame, series)
    sections = [_series_section(forecaster, forecast, name) for name in names]
    notes = [*notes, *forecast.messages()]
    if backtest is not None:
        scores = _scores(backtest)
        is_alone = len(series_names(forecast.frame)) == 1
        if is_alone:
            scores.pictures.append(_outcome(backtest, None, "Past forecasts", len(scores.pictures) == 2))
        sections.insert(1 if is_alone else 0, scores)
        notes += [f"Backtest: {line}" for line in backtest.messages() if line not in notes]
    horizon = counted(usual_horizon(forecast.frame), "step")
    covariates = f"Covariates: {', '.join(forecast.covariates)}." if forecast.covariates else ""
    about = " ".join(
        filter(None, [about, f"{type(forecaster).__name__}: {forecaster.summary()}.", covariates, which])
    )
    return render(f"Forecast, {horizon} ahead", about, sections, notes)


def backtest_page(
    backtest: Backtest, *, series: Sequence[Hashable] = (), about: str = "", notes: Sequence[str] = ()
) -> str:
    """The HTML report of the result of `backtest`."""
    names, which = _shown(backtest.forecasts, series)
    pictures = [_outcome(backtest, name, _title(name, "The series"), len(names) == 1) for name in names]
    sections = [
        _scores(backtest),
        Section("Forecasts against what happened", [which] if which else [], pictures),
    ]
    return render("Backtest", about, sections, [*notes, *backtest.messages()])


def _shown(frame: pd.DataFrame, wanted: Sequence[Hashable]) -> tuple[list[Hashable], str]:
    names = series_names(frame)
    shown = [chosen(names, name, "series") for name in wanted]
    shown = shown or [names[place] for place in evenly(len(names), _MOST_SERIES)]
    which = f"The plots show {len(shown)} of the {len(names):,} series."
    return shown, which if len(shown) < len(names) else ""


def _title(name: Hashable, alone: str) -> str:
    return alone if name is None else f"Series {name}"


def _series_section(forecaster: Any, forecast: Forecast, name: Hashable) -> Section:
    caption = (
        "The latest values, then the forecast. Each band should hold its per cent of the values to come."
    )
    pictures = [
        Picture("Forecast and intervals", caption, partial(plot_forecast, forecaster, forecast, name), True)
    ]
    if has_cycles(gridded(forecaster, name)):
        caption = "The latest cycles, laid over each other."
        pictures.append(Picture("Cycles", caption, partial(plot_cycles, forecaster, name)))
    if len(analogues_of(forecast, name)):
        pictures.append(Picture("Analogues", _ANALOGUES, partial(plot_analogues, forecaster, forecast, name)))
    rows = series_rows(forecast.frame, name)[1]
    cut = f"The first {_MOST_STEPS} of {len(rows):,} steps." if len(rows) > _MOST_STEPS else ""
    values = Listing("The forecast in figures", forecast_table(rows, _MOST_STEPS), cut, is_folded=True)
    total = total_in_words(series_rows(forecast.totals, name)[1].astype(object).iloc[0])
    shares = shares_in_words(series_rows(forecast.shares, name)[1])
    return Section(_title(name, "The series"), [f"{total} {shares}".strip()], pictures, detail=values)


def _scores(backtest: Backtest) -> Section:
    # A series that repeats exactly has no scale for MASE.
    score = "MASE" if backtest.summary["MASE"].notna().all() else "RMSE"
    pictures = [Picture("Error by step ahead", "Lower is better.", partial(plot_backtest, backtest, score))]
    has_intervals = len(backtest.summary.filter(like="coverage-").columns) > 0
    n_forecasts = (backtest.forecasts["step"] == 1).sum() / (len(backtest.summary) - 1)
    if has_intervals and n_forecasts >= _FEWEST_FOR_COVERAGE:
        caption = f"Of {backtest.summary.index[0]}. Dashes mark each interval's level."
        pictures.append(
            Picture("Coverage by step ahead", caption, partial(plot_backtest, backtest, "coverage"))
        )
    scores = Listing("Scores", backtest_table(backtest.summary), _SCORES)
    return Section("Accuracy from past origins", [backtest_extent(backtest)], pictures, lead=scores)


def _outcome(backtest: Backtest, name: Hashable, title: str, is_wide: bool) -> Picture:
    caption = f"Each forecast of {backtest.summary.index[0]} saw only the values before its origin."
    return Picture(title, caption, partial(plot_backtest_forecasts, backtest, name), is_wide)
