"""Plots of a fitted regressor's held-out predictions, and of how it was chosen."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from ..errors import CurvecastError
from .choosing import held_out_rows, part_for
from .style import BLUE, GREY, INK, MOST_VECTOR_MARKS, ORANGE, axes, draw_lines, evenly, legend, literal
from .wording import USUAL_LEVEL, rounded

_MOST_MEMBERS = 6
_MOST_NAMED_CLASSES = 15
_TUNED = {
    "n_neighbors": "neighbours",
    "bandwidth": "bandwidth",
    "penalty": "roughness penalty",
    "n_components": "components",
    "rank": "rank",
    "ridge": "ridge",
    "pretreatment": "pre-treatment",
}


def plot_predictions(
    model: Any, response: str | None = None, *, level: float | None = USUAL_LEVEL, ax: Axes | None = None
) -> Axes:
    """Each training row's held-out prediction against its measured value, with intervals unless level is None."""
    name, rows = _number_rows(model, response, level)
    ax = axes(ax, f"measured {name}", f"predicted {name}")
    ax.axline((rows["measured"].iloc[0],) * 2, slope=1, color=GREY, lw=0.8)
    _scatter(ax, rows, rows["measured"], rows["predicted"])
    if level is not None:
        some = rows.sort_values("measured").iloc[evenly(len(rows), MOST_VECTOR_MARKS)]
        label = f"{level:g}% interval"
        ax.vlines(
            some["measured"], some["lo"], some["hi"], color=BLUE, alpha=0.3, lw=1, label=label, zorder=1
        )
    legend(ax)
    return ax


