"""What every method and every fit offers."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from .._state import derived, record
from ..neighbors import Space
from ..semimetrics import Semimetric, as_semimetric
from .training import Training
from .validation import Validation


class Prediction(NamedTuple):
    """`values` is (rows, responses). `widened` marks the rows whose window held too few curves."""

    values: np.ndarray
    widened: np.ndarray

    @classmethod
    def plain(cls, values: np.ndarray) -> "Prediction":
        return cls(values.reshape(len(values), -1), np.zeros(len(values), bool))

    @classmethod
    def joined(cls, tiles: list["Prediction"]) -> "Prediction":
        values, widened = zip(*tiles, strict=True)
        return cls(np.concatenate(values), np.concatenate(widened))


@record
class Embedding:
    """A fitted semi-metric, and the training rows as points under it.

    The points follow from the curves. Format-1 files held them in place of the curves, as `stored_points`.
    """

    semimetric: Semimetric
    training: Training
    stored_points: np.ndarray | None = None

    @classmethod
    def of(cls, semimetric: Any, training: Training, rows: np.ndarray | slice = slice(None)) -> "Embedding":
        """Fit a copy of the semi-metric on some rows; it then places them all."""
        fitted = as_semimetric(semimetric).fit(
            training.curves[rows], training.responses[rows], training.columns
        )
        return cls(fitted, training)

    def place(self, X: np.ndarray) -> np.ndarray:
        return self.semimetric.points(X)

    def read(self, X: np.ndarray) -> np.ndarray:
        """Curves without the wavelengths that the fit was told to ignore."""
        return X[:, self.semimetric.columns_read]

    @derived
    def space(self) -> Space:
        points = self.place(self.training.curves) if self.stored_points is None else self.stored_points
        return self.semimetric.space(points)


@record
class Baseline:
    """A rival's held-out predictions, as (rows, responses), and the rival in words."""

    held_out: np.ndarray
    description: str


class Fit:
    """A frozen record that predicts. By its `embedding`, curves count as near or unusual.

    `validation` is None while nothing had to be chosen; `validate` then works it out.
    """

    embedding: Embedding
    validation: Validation | None
    baseline: Baseline | None = None

    @property
    def training(self) -> Training:
        return self.embedding.training

    @property
    def lowest(self) -> float:
        """No response can lie below this."""
        return -np.inf

    @property
    def is_constant(self) -> bool:
        """Whether the fit found nothing in the curves, and predicts one value for all."""
        return False

    def predict(self, X: np.ndarray) -> Prediction:
        raise NotImplementedError

    def validate(self) -> Validation:
        raise NotImplementedError

    def choices(self, response: int) -> dict[str, Any]:
        """What was chosen, under the names of the estimator's attributes."""
        return {}

    def describe(self, response: int) -> str:
        raise NotImplementedError

    def neighbor_weights(self, curve: np.ndarray) -> np.ndarray:
        """Each training row's share of the windows around one curve; zeros for a fit without windows."""
        return np.zeros(len(self.training))


class Method(Protocol):
    """The settings of a way to fit."""

    @property
    def shares_fit(self) -> bool:
        """Whether one fit serves several responses on the same rows."""

    def fit(self, training: Training) -> Fit:
        """The fit's own training may lack rows that the method set aside as gross errors."""
