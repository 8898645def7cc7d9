"""Which members the automatic model tries, and how they are fitted."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, groupby, islice
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, cho_factor, cho_solve, cholesky

from ..._runtime import map_in_threads
from ...selection import Holdout
from ...semimetrics.evidence import Process, Scans
from ...semimetrics.pretreatments import SHORTEST_CURVE, Axis, Pretreatment, View
from ...semimetrics.relevance import relevance_rounds
from .lessons import Lessons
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
    """The most often useful first."""
    window = 7 if len(axis) < 300 else 11
    wide = f"d2:{2 * window + 1}"
    names = ["raw", "d1", "d1+snv", f"{wide}+snv", "smooth", "detrend", "d2", wide]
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


def anchors_of(lessons: Lessons) -> np.ndarray:
    return lessons.spread_rows(_MOST_ANCHORS)


class Ridges(NamedTuple):
    """The powers of ten that the evidence chose in one view: for each round, and for each bent member."""

    of_rounds: list[float]
    of_bent: dict[Recipe, float]


class Pool:
    """Members, fitted on all lessons. Recipes stand view by view, round by round, the linear one first."""

    def __init__(self, recipes: list[Recipe], lessons: Lessons):
        self.recipes, self._lessons, views = recipes, lessons, _by_view(recipes)
        self._ridges = {view: Ridges([], {}) for view in views}

        def fit(view: View) -> list[Lens]:
            return [lens for lens, _ in _lenses(views[view], lessons, self._ridges[view])]

        self._lenses = [
            lens for lenses in map_in_threads(fit, list(views), "Fitting models") for lens in lenses
        ]

    def lenses(self, wanted: list[Recipe]) -> list[Lens]:
        """The lenses of the wanted members, without their other members."""
        lenses = []
        linear = [recipe for recipe in self.recipes if recipe.bend is None]
        for recipe, lens in zip(linear, self._lenses, strict=True):
            if recipe in wanted:
                is_wanted = [recipe._replace(bend=bend) in wanted for bend in lens.bends]
                bends = list(compress(lens.bends, is_wanted))
                lenses.append(replace(lens, bends=bends, duals=lens.duals[[True, *is_wanted]]))
        return lenses

    def opinions(self, curves: np.ndarray) -> Opinions:
        """What all members say of new curves."""
        anchors = self._lessons.curves[anchors_of(self._lessons)]
        return Committee([(lens, Frame(lens.view(anchors), lens.scales)) for lens in self._lenses])(curves)

    def held_out(self, wanted: list[Recipe], holdout: Holdout, n_folds: int) -> Opinions:
        """What members say of each fold, when the weights and the fits are learned again without it."""
        lessons, folds, views = self._lessons, holdout.folds(n_folds), _by_view(wanted)

        def ask(task: tuple[View, np.ndarray, np.ndarray]) -> Opinions:
            view, kept, held = task
            # About the kept rows' own mean: the mean of all has seen the held-out responses.
            rest = lessons.take(kept)
            level = np.average(rest.y, axis=0, weights=rest.shared_weights)
            fitted = _lenses(views[view], rest._replace(y=rest.y - level), self._ridges[view])
            values, straight, doubts = Committee(list(fitted))(lessons.curves[held])
            return Opinions(level + values, level + straight, doubts)

        answers = iter(
            map_in_threads(ask, [(view, *fold) for fold in folds for view in views], "Cross-validating")
        )
        by_fold = [Opinions.joined([next(answers) for _ in views], axis=1) for _ in folds]
        return Opinions.joined(by_fold, axis=0).take(np.argsort(np.concatenate([held for _, held in folds])))


def _by_view(recipes: list[Recipe]) -> dict[View, list[Recipe]]:
    return {view: list(of_view) for view, of_view in groupby(recipes, lambda recipe: recipe.view)}


def _lenses(recipes: list[Recipe], lessons: Lessons, ridges: Ridges) -> Iterator[tuple[Lens, Frame]]:
    """Fit the members of one view. Ridges that are not in `ridges` yet are chosen, and entered there."""
    view, anchors = recipes[0].view, lessons.take(anchors_of(lessons))
    treated, scans = view(anchors.curves), Scans(anchors.samples, anchors.weights)
    learned = relevance_rounds(treated - treated.mean(axis=0), anchors.y, scans, tuple(ridges.of_rounds))
    for rounds, (scales, linear, straight) in enumerate(islice(learned, recipes[-1].rounds + 1)):
        if rounds == len(ridges.of_rounds):
            ridges.of_rounds.append(straight.power)
        members = [recipe for recipe in recipes if recipe.rounds == rounds]
        if not members:
            continue
        frame, duals, kernel, fit = Frame(treated, scales), [], linear, straight
        for member in members:
            if member.bend:
                stretched = frame.scores * frame.stretch(member.bend)
                kernel = linear + matern(stretched, stretched)
                process, known = Process(kernel, anchors.y, scans), ridges.of_bent.get(member)
                fit = process.most_likely(fit.power) if known is None else process.at(known)
                ridges.of_bent.setdefault(member, fit.power)
            if len(anchors.y) == len(lessons.y):
                duals.append(fit.duals(scans))
            else:
                rows = _kernel_rows(lessons.curves, view, scales, frame, member.bend)
                duals.append(_duals_from_all_rows(rows, kernel, fit.ridge, lessons))
        bends = [member.bend for member in members if member.bend]
        yield Lens(view, scales, straight.ridge, straight.variance, bends, np.array(duals)), frame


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
    roots = np.sqrt(lessons.shared_weights)[:, None]
    normal, pull = ridge * identity, np.zeros((len(identity), lessons.y.shape[1]))
    for block, kernel in rows:
        features = blas.dtrsm(1.0, factor, ((kernel + 1) * roots[block]).T, lower=1, overwrite_b=1)
        normal += features @ features.T
        pull += features @ (roots[block] * lessons.y[block])
    normal += 1e-15 * normal.trace() * identity  # a ridge can be smaller than the sums' rounding
    return blas.dtrsm(1.0, factor, cho_solve(cho_factor(normal), pull), lower=1, trans_a=1)
