"""The conditional distribution F(z | x) = Σ w H((z - y) / g) / Σ w, with H the integrated biweight kernel.

Every function takes `shares` and `values`, both (queries, neighbours): the weights, which sum to 1 in each
row and come first, with zeros after them, and the responses. `smoothing` is g.
"""

import numpy as np

from .._runtime import compiled
from ..neighbors import Windows

# F may be flat exactly at a level, as between two equal neighbours. Rounding must not pick the end.
_LEVEL_SLACK = 1e-10


def local_sample(windows: Windows, size: int, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One window size's `shares`, and the training rows that they belong to."""
    shares = windows.weights(size) * weights[windows.neighborhoods.index]
    order = np.argsort(shares == 0, axis=1, kind="stable")[:, : np.count_nonzero(shares, axis=1).max()]
    shares = np.take_along_axis(shares, order, axis=1)
    return shares / shares.sum(axis=1, keepdims=True), np.take_along_axis(
        windows.neighborhoods.index, order, axis=1
    )


@compiled
def _cdf_at(shares: np.ndarray, values: np.ndarray, smoothing: float, at: float) -> float:
    total, scale = 0.0, 1 / smoothing
    for j in range(len(shares)):
        u = min(max((at - values[j]) * scale, -1.0), 1.0)
        total += shares[j] * (0.5 + u * (0.9375 + u * u * (0.1875 * u * u - 0.625)))
    return min(max(total, 0.0), 1.0)


@compiled
def _density_at(shares: np.ndarray, values: np.ndarray, smoothing: float, at: float) -> float:
    total, scale = 0.0, 1 / smoothing
    for j in range(len(shares)):
        u = (at - values[j]) * scale
        root = max(1 - u * u, 0.0)
        total += shares[j] * root * root
    return 0.9375 * total * scale


@compiled
def evaluate(
    shares: np.ndarray, values: np.ndarray, smoothing: float, at: np.ndarray, density: bool
) -> np.ndarray:
    """The CDF or the density at `at`, which has a row a query."""
    result = np.empty(at.shape)
    for row in range(len(shares)):
        share, value = shares[row], values[row]
        for place in range(at.shape[1]):
            z = at[row, place]
            result[row, place] = (
                _density_at(share, value, smoothing, z) if density else _cdf_at(share, value, smoothing, z)
            )
    return result


@compiled
def invert(
    shares: np.ndarray, values: np.ndarray, smoothing: float, levels: np.ndarray, halvings: int
) -> np.ndarray:
    """F⁻¹ by bisection. Every level starts from the same bracket, so quantiles cannot cross."""
    result = np.empty((len(shares), len(levels)))
    for row in range(len(shares)):
        count = np.count_nonzero(shares[row])
        share, value = shares[row, :count], values[row, :count]
        lowest, highest = value.min() - smoothing, value.max() + smoothing
        for place in range(len(levels)):
            low, high = lowest, highest
            for _ in range(halvings):
                middle = (low + high) / 2
                if _cdf_at(share, value, smoothing, middle) < levels[place] - _LEVEL_SLACK:
                    low = middle
                else:
                    high = middle
            result[row, place] = (low + high) / 2
    return result


@compiled
def modes(shares: np.ndarray, values: np.ndarray, smoothing: float) -> np.ndarray:
    """The highest peak of the density, climbing from every high response; the lowest of equal peaks."""
    result = np.empty(len(shares))
    for row in range(len(shares)):
        count = np.count_nonzero(shares[row])
        share, value = shares[row, :count], values[row, :count]
        heights = np.empty(count)
        for j in range(count):
            heights[j] = _density_at(share, value, smoothing, value[j])
        floor, best = 0.7 * heights.max(), 0.0
        while heights.max() >= floor:
            start = value[heights.argmax()]
            peak = _climb(share, value, smoothing, start)
            height = _density_at(share, value, smoothing, peak)
            if height > best * (1 + 1e-9) or (height > best * (1 - 1e-9) and peak < result[row]):
                best, result[row] = height, peak
            for j in range(count):
                if abs(value[j] - start) <= smoothing / 4:
                    heights[j] = 0.0
    return result


@compiled
def _climb(shares: np.ndarray, values: np.ndarray, smoothing: float, at: float) -> float:
    """Mean shift: each step raises the density."""
    for _ in range(1000):
        pull, total = 0.0, 0.0
        for j in range(len(shares)):
            u = (values[j] - at) / smoothing
            weight = shares[j] * max(1 - u * u, 0.0)
            pull += weight * u
            total += weight
        at += smoothing * pull / total
        if abs(pull) < 1e-11 * total:
            break
    return at
