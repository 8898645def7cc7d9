"""Training curves that no sample could have given: a cell of -999, a spike, a dead scan."""

import numpy as np

from ..semimetrics.pretreatments import SHORTEST_CURVE, Axis
from ..semimetrics.projections import principal_axes
from .training import Training

_FEWEST_ROWS, _MOST_TEACHERS = 10, 300
_FAR = 10.0  # times the distance from the median curve that four curves in five stay within
_MOST_SHARE = 0.1
_KNOWN_AXES = 20


def without_wrecked_curves(training: Training, axis: Axis) -> Training:
    """One such curve would hold most of the variance, and so set the scale of every fit."""
    if training.samples.n_groups < _FEWEST_ROWS or len(axis) < SHORTEST_CURVE:
        return training
    curves, teachers = axis.take(training.curves), training.samples.sample(_MOST_TEACHERS)
    is_wrecked = (
        (np.ptp(curves, axis=1) == 0) | _alien(curves, teachers) | _alien(np.diff(curves, 2), teachers)
    )
    return training.without(is_wrecked) if is_wrecked.mean() <= _MOST_SHARE else training


def _alien(curves: np.ndarray, teachers: np.ndarray) -> np.ndarray:
    """Far from the rest, and mostly in a direction in which they do not vary. An extreme sample is only far."""
    median = np.median(curves[teachers], axis=0)
    deviations = curves - median
    squares = np.einsum("ip,ip->i", deviations, deviations)
    limit = _FAR**2 * np.quantile(squares, 0.8)
    is_far = (squares > limit) & (limit > 0)
    if is_far.any():
        ordinary = curves[teachers[~is_far[teachers]]]
        known = principal_axes(ordinary, min(_KNOWN_AXES, curves.shape[1] // 3))[1]
        is_far[is_far] = np.square(deviations[is_far] @ known).sum(axis=1) < 0.8 * squares[is_far]
    return is_far
