"""A fit, together with what its held-out rows say about it."""

from dataclasses import replace

import numpy as np

from .._state import derived, record
from ..models import Fit, Training, Validation
from ..selection.coarse import coarse_views
from .class_shapes import ClassShapes, class_shapes
from .intervals import ErrorScale
from .limits import Limits
from .novelty import Novelty
from .suspects import far_responses, gross_errors, odd_clusters

_DOUBT_OF_EXCESS = 0.5
_OVERHANG, _MOST_OVERHANG = 3.0, 0.1  # a factor, and a share of the range


@record
class AssessedFit:
    """`columns` numbers the model's responses that `fit` predicts, and `set_aside` the samples that it left out as
    gross errors. Format-1 models keep the intervals that they always gave, and so do not widen them.

    Most fits are never asked for intervals, so whatever is not known yet is worked out on first use. A model
    file holds it all, since that takes a search among the training rows.
    """

    fit: Fit
    columns: np.ndarray
    set_aside: np.ndarray
    widens: bool = True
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
        return self.known_novelty or Novelty.of(self.fit.embedding, self.training.holdout)

    def completed(self) -> "AssessedFit":
        """With nothing left to work out."""
        if not self.training.holdout.is_possible:
            return self
        fit = replace(self.fit, validation=self.validation)  # type: ignore[type-var]
        return replace(self, fit=fit, known_error_scale=self.error_scale, known_novelty=self.novelty)

    @derived
    def limits(self) -> Limits:
        return Limits.of(self.training, self.validation.held_out)

    @derived
    def odd_curves(self) -> np.ndarray:
        training = self.training
        # A batch that differs as a whole is known to the user, and no news.
        novelty = Novelty.of(self.fit.embedding, training.samples) if training.has_batches else self.novelty
        is_odd = novelty.training_scores(self.fit.embedding).max(axis=1) > 1
        if training.kind == "curve" and training.all_curves is not None and not training.has_batches:
            is_odd |= odd_clusters(self.fit.embedding.read(training.curves))
        return is_odd

    @derived
    def _class_shapes(self) -> list[ClassShapes | None]:
        return class_shapes(self.fit.embedding)

    def class_ratios(self, X: np.ndarray, false_alarms: float) -> np.ndarray:
        """For a fit of class indicators: `ClassShapes.ratios` as (rows, classes), NaN where a class has none."""
        by_view = list(coarse_views(self.fit.embedding.read(X))) if any(self._class_shapes) else []
        unknown = np.full(len(X), np.nan)
        return np.column_stack(
            [shapes.ratios(by_view, false_alarms) if shapes else unknown for shapes in self._class_shapes]
        )

    def gross_errors(self) -> np.ndarray:
        """As (rows, responses). A fit that needed no validation is validated only if some value stands out."""
        may_have = self.fit.validation is not None or far_responses(self.training.responses).any()
        if not (may_have and self.training.holdout.is_possible):
            return np.zeros(self.training.responses.shape, bool)
        return gross_errors(self.validation.held_out, self.training)

    def bounds(
        self, predictions: np.ndarray, expected: np.ndarray, novelty: np.ndarray, level: float
    ) -> np.ndarray:
        """Intervals as (rows, responses, 2), from predictions, their expected errors and their curves' novelty."""
        half_widths = self.error_scale.factor(level, self.training) * expected
        low, high = predictions - half_widths, predictions + half_widths
        if self.widens:
            doubt = half_widths * np.maximum(novelty - 1, 0)[:, None]
            doubt += _DOUBT_OF_EXCESS * np.abs(self.limits.excess(predictions))
            # Fits fall short beyond the range that they know, so an interval that passes it reaches farther out.
            lower_edge, upper_edge = self.limits.edges
            most = np.minimum(half_widths, _MOST_OVERHANG * (self.limits.high - self.limits.low))
            low -= doubt + _OVERHANG * np.clip(lower_edge - low, 0, most)
            high += doubt + _OVERHANG * np.clip(high - upper_edge, 0, most)
        return np.maximum(np.stack([low, high], axis=-1), self.fit.lowest)
