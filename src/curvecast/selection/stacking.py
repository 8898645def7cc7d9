"""Weights for an average of models, from their held-out errors."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

_CAUTION = 25.0
_MOST_STRETCH = 1.2
_HARD_ROW = 2.0  # times the median row's error
_SMALLEST_WEIGHT = 0.01  # as a share of the largest


def stacking_weights(errors: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Non-negative weights that sum to 1, from `errors` as (rows, models) and the rows' weights.

    They minimise the average's squared error, plus a penalty on each model's squared weight that grows with its
    own error. The penalty spreads the weight over all good models, and fades as rows grow. Rows that every good
    model misses count less, or a few wrong reference values would decide.
    """
    best = np.argsort(weights @ errors**2)[:15]
    hardness = np.sqrt(np.mean(errors[:, best] ** 2, axis=1))
    if np.median(hardness) > 0:
        weights = weights / np.maximum(1, hardness / (_HARD_ROW * np.median(hardness)))
    products = errors.T @ (weights[:, None] * errors)
    own = np.diag(products)
    if own.min() <= 1e-24 * own.max():
        return np.eye(len(own))[own.argmin()]
    # On the scale of each model's own error, which keeps the system well conditioned.
    scales = np.sqrt(own.min() / own)
    penalties = _CAUTION / len(errors) ** 0.5 / scales**2
    root = np.linalg.cholesky(products * np.outer(scales, scales) / own.min() + np.diag(penalties))
    shares = scales * nnls(root.T, solve_triangular(root, scales, lower=True), maxiter=100 * len(own))[0]
    shares[shares < _SMALLEST_WEIGHT * shares.max()] = 0
    return shares / shares.sum()


def stretched_weights(errors: np.ndarray, deviations: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`stacking_weights` for predicting `deviations`, the responses less their mean.

    An average of shrunken fits falls short at both ends of the range, so the weights are scaled up, by at
    most a fifth, to the slope of the responses on it.
    """
    shares = stacking_weights(errors, weights)
    average = deviations + errors @ shares
    slope = weights @ (average * deviations) / (weights @ average**2 or 1.0)
    return shares * np.clip(slope, 1.0, _MOST_STRETCH)
