"""Global distance-based linear regression."""

from typing import Any

import numpy as np

from .._state import saveable
from ..models import LinearMethod
from .regressor import CurveRegressor, chosen
from .settings import shrinkage_of

_AUTO_RANKS = np.array([*range(1, 21), 22, 25, 30, 35, 40, 50])
_AUTO_RIDGES = np.logspace(-10, 2, 25)


@saveable
class DistanceRegressor(CurveRegressor):
    """Weighted linear regression on the coordinates that the distances imply (Cuadras and Arenas).

    With coordinates (L2, derivatives, PCA, ...) this is weighted principal component or ridge regression, at
    any n. Otherwise it decomposes the n × n matrix of distances, and n is limited to 5,000.

    Parameters
    ----------
    semimetric : name, `Semimetric` or function
    rank, ridge
        As in `LocalLinearRegressor`.
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    rank_, ridge_, cv_results_

    Examples
    --------
    >>> distances = [[0, 1, 3], [1, 0, 2], [3, 2, 0]]  # between the points 0, 1 and 3
    >>> model = DistanceRegressor("precomputed", rank=1).fit(distances, [0, 10, 30])
    >>> model.predict([[2, 1, 1]]).round(9)
    array([20.])
    """

    rank_ = chosen("rank_")
    ridge_ = chosen("ridge_")

    def __init__(
        self,
        semimetric: Any = "l2",
        rank: Any = None,
        ridge: Any = None,
        *,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.semimetric = semimetric
        self.rank = rank
        self.ridge = ridge
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> LinearMethod:
        return LinearMethod(self.semimetric, shrinkage_of(self.rank, self.ridge, _AUTO_RANKS, _AUTO_RIDGES))
