"""A weighted average of fits on principal component scores."""

import numpy as np

from .._state import record
from ..semimetrics import Semimetric
from .fit import Baseline, Embedding, Fit, Prediction
from .validation import Validation


@record
class ScoreMember:
    """A fit that reads the scores of a `view`, cut to the length of `scales`, times them."""

    view: Semimetric
    scales: np.ndarray
    fit: Fit

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self.fit.predict(scores[:, : len(self.scales)] * self.scales).values[:, 0]


@record
class Average(Fit):
    """level + Σ weight × (member's prediction - level)."""

    embedding: Embedding
    level: float
    weights: np.ndarray
    members: list[ScoreMember]
    description: str
    validation: Validation
    baseline: Baseline | None

    @property
    def is_constant(self) -> bool:
        return not self.members

    def predict(self, X: np.ndarray) -> Prediction:
        views = {id(member.view): member.view for member in self.members}
        scores = {key: view.transform(X) for key, view in views.items()}
        each = np.reshape([member.predict(scores[id(member.view)]) for member in self.members], (-1, len(X)))
        return Prediction.plain(self.level + self.weights @ (each - self.level))

    def describe(self, response: int) -> str:
        return self.description
