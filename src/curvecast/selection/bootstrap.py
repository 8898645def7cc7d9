"""The wild bootstrap's resampled responses."""

import numpy as np

from .holdout import Holdout

_ROOT_5 = 5**0.5


def wild_responses(
    responses: np.ndarray,
    pilot: np.ndarray,
    holdout: Holdout,
    n_replicates: int,
    random: np.random.RandomState,
    relative: bool,
) -> np.ndarray:
    """y* = R₀ + (y - R₀)V, as (rows, replicates); or R₀ (y / R₀)^V, which stays positive, if `relative`.

    V takes Mammen's two values, with mean 0 and variance 1. The rows of a group share their draw.
    """
    is_low = random.random_sample((holdout.n_groups, n_replicates)) < (_ROOT_5 + 1) / (2 * _ROOT_5)
    low, high = (
        pilot * (responses / pilot) ** factor if relative else pilot + (responses - pilot) * factor
        for factor in ((1 - _ROOT_5) / 2, (1 + _ROOT_5) / 2)
    )
    return np.where(is_low[holdout.groups], low[:, None], high[:, None])
