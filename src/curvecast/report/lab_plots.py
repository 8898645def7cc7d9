"""Plots of an inspection, a selection, a validation and a transfer."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..errors import CurvecastError
from .choosing import chosen
from .curve_plots import MOST_CURVES, X_LABEL, ascending
from .style import BLUE, GREY, INK, MOST_VECTOR_MARKS, ORANGE, PALE, axes, draw_lines, evenly, legend, literal

_MOST_NAMES = 6
_NAME_SIZE = 0.18, 0.07
_MOST_RANKS = 20
_MOST_BATCHES = 20


def plot_odd_curves(inspection: Any, *, ax: Axes | None = None) -> Axes:
    """An inspection's curves, with the odd ones marked. The scale is that of the ordinary ones."""
    x, curves = _whole_curves(inspection)
    is_odd = inspection.samples["odd"].to_numpy()
    ordinary, odd = curves[~is_odd], curves[is_odd & ~np.isnan(curves).all(axis=1)]
    ax = axes(ax, X_LABEL, "value")
    draw_lines(
        ax, x, ordinary[evenly(len(ordinary), MOST_CURVES)], color=BLUE, lw=0.6, alpha=0.45, label="ordinary"
    )
    if len(odd):
        draw_lines(ax, x, odd[evenly(len(odd), 40)], color=ORANGE, lw=1, label="odd")
        _keep_near(ax, ordinary, odd)
    legend(ax)
    return ax


def _whole_curves(inspection: Any) -> tuple[np.ndarray, np.ndarray]:
    """Ascending, and broken off at the gaps in the axis."""
    breaks = [(low + high) / 2 for low, high in inspection.grid_gaps]
    curves = inspection.curves.reindex(columns=np.sort([*inspection.curves.columns, *breaks]))
    return curves.columns.to_numpy(), curves.to_numpy()


def plot_scores(inspection: Any, picks: Any = None, *, ax: Axes | None = None) -> Axes:
    """An inspection's first two components. `picks`, as `select_samples` gives them, are numbered by rank.

    Odd curves that lie very far out are drawn at the edge, so that the others stay apart.
    """
    samples, shares = inspection.samples, [*inspection.explained, 0, 0]
    scores = samples.reindex(columns=["pc1", "pc2"], fill_value=0.0).to_numpy()
    low, high = scores[~samples["odd"]].min(axis=0), scores[~samples["odd"]].max(axis=0)
    places = scores.clip(low - 2 * (high - low), high + 2 * (high - low))
    ax = axes(ax, f"component 1 ({shares[0]:.1%})", f"component 2 ({shares[1]:.1%})")
    is_moved = (np.abs(places - scores) > 0).any(axis=1)
    _scatter_samples(ax, places, samples["odd"].to_numpy(), is_moved, BLUE if picks is None else PALE)
    if picks is None:
        _name_oddest(ax, places, samples)
    else:
        ax.scatter(places[picks, 0], places[picks, 1], s=24, c=BLUE, linewidths=0, label="selected", zorder=3)
        for rank, pick in enumerate(picks[:_MOST_RANKS], start=1):
            _name(ax, str(rank), places[pick])
    legend(ax)
    return ax


def plot_distances(inspection: Any, *, ax: Axes | None = None) -> Axes:
    """Each curve's distance within the main components (Mahalanobis), and from them (what they leave unexplained)."""
    samples = inspection.samples
    places, is_odd = samples[["score_distance", "residual_distance"]].to_numpy(), samples["odd"].to_numpy()
    ax = axes(ax, "distance within the main components", "distance from them")
    _scatter_samples(ax, places, is_odd, np.zeros(len(places), bool), BLUE)
    for side, values in zip("xy", places.T, strict=True):
        is_wide = np.nanmax(values) > 5 * values[~is_odd].max() and np.nanmin(values) > 0
        ax.set(**{f"{side}scale": "log"} if is_wide else {f"{side}lim": (0, None)})
    _name_oddest(ax, places, samples)
    legend(ax)
    return ax


def _scatter_samples(
    ax: Axes, places: np.ndarray, is_odd: np.ndarray, is_moved: np.ndarray, colour: str
) -> None:
    look: dict[str, Any] = {"linewidths": 0, "rasterized": len(places) > MOST_VECTOR_MARKS}
    size, is_drawn = 4 if len(places) > 2000 else 14, is_odd & ~np.isnan(places[:, 0])
    ax.scatter(places[~is_odd, 0], places[~is_odd, 1], s=size, c=colour, alpha=0.75, label="ordinary", **look)
    for rows, marker, label in [(is_drawn & ~is_moved, "D", "odd"), (is_moved, "X", "odd, off the scale")]:
        if rows.any():
            ax.scatter(places[rows, 0], places[rows, 1], s=30, c=ORANGE, marker=marker, label=label, **look)


