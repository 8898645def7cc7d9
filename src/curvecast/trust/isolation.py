"""How far a curve lies from its nearest training curves."""

import numpy as np

from ..models import Embedding
from ..neighbors import NEAREST, Exclusion, Neighborhoods, Reach, search
from ..selection import Holdout


def isolation_of(found: Neighborhoods, holdout: Holdout) -> np.ndarray:
    """The mean distance to the nearest few."""
    count = _count(holdout)
    return np.sqrt(found.nearest_squared(count)).sum(axis=1) / count


def _count(holdout: Holdout) -> int:
    return min(NEAREST, max(holdout.fewest_left, 1))


def isolation(embedding: Embedding, points: np.ndarray, exclusion: Exclusion | None = None) -> np.ndarray:
    holdout = embedding.training.holdout
    reach = Reach(_count(holdout))
    return np.concatenate(
        search(embedding.space, points, reach, lambda found: isolation_of(found, holdout), exclusion)
    )
