"""Distance-based local linear regression."""

from typing import Any

import numpy as np

from .._state import derived, saveable
from ..errors import CurvecastError
from ..fits import FEWEST_FOR_LINEAR, Shrinkage, local_linear
from ..neighbors import Space, Windows
from ..semimetrics import Precomputed, Semimetric, as_semimetric
from .neighborhood import Ladder, Scene
from .settings import describe_setting, public_rank, setting_columns, shrinkage_of
from .smoother import LocalFit, Smoother

_AUTO_RANKS = np.array([1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20])
_AUTO_RIDGES = np.logspace(-8, 1, 10)


@saveable
class LocalLinearRegressor(Smoother):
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

    _choices = ("bandwidth_", "n_neighbors_", "rank_", "ridge_")
    _fewest = FEWEST_FOR_LINEAR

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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if len({isinstance(each, Precomputed) for each in self._semimetrics()}) > 1:
            raise CurvecastError(
                "X holds either curves or distances: make both semi-metrics 'precomputed', or neither."
            )

    def _settings(self) -> Shrinkage:
        return shrinkage_of(self.rank, self.ridge, _AUTO_RANKS, _AUTO_RIDGES)

    def _setting_columns(self, settings: Shrinkage) -> dict[str, np.ndarray]:
        return setting_columns(settings)

    def _ladder(self) -> Ladder:
        n_rows = len(self.training_)
        # A window's cost grows with the cube of its size on the Gram route, and linearly with coordinates.
        usual, most = (160, 2000) if self._fit_metric.has_coordinates else (100, 200)
        rungs = 6 if n_rows <= 300 else 5 if n_rows <= 400 else 4
        return Ladder(
            min(10, max(4, n_rows // 8)), usual, most, rungs, min(0.3, usual / n_rows), most / n_rows
        )

    def _fit(self, X: np.ndarray) -> None:
        super()._fit(X)
        ranks, ridges = self.setting_
        self.rank_ = public_rank(ranks[0]) if self.is_flat_ or self.rank is None else ranks
        self.ridge_ = self._each(ridges)

    def _fit_semimetrics(self, X: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        super()._fit_semimetrics(X, rows)
        self.fit_semimetric_, self.fit_points_, self.fit_axes_ = None, None, None
        points = self.points_
        if self.fit_semimetric is not None:
            semimetric = self._semimetrics()[1].fit(
                X[rows], self.training_.responses[rows], self.schema_.columns
            )
            self.fit_semimetric_ = semimetric
            self.fit_points_ = points = semimetric.own_points(X)
        if self._fit_metric.has_coordinates and points.shape[1] > 2 * len(points):
            # A slope lies in the span of the training points, so long curves shrink to n coordinates exactly.
            self.fit_axes_ = np.linalg.qr(points.T)[0]
            self.fit_points_ = points @ self.fit_axes_

    @property
    def _fit_metric(self) -> Semimetric:
        return self.semimetric_ if self.fit_semimetric_ is None else self.fit_semimetric_

    @derived
    def _fit_space(self) -> Space:
        return self._space if self.fit_points_ is None else self._fit_metric.space(self.fit_points_)

    def _scene(self, X: np.ndarray) -> Scene:
        scene = super()._scene(X)
        queries = scene.queries if self.fit_semimetric_ is None else self.fit_semimetric_.transform(X)
        queries = queries if self.fit_axes_ is None else queries @ self.fit_axes_
        return scene._replace(fit_space=self._fit_space, fit_queries=queries)

    def _training_scene(self) -> Scene:
        return (
            super()._training_scene()._replace(fit_space=self._fit_space, fit_queries=self._fit_space.points)
        )

    def _local_fit(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> LocalFit:
        def fit(scene: Scene, windows: Windows) -> np.ndarray:
            queries = scene.fit_queries[windows.neighborhoods.rows]
            return local_linear(windows, scene.fit_space, queries, weights, responses, shrinkage)

        return fit

    def _describe(self, response: int) -> str:
        along = "" if self.fit_semimetric_ is None else f" in {self.fit_semimetric_!r}"
        setting = describe_setting(self.setting_[0][response], self.setting_[1][response])
        return f"local linear fit{along} ({setting}) on {self._describe_size(response)}; {self._describe_selection()}"
