"""Plots of the result of `backtest`."""

from collections.abc import Hashable

from matplotlib.axes import Axes

from ..forecasting import Backtest
from .choosing import chosen, series_rows
from .style import BLUE, GREY, INK, ORANGE, axes, draw_fan, legend, on_time_axis, whole_ticks

_MOST_ORIGINS = 12


def plot_backtest(result: Backtest, score: str = "MASE", *, ax: Axes | None = None) -> Axes:
    """A score by step ahead, beside seasonal naive's: "MASE", "sMAPE", "RMSE", or "coverage" of the intervals."""
    chosen(["MASE", "sMAPE", "RMSE", "coverage"], score, "score")
    methods = [rows for _, rows in result.by_step.groupby("method", sort=False)]
    marker = "o" if len(methods[0]) <= 24 else ""
    ax = axes(ax, "steps ahead", "values inside the interval, %" if score == "coverage" else score)
    if score == "coverage":
        for place, name in enumerate(methods[0].filter(like="coverage-")):
            level, colour = name.removeprefix("coverage-"), [BLUE, ORANGE, INK, GREY][place % 4]
            ax.plot(
                methods[0]["step"],
                methods[0][name],
                color=colour,
                marker=marker,
                ms=3,
                label=f"{level}% interval",
            )
            ax.axhline(float(level), color=colour, lw=0.8, ls="--")
        ax.set_ylim(min(ax.get_ylim()[0], 50), 102)
    else:
        for rows, colour in zip(methods, (BLUE, GREY), strict=True):
            ax.plot(
                rows["step"], rows[score], color=colour, marker=marker, ms=3, label=rows["method"].iloc[0]
            )
        ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    whole_ticks(ax)
    legend(ax)
    return ax


def plot_backtest_forecasts(result: Backtest, series: Hashable = None, *, ax: Axes | None = None) -> Axes:
    """The forecasts from the latest origins, up to 12, over what then happened."""
    _, rows = series_rows(result.forecasts, series)
    ax = axes(ax, "" if rows["ds"].dtype.kind == "M" else "step", "value")
    for place, (_, part) in enumerate(list(rows.groupby("origin"))[-_MOST_ORIGINS:]):
        x = on_time_axis(ax, part["ds"])
        label, marker = None if place else "observed", "." if len(x) < 4 else ""
        ax.plot(x, part["y"], color=INK, lw=1.1, marker=marker, label=label, zorder=3)
        draw_fan(ax, x, part, is_labelled=not place)
    ax.margins(x=0.02)
    legend(ax, columns=4)
    return ax
