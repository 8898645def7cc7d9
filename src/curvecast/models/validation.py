"""What validation found: the candidates' scores, and the predictions that show the error to expect."""

import numpy as np

from .._state import record
from ..selection import best_candidates, nested_predictions, weighted_scores
from .training import Training


@record
class Validation:
    """Every candidate's score, and each training row's prediction from the other rows, selection included."""

    candidates: dict[str, np.ndarray]
    held_out: np.ndarray

    @classmethod
    def of(cls, settings: dict[str, np.ndarray], predictions: np.ndarray, training: Training) -> "Validation":
        """From held-out predictions of one response, as (rows, candidates), under squared loss."""
        predictions = predictions[..., None]
        scores = weighted_scores(predictions, training.responses, training.shares)
        held_out = nested_predictions(predictions, training.responses, training.shares, training.holdout)
        return cls(settings | {"score": scores}, held_out)

    @property
    def best(self) -> int:
        return int(best_candidates(self.candidates["score"])[0])
