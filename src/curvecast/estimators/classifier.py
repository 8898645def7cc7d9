"""What every classifier says: classes, probabilities, conformal sets, "none of these", and its error."""

from typing import Any, Self, cast

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from .._checks import check_level
from ..trust import AssessedFit
from ..trust.intervals import conformal_quantile
from ..trust.scores import class_summary
from .arguments import as_weights
from .base import CurveEstimator
from .fitted import FittedModel
from .flags import Flags
from .inputs import Rows
from .notes import constant_notes
from .targets import Classes

# Among several classes the flag should be rare; a check of authenticity exists to reject.
_FALSE_ALARMS, FALSE_ALARMS_OF_ONE_CLASS = 0.01, 0.05
_CLEARLY_FOREIGN = 1.25
_UNLIKELY = 0.05  # the held-out probability under which a sample's label looks wrong


class CurveClassifier(ClassifierMixin, CurveEstimator):
    """The base of all classifiers. Its one fit predicts the probability of each class."""

    kind = "classifier"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn from curves X, one a row, and their classes y. With one class, it checks authenticity.

        Rows with a missing y, or a weight of 0, are left out. `groups` are as for a regressor.
        """
        return self._fit(X, y, sample_weight=sample_weight, groups=groups)

    def _read_target(self, y: Any, rows: Rows) -> tuple[Classes, np.ndarray]:
        return Classes.read(y, rows)

    def _notes(self, fitted: FittedModel) -> list[str]:
        return constant_notes(fitted)

    @property
    def _part(self) -> AssessedFit:
        return self._fitted.parts[0]

    @property
    def classes_(self) -> np.ndarray:
        return cast(Classes, self._fitted.target).labels

    def predict_proba(self, X: Any, grid: Any = None) -> np.ndarray:
        """As (rows, classes), in the order of `classes_`, given that the curve is of one of them."""
        rows = self.prepare(X, grid)
        self._warn_of_doubts(rows)
        return self._predictions(rows).values

    def predict(self, X: Any, grid: Any = None) -> np.ndarray:
        """The likeliest class. It warns of curves that are like none; `diagnose` calls those unusual."""
        likeliest = self.predict_proba(X, grid).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows with a class that get it, with y read as `fit` reads it."""
        rows = self.prepare(X)
        measured, indicators = Classes.read(y, rows)
        known = ~np.isnan(indicators[:, 0])
        is_right = (
            self.predict(rows)[known].astype(object) == measured.labels[indicators[known].argmax(axis=1)]
        )
        return float(np.average(is_right, weights=as_weights(sample_weight, rows)[known]))

    def predict_set(self, X: Any, level: float = 90, grid: Any = None) -> np.ndarray:
        """Which classes are in each row's conformal set, as booleans like `predict_proba`'s numbers.

        A set holds the true class for about `level` per cent of samples, or more. It is empty only for a curve
        that is clearly like none of the classes.
        """
        check_level(level)
        rows, part = self.prepare(X, grid), self._part
        if len(self.classes_) == 1:
            is_usual = self._novelty(rows).max(axis=1) <= 1
            return (is_usual & (self._distance_from_classes(rows, 1 - level / 100) <= 1))[:, None]
        probabilities, held_out = self._predictions(rows).values, part.validation.held_out
        doubts = 1 - (held_out * part.training.responses).sum(axis=1)
        is_plausible = 1 - probabilities <= conformal_quantile(doubts, level, part.training) + 1e-12
        is_likeliest = probabilities == probabilities.max(axis=1, keepdims=True)
        # Only a curve well beyond the flag's limit gets no class, or false alarms would cost coverage.
        is_known = self._flags(rows).novelty <= _CLEARLY_FOREIGN
        return (is_plausible | is_likeliest) & is_known[:, None]

    def _distance_from_classes(self, rows: Rows, false_alarms: float) -> np.ndarray:
        """Over 1 for a curve that is like no class. A class too small to judge keeps the curves given to it."""
        part = self._part
        ratios = part.class_ratios(part.training.queries(rows.values), false_alarms)
        likeliest = self._predictions(rows).values.argmax(axis=1)
        is_unjudged = np.isnan(ratios[np.arange(len(ratios)), likeliest])
        return np.where(is_unjudged, 0.0, np.fmin.reduce(ratios, axis=1))

    def _flags(self, rows: Rows) -> Flags:
        is_one_class = len(self.classes_) == 1
        distances = self._distance_from_classes(
            rows, FALSE_ALARMS_OF_ONE_CLASS if is_one_class else _FALSE_ALARMS
        )
        reason = f"unlike {self.classes_[0]}" if is_one_class else "like none of the classes"
        flags = super()._flags(rows).adding(distances > 1, reason)
        return flags._replace(novelty=np.maximum(flags.novelty, distances))

    def nearest(self, X: Any, n_nearest: int = 5, grid: Any = None) -> pd.DataFrame:
        """Each row's nearest training samples: `row`, `response`, `rank`, `id`, `distance` and `measured`."""
        frame, found = self._nearest(self.prepare(X, grid), self._part, n_nearest)
        frame.insert(1, "response", self.response_names_[0])
        return frame.assign(measured=self.classes_[self._part.training.responses[found].argmax(axis=1)])

    def held_out(self) -> pd.DataFrame:
        """Each training row as validation saw it: `response`, `id`, `position` in X, the `measured` and the
        `predicted` class, the latter's `probability`, and whether it has an `odd_curve` or an `odd_response`."""
        part = self._part
        training, probabilities = part.training, part.validation.held_out
        columns = {
            "response": self.response_names_[0],
            "id": self.fit_.samples.index[training.positions],
            "position": training.positions,
            "measured": self.classes_[training.responses.argmax(axis=1)],
            "predicted": self.classes_[probabilities.argmax(axis=1)],
            "probability": probabilities.max(axis=1),
            "odd_curve": part.odd_curves,
            "odd_response": (probabilities * training.responses).sum(axis=1) < _UNLIKELY,
        }
        if part.fit.baseline is not None:
            columns["pls"] = self.classes_[part.fit.baseline.held_out.argmax(axis=1)]
        return pd.DataFrame(columns)[self.fit_.samples.is_real[training.positions]].reset_index(drop=True)

    def confusion(self) -> pd.DataFrame:
        """How many training rows of each measured class (a row) validation gave to each class (a column)."""
        part = self._part
        predicted = np.eye(len(self.classes_))[part.validation.held_out.argmax(axis=1)]
        is_real = self.fit_.samples.is_real[part.training.positions]
        counts = (part.training.responses[is_real].T @ predicted[is_real]).astype(int)
        return pd.DataFrame(
            counts, pd.Index(self.classes_, name="measured"), pd.Index(self.classes_, name="predicted")
        )

    def summary(self) -> pd.DataFrame:
        """One row: `n` rows used, the `accuracy`, `balanced_accuracy` and `log_loss` to expect on new samples,
        and the `model` in words."""
        part = self._part
        training, baseline = part.training, part.fit.baseline
        row: dict[str, Any] = {
            "n": int(self.fit_.samples.is_real[training.positions].sum()),
            **class_summary(training.responses, part.validation.held_out, training.evidence),
        }
        row["model"] = (
            part.fit.describe(0)
            if len(self.classes_) > 1
            else f"how far a curve lies from {self.classes_[0]}"
        )
        if baseline is not None:
            accuracy = class_summary(training.responses, baseline.held_out, training.evidence)["accuracy"]
            row |= {"pls_accuracy": accuracy, "pls_model": baseline.description}
        return pd.DataFrame([row], index=self.response_names_)

    @property
    def response_names_(self) -> list[str]:
        return [cast(Classes, self._fitted.target).name]

    @property
    def cv_results_(self) -> dict[str, np.ndarray]:
        """Each candidate's parameters and Brier `score` (lower is better), as a dict of arrays."""
        candidates = self._part.validation.candidates
        return {
            name: (values[:, 0] if values.ndim == 2 else values).copy() for name, values in candidates.items()
        }
