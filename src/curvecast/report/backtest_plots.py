"""Plots of the result of `backtest`."""

from collections.abc import Hashable
from itertools import cycle, islice

from matplotlib.axes import Axes

from ..forecasting import Backtest
from .choosing import chosen, series_rows
from .style import BLUE, GREY, INK, ORANGE, axes, draw_fan, legend, literal, on_time_axis, whole_ticks

_MOST_ORIGINS = 12
_METHOD_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", INK)


def plot_backtest(result: Backtest, score: str = "MASE", *, ax: Axes | None = None) -> Axes:
    """A score by step ahead, for each method: "MASE", "sMAPE", "RMSE" or "quantile-loss".

    "coverage" is that of the first forecaster's intervals.
    """
    chosen(
        [*(name for name in result.summary if not name.startswith("coverage-")), "coverage"], score, "score"
    )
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
        colours = [*islice(cycle(_METHOD_COLOURS), len(methods) - 1), GREY]  # the baseline comes last
        for rows, colour in zip(methods, colours, strict=True):
            if rows[score].notna().any():
                label = literal(rows["method"].iloc[0])
                ax.plot(rows["step"], rows[score], color=colour, marker=marker, ms=3, label=label)
        ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    whole_ticks(ax)
    legend(ax, columns=2 if len(methods) > 2 else 3)
    return ax


def plot_backtest_forecasts(result: Backtest, series: Hashable = None, *, ax: Axes | None = None) -> Axes:
    """The first forecaster's forecasts from the latest origins, up to 12, over what then happened."""
    _, rows = series_rows(result.forecasts, series)
    if "method" in rows:
        rows = rows[rows["method"] == result.summary.index[0]]
    ax = axes(ax, "" if rows["ds"].dtype.kind == "M" else "step", "value")
    for place, (_, part) in enumerate(list(rows.groupby("origin"))[-_MOST_ORIGINS:]):
        x = on_time_axis(ax, part["ds"])
        label, marker = None if place else "observed", "." if len(x) < 4 else ""
        ax.plot(x, part["y"], color=INK, lw=1.1, marker=marker, label=label, zorder=3)
        draw_fan(ax, x, part, is_labelled=not place)
    ax.margins(x=0.02)
    legend(ax, columns=4)
    return ax
