"""What validation found: the candidates' scores, and the errors to expect."""

from dataclasses import dataclass

import numpy as np

from .._state import saveable
from ..selection import best_candidates, nested_predictions, weighted_scores
from .training import Training


@saveable
@dataclass
class Validation:
    """Every candidate's score, and each training row's prediction from the other rows, selection included."""

    table: dict[str, np.ndarray]
    held_out: np.ndarray

    @classmethod
    def of(
        cls, candidates: dict[str, np.ndarray], predictions: np.ndarray, training: Training
    ) -> "Validation":
        """From held-out predictions of one response, as (rows, candidates), under squared loss."""
        arguments = predictions[..., None], training.responses, training.shares
        return cls(
            candidates | {"score": weighted_scores(*arguments)},
            nested_predictions(*arguments, training.holdout),
        )

    @property
    def best(self) -> int:
        return int(best_candidates(self.table["score"])[0])


def error_summary(measured: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """RMSE, R², bias (predicted minus measured) and RPD (the standard deviation of y over the RMSE)."""
    errors = predicted - measured
    squared = np.average(errors**2, weights=weights)
    variance = np.average((measured - np.average(measured, weights=weights)) ** 2, weights=weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "rmse": float(np.sqrt(squared)),
            "r2": float(1 - squared / variance) if variance else np.nan,
            "bias": float(np.average(errors, weights=weights)),
            "rpd": float(np.sqrt(variance * len(errors) / (len(errors) - 1) / squared)),
        }
