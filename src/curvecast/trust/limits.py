"""The range of responses that a fit was calibrated on."""

from typing import NamedTuple

import numpy as np

from ..models import Training

_PILED = 0.02
_ROWS_THAT_SHOW_THE_RANGE = 100


class Limits(NamedTuple):
    """For each response, the predictions that still count as within the calibrated range."""

    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, training: Training, held_out: np.ndarray | None) -> "Limits":
        responses = training.responses
        low, high = responses.min(axis=0), responses.max(axis=0)
        # A few samples seldom show the ends of their range, and ordinary new ones would often pass them.
        shortfall = max(1 / training.samples.n_groups - 1 / _ROWS_THAT_SHOW_THE_RANGE, 0)
        margin = 5 * shortfall * (high - low) + 1e-9 * np.abs(responses).max(axis=0)
        low, high = low - margin, high + margin
        if held_out is not None:
            # Where many samples lie at one end, as blanks do, their predictions scatter around it.
            low = np.minimum(low, np.quantile(held_out, _PILED, axis=0, method="higher"))
            high = np.maximum(high, np.quantile(held_out, 1 - _PILED, axis=0, method="lower"))
        return cls(low, high)

    def excess(self, values: np.ndarray) -> np.ndarray:
        """How far above the range, or if negative, below it."""
        return values - np.clip(values, self.low, self.high)
