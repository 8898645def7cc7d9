"""Kernel regression, under squared or relative loss."""

from typing import Any

import numpy as np

from .._state import saveable
from ..errors import CurvecastError
from ..models import KernelMean, SmootherMethod
from .smoother import SmoothingRegressor


@saveable
class KernelRegressor(SmoothingRegressor):
    """The kernel-weighted mean of nearby curves' responses (Nadaraya-Watson).

    With w = K(d / h) × sample weight, squared loss predicts Σ w y / Σ w, and relative loss Σ w y⁻¹ / Σ w y⁻².

    Parameters
    ----------
    semimetric : name, `Semimetric` or function
    kernel : "quadratic", "uniform", "triangular", "biweight", "tricube" or "gaussian"
    bandwidth, n_neighbors : number, sequence of candidates, or "auto"
        Give one; with neither, k is "auto". For k neighbours, h is midway from the k-th to the next.
        Bandwidths may also be `Quantiles` of the training distances.
    loss : "squared" or "relative"
    selector : "loo", "bootstrap" or "mixed"
        Exact leave-one-out; the wild bootstrap; or the bootstrap with the leave-one-out choice as its pilot.
    local_k : bool
        Choose a k for each training curve, and give a query that of its nearest.
    shift : float
        Relative loss measures errors relative to y + shift, which must be positive.
    n_replicates, pilot, random_state
        The bootstrap's replicates, its pilot's bandwidth or k (by default the middle candidate), its seed.
    gap : int
        For rows in time order: so many rows (or groups) on each side are held out with each row.
    group_duplicates : bool
        Hold identical curves out together.
    grid : array, optional
        The abscissae. By default numeric column names, else even on [0, 1].

    Attributes
    ----------
    bandwidth_, n_neighbors_
        The choice; an array if y has columns. The one that is not in use is None.
    cv_results_
        Each candidate with its `score` by the selector, and its `loo_score`.

    Examples
    --------
    At 0.5 the weights of the three rows are 1 - 0.25², the same again, and 1 - 0.75²:

    >>> model = KernelRegressor("euclidean", bandwidth=2).fit([[0], [1], [2]], [0, 0, 37])
    >>> model.predict([[0.5]]).round(9)
    array([7.])
    """

    def __init__(
        self,
        semimetric: Any = "l2",
        kernel: str = "quadratic",
        bandwidth: Any = None,
        n_neighbors: Any = None,
        loss: str = "squared",
        selector: str = "loo",
        *,
        local_k: bool = False,
        shift: float = 0.0,
        n_replicates: int = 100,
        pilot: float | None = None,
        random_state: Any = 0,
        gap: int = 0,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.semimetric = semimetric
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.n_neighbors = n_neighbors
        self.loss = loss
        self.selector = selector
        self.local_k = local_k
        self.shift = shift
        self.n_replicates = n_replicates
        self.pilot = pilot
        self.random_state = random_state
        self.gap = gap
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> SmootherMethod:
        if self.local_k and (self.bandwidth is not None or self.selector != "loo"):
            raise CurvecastError("local_k chooses k by leave-one-out: give no bandwidth, and selector='loo'.")
        return self._smoother(KernelMean(), local_k=self.local_k)

    @property
    def local_n_neighbors_(self) -> np.ndarray:
        """With `local_k`, each training curve's own k."""
        sizes = getattr(self._fitted.parts[0].fit, "local_sizes", None)
        if sizes is None or len(self.fit_.parts) > 1:
            raise AttributeError("local_n_neighbors_ needs local_k=True, and one fit: see estimators_.")
        return self.fit_.target.shaped(sizes).copy()
