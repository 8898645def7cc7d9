"""A fit, together with what its held-out rows say about it."""

from dataclasses import replace

import numpy as np

from .._state import derived, record
from ..models import Fit, Training, Validation
from .intervals import ErrorScale
from .novelty import Novelty


@record
class AssessedFit:
    """`columns` numbers the model's responses that `fit` predicts.

    Most fits are never asked for intervals, so whatever is not known yet is worked out on first use. A model
    file holds it all, since that takes a search among the training rows.
    """

    fit: Fit
    columns: np.ndarray
    known_error_scale: ErrorScale | None = None
    known_novelty: Novelty | None = None

    @property
    def training(self) -> Training:
        return self.fit.training

    @derived
    def validation(self) -> Validation:
        self.training.require_holdout()
        return self.fit.validation or self.fit.validate()

    @derived
    def error_scale(self) -> ErrorScale:
        return self.known_error_scale or ErrorScale.of(self.fit.embedding, self.validation.held_out)

    @derived
    def novelty(self) -> Novelty:
        return self.known_novelty or Novelty.of(self.fit.embedding)

    def completed(self) -> "AssessedFit":
        """With nothing left to work out."""
        if not self.training.holdout.is_possible:
            return self
        fit = replace(self.fit, validation=self.validation)  # type: ignore[type-var]
        return replace(self, fit=fit, known_error_scale=self.error_scale, known_novelty=self.novelty)

    def bounds(self, predictions: np.ndarray, expected: np.ndarray, level: float) -> np.ndarray:
        """Intervals as (rows, responses, 2), from predictions and the errors to expect of them."""
        half_widths = self.error_scale.factor(level, self.training) * expected
        bounds = np.stack([predictions - half_widths, predictions + half_widths], axis=-1)
        return np.maximum(bounds, self.fit.lowest)
