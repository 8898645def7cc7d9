"""What the local regressors share: neighbourhood sizes, and sweeps over the training rows or new ones."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .._checks import candidates_of, check_choice, check_count, is_auto
from ..errors import CurvecastError
from ..neighbors import KERNELS, Exclusion, Neighborhoods, Sizes, Space, Windows, search
from ..selection import Quantiles, bandwidth_batches, neighbor_batches, still_improving
from .base import CurveRegressor

_CROSS_FITS = 10


class Scene(NamedTuple):
    """Training points and queries, under the semi-metric of the weights and under that of the fit."""

    space: Space
    queries: np.ndarray
    fit_space: Space
    fit_queries: np.ndarray
    exclusion: Exclusion | None = None

    def sweep(
        self, sizes: Sizes, fit: Callable[["Scene", Windows], Any], choice: np.ndarray | None = None
    ) -> list[Any]:
        """Apply `fit` to each tile's windows. `choice` narrows the sizes, as in `Sizes.windows`."""

        def fit_tile(found: Neighborhoods) -> Any:
            return fit(self, sizes.windows(found, None if choice is None else choice[found.rows]))

        return search(self.space, self.queries, sizes.reach, fit_tile, self.exclusion)


def gathered(tiles: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    """Join the tiles of a sweep that gives two arrays."""
    return np.concatenate([tile[0] for tile in tiles]), np.concatenate([tile[1] for tile in tiles])


class Ladder(NamedTuple):
    """The automatic candidates for one kind of fit; see `neighbor_batches` and `bandwidth_batches`."""

    fewest: int
    usual: int
    most: int
    rungs: int
    usual_share: float
    most_share: float


class NeighborhoodRegressor(CurveRegressor):
    """A regressor that weighs training curves by a kernel of their distance."""

    _shares_fit = True
    _fewest = 1

    kernel: str
    bandwidth: Any
    n_neighbors: Any
    gap: int
    size_: np.ndarray  # the chosen bandwidth or k of each response

    def _check_parameters(self) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        check_count("gap", self.gap, least=0)
        if self.bandwidth is not None and self.n_neighbors is not None:
            raise CurvecastError("Give bandwidth or n_neighbors, not both.")

    @property
    def _size_name(self) -> str:
        return "n_neighbors" if self.bandwidth is None else "bandwidth"

    def _ladder(self) -> Ladder:
        return Ladder(1, max(100, int(1.5 * len(self.training_) ** 0.5)), 4000, 20, 0.3, 1.0)

    def _sizes(self, values: np.ndarray) -> Sizes:
        if self.bandwidth is None:
            return Sizes(n_neighbors=values, kernel=self.kernel, fewest=self._fewest)
        return Sizes(bandwidths=values, kernel=self.kernel, fewest=self._fewest)

    def _given_sizes(self) -> np.ndarray | None:
        given = getattr(self, self._size_name)
        if given is None or is_auto(given):
            return None
        if isinstance(self.bandwidth, Quantiles):
            return self.bandwidth.bandwidths(self._space, self.training_.holdout)
        values = candidates_of(self._size_name, given, whole=self.bandwidth is None)
        if self.bandwidth is None and values[-1] > len(self.training_):
            raise CurvecastError(
                f"n_neighbors={values[-1]} needs at least {values[-1]} training rows, but there are "
                f"{len(self.training_)}: lower it, or use 'auto'."
            )
        return values

    def _size_batches(self) -> list[np.ndarray]:
        given, ladder, holdout = self._given_sizes(), self._ladder(), self.training_.holdout
        if given is not None:
            return [given]
        if self.bandwidth is None:
            return neighbor_batches(holdout, ladder.fewest, ladder.usual, ladder.most, ladder.rungs)
        return bandwidth_batches(
            self._space, holdout, ladder.fewest, ladder.usual_share, ladder.most_share, ladder.rungs
        )

    def _choose_sizes(self, sizes: np.ndarray) -> None:
        self.size_ = sizes
        self.bandwidth_ = None if self.bandwidth is None else self._each(sizes)
        self.n_neighbors_ = self._each(sizes) if self.bandwidth is None else None

    def _describe_size(self, response: int) -> str:
        size = self.size_[response]
        window = f"the {size} nearest curves" if self.bandwidth is None else f"curves within {size:.4g}"
        return f"{window} by {self.semimetric_!r}, {self.kernel} kernel"

    def _fit_semimetrics(self, X: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        """Fit the semi-metrics on some rows, and locate all rows by them."""
        self.semimetric_ = self._semimetrics()[0].fit(
            X[rows], self.training_.responses[rows], self.schema_.columns
        )
        self.points_ = self.semimetric_.own_points(X)

    def _scene(self, X: np.ndarray) -> Scene:
        queries = self.semimetric_.transform(X)
        return Scene(self._space, queries, self._space, queries)

    def _training_scene(self) -> Scene:
        return Scene(self._space, self.points_, self._space, self.points_)

    def _held_out_scenes(self, X: np.ndarray | None) -> list[tuple[np.ndarray | slice, Scene]]:
        """Scenes whose queries are training rows, each barred from its own group.

        A semi-metric that sees y is refitted on X without the rows that it is to place.
        """
        holdout = self.training_.holdout
        if X is None or not self._sees_response:
            return [(slice(None), self._training_scene()._replace(exclusion=holdout.exclusion()))]
        scenes: list[tuple[np.ndarray | slice, Scene]] = []
        for kept, held in holdout.folds(_CROSS_FITS):
            blind = self._part("y")
            blind.training_ = self.training_
            blind._fit_semimetrics(X, kept)
            scenes.append((held, blind._scene(X[held])._replace(exclusion=holdout.exclusion()[held])))
        return scenes

    @property
    def _sees_response(self) -> bool:
        return any(semimetric.sees_response for semimetric in self._semimetrics())

    def _held_out_sweep(
        self,
        scenes: list[tuple[np.ndarray | slice, Scene]],
        sizes: Sizes,
        fit: Callable[[Scene, Windows, np.ndarray], np.ndarray],
    ) -> np.ndarray:
        """`fit(scene, windows, training rows)` for every training row, in their order."""

        def sweep(rows: np.ndarray, scene: Scene) -> list[np.ndarray]:
            return scene.sweep(
                sizes, lambda _, windows: fit(scene, windows, rows[windows.neighborhoods.rows])
            )

        every = np.arange(len(self.training_))
        swept = np.concatenate([tile for held, scene in scenes for tile in sweep(every[held], scene)])
        return swept if len(scenes) == 1 else swept[np.argsort(np.concatenate([held for held, _ in scenes]))]

    def _climb(
        self, evaluate: Callable[[Sizes], tuple[np.ndarray, np.ndarray]]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Evaluate batches of sizes while larger ones keep gaining.

        `evaluate` gives scores as (sizes, settings, responses), and details with the sizes on axis 1. Returns
        the sizes tried, with both.
        """
        tried, scores, details = [], [], []
        for batch in self._size_batches():
            batch_scores, batch_details = evaluate(self._sizes(batch))
            tried.append(batch)
            scores.append(batch_scores)
            details.append(batch_details)
            if not still_improving(np.concatenate(scores).min(axis=1)):
                break
        return np.concatenate(tried), np.concatenate(scores), np.concatenate(details, axis=1)

    def _distinct_sizes(self) -> tuple[Sizes, np.ndarray]:
        """The chosen sizes without repeats, and which of them each response uses."""
        values, which = np.unique(self.size_, return_inverse=True)
        return self._sizes(values), which
