"""From held-out predictions, as (rows, candidates, responses), to scores and choices."""

import numpy as np

from .holdout import Holdout

_EQUAL_SCORES = 1e-9
_WORTHWHILE_GAIN = 0.002


def weighted_scores(
    predictions: np.ndarray, responses: np.ndarray, weights: np.ndarray, jointly: bool = False
) -> np.ndarray:
    """Σ w (y - ŷ)², as (candidates, responses). `weights` is (rows, 1) or (rows, responses).

    Scored `jointly`, every response gets the sum over all.
    """
    errors = predictions - responses[:, None]
    scores = np.einsum("ict,ict,it->ct", errors, errors, np.broadcast_to(weights, responses.shape))
    return np.broadcast_to(scores.sum(axis=1, keepdims=True), scores.shape) if jointly else scores


def best_candidates(scores: np.ndarray) -> np.ndarray:
    """The lowest score along the first axis. Among scores equal but for rounding, the last: the smoothest."""
    lowest = scores.min(axis=0)
    is_best = scores <= lowest + _EQUAL_SCORES * np.abs(lowest)
    return len(scores) - 1 - np.argmax(is_best[::-1], axis=0)


def still_improving(scores: np.ndarray) -> bool:
    """Whether, for some response, the last of ascending sizes clearly beats all the others."""
    return len(scores) < 2 or bool(
        (scores[-1] < scores[:-1].min(axis=0) - _WORTHWHILE_GAIN * abs(scores[-1])).any()
    )


def nested_predictions(
    predictions: np.ndarray,
    responses: np.ndarray,
    weights: np.ndarray,
    holdout: Holdout,
    jointly: bool = False,
    handicaps: np.ndarray | None = None,
) -> np.ndarray:
    """Each row's held-out prediction by the candidate that the other folds' rows prefer.

    The best score flatters, because it was picked for being low. These errors pay for the choice.
    `handicaps` has a factor for each candidate's score.
    """
    numbers = holdout.fold_numbers(10)
    folds = [numbers == fold for fold in range(numbers.max() + 1)]
    by_fold = np.array(
        [weighted_scores(predictions[rows], responses[rows], weights[rows], jointly) for rows in folds]
    )
    if handicaps is not None:
        by_fold = by_fold * handicaps[:, None]
    chosen = np.array(
        [best_candidates(np.delete(by_fold, fold, axis=0).sum(axis=0)) for fold in range(len(folds))]
    )
    return np.take_along_axis(predictions, chosen[numbers, None], axis=1)[:, 0]


def clearly_better(
    losses: np.ndarray, rival_losses: np.ndarray, weights: np.ndarray, holdout: Holdout
) -> bool:
    """Whether rows' held-out losses beat a rival's by more than luck explains.

    That is by 1.645 standard errors over the groups; or by a quarter, since a gain that lies in a few
    extreme rows has a large standard error however real it is.
    """
    # One mistyped response, which both miss by far, must not drown what all other rows show.
    if cap := 4 * np.quantile(rival_losses, 0.98, method="lower"):
        damping = cap / np.maximum(np.minimum(losses, rival_losses), cap)
        losses, rival_losses = losses * damping, rival_losses * damping
    gains = np.bincount(holdout.groups, weights * (rival_losses - losses))
    error = np.hypot.reduce(gains - gains.mean()) * (len(gains) / (len(gains) - 1)) ** 0.5
    return bool(gains.sum() > min(1.645 * error, 0.25 * abs(weights @ rival_losses)))
