"""The automatic model's members: Gaussian processes on weighted views of the curves, and how they predict.

A lens is a view with a weighting of its points. Through each lens there is one linear member, and there may be
bent ones, whose kernel adds a Matérn term to the linear one.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import qr

from ..._state import record
from ...semimetrics.pretreatments import View

_MOST_AXES, _SPARE_AXES = 60, 10
_VARIANCE_FLOOR = 1e-12  # beside a total of 1 for each row
_BLOCK_CELLS = 1 << 20


@record
class Bend:
    """A Matérn 3/2 kernel on the principal scores, each divided by its deviation to the power `whiten`.

    `scale` is in units of the rows' root mean squared distance from their mean.
    """

    whiten: float
    scale: float

    def __str__(self) -> str:
        return f"{'half-whitened' if self.whiten else 'plain'}, scale {self.scale:g}"


@record
class Lens:
    """`duals` is (members, anchor rows, responses): the linear member's, then those of `bends`.

    `scales` has a factor for each point of the view. `ridge` and `variance` are the linear member's.
    """

    view: View
    scales: np.ndarray
    ridge: float
    variance: float
    bends: list[Bend]
    duals: np.ndarray


class Frame:
    """The anchor rows' principal axes under a lens. It follows from the curves, so files do not hold it."""

    def __init__(self, treated: np.ndarray, scales: np.ndarray):
        self.centre = treated.mean(axis=0)
        self.points = treated - self.centre
        self.points *= scales
        sketch = _sketch(self.points)
        sizes, vectors = np.linalg.eigh(sketch @ sketch.T)
        sizes, vectors = sizes[::-1][:_MOST_AXES], vectors[:, ::-1][:, :_MOST_AXES]
        floor = _VARIANCE_FLOOR * len(treated)
        self.sizes = np.maximum(sizes, floor)
        self.axes = sketch.T @ (vectors * (sizes > floor) / np.sqrt(self.sizes))
        self.scores = self.points @ self.axes

    def stretch(self, bend: Bend) -> np.ndarray:
        """The factor for each score that gives the distance in `matern`."""
        # Whitening magnifies the last axes, which a small sample knows only by chance.
        doubtful = self.sizes[min(len(self.sizes) - 1, len(self.points) // 3)]
        factors = (self.sizes + doubtful) ** (-bend.whiten / 2)
        return factors * np.sqrt(3 * len(self.points) / (factors**2 @ self.sizes)) / bend.scale


def _sketch(points: np.ndarray) -> np.ndarray:
    """A few combinations of the rows, with nearly the same leading axes (subspace iteration).

    Saved models depend on every step, so it starts from chirps and not from a random generator.
    """
    count = min(_MOST_AXES + _SPARE_AXES, points.shape[1])
    if len(points) <= 2 * count:
        return points
    sketch = _chirps(count, points.shape[1])
    for _ in range(2):
        sketch = qr(points @ sketch.T, mode="economic", check_finite=False)[0].T @ points
    return sketch


@lru_cache(maxsize=4)
def _chirps(count: int, length: int) -> np.ndarray:
    return np.sin(np.outer(np.arange(1.0, count + 1), np.arange(1.0, length + 1)) ** 2)


def matern(A: np.ndarray, B: np.ndarray, squared_norms: np.ndarray | None = None) -> np.ndarray:
    """(1 + d) exp(-d) between the rows of two arrays, or of two stacks. `squared_norms` are those of B."""
    distances = (-2 * A) @ B.swapaxes(-1, -2)
    distances += np.square(A).sum(axis=-1)[..., None]
    distances += (np.square(B).sum(axis=-1) if squared_norms is None else squared_norms)[..., None, :]
    np.sqrt(np.maximum(distances, 0, out=distances), out=distances)
    kernel = np.negative(distances)
    np.exp(kernel, out=kernel)
    distances += 1
    kernel *= distances
    return kernel


class Opinions(NamedTuple):
    """What members say of some rows, lens by lens and the linear member first.

    `values` is (rows, members, responses), and `straight` repeats it with each member's linear sibling in its
    place. `doubts`, as (rows, members), is the sibling's predictive variance.
    """

    values: np.ndarray
    straight: np.ndarray
    doubts: np.ndarray

    @classmethod
    def joined(cls, parts: list["Opinions"], axis: int) -> "Opinions":
        return cls(*(np.concatenate(each, axis=axis) for each in zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> "Opinions":
        return Opinions(*(each[rows] for each in self))


class Committee:
    """Members in stacked arrays, so that one spectrum costs a few calls however many they are."""

    def __init__(self, pairs: list[tuple[Lens, Frame]]):
        lenses, frames = zip(*pairs, strict=True)
        self._views = {lens.view.pretreatment.name: lens.view for lens in lenses}
        self._view_of_lens = [list(self._views).index(lens.view.pretreatment.name) for lens in lenses]
        self._centres = np.array([frame.centre for frame in frames])[:, None]
        self._scales = np.array([lens.scales for lens in lenses])[:, None]
        self._axes = np.array([frame.axes for frame in frames])
        self._ridges = np.array([lens.ridge for lens in lenses])[:, None]
        self._variances = np.array([lens.variance for lens in lenses])[:, None]
        self._unlearned = np.array([lens.ridge / (frame.sizes + lens.ridge) for lens, frame in pairs])[
            ..., None
        ]

        self._lens_of = np.repeat(np.arange(len(lenses)), [len(lens.duals) for lens in lenses])
        self._siblings = np.searchsorted(self._lens_of, self._lens_of)
        duals = np.concatenate([lens.duals for lens in lenses])
        self._slopes = np.concatenate([frame.points.T @ lens.duals for lens, frame in pairs])
        self._intercepts = duals.sum(axis=1, keepdims=True)

        self._bent = np.flatnonzero(self._siblings != np.arange(len(duals)))
        self._bent_duals = duals[self._bent]
        stretches = [frame.stretch(bend) for lens, frame in pairs for bend in lens.bends]
        self._stretches = np.reshape(stretches, (len(self._bent), 1, self._axes.shape[2]))
        self._anchors = (
            np.array([frame.scores for frame in frames])[self._lens_of[self._bent]] * self._stretches
        )
        self._anchor_norms = np.square(self._anchors).sum(axis=2)
        self.block_rows = max(1, _BLOCK_CELLS // (len(duals) * max(duals.shape[1], self._axes.shape[1])))

    def __call__(self, curves: np.ndarray) -> Opinions:
        """For curves that are on the views' axis."""
        blocks = [curves[first : first + self.block_rows] for first in range(0, len(curves), self.block_rows)]
        return (
            self._ask(curves) if len(blocks) == 1 else Opinions.joined(list(map(self._ask, blocks)), axis=0)
        )

    def _ask(self, curves: np.ndarray) -> Opinions:
        treated = np.array([view(curves) for view in self._views.values()])
        points = (treated[self._view_of_lens] - self._centres) * self._scales
        scores = points @ self._axes
        values = self._intercepts + points[self._lens_of] @ self._slopes
        stretched = scores[self._lens_of[self._bent]] * self._stretches
        values[self._bent] += matern(stretched, self._anchors, self._anchor_norms) @ self._bent_duals
        # Along an axis, the anchors have taught all but a share; off the axes, they have taught nothing.
        squares = np.square(scores)
        off_axes = np.maximum(np.einsum("lip,lip->li", points, points) - squares.sum(axis=2), 0)
        doubts = self._variances * (self._ridges + (squares @ self._unlearned)[..., 0] + off_axes)
        return Opinions(values.swapaxes(0, 1), values[self._siblings].swapaxes(0, 1), doubts[self._lens_of].T)
