"""Weights that make up for right-censored responses."""

import numpy as np

from ..errors import warn


def censoring_weights(observed: np.ndarray, censored: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """δ / Ĝ(y⁻), with Ĝ the Kaplan-Meier estimate of staying uncensored; 0 for censored rows.

    At a tie, events come before censorings, so the weights are the jumps of the response's own
    Kaplan-Meier curve. The largest value counts as an event (Efron), or the curve's remainder would vanish.
    """
    is_last = observed == observed.max()
    is_cut, censored = is_last & censored, censored & ~is_last
    _, time = np.unique(observed, return_inverse=True)
    leaving, lost = np.bincount(time, weights), np.bincount(time, weights * censored)
    later = np.append(np.cumsum(leaving[::-1])[::-1][1:], 0.0)
    staying = np.cumprod(later[:-1] / (later[:-1] + lost[:-1]))
    factors = np.where(censored, 0.0, 1 / np.append(1.0, staying)[time])
    beyond = (factors * weights)[is_cut].sum() / weights.sum()
    if beyond > 0.05:
        warn(
            f"About {beyond:.0%} of the responses lie above {observed.max():g}, where all are censored. The model "
            f"and its errors are those of min(y, {observed.max():g})."
        )
    return factors
