"""Training rows that deserve a second look."""

import numpy as np

from ..metrics import MAD_OF_NORMAL
from ..models import Training
from ..semimetrics.projections import principal_axes
from .intervals import ErrorScale

# Times the median and the 90% quantile of error over expected error. For normal errors both are 3.4 standard
# deviations; the second keeps the list short where large errors are usual.
_ODD_RESPONSE = np.array([[5.0], [2.05]])
_GROSS_ERROR = 6.0  # standard deviations of the usual errors
_DECILE_OF_NORMAL = 1.645
_LARGEST_ODD_SHARE = 0.2
_FAR, _CLEAR_GAP = 8.0, 5.0  # in robust standard deviations
_COMPONENTS, _MOST_ROWS = 6, 600


def odd_responses(scale: ErrorScale, held_out: np.ndarray, training: Training) -> np.ndarray:
    """Which reference values lie far from their held-out predictions, as (rows, responses)."""
    errors = training.responses - held_out
    if training.has_batches:  # a bias that a whole batch shares is no fault of one row
        for batch in range(training.holdout.n_groups):
            rows = training.holdout.groups == batch
            errors[rows] -= np.median(errors[rows], axis=0)
    ratios = np.abs(errors) / scale.expected
    is_real = np.abs(errors) > 1e-9 * np.abs(training.responses).max(axis=0)
    return is_real & (ratios > (np.quantile(ratios, [0.5, 0.9], axis=0) * _ODD_RESPONSE).max(axis=0))


def _bulk(responses: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The outer deciles of each column's distinct values, so that a code counts once however often it stands."""
    distinct = [np.unique(column) for column in responses.T]
    low = [np.quantile(values, 0.1, method="higher") for values in distinct]
    high = [np.quantile(values, 0.9, method="lower") for values in distinct]
    return np.array(low), np.array(high)


def far_responses(responses: np.ndarray) -> np.ndarray:
    """Which values lie farther outside the bulk than that is wide. It needs no fit."""
    low, high = _bulk(responses)
    return (np.abs(responses - np.clip(responses, low, high)) > high - low) & (high > low)


def gross_errors(held_out: np.ndarray, training: Training) -> np.ndarray:
    """Which rows are missed by more than the bulk of the responses is wide, and by far more than others are."""
    responses = training.responses
    errors = np.abs(responses - held_out)
    middle, decile = np.quantile(errors, [0.5, 0.9], axis=0, method="lower")
    usual = np.maximum(middle / MAD_OF_NORMAL, decile / _DECILE_OF_NORMAL)
    low, high = _bulk(responses)
    width = high - low
    is_gross = (errors > _GROSS_ERROR * usual) & (errors > width) & (width > 0)
    # A wrong value drags its neighbours' predictions along, and spoils the errors by which it would be judged.
    is_hopeless = far_responses(responses) & (errors > _GROSS_ERROR * width)
    is_dragged = far_responses(held_out) & ~far_responses(responses) & is_hopeless.any(axis=0)
    return (is_gross & ~is_dragged) | is_hopeless


def odd_clusters(curves: np.ndarray) -> np.ndarray:
    """Which curves belong to a small group that a clear gap parts from all others, in some direction.

    Such curves vouch for each other when they are held out one at a time.
    """
    is_odd = np.zeros(len(curves), bool)
    if len(curves) < 15:
        return is_odd
    centred = curves - curves.mean(axis=0)
    by_size = np.argsort(np.einsum("ij,ij->i", centred, centred))
    farthest_first, step = by_size[::-1], 1 + len(curves) // _MOST_ROWS
    teachers = farthest_first[::step]
    points = centred @ principal_axes(centred[teachers], min(_COMPONENTS, len(curves) // 5))[1]
    for scores in _lopsided_scores(points).T:
        outward = scores - np.median(scores)
        spread = np.median(np.abs(outward)) / MAD_OF_NORMAL
        tail = np.sort(outward)[-1 - int(_LARGEST_ODD_SHARE * len(curves)) :]
        is_start = (np.diff(tail) > _CLEAR_GAP * spread) & (tail[1:] > _FAR * spread)
        if spread > 1e-6 and is_start.any():
            is_odd |= outward >= tail[1:][is_start].min()
    return is_odd


def _lopsided_scores(points: np.ndarray) -> np.ndarray:
    """Unit-variance scores along each axis, both ways, and along the most skewed direction near each."""
    white = points / points.std(axis=0)
    directions = axes = np.hstack([np.eye(points.shape[1]), -np.eye(points.shape[1])])
    for _ in range(20):
        directions = white.T @ (white @ directions) ** 2
        directions /= np.linalg.norm(directions, axis=0) + 1e-300
    return white @ np.hstack([axes, directions])
