"""The look that all plots share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from .wording import shortened

# Apart for colour-blind readers too.
BLUE, ORANGE, GREY, PALE, INK = "#0b6bb0", "#d55e00", "#7b8591", "#c9cfd6", "#20262e"
CLASS_COLOURS = BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", INK
MOST_VECTOR_MARKS = 400  # more are drawn as pixels, to keep a page small


def axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """The given axes or those of a new pyplot figure, labelled."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(layout="constrained").add_subplot()
    ax.set_xlabel(literal(xlabel, 50))
    ax.set_ylabel(literal(ylabel, 50))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY)
    ax.grid(color="#eceff2", linewidth=0.8)
    ax.set_axisbelow(True)
    return ax


def literal(text: object, most: int = 40) -> str:
    """A user's text as a label: a pair of dollar signs would start a formula."""
    return shortened(text, most).replace("$", r"\$")


def legend(ax: Axes, columns: int = 3) -> None:
    """Above the axes, where it hides no data."""
    if ax.get_legend_handles_labels()[0]:
        spacing = {"borderaxespad": 0.2, "borderpad": 0, "columnspacing": 1.1, "handletextpad": 0.5}
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1.01)}
        ax.legend(ncols=columns, frameon=False, fontsize="small", handlelength=1.4, **spacing, **place)  # type: ignore[call-overload]


def draw_lines(ax: Axes, x: np.ndarray, rows: np.ndarray, **look: Any) -> LineCollection:
    lines = LineCollection([np.column_stack([x, row]) for row in rows], rasterized=rows.size > 5000, **look)
    ax.add_collection(lines)
    ax.margins(x=0.01)
    ax.autoscale_view()
    return lines


def evenly(count: int, most: int) -> np.ndarray:
    """At most so many of `count` positions, evenly spread, with the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def on_time_axis(ax: Axes, stamps: Any) -> np.ndarray:
    """Stamps as x values, on their own wall clock, with ticks that fit a narrow plot."""
    stamps = pd.Index(stamps)
    if not isinstance(stamps, pd.DatetimeIndex):
        whole_ticks(ax)
        return stamps.to_numpy()
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return stamps.tz_localize(None).to_numpy()


def whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def draw_fan(ax: Axes, x: Sequence | np.ndarray, frame: pd.DataFrame, is_labelled: bool = True) -> None:
    """A forecast frame's line and its intervals."""
    label = "forecast" if is_labelled else None
    ax.plot(x, frame["forecast"], color=BLUE, lw=1.8, marker="o" if len(x) < 4 else "", ms=4, label=label)
    levels = sorted((name[3:] for name in frame if name.startswith("lo-")), key=float)
    for level, alpha in zip(levels, np.linspace(0.24, 0.14, len(levels)), strict=True):
        bounds = frame[f"lo-{level}"], frame[f"hi-{level}"]
        look = {"color": BLUE, "alpha": alpha, "label": f"{level}%" if is_labelled else None}
        if len(x) == 1:
            ax.vlines(x, *bounds, lw=8, **look)
        else:
            ax.fill_between(x, *bounds, lw=0, rasterized=len(x) > 2000, **look)
