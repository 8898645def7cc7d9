"""PLS regression, with its pre-treatment and its number of components chosen by cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._state import record
from ..errors import CurvecastError
from ..fits.pls import pls_components
from ..selection import best_candidates, nested_predictions, weighted_scores
from ..semimetrics.pretreatments import SHORTEST_CURVE, Pretreatment, View
from .fit import Baseline, Embedding, Fit, Prediction
from .training import Training
from .validation import Validation
from .views import axis_within, embedding_in
from .wrecked import without_wrecked_curves

_MOST_COMPONENTS = 25
_FOLDS = 10
_COMPONENT_COST = 0.003  # the share of the squared error that a further component must save


@record
class PLSFit(Fit):
    """intercepts + (a curve in the `view`) · slopes, where `slopes` is (points, responses)."""

    embedding: Embedding
    view: View
    n_components: int
    intercepts: np.ndarray
    slopes: np.ndarray
    validation: Validation | None

    def predict(self, X: np.ndarray) -> Prediction:
        return Prediction.plain(self.intercepts + self.view(self.view.axis.take(X)) @ self.slopes)

    def validate(self) -> Validation:
        return _tuned([self.view], np.array([self.n_components]), self.training)[2]

    def choices(self, response: int) -> dict[str, Any]:
        coefficients = np.zeros(len(self.training.columns))
        coefficients[self.view.axis.positions] = self.slopes[:, response]
        return {
            "n_components_": self.n_components,
            "pretreatment_": self.view.pretreatment.name,
            "coef_": coefficients,
            "intercept_": float(self.intercepts[response]),
        }

    def describe(self, response: int) -> str:
        return _in_words(self.view, self.n_components)


@dataclass(frozen=True)
class PLSMethod:
    """`counts` and `pretreatments` hold the candidates; None stands for the usual ones."""

    counts: np.ndarray | None = None
    pretreatments: list[str] | None = None
    ranges: np.ndarray | None = None
    shares_fit = False

    def fit(self, training: Training) -> PLSFit:
        views, counts = self._candidates(training)
        view, count, validation = views[0], int(counts[0]), None
        if len(views) * len(counts) > 1:
            training.require_holdout()
            training = without_wrecked_curves(training, views[0].axis)
            view, count, validation = _tuned(views, counts, training)
        curves, shares = view.axis.take(training.curves), training.shares
        slopes = np.column_stack(
            [
                sum(
                    component.slopes[0, 0] for component in pls_components(curves, [view], y, shares.T, count)
                )
                for y in training.responses.T
            ]
        )
        centre = view.map(curves.T @ (shares[:, 0] * view.gains(curves)))
        intercepts = shares[:, 0] @ training.responses - centre @ slopes
        return PLSFit(embedding_in(view, training), view, count, intercepts, slopes, validation)

    def baseline(self, training: Training) -> Baseline:
        """What this method predicts for held-out rows, to show beside another model."""
        view, count, validation = _tuned(*self._candidates(training), training)
        return Baseline(validation.held_out, _in_words(view, count))

    def _candidates(self, training: Training) -> tuple[list[View], np.ndarray]:
        axis, n_samples = axis_within(self.ranges, training), training.samples.n_groups
        window = 11 if len(axis) < 300 else 15
        names = self.pretreatments or (
            _usual_pretreatments(window) if len(axis) >= SHORTEST_CURVE else ["raw"]
        )
        views = [View(Pretreatment.named(name, window), axis) for name in names]
        if self.counts is None:
            most = min(_MOST_COMPONENTS, len(axis), max(1, n_samples * 6 // 10))
            return views, np.arange(most, 0, -1)  # descending, so that ties go to the fewest
        if self.counts.max() > min(len(training) - 1, len(axis)):
            raise CurvecastError(
                f"n_components is {self.counts.max()}, but {len(training)} curves of {len(axis)} points allow at "
                f"most {min(len(training) - 1, len(axis))}: ask for fewer, or for 'auto'."
            )
        return views, np.unique(self.counts)[::-1]


def _usual_pretreatments(window: int) -> list[str]:
    wide = 2 * window + 1
    around = ("{}", "snv+{}", "{}+snv", f"{{}}:{wide}", f"snv+{{}}:{wide}")
    return [
        "raw",
        "smooth",
        "snv",
        "detrend",
        *(form.format(derivative) for derivative in ("d1", "d2") for form in around),
    ]


def _tuned(views: list[View], counts: np.ndarray, training: Training) -> tuple[View, int, Validation]:
    """The best candidate. Several responses are class indicators, and share one choice."""
    curves, folds = views[0].axis.take(training.curves), training.holdout.fold_numbers(_FOLDS)
    weights, rows = training.weights * (folds != np.arange(folds.max() + 1)[:, None]), np.arange(len(folds))
    predictions: np.ndarray = np.empty((len(rows), len(views), len(counts), training.responses.shape[1]))
    for column, y in enumerate(training.responses.T):
        components = pls_components(curves, views, y, weights, counts.max())
        paths = np.cumsum([component.predictions[:, folds, rows] for component in components], axis=0)
        means = weights @ y / weights.sum(axis=1)
        predictions[..., column] = (means[folds] + paths[counts - 1]).T
    predictions = predictions.reshape(len(rows), len(views) * len(counts), -1)
    candidates = {
        "pretreatment": np.repeat([view.pretreatment.name for view in views], len(counts)),
        "n_components": np.tile(counts, len(views)),
        "score": weighted_scores(predictions, training.responses, training.shares),
    }
    handicaps = 1 + _COMPONENT_COST * np.tile(counts, len(views))
    held_out = nested_predictions(
        predictions, training.responses, training.shares, training.holdout, jointly=True, handicaps=handicaps
    )
    best = int(best_candidates(handicaps * candidates["score"].sum(axis=1)))
    return views[best // len(counts)], int(counts[best % len(counts)]), Validation(candidates, held_out)


def _in_words(view: View, count: int) -> str:
    return f"PLS with {count} component{'s' * (count > 1)}; view: {view.pretreatment}"
