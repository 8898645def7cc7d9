"""The kernel estimate of class probabilities."""

from typing import Any

from .._state import saveable
from ..models import KernelMean, Neighborhood, SmootherMethod
from ..selection import BrierLoss
from .classifier import CurveClassifier


@saveable
class KernelClassifier(CurveClassifier):
    """P(class | x) = Σ w 1[class] / Σ w, with w = K(d / h) × sample weight (Ferraty and Vieu).

    The window is chosen by the leave-one-out squared error of the probabilities. The parameters are those of
    `KernelRegressor`.

    Attributes
    ----------
    classes_, bandwidth_, n_neighbors_, cv_results_

    Examples
    --------
    At 0.5 the weights of the three rows are 15/16, 15/16 and 7/16:

    >>> model = KernelClassifier("euclidean", bandwidth=2).fit([[0], [1], [2]], ["a", "a", "b"])
    >>> (37 * model.predict_proba([[0.5]])).round(9)
    array([[30.,  7.]])
    """

    def __init__(
        self,
        semimetric: Any = "l2",
        kernel: str = "quadratic",
        bandwidth: Any = None,
        n_neighbors: Any = None,
        *,
        gap: int = 0,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.semimetric = semimetric
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.n_neighbors = n_neighbors
        self.gap = gap
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> SmootherMethod:
        neighborhood = Neighborhood(self.semimetric, self.kernel, self.bandwidth, self.n_neighbors)
        return SmootherMethod(neighborhood, KernelMean(), BrierLoss())

    @property
    def bandwidth_(self) -> float | None:
        return self._part.fit.choices(0)["bandwidth_"]

    @property
    def n_neighbors_(self) -> int | None:
        return self._part.fit.choices(0)["n_neighbors_"]