def plot_residuals(model: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """Held-out errors against the prediction. A trend or a funnel shows where the model is weak."""
    name, rows = _number_rows(model, response)
    ax = axes(ax, f"predicted {name}", "predicted − measured")
    ax.axhline(0, color=GREY, lw=0.8)
    _scatter(ax, rows, rows["predicted"], rows["predicted"] - rows["measured"])
    legend(ax)
    return ax


def _number_rows(model: Any, response: str | None, level: float | None = None) -> tuple[str, pd.DataFrame]:
    """Without the rows that were set aside: one value of -999 would squeeze all others into a corner."""
    if getattr(model, "kind", None) == "classifier":
        raise CurvecastError(
            "This plot is of numbers, and a classifier predicts classes: use plot_confusion."
        )
    name, rows = held_out_rows(model, response, level)
    return name, rows[~rows["set_aside"]]


def plot_confusion(counts: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A classifier's `confusion()`, or a validation's. The shade is a cell's share of its measured class."""
    ax = axes(ax, "predicted", "measured")
    shares = counts.to_numpy() / counts.to_numpy().sum(axis=1, keepdims=True).clip(1)
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1.15, aspect="auto", interpolation="nearest")
    ax.grid(False)
    if max(counts.shape) > _MOST_NAMED_CLASSES:
        ax.set(xticks=[], yticks=[])
        return ax
    is_crowded = counts.shape[1] * max(len(literal(label, 16)) for label in counts.columns) > 36
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    ax.set_xticks(range(counts.shape[1]), [literal(label, 16) for label in counts.columns], **slant)
    ax.set_yticks(range(counts.shape[0]), [literal(label, 16) for label in counts.index])
    for row, column in np.argwhere(shares):
        colour = "white" if shares[row, column] > 0.6 else INK
        ax.text(
            column, row, f"{counts.iat[row, column]:,}", ha="center", va="center", color=colour, size="small"
        )
    return ax


def _scatter(ax: Axes, rows: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    is_odd, is_dense = rows["odd_curve"] | rows["odd_response"], len(rows) > MOST_VECTOR_MARKS
    size, alpha = (4, 0.35) if len(rows) > 2000 else (14, 0.75)
    look: dict[str, Any] = {"linewidths": 0, "rasterized": is_dense, "zorder": 2}
    ax.scatter(x[~is_odd], y[~is_odd], size, BLUE, alpha=alpha, label="held-out sample", **look)
    if is_odd.any():
        ax.scatter(x[is_odd], y[is_odd], 1.4 * size, ORANGE, marker="D", label="suspect", **look)


def plot_comparison(model: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The share of samples within each error, for an `AutoCurveRegressor` and for tuned PLS."""
    name, rows = _number_rows(model, response)
    if "pls" not in rows:
        raise CurvecastError(f"{type(model).__name__} is not compared with PLS: fit an AutoCurveRegressor.")
    scores = model.summary().loc[name]
    ax = axes(ax, f"absolute error in {name}", "samples within that error")
    for label, column, rmse, colour in [
        ("curvecast", "predicted", "rmse", BLUE),
        ("PLS", "pls", "pls_rmse", GREY),
    ]:
        errors = (rows[column] - rows["measured"]).abs()[rows["pls"].notna()]  # not those set aside
        ax.ecdf(errors, color=colour, lw=1.8, label=f"{label}, RMSE {rounded(scores[rmse])}")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, None), ylim=(0, 1.02))
    legend(ax)
    return ax


def plot_selection(model: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The score of each candidate; for an `AutoCurveRegressor`, the weights of the members that it combines."""
    part, name = part_for(model, response)
    column = part.response_names_.index(name)
    results = {key: np.asarray(values) for key, values in part.cv_results_.items()}
    table = pd.DataFrame(
        {key: cells[:, column] if cells.ndim == 2 else cells for key, cells in results.items()}
    )
    return _members(table, ax) if "weight" in table else _candidates(table, ax)


def _candidates(table: pd.DataFrame, ax: Axes | None) -> Axes:
    tuned = [name for name in _TUNED if name in table]
    varied = [name for name in tuned if table[name].nunique() > 1] or [
        name for name in tuned if name != "pretreatment"
    ][-1:]
    if varied == ["pretreatment"]:
        varied = ["n_components", *varied]
    along = varied[0]
    ax = axes(ax, _TUNED[along], "score (lower is better)")
    table = table[np.isfinite(table["score"])].replace(
        {"rank": {np.inf: 1.0}}
    )  # all components: a share of 1
    best = table.groupby(along)["score"].min()
    ax.plot(
        best.index, best, color=BLUE, marker="o", ms=3, label="best setting" if varied[1:] else "candidates"
    )
    if len(best):
        ax.plot(best.idxmin(), best.min(), "o", ms=10, mfc="none", mec=ORANGE, mew=1.8, label="lowest")
    _scale(ax, "x", best.index.to_numpy())
    _scale(ax, "y", table["score"].to_numpy())
    if varied[1:]:
        each = table.pivot_table("score", varied[1:], along)
        label = f"each {' and '.join(varied[1:])}"
        draw_lines(
            ax,
            each.columns.to_numpy(),
            each.to_numpy(),
            color=GREY,
            alpha=0.45,
            lw=0.7,
            label=label,
            zorder=1,
        )
        ax.margins(x=0.05)
    legend(ax)
    return ax


def _scale(ax: Axes, side: str, values: np.ndarray) -> None:
    """Logarithmic, if the values span more than a decade."""
    if len(values) and 0 < 10 * values.min() < values.max():
        ax.set(**{f"{side}scale": "log"})
        axis = ax.xaxis if side == "x" else ax.yaxis
        if values.max() < 300 * values.min():
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axis.set_minor_formatter(NullFormatter())


def _members(table: pd.DataFrame, ax: Axes | None) -> Axes:
    used = table[table["weight"] > 0]
    heaviest = used.nlargest(_MOST_MEMBERS, "weight")
    ax = axes(ax, f"weight: the heaviest {len(heaviest)} of {len(used)} used, {len(table)} tried", "")
    ax.barh(range(len(heaviest)), heaviest["weight"], height=0.2, color=BLUE)
    # Names above the bars leave the whole width to them, on a phone too.
    for place, member in enumerate(heaviest.itertuples()):
        words = f"{literal(f'{member.fit}: {member.view}', 64)}\n{literal(member.setting, 64)}"
        ax.annotate(
            words, (0, place - 0.1), (4, 1), textcoords="offset points", va="bottom", size="small", color=INK
        )
    ax.set(yticks=[], ylim=(_MOST_MEMBERS - 0.7, -0.9))
    ax.grid(False)
    ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return ax
