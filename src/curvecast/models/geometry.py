"""The training rows and the queries of a local fit, as points."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from .._state import derived, record
from ..neighbors import Exclusion, Neighborhoods, Sizes, Space, Windows, search
from .fit import Embedding

_Result = TypeVar("_Result")


class Scene(NamedTuple):
    """Training points and queries, under the semi-metric of the weights and under that of the fit."""

    space: Space
    queries: np.ndarray
    fit_space: Space
    fit_queries: np.ndarray
    exclusion: Exclusion | None = None

    def only(self, rows: np.ndarray) -> "Scene":
        """The scene of some of the queries."""
        exclusion = None if self.exclusion is None else self.exclusion[rows]
        return self._replace(
            queries=self.queries[rows], fit_queries=self.fit_queries[rows], exclusion=exclusion
        )

    def sweep(
        self, sizes: Sizes, fit: Callable[["Scene", Windows], _Result], choice: np.ndarray | None = None
    ) -> list[_Result]:
        """Apply `fit` to each tile's windows. `choice` narrows the sizes, as in `Sizes.windows`."""

        def fit_tile(found: Neighborhoods) -> _Result:
            return fit(self, sizes.windows(found, None if choice is None else choice[found.rows]))

        return search(self.space, self.queries, sizes.reach, fit_tile, self.exclusion)


@record
class Geometry:
    """`near` gives the weights. A fit with a slope is linear `along` a second embedding, or the same."""

    near: Embedding
    along: Embedding | None

    @property
    def sees_response(self) -> bool:
        return any(each.semimetric.sees_response for each in (self.near, self.along) if each is not None)

    def refitted(self, rows: np.ndarray) -> "Geometry":
        """With semi-metrics that have learned from these rows alone."""
        near = Embedding.of(self.near.semimetric, self.near.training, rows)
        if self.along is None or self.along is self.near:
            return Geometry(near, None if self.along is None else near)
        return Geometry(near, Embedding.of(self.along.semimetric, self.along.training, rows))

    def scene(self, X: np.ndarray) -> Scene:
        queries = self.near.place(X)
        fit_queries = queries if self.along is None or self.along is self.near else self.along.place(X)
        if self._span is not None:
            fit_queries = fit_queries @ self._span
        return Scene(self.near.space, queries, self._fit_space, fit_queries)

    def training_scene(self, exclusion: Exclusion | None = None) -> Scene:
        space, fit_space = self.near.space, self._fit_space
        return Scene(space, space.points, fit_space, fit_space.points, exclusion)

    @derived
    def _span(self) -> np.ndarray | None:
        """A slope lies in the span of the training points, so long curves shrink to n coordinates exactly."""
        if self.along is None or not self.along.semimetric.has_coordinates:
            return None
        points = self.along.space.points
        return np.linalg.qr(points.T)[0] if points.shape[1] > 2 * len(points) else None

    @derived
    def _fit_space(self) -> Space:
        along = self.along or self.near
        return along.space if self._span is None else along.semimetric.space(along.space.points @ self._span)
