"""Weights that make up for right-censored responses."""

import numpy as np


def censoring_weights(observed: np.ndarray, censored: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """δ / Ĝ(y⁻), with Ĝ the Kaplan-Meier estimate of staying uncensored; 0 for censored rows.

    At a tie, events come before censorings, so the weights are the jumps of the response's own
    Kaplan-Meier curve.
    """
    _, time = np.unique(observed, return_inverse=True)
    leaving, lost = np.bincount(time, weights), np.bincount(time, weights * censored)
    later = np.append(np.cumsum(leaving[::-1])[::-1][1:], 0.0)
    staying = np.cumprod(later[:-1] / (later[:-1] + lost[:-1]))
    return np.where(censored, 0.0, 1 / np.append(1.0, staying)[time])
