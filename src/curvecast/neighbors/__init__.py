"""From distances to neighbourhood weights: one tiled search, one set of kernels.

A typical use scores several k from one search::

    sizes = Sizes(n_neighbors=[5, 10, 20])
    columns = mean_columns(weights, responses)

    def fit_tile(found):
        return local_means(sizes.windows(found), columns, responses.shape[1])

    predictions = np.concatenate(search(EuclideanSpace(points), queries, sizes.reach, fit_tile))
"""

from ..semimetrics.spaces import EuclideanSpace, Space
from .kernels import KERNELS
from .search import Exclusion, Neighborhoods, Reach, find, search
from .windows import NEAREST, Sizes, Windows

__all__ = [
    "KERNELS",
    "NEAREST",
    "EuclideanSpace",
    "Exclusion",
    "Neighborhoods",
    "Reach",
    "Sizes",
    "Space",
    "Windows",
    "find",
    "search",
]
