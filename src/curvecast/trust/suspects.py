"""Training rows that deserve a second look."""

import numpy as np

from ..models import Training
from .intervals import ErrorScale

# Times the median and the 90% quantile of error over expected error. For normal errors both are 3.4 standard
# deviations; the second keeps the list short where large errors are usual.
_ODD_RESPONSE = np.array([[5.0], [2.05]])


def odd_responses(scale: ErrorScale, training: Training) -> np.ndarray:
    """Which reference values lie far from their held-out predictions, as (rows, responses)."""
    is_real = scale.errors > 1e-9 * np.abs(training.responses).max(axis=0)
    limits = (np.quantile(scale.ratios, [0.5, 0.9], axis=0) * _ODD_RESPONSE).max(axis=0)
    return is_real & (scale.ratios > limits)


def ruling_rows(held_out: np.ndarray, training: Training) -> np.ndarray:
    """Which row holds over 80% of a response's validation error."""
    squares = training.shares * (training.responses - held_out) ** 2
    is_real = (squares > 1e-6 * training.responses.var(axis=0)) & (np.ptp(training.responses, axis=0) > 0)
    return (is_real & (squares > 0.8 * squares.sum(axis=0))).any(axis=1) & (training.holdout.n_groups >= 30)
