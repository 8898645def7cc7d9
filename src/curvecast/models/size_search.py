"""Choosing the size of a window, for any local fit: candidates, held-out sweeps, and when to stop."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from .._checks import candidates_of, check_choice, is_auto
from .._state import derived, record
from ..errors import CurvecastError
from ..neighbors import KERNELS, Neighborhoods, Sizes, Windows
from ..selection import Quantiles, bandwidth_batches, neighbor_batches, still_improving
from .fit import Embedding, Fit, Prediction
from .geometry import Geometry, Scene
from .training import Training

_CROSS_FITS = 10
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Ladder(NamedTuple):
    """The automatic candidates for one kind of fit; see `neighbor_batches` and `bandwidth_batches`.

    Where windows are costly, about `most_scored` samples are enough to choose among the candidates.
    """

    fewest: int
    usual: int
    most: int
    rungs: int
    usual_share: float
    most_share: float
    most_scored: float = np.inf

    @classmethod
    def for_means(cls, n_rows: int) -> "Ladder":
        return cls(1, max(100, int(1.5 * n_rows**0.5)), 4000, 20, 0.3, 1.0)


@record
class WindowRule:
    """How a size opens a window. `fewest` is the number of curves that the fit needs in one."""

    kernel: str
    counts_neighbors: bool
    fewest: int

    @property
    def size_name(self) -> str:
        return "n_neighbors" if self.counts_neighbors else "bandwidth"

    def sizes(self, values: np.ndarray) -> Sizes:
        if self.counts_neighbors:
            return Sizes(n_neighbors=values, kernel=self.kernel, fewest=self.fewest)
        return Sizes(bandwidths=values, kernel=self.kernel, fewest=self.fewest)


@dataclass(frozen=True)
class Neighborhood:
    """A user's settings for the windows. Each size is a number, candidates, "auto" or None."""

    semimetric: Any
    kernel: str = "quadratic"
    bandwidth: Any = None
    n_neighbors: Any = None

    def __post_init__(self) -> None:
        check_choice("kernel", self.kernel, KERNELS)
        if self.bandwidth is not None and self.n_neighbors is not None:
            raise CurvecastError("Give bandwidth or n_neighbors, not both.")

    def search(self, geometry: Geometry, fewest: int) -> "SizeSearch":
        rule = WindowRule(self.kernel, self.bandwidth is None, fewest)
        return SizeSearch(geometry, rule, self._given_sizes(geometry.near, rule))

    def _given_sizes(self, near: Embedding, rule: WindowRule) -> np.ndarray | None:
        given, n_rows = getattr(self, rule.size_name), len(near.training)
        if given is None or is_auto(given):
            return None
        if isinstance(self.bandwidth, Quantiles):
            return self.bandwidth.bandwidths(near.space, near.training.holdout)
        values = candidates_of(rule.size_name, given, whole=rule.counts_neighbors)
        if rule.counts_neighbors and values[-1] > n_rows:
            raise CurvecastError(
                f"n_neighbors={values[-1]} needs at least {values[-1]} training rows, but there are "
                f"{n_rows}: lower it, or use 'auto'."
            )
        return values


class Climb(NamedTuple):
    """The sizes tried, their scores as (sizes, settings, responses), and what each batch gave besides."""

    sizes: np.ndarray
    scores: np.ndarray
    findings: list[Any]


