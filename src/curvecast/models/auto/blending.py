"""Averaging a pool's members, and what that average, and tuned PLS, predict for rows that they did not see."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...selection import stretched_weights
from ..training import Training
from ..validation import Validation
from .pool import Trial


class Blend(NamedTuple):
    """The prediction level + Σ weight × (member's prediction - level)."""

    level: float
    weights: np.ndarray

    @classmethod
    def of(cls, held_out: np.ndarray, y: np.ndarray, weights: np.ndarray) -> "Blend":
        level = float(np.average(y, weights=weights))
        return cls(level, stretched_weights(held_out - y[:, None], y - level, weights))

    def __call__(self, predictions: np.ndarray) -> np.ndarray:
        return self.level + (predictions - self.level) @ self.weights


def held_out_of(members: list[Trial]) -> np.ndarray:
    return np.column_stack([member.held_out for member in members])


def best_pls(members: list[Trial], training: Training) -> tuple[Trial, np.ndarray]:
    """The best PLS member, and held-out predictions that pay for that choice."""
    rivals = [member for member in members if member.fit == "PLS"]
    choice = Validation.of({}, held_out_of(rivals), training)
    return rivals[choice.best], choice.held_out[:, 0]


def by_mean(training: Training) -> np.ndarray:
    """For each row, the mean response of the other groups."""
    y, weights, groups = training.responses[:, 0], training.weights, training.holdout.groups
    level = np.average(y, weights=weights)
    own_weight, own_pull = (np.bincount(groups, each)[groups] for each in (weights, weights * (y - level)))
    return level - own_pull / (weights.sum() - own_weight)


def by_other_folds(members: list[Trial], training: Training) -> tuple[np.ndarray, np.ndarray]:
    """The average's and PLS's predictions, with the members as they are and the weights from the other folds."""
    y, held_out = training.responses[:, 0], held_out_of(members)

    def blend(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        return Blend.of(held_out[kept], y[kept], training.weights[kept])(held_out[held])

    return training.holdout.cross_fit(10, blend), best_pls(members, training)[1]


def by_refitting(
    fit_pool: Callable[[np.ndarray], list[Trial]], scores: dict[str, np.ndarray], training: Training
) -> tuple[np.ndarray, np.ndarray]:
    """The same, with the whole pool fitted again without each fold.

    `by_other_folds` weighs members by predictions that the held-out rows helped to make. Among few rows that
    is enough to find a good fit in pure noise.
    """

    def refit(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        members, rest = fit_pool(kept), training.take(kept)
        predictions = np.column_stack([each.member.predict(scores[each.view][held]) for each in members])
        blended = Blend.of(held_out_of(members), rest.responses[:, 0], rest.weights)(predictions)
        rival = best_pls(members, rest)[0]
        return np.column_stack([blended, rival.member.predict(scores[rival.view][held])])

    blended, pls = training.holdout.cross_fit(5, refit).T
    return blended, pls
