"""The range of responses that a fit was calibrated on."""

from typing import NamedTuple

import numpy as np

from ..models import Training

_OUTERMOST = 0.02
_WIDEST_EDGE = 0.025  # as a share of the range
_ROWS_THAT_SHOW_THE_RANGE = 100


class Limits(NamedTuple):
    """The range of each response. A prediction is flagged if it lies beyond it by more than `margin`.

    Fits already fall short near its ends: past `edges`, within which nearly all held-out predictions lie.
    """

    low: np.ndarray
    high: np.ndarray
    margin: np.ndarray
    edges: tuple[np.ndarray, np.ndarray]

    @classmethod
    def of(cls, training: Training, held_out: np.ndarray) -> "Limits":
        responses = training.responses
        lower = np.quantile(held_out, _OUTERMOST, axis=0, method="higher")
        upper = np.quantile(held_out, 1 - _OUTERMOST, axis=0, method="lower")
        # Where many samples lie at one end, as blanks do, their predictions scatter around it.
        low, high = np.minimum(responses.min(axis=0), lower), np.maximum(responses.max(axis=0), upper)
        # A weak fit's predictions end far inside the range, which says nothing about extrapolation.
        slack = _WIDEST_EDGE * (high - low)
        edges = np.minimum(lower, low + slack), np.maximum(upper, high - slack)
        # A few samples seldom show the ends of their range, and ordinary new ones would often pass them.
        shortfall = max(1 / training.samples.n_groups - 1 / _ROWS_THAT_SHOW_THE_RANGE, 0)
        return cls(low, high, 5 * shortfall * (high - low) + 1e-9 * np.abs(responses).max(axis=0), edges)

    def excess(self, values: np.ndarray) -> np.ndarray:
        """How far above the range, or if negative, below it."""
        return values - np.clip(values, self.low, self.high)

    def sides(self, values: np.ndarray) -> np.ndarray:
        """1 for a value to flag as above the range, -1 for one below it, else 0."""
        excess = self.excess(values)
        return np.sign(excess) * (np.abs(excess) > self.margin)
