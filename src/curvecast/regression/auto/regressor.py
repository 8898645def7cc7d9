"""The regressor that tries a pool of models and averages the good ones."""

from collections import Counter
from typing import Any, cast

import numpy as np

from ..._progress import report
from ..._runtime import map_in_threads
from ..._state import saveable
from ...selection import clearly_better, stacking_weights
from ...semimetrics import PCA, Band
from ..base import CurveRegressor
from ..training import Training
from ..validation import Validation, error_summary
from .pls import PLSMember
from .pool import Member, Recipe, pool_for

_MOST_FOR_WHOLE_POOL, _SAMPLED_FOR_POOL = 700, 500
_MOST_SIDE_BY_SIDE = 10_000
_MOST_FOR_VIEWS = 3000
_FINALISTS = {"PLS": 4, "linear": 3, "local linear": 4, "kernel ridge": 6}


@saveable
class AutoCurveRegressor(CurveRegressor):
    """A regressor with nothing to choose.

    It looks at the curves raw and differentiated, with and without scatter correction, whole and in bands.
    On these views it tunes PLS, linear, local linear and kernel ridge fits, under plain and whitened
    distances, and it averages those that predict held-out rows well. If they do not clearly beat the mean
    response, it predicts the mean. Beyond 700 rows, a sample picks the members that are then fitted on all.

    `summary()` gives the error to expect, with all these choices paid for, beside that of tuned PLS.

    Parameters
    ----------
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    cv_results_
        Each member's `view`, `fit`, `setting`, held-out mean squared error (`score`) and `weight`.
    """

    def __init__(self, *, group_duplicates: bool = True, grid: Any = None):
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _fit(self, X: np.ndarray) -> None:
        training = self.training_
        training.require_holdout()
        views, pool = pool_for(self.schema_.columns.curve_grid(), training.holdout.n_groups)
        members = self._fit_pool(X, views, pool)
        weights, held_out = self._combine(members)
        self.members_ = [member for member, weight in zip(members, weights, strict=True) if weight]
        self.weights_ = weights[weights > 0]
        whole_curve = [
            name for name, _ in self._shares("view").most_common() if not isinstance(views[name].base, Band)
        ]
        leading = [*whole_curve, "raw"][0]
        self.views_ = {member.view: views[member.view] for member in self.members_}
        self.semimetric_, self.points_ = views[leading], views[leading].own_points(X)
        table = {
            name: np.array([getattr(member, name) for member in members])
            for name in ("view", "fit", "setting")
        }
        squared_errors = np.average(_errors(members, training) ** 2, axis=0, weights=training.weights)
        self._validation = Validation(table | {"score": squared_errors, "weight": weights}, held_out[:, None])
        self._compare([member for member in members if member.fit == "PLS"])

    def _compare(self, rivals: list[Member]) -> None:
        """Tuned PLS: the best of the PLS members, with that choice paid for too."""
        choice = Validation.of({}, np.column_stack([rival.held_out for rival in rivals]), self.training_)
        self.pls_held_out_, best = choice.held_out[:, 0], rivals[choice.best]
        self.pls_model_ = (
            f"PLS with {cast(PLSMember, best.model).n_components_} components; view: {best.view}"
        )

    def _fit_pool(self, X: np.ndarray, views: dict[str, PCA], pool: list[tuple[str, Recipe]]) -> list[Member]:
        training, holdout = self.training_, self.training_.holdout
        rows = holdout.sample_groups(len(X) if len(X) <= _MOST_FOR_WHOLE_POOL else _SAMPLED_FOR_POOL)
        sample, curves, for_views = training.take(rows), X[rows], X[holdout.sample(_MOST_FOR_VIEWS)]

        def look(view: PCA) -> np.ndarray:
            return view.fit(for_views, grid=self.schema_.columns).transform(curves)

        def on_sample(entry: tuple[str, Recipe]) -> Member:
            return Member.fitted(entry[0], views[entry[0]], scores[entry[0]], entry[1], sample)

        scores = dict(zip(views, map_in_threads(look, list(views.values()), "Preparing views"), strict=True))
        members = map_in_threads(on_sample, pool, "Trying models")
        if len(rows) == len(training):
            return members
        errors = _errors(members, sample)
        ranking = np.lexsort((sample.weights @ errors**2, -stacking_weights(errors, sample.weights)))
        finalists = [
            entry
            for family, count in _FINALISTS.items()
            for entry in [pool[place] for place in ranking if pool[place][1].family == family][:count]
        ]

        def on_all(entry: tuple[str, Recipe]) -> Member:
            return Member.fitted(entry[0], views[entry[0]], views[entry[0]].own_points(X), entry[1], training)

        # Kernel ridge needs much memory, so a large one runs alone, on all cores.
        alone = [entry for entry in finalists if entry[1].scale and len(X) > _MOST_SIDE_BY_SIDE]
        members = map_in_threads(
            on_all, [entry for entry in finalists if entry not in alone], "Fitting the best"
        )
        for done, entry in enumerate(alone):
            report("Fitting kernel ridge", done, len(alone))
            members.append(on_all(entry))
        return members

    def _combine(self, members: list[Member]) -> tuple[np.ndarray, np.ndarray]:
        """The members' weights, and held-out predictions by weights that were learned on the other folds."""
        training, holdout = self.training_, self.training_.holdout
        y, weights, errors = training.responses[:, 0], training.weights, _errors(members, training)
        nested = np.empty(len(y))
        for kept, held in holdout.folds(10):
            nested[held] = errors[held] @ stacking_weights(errors[kept], weights[kept])
        self.mean_ = float(np.average(y, weights=weights))
        own_weight, own_pull = (
            np.bincount(holdout.groups, each)[holdout.groups]
            for each in (weights, weights * (y - self.mean_))
        )
        by_mean = self.mean_ - own_pull / (weights.sum() - own_weight)
        if np.ptp(y) and clearly_better(nested**2, (by_mean - y) ** 2, weights, holdout):
            return stacking_weights(errors, weights), y + nested
        return np.zeros(len(members)), by_mean

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = {name: view.transform(X) for name, view in self.views_.items()}
        predictions = np.full(len(X), self.mean_)
        for member, weight in zip(self.members_, self.weights_, strict=True):
            predictions += weight * (member.predict(scores[member.view]) - self.mean_)
        return predictions[:, None], np.zeros(len(X), bool)

    def _shares(self, aspect: str) -> Counter[str]:
        shares: Counter[str] = Counter()
        for member, weight in zip(self.members_, self.weights_, strict=True):
            shares[getattr(member, aspect)] += weight
        return shares

    def _describe(self, response: int) -> str:
        if not self.members_:
            return "the mean response: no model of the curves clearly predicts held-out rows better"
        fits, views = (
            ", ".join(f"{name} {share:.0%}" for name, share in self._shares(aspect).most_common(3))
            for aspect in ("fit", "view")
        )
        return f"an average of {len(self.members_)} models; main fits: {fits}; main views: {views}"

    def _summary(self, response: int) -> dict[str, Any]:
        pls = error_summary(self.training_.responses[:, 0], self.pls_held_out_, self.training_.evidence)
        return (
            super()._summary(response)
            | {f"pls_{name}": pls[name] for name in pls}
            | {"pls_model": self.pls_model_}
        )

    def _held_out_extras(self) -> dict[str, np.ndarray]:
        return {"pls": self.pls_held_out_}


def _errors(members: list[Member], training: Training) -> np.ndarray:
    return np.column_stack([member.held_out for member in members]) - training.responses
