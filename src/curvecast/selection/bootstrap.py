"""The wild bootstrap's resampled responses."""

import numpy as np

from .holdout import Holdout
from .losses import Loss

_ROOT_5 = 5**0.5


def wild_responses(
    responses: np.ndarray,
    pilot: np.ndarray,
    holdout: Holdout,
    n_replicates: int,
    random: np.random.RandomState,
    loss: Loss,
) -> np.ndarray:
    """y* = R₀ + (y - R₀)V, as (rows, replicates), or what takes its place under the loss.

    V takes Mammen's two values, with mean 0 and variance 1. The rows of a group share their draw.
    """
    is_low = random.random_sample((holdout.n_groups, n_replicates)) < (_ROOT_5 + 1) / (2 * _ROOT_5)
    low, high = (loss.rescaled(responses, pilot, (1 + sign * _ROOT_5) / 2) for sign in (-1, 1))
    return np.where(is_low[holdout.groups], low[:, None], high[:, None])
