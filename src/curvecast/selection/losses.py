"""What a local fit minimises, and its candidates are scored by. Each loss is a weighted squared error."""

from typing import ClassVar

import numpy as np

from .._state import record


class Loss:
    name: ClassVar[str]
    is_joint: ClassVar[bool] = False  # whether all responses share one score, and so one choice

    @property
    def lowest(self) -> float:
        """Responses must lie above this."""
        return -np.inf

    def weights(self, shares: np.ndarray, responses: np.ndarray) -> np.ndarray:
        """The weights of the squared errors, from the rows' `shares`: (rows, 1), or (rows, responses)."""
        return shares

    def usable_pilot(self, pilot: np.ndarray, responses: np.ndarray) -> np.ndarray:
        return pilot

    def rescaled(self, responses: np.ndarray, pilot: np.ndarray, factor: float) -> np.ndarray:
        """The responses, if their errors about the pilot were `factor` times as large."""
        return pilot + (responses - pilot) * factor


@record
class SquaredLoss(Loss):
    """(y - ŷ)²."""

    name = "squared"


@record
class RelativeLoss(Loss):
    """((y - ŷ) / (y + shift))²: least squares with weights w / (y + shift)²."""

    name = "relative"
    shift: float = 0.0

    @property
    def lowest(self) -> float:
        return 0.0 - self.shift

    def weights(self, shares: np.ndarray, responses: np.ndarray) -> np.ndarray:
        return shares / (responses + self.shift) ** 2

    def usable_pilot(self, pilot: np.ndarray, responses: np.ndarray) -> np.ndarray:
        return np.maximum(pilot, responses.min())  # a local line may dip below zero

    def rescaled(self, responses: np.ndarray, pilot: np.ndarray, factor: float) -> np.ndarray:
        """R₀ (y / R₀)^factor, which stays positive."""
        base = pilot + self.shift
        return base * ((responses + self.shift) / base) ** factor - self.shift


@record
class BrierLoss(Loss):
    """The squared error summed over class indicators. One window serves all, so probabilities sum to 1."""

    name = "Brier"
    is_joint = True
