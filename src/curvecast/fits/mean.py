"""The kernel mean (Nadaraya-Watson), for all window sizes and responses at once."""

import numpy as np

from .._runtime import compiled
from ..neighbors import Windows
from ..neighbors.kernels import kernel_weights

_FEW_COLUMNS = 4  # up to here plain sums beat a matrix product


def mean_columns(weights: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """The columns whose local sums are the means' numerators, followed by their denominators.

    `responses` is (points, responses). `weights` is (points,), or (points, responses) when they differ.
    """
    weights = weights.reshape(len(responses), -1)
    return np.ascontiguousarray(np.hstack([weights * responses, weights]))


def local_means(windows: Windows, columns: np.ndarray, n_responses: int) -> np.ndarray:
    """Σ K w y / Σ K w, as (queries, sizes, responses), from `mean_columns` made once for all tiles."""
    found = windows.neighborhoods
    sums = np.empty((*windows.kernels.shape, columns.shape[1]))
    loop = _sum_few if columns.shape[1] <= _FEW_COLUMNS else _sum_many
    loop(found.found, found.index, found.squared, windows.squared_radii, windows.kernels, columns, sums)
    return sums[..., :n_responses] / sums[..., n_responses:]


@compiled
def _sum_few(
    found: np.ndarray,
    index: np.ndarray,
    squared: np.ndarray,
    squared_radii: np.ndarray,
    kernels: np.ndarray,
    columns: np.ndarray,
    sums: np.ndarray,
) -> None:
    weights = np.empty(index.shape[1])
    values = np.empty((columns.shape[1], index.shape[1]))
    for row in range(len(found)):
        count = found[row]
        for column in range(columns.shape[1]):
            for place in range(count):
                values[column, place] = columns[np.uint64(index[row, place]), column]
        distances = squared[row, :count]
        for size in range(kernels.shape[1]):
            kernel_weights(kernels[row, size], distances, squared_radii[row, size], weights)
            for column in range(0, columns.shape[1], 2):  # two at a time, to read the weights half as often
                partner, first, second = min(column + 1, columns.shape[1] - 1), 0.0, 0.0
                for place in range(count):
                    first += weights[place] * values[np.uint64(column), place]
                    second += weights[place] * values[np.uint64(partner), place]
                sums[row, size, column], sums[row, size, partner] = first, second


@compiled
def _sum_many(
    found: np.ndarray,
    index: np.ndarray,
    squared: np.ndarray,
    squared_radii: np.ndarray,
    kernels: np.ndarray,
    columns: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(found)):
        count = found[row]
        weights = np.empty((kernels.shape[1], count))
        for size in range(kernels.shape[1]):
            kernel_weights(kernels[row, size], squared[row, :count], squared_radii[row, size], weights[size])
        values = np.empty((count, columns.shape[1]))
        for place in range(count):
            point = np.uint64(index[row, place])
            for column in range(columns.shape[1]):
                values[place, column] = columns[point, column]
        np.dot(weights, values, sums[row])
