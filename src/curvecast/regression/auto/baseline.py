"""Tuned PLS on the same views and rows: the figure that the automatic model is shown beside."""

import numpy as np

from ..._runtime import map_in_threads
from ...selection import best_candidates, nested_predictions, weighted_scores
from ...semimetrics.projections import pls_rotations
from ..training import Training

_MOST_COMPONENTS = 20


def tuned_pls(scores: dict[str, np.ndarray], training: Training) -> tuple[np.ndarray, str]:
    """Held-out predictions, with the view and the components chosen on the other folds; and the choice in words."""
    y, folds = training.responses[:, 0], training.holdout.folds(10 if len(training) <= 200 else 5)

    def validate(points: np.ndarray) -> np.ndarray:
        predictions = np.empty((len(y), _MOST_COMPONENTS))
        for kept, held in folds:
            centred, level = points - points[kept].mean(axis=0), y[kept].mean()
            latent = centred @ pls_rotations(centred[kept], y[kept], _MOST_COMPONENTS)
            # PLS scores are orthogonal, so each further component only adds its own term.
            sizes = np.square(latent[kept]).sum(axis=0)
            slopes = (y[kept] - level) @ latent[kept] / np.where(sizes > 1e-20 * sizes.max(), sizes, np.inf)
            terms = np.pad(latent[held] * slopes, [(0, 0), (0, _MOST_COMPONENTS - len(slopes))])
            predictions[held] = level + terms.cumsum(axis=1)
        return predictions[:, ::-1]  # descending, so that ties go to the fewest components

    predictions = np.hstack(map_in_threads(validate, list(scores.values()), "Tuning PLS to compare"))[
        ..., None
    ]
    weights = training.weights[:, None]
    view, unused = divmod(
        best_candidates(weighted_scores(predictions, training.responses, weights))[0], _MOST_COMPONENTS
    )
    words = f"PLS with {_MOST_COMPONENTS - unused} components on {list(scores)[view]} curves"
    return nested_predictions(predictions, training.responses, weights, training.holdout)[:, 0], words
