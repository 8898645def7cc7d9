"""One response of a model, or one series of a panel, by name; by default the first."""

from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from ..errors import CurvecastError, listing


def chosen(names: Sequence[Any], wanted: Hashable, kind: str) -> Any:
    if wanted is not None and wanted not in names:
        raise CurvecastError(f"There is no {kind} {wanted!r}: give one of {listing(map(repr, names))}.")
    return names[0] if wanted is None else wanted


def held_out_rows(model: Any, response: str | None, level: float | None = None) -> tuple[str, pd.DataFrame]:
    part, name = part_for(model, response)
    rows = part.held_out() if level is None else part.held_out(level)
    return name, rows[rows["response"] == name]


def part_for(model: Any, response: str | None) -> tuple[Any, str]:
    """The estimator that holds a response's fit, and the response's name."""
    if not hasattr(model, "response_names_"):
        raise CurvecastError(f"This plot needs a fitted curvecast regressor, not {model!r}: call fit first.")
    name = chosen(model.response_names_, response, "response")
    parts = getattr(model, "estimators_", [model])
    return next(part for part in parts if name in part.response_names_), name


def series_rows(frame: pd.DataFrame, series: Hashable) -> tuple[Hashable, pd.DataFrame]:
    """A lone series has the id None."""
    name = chosen(series_names(frame), series, "series")
    return name, frame if name is None else frame[frame["unique_id"] == name]


def series_names(frame: pd.DataFrame) -> list[Any]:
    return frame["unique_id"].unique().tolist() if "unique_id" in frame else [None]


def usual_horizon(frame: pd.DataFrame) -> int:
    """The number of steps of most series: forecast to one date, those that ended early have more."""
    return int(frame["unique_id"].value_counts().mode().min()) if "unique_id" in frame else len(frame)
