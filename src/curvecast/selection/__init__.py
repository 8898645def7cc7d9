"""Choosing among candidates: what is held out, how candidates are scored, and which are tried."""

from .bootstrap import wild_responses
from .candidates import bandwidth_batches, neighbor_batches
from .holdout import Holdout
from .scores import best_candidates, nested_predictions, still_improving, weighted_scores

__all__ = [
    "Holdout",
    "bandwidth_batches",
    "best_candidates",
    "neighbor_batches",
    "nested_predictions",
    "still_improving",
    "weighted_scores",
    "wild_responses",
]
