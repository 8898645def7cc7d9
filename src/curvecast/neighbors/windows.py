"""Neighbourhood sizes, as bandwidths or as k, and the window that each opens around a query."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._runtime import compiled
from .kernels import GAUSSIAN, KERNELS, UNIFORM, kernel_weights, squared_support
from .search import Neighborhoods, Reach

# Every search for windows finds at least so many points, which also tell how isolated its query is.
NEAREST = 3


class Windows(NamedTuple):
    """Kernel windows over some neighbourhoods. The arrays have a row a query and a column a size.

    A window that held too few points is `widened`: it takes the nearest points, with equal kernel weights.
    """

    neighborhoods: Neighborhoods
    squared_radii: np.ndarray
    kernels: np.ndarray
    widened: np.ndarray

    @property
    def any_widened(self) -> np.ndarray:
        """For each query, whether any of its windows was widened."""
        return np.asarray(self.widened.any(axis=1))

    def weights(self, size: int = 0) -> np.ndarray:
        """The kernel weights for one size, aligned with ``neighborhoods.index``."""
        found = self.neighborhoods
        return _weights(found.found, found.squared, self.squared_radii, self.kernels, size)


class Sizes:
    """Neighbourhood sizes that one search serves: either `bandwidths` or `n_neighbors`.

    For k neighbours the bandwidth is the midpoint of the k-th and (k+1)-th distances, and infinite when
    there is no (k+1)-th. `fewest` is the number of points that the fit needs in a window.
    """

    def __init__(
        self,
        *,
        bandwidths: Sequence[float] | np.ndarray | None = None,
        n_neighbors: Sequence[int] | np.ndarray | None = None,
        kernel: str = "quadratic",
        fewest: int = 1,
    ):
        self.counts_neighbors = bandwidths is None
        self.values = (
            np.asarray(n_neighbors, np.int64) if bandwidths is None else np.asarray(bandwidths, float)
        )
        self.kernel = KERNELS.index(kernel)
        self.fewest = fewest
        if self.counts_neighbors:
            self._ranked = max(int(self.values.max()) + 1, fewest)
            squared_radius = np.inf if self.kernel == GAUSSIAN else 0.0
        else:
            self._ranked = fewest
            squared_radius = float(self.values.max()) ** 2 * squared_support(self.kernel)
        self.reach = Reach(max(self._ranked, NEAREST), squared_radius)

    def __len__(self) -> int:
        return len(self.values)

    def windows(self, found: Neighborhoods, choice: np.ndarray | None = None) -> Windows:
        """Open every size around every query; or, with `choice` (queries × any), those it numbers."""
        nearest = found.nearest_squared(self._ranked)
        values = self.values[None].repeat(len(nearest), axis=0) if choice is None else self.values[choice]
        if self.counts_neighbors:
            rows = np.arange(len(nearest))[:, None]
            values = (np.sqrt(nearest[rows, values - 1]) + np.sqrt(nearest[rows, values])) / 2
        squared_radii = values**2
        needed = nearest[:, self.fewest - 1, None]
        widened = needed >= squared_radii * squared_support(self.kernel)
        kernels = np.where(widened, UNIFORM, self.kernel)
        return Windows(found, np.where(widened, needed, squared_radii), kernels, widened)


@compiled
def _weights(
    found: np.ndarray, squared: np.ndarray, squared_radii: np.ndarray, kernels: np.ndarray, size: int
) -> np.ndarray:
    weights = np.zeros(squared.shape)
    for row in range(len(found)):
        kernel_weights(kernels[row, size], squared[row, : found[row]], squared_radii[row, size], weights[row])
    return weights
