"""Scoring a smoother's candidates by the wild bootstrap."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from ..fits import Shrinkage
from ..neighbors import Windows
from ..selection import Loss, weighted_scores, wild_responses
from .geometry import Scene
from .local_fits import LocalFit
from .size_search import SizeSearch


@dataclass(frozen=True)
class Bootstrap:
    """The pilot's size is the leave-one-out choice if `is_mixed`; else `pilot`, or the middle candidate."""

    is_mixed: bool
    pilot: float | None
    n_replicates: int
    random_state: Any

    def scores(
        self,
        search: SizeSearch,
        local_fit: LocalFit,
        loss: Loss,
        sizes: np.ndarray,
        settings: Shrinkage,
        response: int,
        loo_choice: int,
    ) -> np.ndarray:
        """Each candidate's mean of (R*(x) - R₀(x))² over replicates and training rows."""
        training, scene = search.training, search.geometry.training_scene()
        size, setting = divmod(loo_choice, len(settings.ranks))
        pilot_size = sizes[size] if self.is_mixed else self.pilot or sizes[len(sizes) // 2]
        measured = training.responses[:, [response]]
        pilot_fit = local_fit.prepared(
            loss.weights(training.shares, measured), measured, settings.only(setting)
        )
        pilot = np.concatenate(scene.sweep(search.rule.sizes(np.array([pilot_size])), pilot_fit)).ravel()
        pilot = loss.usable_pilot(pilot, measured)
        random = check_random_state(self.random_state)
        draws = wild_responses(measured[:, 0], pilot, training.holdout, self.n_replicates, random, loss)
        refit = local_fit.prepared(loss.weights(training.shares, draws), draws, settings)

        def score(scene: Scene, windows: Windows) -> np.ndarray:
            rows = windows.neighborhoods.rows
            refits = refit(scene, windows).reshape(len(pilot[rows]), -1, self.n_replicates)
            targets = np.repeat(pilot[rows, None], self.n_replicates, axis=1)
            return weighted_scores(refits, targets, training.shares[rows]).mean(axis=1)

        return np.sum(scene.sweep(search.rule.sizes(sizes), score), axis=0)
