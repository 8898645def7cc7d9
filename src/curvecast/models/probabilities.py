"""From a fit's scores for each class to calibrated probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from .._state import record
from .fit import Baseline, Embedding, Fit, Method, Prediction
from .training import Training
from .validation import Validation


@record
class ProbabilityFit(Fit):
    """The softmax of `sharpness` times the scores of `scorer`."""

    scorer: Fit
    sharpness: float
    validation: Validation

    @property
    def embedding(self) -> Embedding:  # type: ignore[override]
        return self.scorer.embedding

    @property
    def baseline(self) -> Baseline | None:  # type: ignore[override]
        return self.scorer.baseline

    @property
    def is_constant(self) -> bool:
        return self.scorer.is_constant

    def predict(self, X: np.ndarray) -> Prediction:
        scores, widened = self.scorer.predict(X)
        return Prediction(_probabilities(scores, self.sharpness, self.training), widened)

    def describe(self, response: int) -> str:
        return self.scorer.describe(response)


@dataclass(frozen=True)
class ProbabilityMethod:
    """Fit the class indicators by `scoring`, and choose the sharpness by the likelihood of held-out rows."""

    shares_fit = True

    scoring: Method

    def fit(self, training: Training) -> ProbabilityFit:
        scorer = self.scoring.fit(training)
        validation, training = scorer.validation or scorer.validate(), scorer.training
        # Platt's targets: a sample that happens to be separable does not prove that errors never occur.
        doubt = 1 / (training.samples.n_groups + 2)
        targets = (1 - doubt) * training.responses + doubt / training.responses.shape[1]
        unit = np.ptp(validation.held_out) or 1.0

        def surprise(sharpness: float) -> float:
            logs = log_softmax(_logits(validation.held_out, sharpness / unit, training), axis=1)
            return -training.evidence @ (targets * logs).sum(axis=1)

        sharpness = (
            minimize_scalar(surprise, bounds=(0, 100), method="bounded", options={"xatol": 1e-9}).x / unit
        )
        held_out = _probabilities(validation.held_out, sharpness, training)
        return ProbabilityFit(scorer, float(sharpness), Validation(validation.candidates, held_out))


def _logits(scores: np.ndarray, sharpness: float, training: Training) -> np.ndarray:
    """With no sharpness, or scores that say nothing, each class keeps its share of the training rows."""
    shares = np.maximum(training.shares[:, 0] @ training.responses, 1e-12)
    return np.log(shares) + sharpness * (scores - shares)


def _probabilities(scores: np.ndarray, sharpness: float, training: Training) -> np.ndarray:
    return softmax(_logits(scores, sharpness, training), axis=1)
