"""A semi-metric on one stretch of the curve."""

from numbers import Real
from typing import Any

import numpy as np

from .._state import saveable
from ..errors import CurvecastError
from .base import Semimetric
from .grids import Columns
from .names import as_semimetric


@saveable
class Band(Semimetric):
    """The semi-metric `base` on the points from `low` to `high`, in the grid's units."""

    positions_: np.ndarray
    base_: Semimetric

    def __init__(self, low: float = -np.inf, high: float = np.inf, base: Any = "l2"):
        self.low = low
        self.high = high
        self.base = base

    @property
    def has_coordinates(self) -> bool:
        return as_semimetric(self.base).has_coordinates

    @property
    def sees_response(self) -> bool:
        return as_semimetric(self.base).sees_response

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        if not (isinstance(self.low, Real) and isinstance(self.high, Real)):
            raise CurvecastError(f"A band's limits must be numbers; got {self.low!r} and {self.high!r}.")
        grid = self.columns_.curve_grid()
        self.positions_ = np.flatnonzero((self.low <= grid) & (grid <= self.high))
        if not len(self.positions_):
            raise CurvecastError(
                f"No point lies from {self.low:g} to {self.high:g}: give limits within the grid, which runs "
                f"from {grid.min():g} to {grid.max():g}."
            )
        columns = Columns.of(self.columns_.categorical[self.positions_], grid=grid[self.positions_])
        self.base_ = as_semimetric(self.base).fit(X[:, self.positions_], y, columns)

    def transform(self, X: Any) -> np.ndarray:
        return self.base_.transform(self.matched(X).take(self.positions_, axis=1))

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return self.base_.squared(A, B)
