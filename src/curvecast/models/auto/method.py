"""The method that tries a pool of members and averages the good ones."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ...selection import Holdout, clearly_better
from ...semimetrics.pretreatments import Axis
from ..pls import PLSMethod
from ..training import Training
from ..validation import Validation
from ..views import axis_within, embedding_in
from ..wrecked import without_wrecked_curves
from .blending import Blend, squared_errors
from .fit import AutoFit
from .gross_errors import credibilities
from .lessons import Lessons, without_copies
from .pool import Pool, Recipe, anchors_of, whole_pool, with_siblings

_MOST_POINTS = 1200
_MOST_FOR_WHOLE_POOL, _SAMPLED_FOR_POOL = 800, 500
_FINAL_LENSES = 3
_LUCKY_SAMPLES, _HARMLESS_FIT = 18, 0.05  # luck explains up to 18/n of the variance


@dataclass(frozen=True)
class AutoMethod:
    """With `jointly`, the responses are class indicators, which one fit serves."""

    ranges: np.ndarray | None = None
    jointly: bool = False

    @property
    def shares_fit(self) -> bool:
        return self.jointly

    def fit(self, training: Training) -> AutoFit:
        training.require_holdout()
        axis = axis_within(self.ranges, training, _MOST_POINTS)
        training = without_wrecked_curves(training, axis)
        training, believed = (training, training) if self.jointly else _screened(training, axis)
        distinct, firsts, places = without_copies(believed)
        lessons, level, unit = Lessons.of(distinct, axis)
        recipes = whole_pool(axis)
        if len(distinct) > _MOST_FOR_WHOLE_POOL:
            recipes = _finalists(recipes, lessons, distinct)

        # Folds of samples, even among batches: a few batches are too few to choose by.
        trial = _Trial(recipes, lessons, distinct.samples)
        blend = trial.blend()
        used = with_siblings(recipes, blend.shares * blend.trust > 0)
        members = [recipes[place] for place in used]
        if not members:
            held_out = _by_mean(lessons, distinct.holdout)
        elif distinct.has_batches:
            held_out = blend.only(used)(
                trial.pool.held_out(members, distinct.holdout, _n_folds(distinct.samples))
            )
        else:
            held_out = trial.held_out()
            if _may_be_luck(held_out, lessons, distinct.samples):
                held_out = trial.held_out_by_new_trials()

        by_view = _shares_by(blend, [recipe.view for recipe in recipes])
        return AutoFit(
            embedding_in(by_view.most_common(1)[0][0], training),
            level,
            unit,
            firsts[anchors_of(lessons)],
            trial.pool.lenses(members),
            blend.only(used),
            _describe(recipes, blend, _beats_mean(held_out, lessons, distinct.holdout)),
            Validation(trial.candidates(blend, unit), level + unit * held_out[places]),
            PLSMethod(ranges=self.ranges).baseline(training),
        )


def _screened(training: Training, axis: Axis) -> tuple[Training, Training]:
    """The rows without gross errors; and the same, with less weight on doubtful reference values."""
    factors = credibilities(Lessons.of(training, axis)[0], axis)
    rest = training.without(factors == 0)
    if rest is training and not factors.all():  # too few groups would remain
        return training, training
    return rest, replace(rest, weights=rest.weights * factors[factors > 0])


def _n_folds(samples: Holdout) -> int:
    """Few samples miss a fifth of their number badly, and many are slow to fit."""
    return 10 if len(samples.groups) <= 100 else 5 if len(samples.groups) <= 3000 else 3


class _Trial:
    """The members' opinions of held-out rows."""

    def __init__(self, recipes: list[Recipe], lessons: Lessons, holdout: Holdout, n_folds: int | None = None):
        self.recipes, self.lessons, self.y, self.holdout = recipes, lessons, lessons.y, holdout
        self.weights = lessons.shared_weights
        self.pool = Pool(recipes, lessons)
        self.said = self.pool.held_out(recipes, holdout, n_folds or _n_folds(holdout))
        self.views = np.array([str(recipe.view.pretreatment) for recipe in recipes])

    def blend(self, rows: np.ndarray | slice = slice(None)) -> Blend:
        return Blend.of(
            self.said.take(rows), self.y[rows], self.weights[rows], self.holdout.groups[rows], self.views
        )

    def held_out(self) -> np.ndarray:
        """Each fold's predictions by the blend that the other folds choose, which pays for the choice."""
        blended = np.empty_like(self.y)
        for kept, held in self.holdout.folds(_n_folds(self.holdout)):
            blended[held] = self.blend(kept)(self.said.take(held))
        return blended

    def held_out_by_new_trials(self) -> np.ndarray:
        """Each fold's predictions, when every choice is made again without it."""

        def predict(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
            rest = self.lessons.take(kept)
            level = np.average(rest.y, axis=0, weights=rest.shared_weights)
            trial = _Trial(self.recipes, rest._replace(y=rest.y - level), self.holdout.take(kept), n_folds=4)
            return level + trial.blend()(trial.pool.opinions(self.lessons.curves[held]))

        return self.holdout.cross_fit(6, predict)

    def candidates(self, blend: Blend, unit: float) -> dict[str, np.ndarray]:
        errors = np.average(squared_errors(self.said.values, self.y), axis=0, weights=self.weights)
        return {
            "view": self.views,
            "fit": np.array([recipe.fit for recipe in self.recipes]),
            "setting": np.array([recipe.setting for recipe in self.recipes]),
            "score": unit * unit * errors,
            "weight": blend.shares * (blend.trust > 0),
        }


def _may_be_luck(held_out: np.ndarray, lessons: Lessons, samples: Holdout) -> bool:
    """The other folds' opinions, which choose a fold's blend, were formed with that fold's help. Among few
    samples, that is enough to find a middling fit in pure noise."""
    unexplained = np.average(np.square(held_out - lessons.y).mean(axis=1), weights=lessons.shared_weights)
    n_samples = samples.n_groups
    return n_samples >= 6 and min(_LUCKY_SAMPLES / n_samples, 0.9) > 1 - unexplained > _HARMLESS_FIT


def _finalists(recipes: list[Recipe], lessons: Lessons, training: Training) -> list[Recipe]:
    """The members of the lenses that do best on a sample. More rows may favour another of their bends."""
    rows = lessons.spread_rows(_SAMPLED_FOR_POOL)
    holdout = training.samples.take(rows)
    if not holdout.is_possible:
        return recipes
    blend = _Trial(recipes, lessons.take(rows), holdout).blend()
    best = dict(_shares_by(blend, [recipe.sibling for recipe in recipes]).most_common(_FINAL_LENSES))
    return [recipe for recipe in recipes if recipe.sibling in best]


def _by_mean(lessons: Lessons, holdout: Holdout) -> np.ndarray:
    """For each row, the mean response of the other groups."""
    weights, groups = lessons.shared_weights, holdout.groups
    own_pulls = np.column_stack([np.bincount(groups, weights * y) for y in lessons.y.T])
    return -(own_pulls / (weights.sum() - np.bincount(groups, weights))[:, None])[groups]


def _beats_mean(held_out: np.ndarray, lessons: Lessons, holdout: Holdout) -> bool:
    """Against the mean of all rows: a shrunken prediction knows that mean too."""
    losses = squared_errors(np.stack([held_out, 0 * held_out], axis=1), lessons.y)
    return clearly_better(losses[:, 0], losses[:, 1], lessons.shared_weights, holdout)


def _shares_by(blend: Blend, aspects: list) -> Counter:
    shares: Counter = Counter()
    for aspect, share in zip(aspects, blend.shares, strict=True):
        shares[aspect] += share
    return shares


def _describe(recipes: list[Recipe], blend: Blend, beats_mean: bool) -> str:
    verdict = "no model of the curves clearly predicts held-out rows better"
    if not blend.trust:
        return f"the mean response: {verdict}"
    fits, views = (
        ", ".join(f"{name} {share:.0%}" for name, share in (+_shares_by(blend, aspects)).most_common(3))
        for aspects in ([recipe.fit for recipe in recipes], [recipe.view.pretreatment for recipe in recipes])
    )
    average = f"an average of {np.count_nonzero(blend.shares)} models; main fits: {fits}; main views: {views}"
    return (
        average
        if beats_mean
        else f"hardly more than the mean response: {verdict}. It leans {blend.trust:.0%} on {average}"
    )
