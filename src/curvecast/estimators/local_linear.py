"""Distance-based local linear regression."""

from typing import Any

import numpy as np

from .._state import saveable
from ..errors import CurvecastError
from ..models import LocalLine, SmootherMethod
from ..semimetrics import Precomputed, Semimetric, as_semimetric
from .regressor import chosen
from .settings import shrinkage_of
from .smoother import SmoothingRegressor

_AUTO_RANKS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20])
_AUTO_RIDGES = np.logspace(-8, 1, 10)


@saveable
class LocalLinearRegressor(SmoothingRegressor):
    """A weighted distance-based linear fit around each query (Boj, Delicado and Fortiana).

    Kernel weights come from `semimetric`. The fit is linear in the coordinates that `fit_semimetric` implies:
    weighted principal component regression, or its equal from the distances alone. Size, rank and ridge are
    chosen together. A window with fewer than three curves is widened; one that cannot support its slope
    toward the query gets a larger ridge.

    Parameters
    ----------
    semimetric, fit_semimetric : name, `Semimetric` or function
        The second defaults to the first.
    bandwidth, n_neighbors : number, sequence of candidates, or "auto"
    rank : int, share up to 1.0, sequence, or "auto"
        How many components to keep, or what share of the eigenvalue sum. Given alone, there is no ridge.
    ridge : number, sequence, or "auto"
        The penalty, as a multiple of the local eigenvalue sum. With no rank it is "auto".

    The other parameters are those of `KernelRegressor`.

    Attributes
    ----------
    bandwidth_, n_neighbors_, rank_, ridge_, cv_results_

    Examples
    --------
    Unlike a kernel mean, it follows a line to the edge of the data:

    >>> model = LocalLinearRegressor("euclidean", n_neighbors=4, rank=1)
    >>> model.fit([[0], [1], [2], [3], [4]], [1, 3, 5, 7, 9]).predict([[4.5]]).round(9)
    array([10.])
    """

    rank_ = chosen("rank_")
    ridge_ = chosen("ridge_")

    def __init__(
        self,
        semimetric: Any = "l2",
        fit_semimetric: Any = None,
        bandwidth: Any = None,
        n_neighbors: Any = None,
        rank: Any = None,
        ridge: Any = None,
        loss: str = "squared",
        *,
        kernel: str = "quadratic",
        selector: str = "loo",
        shift: float = 0.0,
        n_replicates: int = 100,
        pilot: float | None = None,
        random_state: Any = 0,
        gap: int = 0,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.semimetric = semimetric
        self.fit_semimetric = fit_semimetric
        self.bandwidth = bandwidth
        self.n_neighbors = n_neighbors
        self.rank = rank
        self.ridge = ridge
        self.loss = loss
        self.kernel = kernel
        self.selector = selector
        self.shift = shift
        self.n_replicates = n_replicates
        self.pilot = pilot
        self.random_state = random_state
        self.gap = gap
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _semimetrics(self) -> list[Semimetric]:
        given = [self.semimetric] if self.fit_semimetric is None else [self.semimetric, self.fit_semimetric]
        return [as_semimetric(each) for each in given]

    def _method(self) -> SmootherMethod:
        if len({isinstance(each, Precomputed) for each in self._semimetrics()}) > 1:
            raise CurvecastError(
                "X holds either curves or distances: make both semi-metrics 'precomputed', or neither."
            )
        settings = shrinkage_of(self.rank, self.ridge, _AUTO_RANKS, _AUTO_RIDGES)
        return self._smoother(LocalLine(), settings=settings, fit_semimetric=self.fit_semimetric)
