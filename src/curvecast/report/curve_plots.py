"""Plots along the curves' own axis."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..errors import CurvecastError
from ..estimators.inputs import Schema
from ..semimetrics import L2
from .choosing import chosen, held_out_rows, part_for
from .style import BLUE, CLASS_COLOURS, GREY, INK, ORANGE, PALE, axes, draw_lines, evenly, legend, literal
from .tables import worst_first

MOST_CURVES = 300
_MOST_SUSPECTS = 20  # of each kind
X_LABEL = "wavelength or position"


def plot_curves(X: Any, y: Any = None, *, grid: Any = None, ax: Axes | None = None) -> Axes:
    """Curves, one a row, coloured by the response y. Of many, 300 are drawn, evenly through the range of y."""
    x, curves = ascending(X, grid)
    if y is None:
        ax = axes(ax, X_LABEL, "value")
        draw_lines(ax, x, curves[evenly(len(curves), MOST_CURVES)], color=BLUE, lw=0.7, alpha=0.5)
        return ax
    values = pd.DataFrame(y).to_numpy(dtype=float, na_value=np.nan)
    if values.shape != (len(curves), 1):
        raise CurvecastError(
            f"X has {len(curves)} curves but y has shape {np.shape(y)}: give one value a curve."
        )
    values = values[:, 0]
    order = np.argsort(values)[: np.isfinite(values).sum()]  # NaN sorts last
    # In the rows' own order, so that no end of the range covers the other.
    drawn = np.sort(order[evenly(len(order), MOST_CURVES)])
    ax = axes(ax, X_LABEL, "value")
    lines = draw_lines(ax, x, curves[drawn], array=values[drawn], cmap="viridis", lw=0.7)
    bar = ax.figure.colorbar(lines, ax=ax, label=literal(getattr(y, "name", None) or "response"), pad=0.02)
    bar.outline.set_visible(False)
    return ax


def plot_suspects(model: Any, X: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The suspect rows among the other curves of X, the table that the model was fitted on."""
    _, rows = held_out_rows(model, response)
    if rows["position"].max() >= len(X):
        raise CurvecastError(f"X has only {len(X)} rows: give the table that the model was fitted on.")
    x, curves = ascending(*curve_of(model, X))
    ax = axes(ax, X_LABEL, "value")
    ordinary = rows["position"][~rows["odd_curve"] & ~rows["odd_response"]].to_numpy()
    draw_lines(
        ax, x, curves[ordinary[evenly(len(ordinary), MOST_CURVES)]], color=PALE, lw=0.6, label="ordinary"
    )
    for flag, label, look in [
        ("odd_response", "odd reference value", {"color": ORANGE}),
        ("odd_curve", "odd curve", {"color": INK, "linestyle": "dashed"}),
    ]:
        if len(odd := worst_first(rows[rows[flag]])["position"].to_numpy()[:_MOST_SUSPECTS]):
            draw_lines(ax, x, curves[odd], lw=1.1, label=label, **look)
    legend(ax)
    return ax


def plot_coefficient(model: Any, response: str | None = None, *, ax: Axes | None = None) -> Axes:
    """The coefficient function of a `FunctionalLinearRegressor`, or the regression vector of a `PLSRegressor`."""
    part, name = part_for(model, response)
    if not hasattr(part, "coef_"):
        raise CurvecastError(
            f"{type(model).__name__} has no coefficient function: use FunctionalLinearRegressor or PLSRegressor."
        )
    ax = axes(ax, X_LABEL, f"coefficient for {name}")
    ax.axhline(0, color=GREY, lw=0.8)
    grid = part.fit_.schema.columns.curve_grid()
    # The functional linear model has its coefficients in ascending order already.
    order = slice(None) if hasattr(part, "grid_") else np.argsort(grid)
    ax.plot(np.sort(grid), np.ravel(part.coef_)[order], color=BLUE, lw=1.2)
    return ax


def plot_importance(model: Any, response: Any = None, *, ax: Axes | None = None) -> Axes:
    """Each wavelength's share in the predictions, over the mean spectrum. For a classifier, `response` is a class;
    by default, all classes are averaged."""
    if getattr(model, "kind", None) == "classifier":
        by_class = model.importance()
        shares = (
            by_class.mean(axis=1)
            if response is None
            else by_class[chosen(list(by_class), str(response), "class")]
        )
        part, name = model, model.response_names_[0] if response is None else response
    else:
        part, name = part_for(model, response)
        shares = part.importance()[name]
    order = np.argsort(shares.index)
    x, heights = shares.index.to_numpy()[order], shares.to_numpy()[order] * len(shares)
    mean = part.fit_.parts[0].training.curves.mean(axis=0)[order]
    top = heights.max() or 1.0
    ax = axes(ax, X_LABEL, f"importance for {name} (1 is even)")
    ax.fill_between(x, heights, color=BLUE, alpha=0.55, lw=0, label="importance")
    ax.plot(
        x, top * (mean - mean.min()) / (np.ptp(mean) or 1.0), color=INK, lw=1, label="mean spectrum, rescaled"
    )
    ax.set_ylim(0, 1.04 * top)
    ax.margins(x=0.01)
    legend(ax)
    return ax


def plot_classes(X: Any, y: Any, *, grid: Any = None, ax: Axes | None = None) -> Axes:
    """Each class's mean curve, in a band that holds 80% of its curves. Of many classes, the largest are drawn."""
    x, curves = ascending(X, grid)
    labels = pd.Series(np.asarray(y, dtype=object))
    if len(labels) != len(curves):
        raise CurvecastError(f"X has {len(curves)} curves but y has {len(labels)} classes: give one a curve.")
    ax = axes(ax, X_LABEL, "value")
    for label, colour in zip(labels.value_counts().index, CLASS_COLOURS, strict=False):
        own = curves[labels == label]
        ax.fill_between(x, *np.quantile(own, [0.1, 0.9], axis=0), color=colour, alpha=0.15, lw=0)
        # A leading underscore would keep a label out of the legend.
        ax.plot(x, own.mean(axis=0), color=colour, lw=1.3, label=f"\u200b{literal(label, 16)}")
    ax.margins(x=0.01)
    legend(ax)
    return ax


def has_curve(model: Any) -> bool:
    return bool(model.fit_.schema.curves) and not model.fit_.schema.is_precomputed


def curve_of(model: Any, X: Any) -> tuple[pd.DataFrame, np.ndarray]:
    """The (first) curve in a model's training table, and its grid."""
    if not has_curve(model):
        raise CurvecastError("This model was fitted on a table or on distances, so it has no curves to draw.")
    positions = model.fit_.schema.curves[0]
    table = pd.DataFrame(X.to_pandas() if hasattr(X, "to_pandas") else X)
    return table.iloc[:, positions], model.fit_.schema.columns.take(positions).curve_grid()


def ascending(X: Any, grid: Any) -> tuple[np.ndarray, np.ndarray]:
    schema, rows = Schema.learn(X, grid, [L2()])
    x = schema.columns.curve_grid()
    order = np.argsort(x)
    return x[order], rows.values if (np.diff(x) > 0).all() else rows.values[:, order]
