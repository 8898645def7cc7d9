"""What spectroscopists do to spectra before a regression: smoothing, derivatives and scatter correction."""

import re
from collections.abc import Callable
from functools import cache
from math import factorial

import numpy as np
from scipy.sparse import block_diag, csr_array

from .._state import derived, record, saveable
from ..errors import CurvecastError
from .base import Semimetric

_HOLE = 4.0  # a step this many times its neighbours parts two stretches of a curve
SHORTEST_CURVE = 8  # fewer points have no derivative or scatter to speak of
_BLOCK_ROWS = 128
_Step = Callable[[np.ndarray], np.ndarray]
_FILTERS = ("smooth", "d1", "d2")
_NAME = re.compile(r"(?P<before>snv\+)?(?P<filter>smooth|d1|d2)(?::(?P<window>\d+))?(?P<after>\+snv)?")


@record
class Pretreatment:
    """A Savitzky-Golay filter of degree 2 over `window` points, which gives the derivative of some `order`.

    `snv` is "before" or "after" the filter, or "detrend" to remove a parabola too. A window of 1 is no filter.
    """

    order: int = 0
    window: int = 1
    snv: str | None = None

    @classmethod
    def named(cls, name: object, usual_window: int) -> "Pretreatment":
        """From a name such as "raw", "snv", "detrend", "d1", "snv+d2" or "d2:21+snv"."""
        text = str(name).lower().replace(" ", "")
        if text in (unfiltered := {"raw": None, "snv": "before", "detrend": "detrend"}):
            return cls(snv=unfiltered[text])
        parts = _NAME.fullmatch(text)
        window = int(parts["window"] or usual_window) if parts else 0
        if not parts or (parts["before"] and parts["after"]) or window < 3 or window % 2 == 0:
            raise CurvecastError(
                "A pretreatment is 'raw', 'snv', 'detrend', or a filter ('smooth', 'd1' or 'd2') with an optional "
                f"odd window and SNV before or after it, as in 'snv+d1' or 'd2:21+snv'; got {name!r}."
            )
        snv = "before" if parts["before"] else "after" if parts["after"] else None
        return cls(_FILTERS.index(parts["filter"]), window, snv)

    @property
    def name(self) -> str:
        """What `named` reads."""
        if self.window == 1:
            return {None: "raw", "before": "snv", "detrend": "detrend"}[self.snv]
        step = f"{_FILTERS[self.order]}:{self.window}"
        return {None: step, "before": f"snv+{step}", "after": f"{step}+snv"}[self.snv]

    def __str__(self) -> str:
        name = ("smoothing", "1st derivative", "2nd derivative")[self.order]
        steps = [f"{name} ({self.window} points)"] if self.window > 1 else []
        if self.snv == "before":
            steps.insert(0, "SNV")
        elif self.snv:
            steps.append("SNV" if self.snv == "after" else "detrended SNV")
        return " + ".join(steps) or "raw"


