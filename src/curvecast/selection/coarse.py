"""Curves in few points, for checks that must be cheap at any length."""

from collections.abc import Iterator

import numpy as np

_MOST_POINTS = 128


def coarse_views(X: np.ndarray) -> Iterator[np.ndarray]:
    """The curves as they are; then the shapes of their first and second slopes, which a repacking changes least."""
    starts = np.linspace(0, X.shape[1], min(X.shape[1], _MOST_POINTS), endpoint=False).astype(int)
    coarse = X
    if len(starts) < X.shape[1]:
        coarse = np.add.reduceat(X, starts, axis=1) / np.diff(np.append(starts, X.shape[1]))
    yield coarse
    for order in range(1, min(3, len(starts))):
        slopes = np.diff(coarse, order, axis=1)
        slopes -= slopes.mean(axis=1, keepdims=True)
        slopes /= np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), np.finfo(float).tiny)
        yield slopes
