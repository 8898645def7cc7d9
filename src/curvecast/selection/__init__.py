"""Choosing among candidates: what is held out, how candidates are scored, and which are tried."""

from .bootstrap import wild_responses
from .candidates import Quantiles, bandwidth_batches, neighbor_batches
from .holdout import Holdout
from .losses import BrierLoss, Loss, RelativeLoss, SquaredLoss
from .scores import best_candidates, clearly_better, nested_predictions, still_improving, weighted_scores

__all__ = [
    "BrierLoss",
    "Holdout",
    "Loss",
    "Quantiles",
    "RelativeLoss",
    "SquaredLoss",
    "bandwidth_batches",
    "best_candidates",
    "clearly_better",
    "neighbor_batches",
    "nested_predictions",
    "still_improving",
    "weighted_scores",
    "wild_responses",
]