@record
class Axis:
    """The columns that a model reads, in ascending order, and the lengths of their unbroken stretches.

    Filters never reach from one stretch into the next. Each `binning` neighbours are first averaged into one.
    """

    positions: np.ndarray
    stretches: np.ndarray
    binning: int = 1

    @classmethod
    def of(cls, grid: np.ndarray, wanted: np.ndarray | None = None, most_points: int | None = None) -> "Axis":
        """`wanted` marks the columns to read; by default, all."""
        order = np.argsort(grid)
        places = np.arange(len(grid)) if wanted is None else np.flatnonzero(wanted[order])
        steps = np.diff(grid[order[places]])
        beside = np.maximum(np.append(steps[1:], 0), np.append(0, steps[:-1]))
        is_break = (np.diff(places) > 1) | (steps > _HOLE * beside)
        stretches = np.diff([0, *(np.flatnonzero(is_break) + 1), len(places)])
        return cls(order[places], stretches, -(-len(places) // (most_points or len(places))))

    def take(self, X: np.ndarray) -> np.ndarray:
        """The curves on this axis."""
        curves = X.take(self.positions, axis=1)
        if self.binning == 1:
            return curves
        return np.add.reduceat(curves, self._bin_starts, axis=1) / np.diff(
            self._bin_starts, append=len(self.positions)
        )

    @derived
    def _bin_starts(self) -> np.ndarray:
        ends = np.cumsum(self.stretches)
        return np.concatenate(
            [
                np.arange(first, end, self.binning)
                for first, end in zip(ends - self.stretches, ends, strict=True)
            ]
        )

    @property
    def lengths(self) -> np.ndarray:
        """The stretches' lengths after binning."""
        return -(-self.stretches // self.binning)

    def __len__(self) -> int:
        return int(self.lengths.sum())


@record
class View:
    """A pre-treatment on an axis: a linear map of each curve, times a gain of the curve's own.

    It learns nothing from the curves, so one pass over them serves every fold.
    """

    pretreatment: Pretreatment
    axis: Axis

    def __call__(self, curves: np.ndarray) -> np.ndarray:
        """Treat curves that are on the axis."""
        mapped = np.ascontiguousarray(self.map(curves.T).T)
        return mapped if self.pretreatment.snv is None else mapped * self._gains(curves, mapped)[:, None]

    def gains(self, curves: np.ndarray) -> np.ndarray:
        if len(curves) > _BLOCK_ROWS:  # blocks stay in the cache
            blocks = np.array_split(curves, 1 + len(curves) // _BLOCK_ROWS)
            return np.concatenate([self.gains(block) for block in blocks])
        is_after = self.pretreatment.snv in ("after", "detrend")
        return self._gains(curves, self.map(curves.T).T if is_after else curves)

    def _gains(self, curves: np.ndarray, mapped: np.ndarray) -> np.ndarray:
        if self.pretreatment.snv is None:
            return np.ones(len(curves))
        levels = curves.mean(axis=1)
        shapes = curves - levels[:, None] if self.pretreatment.snv == "before" else mapped
        spreads = np.sqrt(np.einsum("ij,ij->i", shapes, shapes) / shapes.shape[1])
        return 1 / np.where(spreads > 1e-13 * np.abs(levels), spreads, np.inf)  # a flat curve stays flat

    def map(self, columns: np.ndarray) -> np.ndarray:
        """The linear part, on curves that stand in columns."""
        for step, _ in self._steps:
            columns = step(columns)
        return columns

    def map_back(self, columns: np.ndarray) -> np.ndarray:
        """The transpose of `map`: from coefficients of mapped curves to those of the curves themselves."""
        for _, transposed in self._steps[::-1]:
            columns = transposed(columns)
        return columns

    @derived
    def _steps(self) -> list[tuple[_Step, _Step]]:
        """Each linear step, and its transpose."""
        order, window, snv = self.pretreatment.order, self.pretreatment.window, self.pretreatment.snv
        steps = []
        if window > 1:
            blocks = [_savitzky_golay(int(length), window, order) for length in self.axis.lengths]
            matrix = csr_array(block_diag(blocks))
            steps.append((matrix.dot, csr_array(matrix.T).dot))
        if snv is None or (snv == "before" and order):  # a derivative loses the level anyway
            return steps
        trends = np.linalg.qr(np.vander(np.linspace(-1, 1, len(self.axis)), 3 if snv == "detrend" else 1))[0]

        def without_trends(columns: np.ndarray) -> np.ndarray:
            return columns - trends @ (trends.T @ columns)

        steps.insert(0 if snv == "before" else len(steps), (without_trends, without_trends))
        return steps


@saveable
class Treated(Semimetric):
    """The Euclidean distance between curves in one view."""

    def __init__(self, view: View):
        self.view = view

    @property
    def columns_read(self) -> np.ndarray | slice:
        positions = self.view.axis.positions
        return slice(None) if len(positions) == len(self.columns_) else np.sort(positions)

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.view(self.view.axis.take(self.matched(X)))


def _savitzky_golay(n_points: int, window: int, order: int) -> csr_array:
    """The filter as a matrix. Near the ends, the parabola of the first or last full window is used."""
    window, points = min(window, n_points), np.arange(n_points)
    firsts = np.clip(points - window // 2, 0, n_points - window)
    columns = firsts[:, None] + np.arange(window)
    cells = _parabola_filters(window, order)[points - firsts]
    return csr_array((cells.ravel(), columns.ravel(), np.arange(n_points + 1) * window), (n_points, n_points))


@cache
def _parabola_filters(window: int, order: int) -> np.ndarray:
    """Row i gives the derivative at point i of the parabola that fits a window's points."""
    if window <= order:
        return np.zeros((window, window))
    offsets = np.arange(window) - np.arange(window)[:, None]
    return factorial(order) * np.linalg.pinv(offsets[..., None] ** np.arange(min(3, window)))[:, order]
