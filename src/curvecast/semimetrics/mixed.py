"""Semi-metrics for rows that are more than one curve: tables, and curves with scalars."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np

from .._checks import check_positive
from .._runtime import compiled
from .._state import saveable
from ..errors import CurvecastError, listing
from .base import Semimetric
from .grids import Columns, number_in
from .names import as_semimetric
from .plain import Columnwise, Pairwise, Precomputed


@saveable
class Gower(Pairwise):
    """d² is the mean, over the columns that both rows have, of |a - b| / range or of a 0/1 mismatch.

    Text, category and boolean columns are compared by mismatch, and an unseen category matches nothing.
    Ranges come from the training rows alone. Rows with no column in common are at distance 1.
    """

    by_mismatch_: np.ndarray
    lowest_: np.ndarray
    ranges_: np.ndarray

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        lowest, ranges = np.fmin.reduce(X), np.fmax.reduce(X) - np.fmin.reduce(X)
        self.by_mismatch_ = self.columns_.categorical | ~(ranges > 0)
        self.lowest_ = np.where(self.by_mismatch_, 0.0, lowest)
        self.ranges_ = np.where(self.by_mismatch_, 1.0, ranges)

    def transform(self, X: Any) -> np.ndarray:
        return (self.matched(X) - self.lowest_) / self.ranges_

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return _gower(np.ascontiguousarray(A), np.ascontiguousarray(B.T), self.by_mismatch_)

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        return []


@compiled
def _gower(rows: np.ndarray, columns: np.ndarray, by_mismatch: np.ndarray) -> np.ndarray:
    squared, shared = np.zeros((len(rows), columns.shape[1])), np.empty(columns.shape[1])
    for row in range(len(rows)):
        shared.fill(0.0)
        for column in range(len(columns)):
            value, is_category = rows[row, column], by_mismatch[column]
            for other in range(columns.shape[1]):
                difference = abs(value - columns[column, other])
                shared[other] += 1.0 if difference >= 0 else 0.0
                squared[row, other] += (1.0 if is_category else difference) if difference > 0 else 0.0
        for other in range(columns.shape[1]):
            squared[row, other] = squared[row, other] / shared[other] if shared[other] else 1.0
    return squared


@saveable
class Combined(Semimetric):
    """d² = Σ weight × d², over semi-metrics on different columns.

    Parameters
    ----------
    parts : list of (semi-metric, columns) or (semi-metric, columns, weight)
        Columns are a list of names or of positions, or a slice of positions. A part's grid is its own numeric names.
    normalize : bool
        Divide each d² by its mean over the training rows first, so that units do not matter and the
        weights, 1 by default, are shares.

    Examples
    --------
    ``Combined([(Derivative(2), slice(0, 100)), ("gower", ["temperature", "site"], 0.2)])``
    """

    parts_: list[Semimetric]
    positions_: list[np.ndarray]
    weights_: list[float]
    widths_: list[int]

    def __init__(self, parts: Sequence[tuple], normalize: bool = True):
        self.parts = parts
        self.normalize = normalize

    def _parts(self) -> list[tuple[Semimetric, Any, float]]:
        if not self.parts or not all(
            isinstance(part, tuple | list) and len(part) in (2, 3) for part in self.parts
        ):
            raise CurvecastError(
                "Combined takes a list of (semi-metric, columns) or (semi-metric, columns, weight)."
            )
        parts = [(as_semimetric(part[0]), part[1], part[2] if len(part) == 3 else 1.0) for part in self.parts]
        for semimetric, _, weight in parts:
            check_positive("A part's weight", weight)
            if isinstance(semimetric, Precomputed):
                raise CurvecastError("Precomputed distances cannot be a part: combine the matrices yourself.")
        return parts

    @property
    def has_coordinates(self) -> bool:
        return all(semimetric.has_coordinates for semimetric, _, _ in self._parts())

    @property
    def sees_response(self) -> bool:
        return any(semimetric.sees_response for semimetric, _, _ in self._parts())

    def curve_positions(self, columns: Columns) -> list[np.ndarray]:
        curves = []
        for semimetric, chosen, _ in self._parts():
            positions = _positions(chosen, columns)
            if not isinstance(semimetric, Columnwise):  # scalars side by side are not a curve
                curves += [positions[inner] for inner in semimetric.curve_positions(columns.take(positions))]
        return curves

    def _fit(self, X: np.ndarray, y: np.ndarray | None) -> None:
        self.parts_, self.positions_, self.weights_, self.widths_ = [], [], [], []
        for semimetric, chosen, weight in self._parts():
            positions = _positions(chosen, self.columns_)
            semimetric.fit(X[:, positions], y, self.columns_.take(positions))
            points = semimetric.transform(X[:, positions])
            self.parts_.append(semimetric)
            self.positions_.append(positions)
            self.weights_.append(weight / (_mean_squared(semimetric, points) if self.normalize else 1.0))
            self.widths_.append(points.shape[1])

    def transform(self, X: Any) -> np.ndarray:
        X = self.matched(X)
        return np.hstack(
            [
                part.transform(X[:, positions]) * (weight**0.5 if part.has_coordinates else 1.0)
                for part, positions, weight in zip(self.parts_, self.positions_, self.weights_, strict=True)
            ]
        )

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        total = np.zeros((len(A), len(B)))
        cuts = np.cumsum(self.widths_)[:-1]
        for part, weight, a, b in zip(
            self.parts_, self.weights_, np.hsplit(A, cuts), np.hsplit(B, cuts), strict=True
        ):
            total += part.squared(a, b) * (1.0 if part.has_coordinates else weight)
        return total


def _mean_squared(part: Semimetric, points: np.ndarray) -> float:
    if part.has_coordinates:
        return 2 * float(points.var(axis=0).sum()) or 1.0
    sample = points[np.lexsort(points.T)[:: len(points) // 1000 + 1]]  # sorted, so row order has no say
    return float(part.squared(sample, sample).mean()) or 1.0


def _positions(chosen: Any, columns: Columns) -> np.ndarray:
    """Columns given as a slice, or as names (numbers included), or else as positions."""
    every = np.arange(len(columns))
    if isinstance(chosen, slice):
        if not all(isinstance(bound, Integral | None) for bound in (chosen.start, chosen.stop, chosen.step)):
            raise CurvecastError(f"A slice takes positions; got {chosen!r}. Give names as a list.")
        positions = every[chosen]
    else:
        chosen = [chosen] if np.ndim(chosen) == 0 else list(chosen)
        places: dict[Any, int] = {name: place for place, name in enumerate(columns.names or [])}
        places |= {number_in(name): place for name, place in places.items()}
        is_position = [
            isinstance(item, Integral) and -len(every) <= int(item) < len(every) for item in chosen
        ]
        if all(item in places for item in chosen):
            positions = np.array([places[item] for item in chosen], dtype=int)
        elif all(is_position):
            positions = every[chosen]
        else:
            unknown = listing(repr(item) for item in chosen if item not in places)
            raise CurvecastError(
                f"X has no column {unknown}: give a part its columns by name or by position."
            )
    if not len(positions):
        raise CurvecastError(f"The part on columns {chosen!r} is empty: give it at least one of X's columns.")
    return positions
