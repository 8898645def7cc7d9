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
from .blending import Blend, best_pls, by_mean, by_other_folds, by_refitting, held_out_of
from .pls import PLSMember
from .pool import Entry, Member, pool_for

_MOST_FOR_WHOLE_POOL, _SAMPLED_FOR_POOL = 700, 500
_FEW_GROUPS = range(4, 40)  # from the fewest that leave three to validate on
_MOST_SIDE_BY_SIDE = 5000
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
        training, holdout = self.training_, self.training_.holdout
        training.require_holdout()
        y = training.responses[:, 0]
        views, pool = pool_for(self.schema_.columns.curve_grid(), holdout.n_groups)
        rows = holdout.sample_groups(len(X) if len(X) <= _MOST_FOR_WHOLE_POOL else _SAMPLED_FOR_POOL)
        sample, scores = training.take(rows), self._scores(views, X, rows)

        # Linear fits are mostly Python, so they share one thread while the others run compiled code beside them.
        batches = [[entry for entry in pool if entry[1].family in ("PLS", "linear")]]
        batches += [
            [entry]
            for family in ("local linear", "kernel ridge")
            for entry in pool
            if entry[1].family == family
        ]
        pool = [entry for batch in batches for entry in batch]

        def fit_pool(kept: np.ndarray) -> list[Member]:
            part = sample.take(kept)

            def fit(batch: list[Entry]) -> list[Member]:
                return [
                    Member.fitted(name, views[name], scores[name][kept], how, part) for name, how in batch
                ]

            return [member for batch in map_in_threads(fit, batches, "Trying models") for member in batch]

        members = fit_pool(np.arange(len(rows)))
        if len(rows) < len(X):
            members = self._fit_finalists(X, views, _finalists(pool, members, sample))
        if len(rows) == len(X) and holdout.n_groups in _FEW_GROUPS:
            held_out, self.pls_held_out_ = by_refitting(fit_pool, scores, training)
        else:
            held_out, self.pls_held_out_ = by_other_folds(members, training)
        self.mean_, weights = Blend.of(held_out_of(members), y, training.weights)
        rival = by_mean(training)
        if not (
            np.ptp(y) and clearly_better((held_out - y) ** 2, (rival - y) ** 2, training.weights, holdout)
        ):
            held_out, weights = rival, 0 * weights
        self._keep(members, weights, held_out)
        self.views_ = {member.view: views[member.view] for member in self.members_}
        whole_curve = [
            name for name, _ in self._shares("view").most_common() if not isinstance(views[name].base, Band)
        ]
        self.semimetric_ = views[[*whole_curve, "raw"][0]]
        self.points_ = self.semimetric_.own_points(X)

    def _scores(self, views: dict[str, PCA], X: np.ndarray, rows: np.ndarray) -> dict[str, np.ndarray]:
        """Fit the views, and look at some rows through each."""
        curves, teachers = X[rows], X[self.training_.holdout.sample(_MOST_FOR_VIEWS)]

        def look(view: PCA) -> np.ndarray:
            return view.fit(teachers, grid=self.schema_.columns).transform(curves)

        return dict(zip(views, map_in_threads(look, list(views.values()), "Preparing views"), strict=True))

    def _fit_finalists(self, X: np.ndarray, views: dict[str, PCA], finalists: list[Entry]) -> list[Member]:
        def fit(entry: Entry) -> Member:
            return Member.fitted(
                entry[0], views[entry[0]], views[entry[0]].own_points(X), entry[1], self.training_
            )

        # Kernel ridge needs much memory, so a large one runs alone, on all cores.
        alone = [entry for entry in finalists if entry[1].scale and len(X) > _MOST_SIDE_BY_SIDE]
        members = map_in_threads(
            fit, [entry for entry in finalists if entry not in alone], "Fitting the best"
        )
        for done, entry in enumerate(alone):
            report("Fitting kernel ridge", done, len(alone))
            members.append(fit(entry))
        return members

    def _keep(self, members: list[Member], weights: np.ndarray, held_out: np.ndarray) -> None:
        """Hold on to the members that have weight, and to a record of all."""
        training = self.training_
        self.members_ = [member for member, weight in zip(members, weights, strict=True) if weight]
        self.weights_ = weights[weights > 0]
        table = {
            name: np.array([getattr(each, name) for each in members]) for name in ("view", "fit", "setting")
        }
        table["score"] = training.shares[:, 0] @ (held_out_of(members) - training.responses) ** 2
        self._validation = Validation(table | {"weight": weights / (weights.sum() or 1.0)}, held_out[:, None])
        rival = best_pls(members, training)[0]
        self.pls_model_ = (
            f"PLS with {cast(PLSMember, rival.model).n_components_} components; view: {rival.view}"
        )

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scores = {name: view.transform(X) for name, view in self.views_.items()}
        each = np.reshape([member.predict(scores[member.view]) for member in self.members_], (-1, len(X)))
        predictions = Blend(self.mean_, self.weights_)(each.T)
        return predictions[:, None], np.zeros(len(X), bool)

    def _shares(self, aspect: str) -> Counter[str]:
        shares: Counter[str] = Counter()
        for member, weight in zip(self.members_, self.weights_, strict=True):
            shares[getattr(member, aspect)] += weight / self.weights_.sum()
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


def _finalists(pool: list[Entry], members: list[Member], sample: Training) -> list[Entry]:
    """The best few of each family: by their weight in the sample's average, then by their own error."""
    errors = held_out_of(members) - sample.responses
    ranking = np.lexsort((sample.weights @ errors**2, -stacking_weights(errors, sample.weights)))
    return [
        entry
        for family, count in _FINALISTS.items()
        for entry in [pool[place] for place in ranking if pool[place][1].family == family][:count]
    ]
