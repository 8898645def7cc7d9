"""What every semi-metric offers, and the steps that those on curves share."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from .._runtime import map_in_threads
from ..errors import CurvecastError, listing
from .grids import Columns, column_names, column_places
from .scatter import ScatterCorrection
from .spaces import EuclideanSpace, Space

_BLOCK_ROWS = 2000


class Semimetric(BaseEstimator):
    """A distance between rows. It is fitted on training rows, and then turns any rows into points.

    Regressors do all this themselves. A subclass annotates what it learns, under names that end in
    an underscore: those attributes are what a model file holds of it. To look at distances directly:

    >>> from curvecast.semimetrics import L2
    >>> curves = np.array([[0.0, 0.0], [3.0, 3.0]])
    >>> L2().fit(curves, grid=[0, 4]).distances(curves).round(9)
    array([[0., 6.],
           [6., 0.]])
    """

    columns_: Columns

    @property
    def has_coordinates(self) -> bool:
        """Whether this is the Euclidean distance between the points that `transform` gives."""
        return True

    @property
    def sees_response(self) -> bool:
        return False

    @property
    def columns_read(self) -> np.ndarray | slice:
        """The columns by which a curve may be called unusual: all, unless a model was kept to `ranges`."""
        return slice(None)

    def fit(self, X: Any, y: Any = None, grid: Any = None) -> Self:
        """Learn from training rows. The abscissae are `grid`, else a frame's column names, else even on [0, 1]."""
        values = _as_rows(X)
        if not isinstance(grid, Columns):
            grid = Columns.of(np.zeros(values.shape[1], bool), column_names(X), grid)
        self.columns_ = grid
        self._fit(values, None if y is None else np.asarray(y, dtype=float))
        return self

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.columns_.require_numbers()

    def transform(self, X: Any) -> np.ndarray:
        """The rows as points: coordinates, or whatever `squared` compares."""
        return self.matched(X)

    def matched(self, X: Any) -> np.ndarray:
        """X as an array of the training columns. Those of a frame are found by name."""
        if not hasattr(self, "columns_"):
            raise NotFittedError(f"{self!r} is not fitted: call fit(X) first.")
        values, names, wanted = _as_rows(X), column_names(X), self.columns_.names
        if names and wanted and names != wanted:
            places = column_places(wanted, names)
            if places is None:
                absent = listing(repr(name) for name in wanted if name not in names)
                raise CurvecastError(f"X lacks the column {absent}: give the columns that fit was given.")
            values = values[:, places]
        if values.shape[1] != len(self.columns_):
            raise CurvecastError(
                f"X has {values.shape[1]} columns, but {self!r} was fitted on {len(self.columns_)}: give the "
                "same columns."
            )
        return values

    def points(self, X: np.ndarray) -> np.ndarray:
        """`transform` for any number of rows. Blocks keep the temporaries small."""
        if len(X) <= _BLOCK_ROWS:
            return self.transform(X)
        blocks = [X[first : first + _BLOCK_ROWS] for first in range(0, len(X), _BLOCK_ROWS)]
        return np.concatenate(map_in_threads(self.transform, blocks, "Placing curves"))

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """Squared distances between two sets of points."""
        return EuclideanSpace(B).squared(A)

    def space(self, points: np.ndarray) -> Space:
        return EuclideanSpace(points) if self.has_coordinates else Space(points, self.squared)

    def distances(self, A: Any, B: Any = None) -> np.ndarray:
        """The matrix of distances from the rows of A to those of B (by default, of A)."""
        first = self.transform(A)
        second = first if B is None else self.transform(B)
        return np.sqrt(self.space(second).squared(first))

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        """The columns of each curve in a row. Gaps there are interpolated before the semi-metric sees them."""
        return [np.arange(len(columns))]


def _as_rows(X: Any) -> np.ndarray:
    try:
        values = np.asarray(X, dtype=float)
    except (TypeError, ValueError) as error:
        raise CurvecastError(
            f"A semi-metric on its own takes numbers alone ({error}): drop the other columns."
        ) from error
    if values.ndim != 2:
        raise CurvecastError(
            f"X must have one curve a row, but its shape is {values.shape}: give one curve as [curve]."
        )
    return values


def robust_centre(X: np.ndarray) -> np.ndarray:
    """A point amid the rows. Subtracting it moves no distance, but spares the digits that an offset would take."""
    sample = X[:: max(1, len(X) // 100)]
    return np.sort(sample, axis=0)[len(sample) // 2].copy()


class CurveSemimetric(Semimetric):
    """Sorts the grid, corrects scatter and centres; a subclass then maps the prepared curves to points."""

    scatter: str | None
    grid_: np.ndarray
    order_: np.ndarray | None
    scatter_: ScatterCorrection | None
    centre_: np.ndarray

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        grid = self.columns_.curve_grid()
        self.order_ = None if (np.diff(grid) > 0).all() else np.argsort(grid)
        self.grid_ = np.sort(grid)
        self.scatter_ = None
        if self.scatter is not None:
            self.scatter_ = ScatterCorrection(self.scatter, grid=grid).fit(X)
        self.centre_ = robust_centre(self._corrected(X[:: max(1, len(X) // 100)]))
        self._fit_map()

    def _corrected(self, X: np.ndarray) -> np.ndarray:
        if self.scatter_ is not None:
            X = self.scatter_.correct(X)
        return X if self.order_ is None else X[:, self.order_]

    def transform(self, X: Any) -> np.ndarray:
        return self._map(self._corrected(self.matched(X)) - self.centre_)

    def _require_points(self, least: int) -> None:
        if len(self.grid_) < least:
            raise CurvecastError(
                f"{self!r} needs curves of at least {least} points, but these have {len(self.grid_)}: "
                "ask for less detail, or use 'l2'."
            )

    def _fit_map(self) -> None:
        raise NotImplementedError

    def _map(self, curves: np.ndarray) -> np.ndarray:
        """Points from centred curves on the ascending grid. May overwrite `curves`."""
        raise NotImplementedError
