"""What the models of spectra share: the wavelengths that they read, and how they judge curves to be near."""

from typing import Any

import numpy as np

from ..errors import CurvecastError
from ..semimetrics import PCA
from ..semimetrics.pretreatments import Axis, Treated, View
from .fit import Embedding
from .training import Training

_MOST_FOR_WHOLE_CURVES, _SCORES = 500, 50


def checked_ranges(ranges: Any) -> np.ndarray | None:
    """Pairs of wavelengths as (ranges, 2), each ascending. One pair may stand alone."""
    if ranges is None:
        return None
    try:
        pairs = np.array(ranges, dtype=float, ndmin=2)
    except (TypeError, ValueError):
        pairs = np.empty(0)
    if pairs.shape[1:] != (2,) or not len(pairs) or np.isnan(pairs).any():
        raise CurvecastError(f"ranges must be pairs of wavelengths, such as [(950, 1500)]; got {ranges!r}.")
    return np.sort(pairs, axis=1)


def axis_within(ranges: np.ndarray | None, training: Training, most_points: int | None = None) -> Axis:
    grid = training.columns.curve_grid()
    if ranges is None:
        return Axis.of(grid, None, most_points)
    is_inside = (ranges[:, :1] <= grid) & (grid <= ranges[:, 1:])
    for low, high in ranges[~is_inside.any(axis=1)]:
        raise CurvecastError(
            f"No point lies from {low:g} to {high:g}: give ranges within the grid, which runs from "
            f"{grid.min():g} to {grid.max():g}. It comes from the columns' names, or from grid=."
        )
    return Axis.of(grid, np.logical_or.reduce(is_inside), most_points)


def embedding_in(view: View, training: Training) -> Embedding:
    """The distance in a view. It has not seen the responses, so training curves lie as new ones will."""
    if len(training) <= _MOST_FOR_WHOLE_CURVES:
        return Embedding.of(Treated(view), training)
    rows = training.samples.sample(_MOST_FOR_WHOLE_CURVES)
    return Embedding.of(PCA(_SCORES, base=Treated(view)), training, rows)