@dataclass(frozen=True)
class SizeSearch:
    """The `given` sizes, or else automatic ones, scored on held-out training rows."""

    geometry: Geometry
    rule: WindowRule
    given: np.ndarray | None

    @property
    def training(self) -> Training:
        return self.geometry.near.training

    def fixed_sizes(self, n_settings: int) -> np.ndarray | None:
        """Each response's size if there is nothing to choose, and validation can wait; else None."""
        if self.given is None or len(self.given) * n_settings > 1 or self.geometry.sees_response:
            self.training.require_holdout()
            return None
        return np.repeat(self.given, self.training.responses.shape[1])

    def climb(self, ladder: Ladder, evaluate: Callable[[Sizes], tuple[np.ndarray, Any]]) -> Climb:
        """Evaluate batches of sizes while larger ones keep gaining. `evaluate` gives scores and a finding."""
        tried, scores, findings = [], [], []
        for batch in self._batches(ladder):
            batch_scores, finding = evaluate(self.rule.sizes(batch))
            tried.append(batch)
            scores.append(batch_scores)
            findings.append(finding)
            if not still_improving(np.concatenate(scores).min(axis=1)):
                break
        return Climb(np.concatenate(tried), np.concatenate(scores), findings)

    def reached_all_rows(self, tried: np.ndarray) -> bool:
        """Whether an automatic k has climbed to the window that weighs all rows alike."""
        return self.given is None and self.rule.counts_neighbors and tried[-1] == len(self.training)

    def scored_rows(self, ladder: Ladder) -> np.ndarray:
        """Which rows choose among the candidates: all, unless the sizes are automatic and the samples many."""
        samples = self.training.samples
        share = ladder.most_scored / samples.n_groups
        if self.given is not None or share > 0.5:
            return np.ones(len(self.training), bool)
        # Spread evenly over the responses or over time, and without a period that a season could match.
        return (samples.groups + 1) * _GOLDEN_RATIO % 1 < share

    def held_out(
        self,
        sizes: Sizes,
        fit: Callable[[Scene, Windows, np.ndarray], np.ndarray],
        is_wanted: np.ndarray | None = None,
    ) -> np.ndarray:
        """`fit(scene, windows, training rows)` for every training row that `is_wanted`, in their order."""

        def sweep(rows: np.ndarray, scene: Scene) -> list[np.ndarray]:
            return scene.sweep(
                sizes, lambda _, windows: fit(scene, windows, rows[windows.neighborhoods.rows])
            )

        scenes = self._scenes
        if is_wanted is not None and not is_wanted.all():
            scenes = [
                (rows[is_wanted[rows]], scene.only(is_wanted[rows]))
                for rows, scene in scenes
                if is_wanted[rows].any()
            ]
        swept = np.concatenate([tile for rows, scene in scenes for tile in sweep(rows, scene)])
        if len(scenes) == 1:
            return swept
        return swept[np.argsort(np.concatenate([rows for rows, _ in scenes]))]

    def _batches(self, ladder: Ladder) -> list[np.ndarray]:
        holdout, space = self.training.holdout, self.geometry.near.space
        if self.given is not None:
            return [self.given]
        if self.rule.counts_neighbors:
            return neighbor_batches(holdout, ladder.fewest, ladder.usual, ladder.most, ladder.rungs)
        return bandwidth_batches(
            space, holdout, ladder.fewest, ladder.usual_share, ladder.most_share, ladder.rungs
        )

    @derived
    def _scenes(self) -> list[tuple[np.ndarray, Scene]]:
        """Training rows, and scenes in which they are the queries, each barred from its own group.

        A semi-metric that sees y is refitted without the rows that it is to place.
        """
        holdout = self.training.holdout
        exclusion = holdout.exclusion()
        if not self.geometry.sees_response:
            return [(np.arange(len(self.training)), self.geometry.training_scene(exclusion))]
        curves = self.training.curves
        return [
            (held, self.geometry.refitted(kept).scene(curves[held])._replace(exclusion=exclusion[held]))
            for kept, held in holdout.folds(_CROSS_FITS)
        ]


class WindowedFit(Fit):
    """A fit that weighs training curves by a kernel of their distance. `sizes` has one for each response."""

    geometry: Geometry
    rule: WindowRule
    sizes: np.ndarray

    @property
    def embedding(self) -> Embedding:  # type: ignore[override]
        return self.geometry.near

    @derived
    def distinct_sizes(self) -> tuple[Sizes, np.ndarray]:
        """The sizes without repeats, and which of them each response uses."""
        values, which = np.unique(self.sizes, return_inverse=True)
        return self.rule.sizes(values), which

    def _sizes_in(self, scene: Scene) -> tuple[Sizes, np.ndarray | None]:
        """The sizes to open around the scene's queries, and any choice among them, as in `Sizes.windows`."""
        return self.distinct_sizes[0], None

    def _predicted(self, scene: Scene, windows: Windows) -> np.ndarray:
        """As (queries, responses)."""
        raise NotImplementedError

    def predict(self, X: np.ndarray) -> Prediction:
        return self.predict_and_look(X, lambda found: found.found)[0]

    def predict_and_look(
        self, X: np.ndarray, look: Callable[[Neighborhoods], np.ndarray]
    ) -> tuple[Prediction, np.ndarray]:
        """The prediction, and what `look` makes of the same neighbourhoods, which spares it a search."""

        def both(scene: Scene, windows: Windows) -> tuple[Prediction, np.ndarray]:
            prediction = Prediction(self._predicted(scene, windows), windows.any_widened)
            return prediction, look(windows.neighborhoods)

        scene = self.geometry.scene(X)
        sizes, choice = self._sizes_in(scene)
        predictions, seen = zip(*scene.sweep(sizes, both, choice), strict=True)
        return Prediction.joined(list(predictions)), np.concatenate(seen)

    def held_out(self, size_search: SizeSearch, is_wanted: np.ndarray | None = None) -> np.ndarray:
        """Training rows' predictions from the other rows, with the chosen parameters."""
        return size_search.held_out(
            self.distinct_sizes[0], lambda scene, windows, _: self._predicted(scene, windows), is_wanted
        )

    def own_search(self) -> SizeSearch:
        return SizeSearch(self.geometry, self.rule, np.unique(self.sizes))

    def choices(self, response: int) -> dict[str, Any]:
        return {
            "bandwidth_": None,
            "n_neighbors_": None,
            f"{self.rule.size_name}_": self.sizes[response].item(),
        }

    def describe_window(self, response: int) -> str:
        size = self.sizes[response]
        window = f"the {size} nearest curves" if self.rule.counts_neighbors else f"curves within {size:.4g}"
        return f"{window} by {self.embedding.semimetric!r}, {self.rule.kernel} kernel"

    def neighbor_weights(self, curve: np.ndarray) -> np.ndarray:
        sizes, used = self.distinct_sizes
        (windows,) = self.geometry.scene(curve.reshape(1, -1)).sweep(sizes, lambda _, windows: windows)
        shares = np.zeros(len(self.training))
        for size in used:
            weights = windows.weights(size)[0]
            shares += np.bincount(windows.neighborhoods.index[0], weights, len(shares)) / weights.sum()
        return shares / len(used)