def _name_oddest(ax: Axes, places: np.ndarray, samples: pd.DataFrame) -> None:
    """As many as find room."""
    odd = np.flatnonzero(samples["odd"] & samples["novelty"].notna())
    shares, named = _as_shares(ax, places), list[int]()
    for row in odd[np.argsort(-samples["novelty"].to_numpy()[odd])][:_MOST_NAMES]:
        if not (np.abs(shares[named] - shares[row]) < _NAME_SIZE).all(axis=1).any():
            named.append(row)
            _name(ax, literal(samples.index[row], 14), places[row])


def _as_shares(ax: Axes, places: np.ndarray) -> np.ndarray:
    """Of the axes' width and height."""
    ax.autoscale_view()
    return (ax.transScale + ax.transLimits).transform(places)


def _keep_near(ax: Axes, ordinary: np.ndarray, odd: np.ndarray) -> None:
    low, high = np.nanmin(ordinary), np.nanmax(ordinary)
    reach = high - low
    if reach and (np.nanmin(odd) < low - reach or np.nanmax(odd) > high + reach):
        near = odd[(odd >= low - reach) & (odd <= high + reach)]
        ax.set_ylim(near.min(initial=low) - reach / 10, near.max(initial=high) + reach / 10)


def _name(ax: Axes, words: str, place: np.ndarray) -> None:
    offset, side = (-5, "right") if _as_shares(ax, place)[0] > 0.5 else (5, "left")
    ax.annotate(
        words, tuple(place), (offset, 2), textcoords="offset points", ha=side, size="small", color=INK
    )


def plot_validation(result: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A validation's predictions against the measured values, with their intervals."""
    name, rows = _rows_of(result, response)
    ax = axes(ax, f"measured {name}", f"predicted {name}")
    ax.axline((rows["measured"].iloc[0],) * 2, slope=1, color=GREY, lw=0.8)
    _scatter_flagged(ax, rows, rows["measured"], rows["predicted"])
    some = rows.dropna(subset="lo").sort_values("measured")
    if len(some := some[~some["unusual"]]):
        some, label = some.iloc[evenly(len(some), MOST_VECTOR_MARKS)], f"{result.level:g}% interval"
        ax.vlines(
            some["measured"], some["lo"], some["hi"], color=BLUE, alpha=0.3, lw=1, label=label, zorder=1
        )
    legend(ax)
    return ax


def plot_validation_errors(result: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """A validation's errors in the rows' order, or by batch if batches were named, beside the stated error."""
    name, rows = _rows_of(result, response)
    scores, x = result.summary.loc[name], rows["position"] + 1
    is_by_batch = "batch" in rows and rows["batch"].nunique() <= _MOST_BATCHES
    ax = axes(ax, "batch" if is_by_batch else "row", "predicted − measured")
    if is_by_batch:
        codes, batches = pd.factorize(rows["batch"])
        x = codes + 0.6 * rows.groupby(codes)["position"].rank(pct=True) - 0.3
        labels = [literal(batch, 12) for batch in batches]
        ax.set_xticks(range(len(batches)), labels, rotation=90 if len("".join(labels)) > 32 else 0)
    stated = scores["stated_rmse"]
    ax.axhspan(-2 * stated, 2 * stated, color=PALE, alpha=0.4, lw=0, label="± twice the stated error")
    ax.axhline(0, color=GREY, lw=0.8)
    ax.axhline(scores["bias"], color=INK, lw=1, ls="dashed", label="bias")
    _scatter_flagged(ax, rows, x, rows["error"])
    legend(ax, columns=2 if rows["unusual"].any() else 3)
    return ax


def _rows_of(result: Any, response: str | None) -> tuple[str, pd.DataFrame]:
    if result.model.kind == "classifier":
        raise CurvecastError(
            "This plot is of numbers, and a classifier predicts classes: use plot_confusion."
        )
    name = chosen(list(result.summary.index), response, "response")
    return name, result.predictions[result.predictions["response"] == name]


def _scatter_flagged(ax: Axes, rows: pd.DataFrame, x: pd.Series, y: pd.Series) -> None:
    size, is_flagged = 4 if len(rows) > 2000 else 14, rows["unusual"]
    look: dict[str, Any] = {"linewidths": 0, "rasterized": len(rows) > MOST_VECTOR_MARKS, "zorder": 2}
    if not is_flagged.all():
        ax.scatter(x[~is_flagged], y[~is_flagged], size, BLUE, alpha=0.75, label="sample", **look)
    if is_flagged.any():
        ax.scatter(x[is_flagged], y[is_flagged], 1.4 * size, ORANGE, marker="D", label="flagged", **look)


def plot_standards(old: Any, new: Any, *, ax: Axes | None = None) -> Axes:
    """A transfer's standards, as each instrument scanned them."""
    ax = axes(ax, X_LABEL, "value")
    for scans, colour, label in [(old, GREY, "old instrument"), (new, BLUE, "new instrument")]:
        x, curves = ascending(scans, None)
        draw_lines(ax, x, curves[evenly(len(curves), MOST_CURVES)], color=colour, lw=0.8, label=label)
    legend(ax)
    return ax
