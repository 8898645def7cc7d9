"""Which members the automatic model tries, and how they are fitted."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, cholesky

from ..._runtime import map_in_threads
from ...selection import Holdout
from ...semimetrics.evidence import Scans, most_likely
from ...semimetrics.pretreatments import SHORTEST_CURVE, Axis, Pretreatment, View
from ...semimetrics.relevance import relevance_rounds
from .members import Bend, Committee, Frame, Lens, Opinions, matern

_BENDS = [Bend(0.0, 2.0), Bend(0.5, 1.5), Bend(0.5, 5.0)]
_BENDS_BY_ROUND = {0: _BENDS, 2: _BENDS, 3: []}
# Up to this many rows, a member is exact. Beyond, they are its anchors, and memory stays linear in the rows.
_MOST_ANCHORS = 1500
_BLOCK_ROWS = 2000


class Recipe(NamedTuple):
    """A member to fit: its view, how often the weights are sharpened, and its bend, if it is not linear."""

    view: View
    rounds: int
    bend: Bend | None

    @property
    def sibling(self) -> "Recipe":
        return self._replace(bend=None)

    @property
    def fit(self) -> str:
        return "linear" if self.bend is None else "kernel"

    @property
    def setting(self) -> str:
        weights = f"weights of round {self.rounds}" if self.rounds else "even weights"
        return weights if self.bend is None else f"{weights}, {self.bend}"


def views_on(axis: Axis) -> list[View]:
    window = 7 if len(axis) < 300 else 11
    wide = f"d2:{2 * window + 1}"
    names = ["raw", "d1", "d1+snv", "smooth", "detrend", "d2", wide, f"{wide}+snv"]
    return [
        View(Pretreatment.named(name, window), axis)
        for name in names[: 1 if len(axis) < SHORTEST_CURVE else None]
    ]


def whole_pool(axis: Axis) -> list[Recipe]:
    return [
        Recipe(view, rounds, bend)
        for view in views_on(axis)
        for rounds, bends in _BENDS_BY_ROUND.items()
        for bend in [None, *bends]
    ]


def with_siblings(recipes: list[Recipe], is_wanted: np.ndarray) -> np.ndarray:
    """The places of the wanted members, and of the linear sibling that each needs."""
    siblings = {recipes[place].sibling for place in np.flatnonzero(is_wanted)}
    return np.flatnonzero(is_wanted | [recipe in siblings for recipe in recipes])


class Lessons(NamedTuple):
    """What members learn from: curves on the views' axis, and responses that are about 0 and of size 1.

    Rows with equal `samples` are scans with one reference value. Samples are numbered in the order of those.
    """

    curves: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    samples: np.ndarray

    def take(self, rows: np.ndarray) -> "Lessons":
        return Lessons(*(each[rows] for each in self))

    def spread_rows(self, most: int) -> np.ndarray:
        """Up to `most` rows, of samples spread over the responses. A sample keeps a few of its scans."""
        if len(self.samples) <= most:
            return np.arange(len(self.samples))
        _, samples, sizes = np.unique(self.samples, return_inverse=True, return_counts=True)
        turns = np.argsort(np.argsort(samples, kind="stable")) - (np.cumsum(sizes) - sizes)[samples]
        is_early = turns < max(2, most // len(sizes))
        count = min(len(sizes), len(sizes) * most // is_early.sum())
        return np.flatnonzero(is_early & np.isin(samples, np.linspace(0, len(sizes) - 1, count).astype(int)))

    @property
    def anchors(self) -> np.ndarray:
        return self.spread_rows(_MOST_ANCHORS)


def fit_members(recipes: list[Recipe], lessons: Lessons) -> list[Lens]:
    def fit(of_view: list[Recipe]) -> list[Lens]:
        return [lens for lens, _ in _lenses(of_view, lessons)]

    return [lens for lenses in map_in_threads(fit, _by_view(recipes), "Fitting the best") for lens in lenses]


def held_out_opinions(recipes: list[Recipe], lessons: Lessons, holdout: Holdout, n_folds: int) -> Opinions:
    """What the members say of each fold, when everything is learned again without it."""
    folds, views = holdout.folds(n_folds), _by_view(recipes)

    def ask(task: tuple[list[Recipe], np.ndarray, np.ndarray]) -> Opinions:
        of_view, kept, held = task
        # About the kept rows' own mean: the mean of all has seen the held-out responses.
        rest = lessons.take(kept)
        level = np.average(rest.y, axis=0, weights=rest.weights)
        lenses, frames = zip(*_lenses(of_view, rest._replace(y=rest.y - level)), strict=True)
        values, straight, doubts = Committee(list(lenses), list(frames))(lessons.curves[held])
        return Opinions(level + values, level + straight, doubts)

    answers = map_in_threads(ask, [(of_view, *fold) for fold in folds for of_view in views], "Trying models")
    by_fold = [
        Opinions.joined(answers[first : first + len(views)], axis=1)
        for first in range(0, len(answers), len(views))
    ]
    return Opinions.joined(by_fold, axis=0).take(np.argsort(np.concatenate([held for _, held in folds])))


def _by_view(recipes: list[Recipe]) -> list[list[Recipe]]:
    views = dict.fromkeys(recipe.view for recipe in recipes)
    return [[recipe for recipe in recipes if recipe.view is view] for view in views]


def _lenses(recipes: list[Recipe], lessons: Lessons) -> Iterator[tuple[Lens, Frame]]:
    """Fit the members of one view."""
    view, anchors = recipes[0].view, lessons.take(lessons.anchors)
    treated, scans = view(anchors.curves), Scans(anchors.samples, anchors.weights)
    learned = relevance_rounds(treated - treated.mean(axis=0), anchors.y, scans)
    for rounds in range(recipes[-1].rounds + 1):
        scales, linear, posterior = next(learned)
        if Recipe(view, rounds, None) not in recipes:
            continue
        bends = [recipe.bend for recipe in recipes if recipe.rounds == rounds and recipe.bend]
        frame, duals, power = Frame(treated, scales, linear), [], posterior.power
        for bend in [None, *bends]:
            kernel, fit = linear, posterior
            if bend:
                stretched = frame.scores * frame.stretch(bend)
                kernel = linear + matern(stretched, stretched)
                fit = most_likely(kernel, anchors.y, scans, power)
            power = fit.power
            if len(anchors.y) == len(lessons.y):
                duals.append(fit.duals(scans))
            else:
                rows = _kernel_rows(lessons.curves, view, scales, frame, bend)
                duals.append(_duals_from_all_rows(rows, kernel, fit.ridge, lessons))
        yield Lens(view, scales, posterior.ridge, posterior.variance, bends, np.array(duals)), frame


def _kernel_rows(
    curves: np.ndarray, view: View, scales: np.ndarray, frame: Frame, bend: Bend | None
) -> Iterator[tuple[slice, np.ndarray]]:
    """The kernel between all curves and the anchors, a block of curves at a time."""
    for first in range(0, len(curves), _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        points = (view(curves[block]) - frame.centre) * scales
        kernel = points @ frame.points.T
        if bend:
            stretch = frame.stretch(bend)
            kernel += matern(points @ frame.axes * stretch, frame.scores * stretch)
        yield block, kernel


def _duals_from_all_rows(
    rows: Iterator[tuple[slice, np.ndarray]], of_anchors: np.ndarray, ridge: float, lessons: Lessons
) -> np.ndarray:
    """The best fit to all rows among the functions that the anchors span (the subset of regressors)."""
    identity = np.eye(len(of_anchors))
    factor = np.asfortranarray(cholesky(of_anchors + 1 + max(1e-3 * ridge, 1e-10) * identity, lower=True))
    roots = np.sqrt(Scans.weights_of(lessons.samples, lessons.weights))[:, None]
    normal, pull = ridge * identity, np.zeros((len(identity), lessons.y.shape[1]))
    for block, kernel in rows:
        features = blas.dtrsm(1.0, factor, ((kernel + 1) * roots[block]).T, lower=1, overwrite_b=1)
        normal += features @ features.T
        pull += features @ (roots[block] * lessons.y[block])
    normal += 1e-15 * normal.trace() * identity  # a ridge can be smaller than the sums' rounding
    return blas.dtrsm(1.0, factor, cho_solve(cho_factor(normal), pull), lower=1, trans_a=1)
