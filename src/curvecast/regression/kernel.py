"""Kernel regression, under squared or relative loss."""

from typing import Any

import numpy as np

from .._state import saveable
from ..errors import CurvecastError
from ..fits import Shrinkage, local_means, mean_columns
from ..neighbors import Exclusion, Neighborhoods, Reach, Windows, search
from ..neighbors.kernels import TIE
from ..selection import best_candidates
from .neighborhood import Scene, gathered
from .smoother import LocalFit, Smoother


@saveable
class KernelRegressor(Smoother):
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

    _choices = ("bandwidth_", "n_neighbors_")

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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if self.local_k and (self.bandwidth is not None or self.selector != "loo"):
            raise CurvecastError("local_k chooses k by leave-one-out: give no bandwidth, and selector='loo'.")

    def _local_fit(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> LocalFit:
        columns = mean_columns(weights, responses)
        return lambda _, windows: local_means(windows, columns, responses.shape[1])[:, :, None]

    @property
    def _has_local_k(self) -> bool:
        return self.local_k and ((given := self._given_sizes()) is None or len(given) > 1)

    def _held_out(self, predictions: np.ndarray, best: np.ndarray) -> np.ndarray:
        if not self._has_local_k:
            return super()._held_out(predictions, best)
        errors = np.abs(predictions - self.training_.responses[:, None])
        # The added spread makes errors that differ by rounding alone count as equal.
        self.local_choice_ = best_candidates(errors.swapaxes(0, 1) + self.training_.responses.std(axis=0))
        choice = self._nearest_choice(self.points_, self.training_.holdout.exclusion())
        return np.take_along_axis(predictions, choice[:, None], axis=1)[:, 0]

    def _nearest_choice(self, queries: np.ndarray, exclusion: Exclusion | None = None) -> np.ndarray:
        """The candidate of each query's nearest training curve; the largest, if several are nearest."""

        def choose(found: Neighborhoods) -> np.ndarray:
            is_nearest = found.squared <= found.nearest_squared(1) * (1 + TIE)
            return np.where(is_nearest[..., None], self.local_choice_[found.index], 0).max(axis=1)

        return np.concatenate(search(self._space, queries, Reach(1), choose, exclusion))

    @property
    def local_n_neighbors_(self) -> np.ndarray:
        """With `local_k`, each training curve's own k."""
        return self._shaped(self._validation.table["n_neighbors"][self.local_choice_])

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not self._has_local_k:
            return super()._predict(X)
        scene, fit = self._scene(X), self._chosen_fit[0]

        def predict(scene: Scene, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
            return np.diagonal(fit(scene, windows)[:, :, 0], axis1=1, axis2=2), windows.any_widened

        sizes = self._sizes(self._validation.table["n_neighbors"])
        return gathered(scene.sweep(sizes, predict, self._nearest_choice(scene.queries)))

    def _describe(self, response: int) -> str:
        local = " (k varies by curve)" if self._has_local_k else ""
        return f"kernel mean of {self._describe_size(response)}{local}; {self._describe_selection()}"
