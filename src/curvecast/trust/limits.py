"""The range of responses that a fit was calibrated on."""

from typing import NamedTuple

import numpy as np

from ..models import Training

_PILED = 0.02
_ROWS_THAT_SHOW_THE_RANGE = 100


class Limits(NamedTuple):
    """The range of each response. A prediction is flagged if it lies beyond it by more than `margin`."""

    low: np.ndarray
    high: np.ndarray
    margin: np.ndarray

    @classmethod
    def of(cls, training: Training, held_out: np.ndarray) -> "Limits":
        responses = training.responses
        # Where many samples lie at one end, as blanks do, their predictions scatter around it.
        low = np.minimum(responses.min(axis=0), np.quantile(held_out, _PILED, axis=0, method="higher"))
        high = np.maximum(responses.max(axis=0), np.quantile(held_out, 1 - _PILED, axis=0, method="lower"))
        # A few samples seldom show the ends of their range, and ordinary new ones would often pass them.
        shortfall = max(1 / training.samples.n_groups - 1 / _ROWS_THAT_SHOW_THE_RANGE, 0)
        return cls(low, high, 5 * shortfall * (high - low) + 1e-9 * np.abs(responses).max(axis=0))

    def excess(self, values: np.ndarray) -> np.ndarray:
        """How far above the range, or if negative, below it."""
        return values - np.clip(values, self.low, self.high)

    def sides(self, values: np.ndarray) -> np.ndarray:
        """1 for a value to flag as above the range, -1 for one below it, else 0."""
        excess = self.excess(values)
        return np.sign(excess) * (np.abs(excess) > self.margin)
