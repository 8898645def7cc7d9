"""Plots of one series of a fitted forecaster. `series` is its id in a panel; by default the first."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..errors import CurvecastError
from ..forecasting import Forecast
from ..forecasting.data.series import GriddedSeries
from .choosing import chosen, series_rows
from .style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    axes,
    draw_fan,
    draw_lines,
    legend,
    literal,
    on_time_axis,
    whole_ticks,
)
from .wording import stamp_texts

_MOST_CYCLES = 60
_MOST_ANALOGUES = 5
_VISIBLE = 0.02  # of the height of a plot
_ANALOGUE_COLOURS = ["#d55e00", "#e69f00", "#009e73", "#cc79a7", "#8c7b6b"]


def plot_forecast(
    forecaster: Any, forecast: Forecast | pd.DataFrame, series: Hashable = None, *, ax: Axes | None = None
) -> Axes:
    """A fan chart: the latest values, then the result of `predict` or `forecast` with its intervals."""
    name, frame = series_rows(forecast.frame if isinstance(forecast, Forecast) else forecast, series)
    one = gridded(forecaster, name)
    steps = np.arange(len(one))[-max(3 * len(frame), 3 * one.season.period, 24) :]
    ax = axes(ax, "step" if one.calendar.unit == "count" else "", "value")
    past = on_time_axis(ax, _stamps(forecaster, one, steps))
    ax.plot(
        past, one.values[steps], color=INK, lw=1.2, marker="." if len(steps) < 12 else "", label="observed"
    )
    future = on_time_axis(ax, frame["ds"])
    ax.plot([past[-1], future[0]], [one.filled[-1], frame["forecast"].iloc[0]], color=BLUE, lw=1, ls=":")
    draw_fan(ax, future, frame)
    if "mean" in frame and (frame["mean"] - frame["forecast"]).abs().max() > _VISIBLE * np.ptp(ax.get_ylim()):
        ax.plot(future, frame["mean"], color=BLUE, lw=1.2, ls="--", label="mean")
    if one.doubt is not None:
        ax.plot(past[-1], one.doubt.given, "x", color=ORANGE, label="left out")
    ax.margins(x=0.02)
    legend(ax, columns=4 if len(ax.get_legend_handles_labels()[0]) <= 4 else 3)
    return ax


def plot_cycles(forecaster: Any, series: Hashable = None, *, ax: Axes | None = None) -> Axes:
    """The latest cycles, up to 60, laid over each other and coloured by age."""
    one = gridded(forecaster, series)
    if not has_cycles(one):
        raise CurvecastError(
            f"The series has no two cycles of period {one.season.period} to lay over each other."
        )
    period = one.season.period
    count = min(_MOST_CYCLES, len(one) // period)
    ends = len(one) - one.season.lags(np.arange(count))
    ends = ends[ends >= period]
    cycles = one.values[ends[:, None] + np.arange(-period, 0)]
    ax, x = axes(ax, "time in the cycle", "value"), np.arange(period)
    ages = np.arange(1, len(cycles))[::-1]
    lines = draw_lines(ax, x, cycles[ages], array=-ages, cmap="viridis_r", lw=0.8, alpha=0.7)
    ax.plot(x, cycles[0], color=_ANALOGUE_COLOURS[0], lw=2.2, label="latest cycle")
    ticks = MaxNLocator(5, integer=True, min_n_ticks=1)
    bar = ax.figure.colorbar(
        lines, ax=ax, label="cycles ago", pad=0.02, ticks=ticks, format=lambda age, _: f"{-age:.0f}"
    )
    bar.outline.set_visible(False)
    n_marks = 7 if period <= 7 or period % 7 == 0 else 6 if period % 6 == 0 else 4
    marks = x[:: math.ceil(period / n_marks)]
    ax.set_xticks(marks, np.array(_phases(_stamps(forecaster, one, len(one) - period + x)))[marks])
    legend(ax)
    return ax


def plot_analogues(
    forecaster: Any, forecast: Forecast, series: Hashable = None, *, ax: Axes | None = None
) -> Axes:
    """The past stretches that the result of `forecast` leans on most, beside the latest values and the forecast.

    Each is moved to the level of the latest values, and one from another series is rescaled to their spread.
    """
    if not isinstance(forecast, Forecast):
        raise CurvecastError(
            "plot_analogues needs the explanation too: give it forecaster.forecast(horizon)."
        )
    name, frame = series_rows(forecast.frame, series)
    one = gridded(forecaster, name)
    behind = min(max(one.season.period, len(frame), 4), len(one))
    offsets, latest = np.arange(-behind, len(frame)), one.filled[-behind:]
    ax = axes(ax, "steps from the last value", "value")
    ax.axvline(0, color=GREY, lw=0.8)
    ax.plot(offsets[:behind] + 1, one.values[-behind:], color=INK, lw=2, label="latest values", zorder=3)
    ax.plot(offsets[behind:] + 1, frame["forecast"], ".-", ms=3, color=BLUE, lw=2, label="forecast", zorder=3)
    matches = analogues_of(forecast, name).head(_MOST_ANALOGUES)
    dates = stamp_texts(matches["ds"])
    for match, date, colour in zip(matches.to_dict("records"), dates, _ANALOGUE_COLOURS, strict=False):
        source = gridded(forecaster, match.get("source"))
        start = np.flatnonzero(_stamps(forecaster, source, np.arange(len(source))) == match["ds"])[0]
        values = pd.Series(source.filled).reindex(start + offsets).to_numpy()
        before, is_own = values[:behind], source is one
        known = ~np.isnan(before)
        gain = 1.0 if is_own or not np.nanstd(before) else latest[known].std() / np.nanstd(before)
        values = (values - np.nanmean(before)) * gain + latest[known].mean()
        where = date if is_own else f"{literal(source.name, 10)}, {date}"
        ax.plot(offsets + 1, values, color=colour, lw=1, alpha=0.9, label=f"{match['weight']:.0%}: {where}")
    whole_ticks(ax)
    ax.margins(x=0.02)
    legend(ax, columns=3 if max(map(len, ax.get_legend_handles_labels()[1])) < 18 else 2)
    return ax


def gridded(forecaster: Any, series: Hashable) -> GriddedSeries:
    if not hasattr(forecaster, "panel_"):
        raise CurvecastError(f"This plot needs a fitted forecaster, not {forecaster!r}: call fit first.")
    by_name = {one.name: one for one in forecaster.panel_.series}
    return by_name[chosen(list(by_name), series, "series")]


def has_cycles(one: GriddedSeries) -> bool:
    return one.season.period > 1 and len(one) >= one.season.period + one.season.lags(1)


def analogues_of(forecast: Forecast, name: Hashable) -> pd.DataFrame:
    matches = forecast.explanation
    return matches if name is None else matches[matches["unique_id"] == name]


def _stamps(forecaster: Any, one: GriddedSeries, steps: np.ndarray) -> pd.Index:
    return forecaster.panel_.stamp_format.write(one.existing_stamps(steps))


def _phases(cycle: pd.Index) -> list[str]:
    """The stamps of one cycle, by the part of them that repeats in every cycle."""
    if isinstance(cycle, pd.DatetimeIndex):
        clock = cycle.tz_localize(None)
        days = (clock[-1] - clock[0]) / pd.Timedelta(days=1) * len(cycle) / (len(cycle) - 1)
        if 5 <= len(cycle) <= 7 and days < 9 and clock.dayofweek.is_unique:  # business days too
            return list(cycle.strftime("%a"))
        for shortest, longest, form in [(0.99, 1.01, "%H:%M"), (6.99, 7.01, "%a"), (360, 372, "%b")]:
            if shortest <= days <= longest:
                return list(cycle.strftime(form))
    return [str(step + 1) for step in range(len(cycle))]
