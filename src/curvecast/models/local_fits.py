"""What a smoother fits inside each window."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np

from .._state import record
from ..fits import FEWEST_FOR_LINEAR, Shrinkage, local_linear, local_means, mean_columns
from ..neighbors import Windows
from .geometry import Geometry, Scene
from .size_search import Ladder

WindowFit = Callable[[Scene, Windows], np.ndarray]  # gives (queries, sizes, settings, responses)


class LocalFit:
    name: ClassVar[str]
    fewest: ClassVar[int] = 1  # a window with fewer curves is widened
    has_slope: ClassVar[bool] = False

    def prepared(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> WindowFit:
        """The fit to these training weights and responses, for any windows."""
        raise NotImplementedError

    def ladder(self, geometry: Geometry) -> Ladder:
        return Ladder.for_means(len(geometry.near.training))


@record
class KernelMean(LocalFit):
    name = "kernel mean"

    def prepared(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> WindowFit:
        columns = mean_columns(weights, responses)
        return lambda _, windows: local_means(windows, columns, responses.shape[1])[:, :, None]


@record
class LocalLine(LocalFit):
    name = "local linear fit"
    fewest = FEWEST_FOR_LINEAR
    has_slope = True

    def prepared(self, weights: np.ndarray, responses: np.ndarray, shrinkage: Shrinkage) -> WindowFit:
        def fit(scene: Scene, windows: Windows) -> np.ndarray:
            queries = scene.fit_queries[windows.neighborhoods.rows]
            return local_linear(windows, scene.fit_space, queries, weights, responses, shrinkage)

        return fit

    def ladder(self, geometry: Geometry) -> Ladder:
        along = geometry.along or geometry.near
        n_rows = len(along.training)
        # A window's cost grows with the cube of its size on the Gram route, and linearly with coordinates.
        usual, most = (160, 2000) if along.semimetric.has_coordinates else (100, 200)
        rungs = 6 if n_rows <= 300 else 5 if n_rows <= 400 else 4
        fewest = min(10, max(4, n_rows // 8))
        most_scored = max(1500, n_rows / 10)
        return Ladder(fewest, usual, most, rungs, min(0.3, usual / n_rows), most / n_rows, most_scored)
