"""How far a curve lies from its nearest training curves."""

import numpy as np

from ..models import Embedding
from ..neighbors import Exclusion, Neighborhoods, Reach, search
from ..selection import Holdout

_NEAREST = 3


def isolation_of(found: Neighborhoods, holdout: Holdout) -> np.ndarray:
    """The mean distance to the nearest few."""
    return np.sqrt(found.nearest_squared(min(_NEAREST, holdout.fewest_left))).mean(axis=1)


def isolation(embedding: Embedding, points: np.ndarray, exclusion: Exclusion | None = None) -> np.ndarray:
    holdout = embedding.training.holdout
    reach = Reach(min(_NEAREST, holdout.fewest_left))
    return np.concatenate(
        search(embedding.space, points, reach, lambda found: isolation_of(found, holdout), exclusion)
    )
