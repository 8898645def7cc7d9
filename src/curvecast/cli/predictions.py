"""The table that `predict` writes: a row a sample."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from .._checks import check_count, check_level
from ..errors import CurvecastError, listing, warn
from ..estimators.inputs import Rows
from ..io.names import quoted
from ..lab.validating import NONE_OF_THESE
from ..report.wording import USUAL_LEVEL

Columns = Iterator[tuple[str, Any]]


def prediction_table(
    model: Any,
    X: pd.DataFrame,
    levels: list[float] | None,
    distribution: dict[str, list[float]],
    nearest: int | None,
) -> pd.DataFrame:
    """With no `levels`, the usual interval is given where the model has enough rows for it."""
    for level in levels or []:
        check_level(level)
    if nearest is not None:
        check_count("--nearest", nearest)
    columns: list[tuple[str, Any]] = [(X.index.name, X.index)]
    rows = model.prepare(X)
    if model.kind == "classifier":
        columns += _classes(model, rows, levels)
    else:
        columns += _numbers(model, rows, levels, distribution)
    _warn_of_new_categories(model, rows)
    columns += _flags(model, rows)
    if nearest is not None:
        columns += _nearest(model, rows, nearest)
    table: dict[str, Any] = {}
    for name, values in columns:
        while name in table:  # a target may itself be called "novelty"
            name += "_"
        table[name] = values
    return pd.DataFrame(table)


def _numbers(
    model: Any, X: Rows, levels: list[float] | None, distribution: dict[str, list[float]]
) -> Columns:
    model.predict(X)  # the whole model warns, once, of what any response doubts
    # Responses that were fitted one by one have their own rows, so one may lack an interval that another has.
    for part in getattr(model, "estimators_", [model]):
        of_part = [("", part.predict(X)), *_intervals(part, X, levels), *_distribution(part, X, distribution)]
        for place, response in enumerate(part.response_names_):
            for ending, values in of_part:
                yield response + ending, values.reshape(len(values), -1)[:, place]


def _classes(model: Any, X: Rows, levels: list[float] | None) -> Columns:
    name, classes, predicted = model.response_names_[0], model.classes_, model.predict(X)
    if len(classes) == 1:  # a check of authenticity, whose whole answer is the flag
        if levels:
            raise CurvecastError("--level has no effect on a model of one class: leave it out.")
        yield name, np.where(model.diagnose(X)["unusual"], NONE_OF_THESE, predicted.astype(object))
        return
    yield name, predicted
    for label, probabilities in zip(classes, model.predict_proba(X).T, strict=True):
        yield f"{name}-probability-{label}", probabilities
    for level in levels or [USUAL_LEVEL]:
        try:
            sets = model.predict_set(X, level)
        except CurvecastError as error:
            if levels:
                raise
            warn(f"No sets of classes. {error}")
        else:
            yield (
                f"{name}-set-{level:.10g}",
                [" | ".join(map(str, classes[row])) or NONE_OF_THESE for row in sets],
            )


def _intervals(model: Any, X: Rows, levels: list[float] | None) -> Columns:
    for level in levels or [USUAL_LEVEL]:
        try:
            bounds = model.predict_interval(X, level)
        except CurvecastError as error:
            if levels:
                raise
            warn(f"No interval for {listing(model.response_names_)}. {error}")
        else:
            yield f"-lo-{level:.10g}", bounds[..., 0]
            yield f"-hi-{level:.10g}", bounds[..., 1]


def _distribution(model: Any, X: Rows, asked: dict[str, list[float]]) -> Columns:
    for name, points in asked.items():
        values = getattr(model, f"predict_{name}")(X, points)
        for place, point in enumerate(points):
            yield f"-{name.removesuffix('s')}-{point:.10g}", values[..., place]


def _warn_of_new_categories(model: Any, X: Rows) -> None:
    """Often a slip of the keyboard, which the model would take for one more category."""
    schema = model.fit_.schema
    if schema.levels:
        for place, levels in schema.levels.items():
            if len(ids := X.index[X.values[:, place] < 0]):
                name = schema.columns.names[place]
                warn(
                    f"For {listing(ids)}, {name!r} is none of {quoted(levels)}, so it matches no training row."
                )


def _flags(model: Any, X: Rows) -> Columns:
    try:
        diagnosis = model.diagnose(X)
    except CurvecastError as error:
        warn(f"No flag for unusual curves. {error}")
        return
    for name in ("unusual", "novelty", "reason"):
        yield name, diagnosis[name].to_numpy()


def _nearest(model: Any, X: Rows, count: int) -> Columns:
    for (response, rank), rows in model.nearest(X, count).groupby(["response", "rank"], sort=False):
        for name in ("id", "distance", "measured"):
            yield f"{response}-nearest-{rank}-{name}", np.asarray(rows[name])
