"""The models that the automatic regressor tries: views of the curves, distances on them, and fits."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..._state import saveable
from ...semimetrics import L2, PCA, Derivative, Saturated
from ..distance import DistanceRegressor
from ..local_linear import LocalLinearRegressor
from ..training import Training

_VIEW_COMPONENTS = 100
_SHORTEST_CURVE = 8  # fewer points have no derivative or scatter to speak of
_MOST_FOR_EXACT_KERNEL = 2000
_LANDMARKS = 1000


def views_for(n_points: int) -> dict[str, PCA]:
    """Ways to look at a curve, each cut to its principal components."""
    if n_points < _SHORTEST_CURVE:
        return {"raw": PCA(_VIEW_COMPONENTS)}
    coarse, fine = min(max(10, n_points // 5), 50, n_points), min(max(12, n_points // 3), 120, n_points)
    views: dict[str, L2 | Derivative] = {}
    for scatter, prefix in ((None, ""), ("snv", "SNV + ")):
        views[prefix.removesuffix(" + ") or "raw"] = L2(scatter)
        views[f"{prefix}1st derivative"] = Derivative(1, fine, scatter=scatter)
        views[f"{prefix}smooth 2nd derivative"] = Derivative(2, coarse, scatter=scatter)
        if fine > coarse:
            views[f"{prefix}2nd derivative"] = Derivative(2, fine, scatter=scatter)
    return {name: PCA(_VIEW_COMPONENTS, base=base) for name, base in views.items()}


class Recipe(NamedTuple):
    """A fit on the first `n_components` scores of a view, each divided by its deviation to the power `whiten`."""

    fit: str
    n_components: int
    whiten: float
    scale: float = 0.0

    @property
    def distance(self) -> str:
        return {0: "plain", 0.5: "half-whitened", 1: "whitened"}[self.whiten]

    @property
    def family(self) -> str:
        return "kernel ridge" if self.scale else self.fit

    def model(self, n_rows: int) -> DistanceRegressor | LocalLinearRegressor:
        if self.fit == "linear":
            return DistanceRegressor("euclidean", ridge=np.logspace(-9, 1, 16))
        if self.fit == "local linear":
            sizes = np.minimum([25, 60, 150] if n_rows <= 1000 else [60, 150, 400, 1000], n_rows)
            return LocalLinearRegressor("euclidean", n_neighbors=sizes, ridge=np.logspace(-6, 0, 7))
        landmarks = _LANDMARKS if n_rows > _MOST_FOR_EXACT_KERNEL else None
        distance = Saturated("euclidean", self.scale, self.fit.split()[0].lower(), landmarks)
        return DistanceRegressor(distance, ridge=np.logspace(-8, -1, 11))


def recipes_for(n_rows: int) -> list[Recipe]:
    # Whitening magnifies the last components, which a small sample knows only by chance.
    distances = [(40, 0.0), (min(40, max(2, n_rows // 2)), 0.5), (min(20, max(2, n_rows // 3)), 1.0)]
    return [
        Recipe("linear", _VIEW_COMPONENTS, 0.0),
        *(Recipe("linear", *distance) for distance in distances[1:]),
        *(Recipe("local linear", *distance) for distance in distances[::2]),
        *(Recipe("Matern kernel ridge", *distance, 12.0) for distance in distances),
        *(Recipe("Gaussian kernel ridge", *distance, 3.0) for distance in distances[:2]),
        Recipe("Gaussian kernel ridge", *distances[0], 1.0),
    ]


@saveable
@dataclass
class Member:
    """A fitted model of the pool. It reads the scores of `view`, cut to the length of `scales`, times them."""

    view: str
    fit: str
    scales: np.ndarray
    model: DistanceRegressor | LocalLinearRegressor

    @classmethod
    def fitted(cls, name: str, view: PCA, scores: np.ndarray, recipe: Recipe, training: Training) -> "Member":
        deviations = view.deviations_[: recipe.n_components] if len(view.deviations_) else np.ones(1)
        scales = (deviations / deviations[0]) ** -recipe.whiten / deviations[0]
        model = recipe.model(len(training))._fit_as_member(scores[:, : len(scales)] * scales, training)
        return cls(name, f"{recipe.fit}, {recipe.distance}", scales, model)

    @property
    def held_out(self) -> np.ndarray:
        return self.model._validation.held_out[:, 0]

    @property
    def setting(self) -> str:
        size, scale = (
            getattr(self.model, "n_neighbors_", None),
            getattr(self.model.semimetric_, "scale", None),
        )
        return (
            ("" if size is None else f"k {size}, ")
            + ("" if scale is None else f"scale {scale:g}, ")
            + f"ridge {self.model.ridge_:.2g}"
        )

    def predict(self, scores: np.ndarray) -> np.ndarray:
        return self.model._predict(scores[:, : len(self.scales)] * self.scales)[0][:, 0]
