"""Checking the arguments of `fit` that have a value for each row: responses, weights, groups and censoring."""

from typing import Any

import numpy as np
import pandas as pd

from ..errors import CurvecastError
from .inputs import LARGEST_VALUE, Rows, as_floats, index_ids


def as_responses(y: Any, rows: Rows) -> np.ndarray:
    """y as floats, one row for each row of X; NaN marks a missing one."""
    responses = _as_numbers("y", y, rows, most_axes=2)
    huge = (np.abs(responses) >= LARGEST_VALUE).reshape(len(responses), -1).any(axis=1)
    if huge.any():
        raise CurvecastError(
            f"y is infinite in {rows.label(huge)}: mend it, or set it to NaN to leave the row out."
        )
    return responses


def as_weights(sample_weight: Any, rows: Rows) -> np.ndarray:
    if sample_weight is None:
        return np.ones(len(rows.values))
    weights = _as_numbers("sample_weight", sample_weight, rows)
    wrong = ~(np.isfinite(weights) & (weights >= 0))
    if wrong.any():
        raise CurvecastError(
            f"sample_weight is negative or not finite in {rows.label(wrong)}: use 0 to leave a row out."
        )
    if not weights.any():
        raise CurvecastError("Every sample weight is zero: at least two rows need a positive weight.")
    return weights / weights.max()


def as_flags(censored: Any, rows: Rows) -> np.ndarray:
    flags = _as_numbers("censored", censored, rows)
    wrong = ~np.isin(flags, (0, 1))
    if wrong.any():
        raise CurvecastError(
            f"censored is neither true nor false in {rows.label(wrong)}: give 1 where y is a lower bound."
        )
    return flags == 1


def as_group_codes(groups: Any, rows: Rows) -> np.ndarray | None:
    """Groups as integers. A row without a group is a group of its own."""
    if groups is None:
        return None
    labels = as_cells("groups", groups, rows)
    codes = pd.factorize(labels)[0]
    return np.where(codes < 0, len(codes) + np.arange(len(codes)), codes)


def as_cells(name: str, given: Any, rows: Rows, most_axes: int = 1) -> np.ndarray:
    """An argument as an array, with its rows checked against those of X."""
    if given is None:
        raise CurvecastError(
            "fit requires y to be passed, but the target y is None: give one response a row."
        )
    cells = (
        np.ma.filled(given.astype(float), np.nan)
        if isinstance(given, np.ma.MaskedArray)
        else np.asarray(given)
    )
    if cells.dtype.kind == "U" and isinstance(given, list | tuple):  # NumPy would spell a NaN among words
        cells = np.asarray(given, dtype=object)
    _check_shape(name, cells, rows, most_axes)
    ids = index_ids(given)
    if ids is not None and rows.ids is not None and list(ids) != list(rows.ids) and set(ids) == set(rows.ids):
        raise CurvecastError(
            f"X and {name} have the same index labels in different orders, and rows are paired by position: "
            f"pass {name}.loc[X.index], or {name}.to_numpy() if the positions are right."
        )
    if cells.dtype.kind == "c":
        raise CurvecastError(f"Complex data not supported: {name} must hold real numbers.")
    return cells


def _as_numbers(name: str, given: Any, rows: Rows, most_axes: int = 1) -> np.ndarray:
    cells = as_cells(name, given, rows, most_axes)
    if cells.dtype.kind in "fiub":
        return np.array(cells, dtype=float, order="C")
    columns = [
        as_floats(name, pd.Series(column, dtype=object), rows) for column in cells.reshape(len(cells), -1).T
    ]
    return np.column_stack(columns).reshape(cells.shape)


def _check_shape(name: str, cells: np.ndarray, rows: Rows, most_axes: int) -> None:
    if not 1 <= cells.ndim <= most_axes or len(cells) != len(rows.values) or not cells.size:
        raise CurvecastError(
            f"X has {len(rows.values)} rows but {name} has shape {cells.shape}: give one value of {name} for each row."
        )
