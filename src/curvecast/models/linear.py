"""Global distance-based linear regression."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._state import record
from ..fits import Shrinkage
from ..fits.global_linear import Decomposition, LinearRule, features_of
from ..fits.local_linear import check_gram_size
from ..fits.shrinkage import describe_shrinkage, public_rank
from ..semimetrics import as_semimetric
from .fit import Embedding, Fit, Prediction
from .training import Training
from .validation import Validation

# Refitting without each group costs groups × one decomposition. Past this many operations, ten folds do.
_REFIT_BUDGET = 2e9


@record
class LinearFit(Fit):
    embedding: Embedding
    rank: float
    ridge: float
    rule: LinearRule
    validation: Validation | None

    def predict(self, X: np.ndarray) -> Prediction:
        queries = self.embedding.place(X)
        if self.embedding.semimetric.has_coordinates:
            return Prediction.plain(self.rule(queries))
        return Prediction.plain(self.rule.of_distances(self.embedding.space, queries))

    def validate(self) -> Validation:
        return _Problem(self.embedding).validation(Shrinkage.crossing(self.rank, self.ridge))

    def choices(self, response: int) -> dict[str, Any]:
        return {"rank_": public_rank(self.rank), "ridge_": self.ridge}

    def describe(self, response: int) -> str:
        shrinkage = describe_shrinkage(self.rank, self.ridge)
        return f"global distance-based linear fit ({shrinkage}) by {self.embedding.semimetric!r}"


@dataclass(frozen=True)
class LinearMethod:
    shares_fit = False

    semimetric: Any
    settings: Shrinkage

    def fit(self, training: Training) -> LinearFit:
        if not as_semimetric(self.semimetric).has_coordinates:
            check_gram_size(len(training), "The training set has", "use LocalLinearRegressor")
        embedding = Embedding.of(self.semimetric, training)
        problem, validation = _Problem(embedding), None
        if len(self.settings.ranks) > 1 or embedding.semimetric.sees_response:
            training.require_holdout()
            validation = problem.validation(self.settings)
        best = self.settings.only(0 if validation is None else validation.best)
        rule = problem.decomposition.rule(training.responses[:, 0], best)
        return LinearFit(embedding, best.ranks.item(), best.ridges.item(), rule, validation)


class _Problem:
    """The training rows' features, and the decomposition that serves all settings."""

    def __init__(self, embedding: Embedding):
        self.semimetric, self.training = embedding.semimetric, embedding.training
        self.is_gram, self.features = not self.semimetric.has_coordinates, features_of(embedding.space)
        self.decomposition = Decomposition(self.features, self.training.weights, self.is_gram)

    def validation(self, settings: Shrinkage) -> Validation:
        holdout, is_blind = self.training.holdout, not self.semimetric.sees_response
        if (
            settings.is_plain_ridge
            and self.decomposition.is_euclidean
            and is_blind
            and holdout.suits_closed_form
        ):
            y = self.training.responses[:, 0]
            predictions = self.decomposition.held_out_ridge(y, settings.ridges, holdout.groups)
        else:
            is_cheap = holdout.n_groups * self.features.size * min(self.features.shape) <= _REFIT_BUDGET
            n_folds = holdout.n_groups if is_blind and is_cheap else 10
            predictions = holdout.cross_fit(n_folds, lambda kept, held: self._refit(settings, kept, held))
        return Validation.of({"rank": settings.ranks, "ridge": settings.ridges}, predictions, self.training)

    def _refit(self, settings: Shrinkage, kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Every setting's predictions for `held` from `kept`. A semi-metric that sees y is refitted too."""
        training, features = self.training, self.features
        if self.semimetric.sees_response:
            features = features_of(Embedding.of(self.semimetric, training, kept).space)
        if self.is_gram:
            features = features.take(kept, axis=1)
        decomposition = Decomposition(features[kept], training.weights[kept], self.is_gram)
        return decomposition.rule(training.responses[kept, 0], settings)(features[held])
