"""The models that the automatic regressor tries: views of the curves, distances on them, and fits."""

from typing import NamedTuple

import numpy as np

from ...fits import Shrinkage
from ...semimetrics import L2, PCA, Band, Derivative, Saturated, Semimetric
from ..average import ScoreMember
from ..fit import Method
from ..linear import LinearMethod
from ..local_fits import LocalLine
from ..size_search import Neighborhood
from ..smoother import SmootherMethod
from ..training import Training
from .pls import PLSMethod

_VIEW_COMPONENTS = 100
_SHORTEST_CURVE = 8  # fewer points have no derivative or scatter to speak of
_BANDS = [(0.3, 5, True), (0.5, 3, False)]  # share of the points, how many, and whether a kernel fit is tried
_MOST_FOR_EXACT_KERNEL = 2000
_LANDMARKS = 1000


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

    def method(self, n_rows: int) -> Method:
        if self.fit == "PLS":
            return PLSMethod()
        if self.fit == "linear":
            return LinearMethod("euclidean", Shrinkage.crossing(ridges=np.logspace(-9, 1, 16)))
        if self.fit == "local linear":
            sizes = np.minimum([25, 60, 150] if n_rows <= 1000 else [60, 150, 400, 1000], n_rows)
            return SmootherMethod(
                Neighborhood("euclidean", n_neighbors=sizes),
                LocalLine(),
                settings=Shrinkage.crossing(ridges=np.logspace(-6, 0, 7)),
            )
        landmarks = _LANDMARKS if n_rows > _MOST_FOR_EXACT_KERNEL else None
        shape = "gaussian" if self.fit.startswith("Gaussian") else "matern"
        distance = Saturated("euclidean", self.scale, shape, landmarks)
        return LinearMethod(distance, Shrinkage.crossing(ridges=np.logspace(-8, -1, 11)))


Entry = tuple[str, Recipe]  # a view's name, and a recipe to try on it


def pool_for(grid: np.ndarray, n_rows: int) -> tuple[dict[str, PCA], list[Entry]]:
    """The views by name, each cut to its principal components, and every view's name with each of its recipes."""
    plain = (40, 0.0)
    # Whitening magnifies the last components, which a small sample knows only by chance.
    half_white, white = (min(40, max(2, n_rows // 2)), 0.5), (min(20, max(2, n_rows // 3)), 1.0)
    linear, matern = Recipe("linear", _VIEW_COMPONENTS, 0.0), Recipe("Matern kernel ridge", *half_white, 12.0)
    usual = [
        Recipe("PLS", _VIEW_COMPONENTS, 0.0),
        linear,
        Recipe("linear", *white),
        Recipe("linear", min(8, white[0]), 1.0),
        Recipe("local linear", *plain),
        *(
            [Recipe("local linear", *white)] if n_rows <= 300 else []
        ),  # on more rows it costs much and adds nothing
        Recipe(matern.fit, *plain, 12.0),
        matern,
        Recipe(matern.fit, *white, 12.0),
        Recipe("Gaussian kernel ridge", *plain, 3.0),
    ]
    entries: dict[str, tuple[Semimetric, list[Recipe]]] = {
        "raw": (L2(), [*usual, Recipe("Gaussian kernel ridge", *plain, 1.0)])
    }
    n_points = len(grid)
    coarse, fine = min(max(10, n_points // 5), 50, n_points), min(max(12, n_points // 3), 120, n_points)
    if n_points >= _SHORTEST_CURVE:
        entries["SNV"] = L2("snv"), usual
        for scatter, prefix in ((None, ""), ("snv", "SNV + ")):
            entries[f"{prefix}1st derivative"] = Derivative(1, fine, scatter=scatter), usual
            entries[f"{prefix}smooth 2nd derivative"] = Derivative(2, coarse, scatter=scatter), usual
            if fine > coarse:
                entries[f"{prefix}2nd derivative"] = Derivative(2, fine, scatter=scatter), usual
    # Often one stretch holds the signal, and the rest adds noise.
    for share, count, has_kernel in _BANDS:
        width = round(share * n_points)
        if width < _SHORTEST_CURVE:
            continue
        slopes = Derivative(1, max(_SHORTEST_CURVE, round(share * fine)))
        for first in np.linspace(0, n_points - width, count).astype(int):
            low, high = np.sort(grid)[[first, first + width - 1]].tolist()
            band = f"from {low:.6g} to {high:.6g}"
            entries[f"raw {band}"] = Band(low, high), [linear, matern] if has_kernel else [linear]
            entries[f"SNV {band}"] = Band(low, high, L2("snv")), [linear]
            entries[f"1st derivative {band}"] = Band(low, high, slopes), [linear]
    views = {name: PCA(_VIEW_COMPONENTS, base=base) for name, (base, _) in entries.items()}
    return views, [(name, recipe) for name, (_, recipes) in entries.items() for recipe in recipes]


class Trial(NamedTuple):
    """A recipe, fitted on a view."""

    view: str
    recipe: Recipe
    member: ScoreMember

    @classmethod
    def fitted(cls, name: str, view: PCA, scores: np.ndarray, recipe: Recipe, training: Training) -> "Trial":
        deviations = view.deviations_[: recipe.n_components] if len(view.deviations_) else np.ones(1)
        scales = (deviations / deviations[0]) ** -recipe.whiten / deviations[0]
        fit = recipe.method(len(training)).fit(training.with_curves(scores[:, : len(scales)] * scales))
        return cls(name, recipe, ScoreMember(view, scales, fit))

    @property
    def fit(self) -> str:
        return self.recipe.fit

    @property
    def held_out(self) -> np.ndarray:
        assert self.member.fit.validation is not None
        return self.member.fit.validation.held_out[:, 0]

    @property
    def setting(self) -> str:
        choices = self.member.fit.choices(0)
        chosen = {
            "components": choices["rank_"],
            "k": choices.get("n_neighbors_"),
            "scale": self.recipe.scale,
            "ridge": choices["ridge_"],
        }
        return ", ".join(
            [self.recipe.distance, *(f"{name} {value:.4g}" for name, value in chosen.items() if value)]
        )
