"""The method that tries a pool of models and averages the good ones."""

from collections import Counter

import numpy as np

from ..._progress import report
from ..._runtime import map_in_threads
from ...selection import clearly_better, stacking_weights
from ...semimetrics import PCA, Band
from ..average import Average
from ..fit import Baseline, Embedding
from ..training import Training
from ..validation import Validation
from .blending import Blend, best_pls, by_mean, by_other_folds, by_refitting, held_out_of
from .pool import Entry, Trial, pool_for

_MOST_FOR_WHOLE_POOL, _SAMPLED_FOR_POOL = 700, 500
_FEW_GROUPS = range(4, 40)  # from the fewest that leave three to validate on
_MOST_SIDE_BY_SIDE = 5000
_MOST_FOR_VIEWS = 3000
_FINALISTS = {"PLS": 4, "linear": 3, "local linear": 4, "kernel ridge": 6}


class AutoMethod:
    shares_fit = False

    def fit(self, training: Training) -> Average:
        X, holdout = training.curves, training.holdout
        training.require_holdout()
        y = training.responses[:, 0]
        views, pool = pool_for(training.columns.curve_grid(), holdout.n_groups)
        rows = holdout.sample_groups(len(X) if len(X) <= _MOST_FOR_WHOLE_POOL else _SAMPLED_FOR_POOL)
        sample, scores = training.take(rows), _scores(views, training, rows)

        # Linear fits are mostly Python, so they share one thread while the others run compiled code beside them.
        batches = [[entry for entry in pool if entry[1].family in ("PLS", "linear")]]
        batches += [
            [entry]
            for family in ("local linear", "kernel ridge")
            for entry in pool
            if entry[1].family == family
        ]
        pool = [entry for batch in batches for entry in batch]

        def fit_pool(kept: np.ndarray) -> list[Trial]:
            part = sample.take(kept)

            def fit(batch: list[Entry]) -> list[Trial]:
                return [Trial.fitted(name, views[name], scores[name][kept], how, part) for name, how in batch]

            return [member for batch in map_in_threads(fit, batches, "Trying models") for member in batch]

        members = fit_pool(np.arange(len(rows)))
        if len(rows) < len(X):
            members = _fit_finalists(training, views, _finalists(pool, members, sample))
        if len(rows) == len(X) and holdout.n_groups in _FEW_GROUPS:
            held_out, pls_held_out = by_refitting(fit_pool, scores, training)
        else:
            held_out, pls_held_out = by_other_folds(members, training)
        level, weights = Blend.of(held_out_of(members), y, training.weights)
        rival = by_mean(training)
        if not (
            np.ptp(y) and clearly_better((held_out - y) ** 2, (rival - y) ** 2, training.weights, holdout)
        ):
            held_out, weights = rival, 0 * weights
        used = [(trial, weight) for trial, weight in zip(members, weights, strict=True) if weight]
        candidates = {
            name: np.array([getattr(each, name) for each in members]) for name in ("view", "fit", "setting")
        }
        candidates["score"] = training.shares[:, 0] @ (held_out_of(members) - training.responses) ** 2
        candidates["weight"] = weights / (weights.sum() or 1.0)
        pls = best_pls(members, training)[0]
        pls_words = f"PLS with {pls.member.fit.choices(0)['rank_']} components; view: {pls.view}"
        whole = [
            name for name, _ in _shares(used, "view").most_common() if not isinstance(views[name].base, Band)
        ]
        return Average(
            Embedding(views[[*whole, "raw"][0]], training),
            level,
            weights[weights > 0],
            [trial.member for trial, _ in used],
            _describe(used),
            Validation(candidates, held_out[:, None]),
            Baseline(pls_held_out[:, None], pls_words),
        )


def _scores(views: dict[str, PCA], training: Training, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Fit the views, and look at some rows through each."""
    curves, teachers = training.curves[rows], training.curves[training.holdout.sample(_MOST_FOR_VIEWS)]

    def look(view: PCA) -> np.ndarray:
        return view.fit(teachers, grid=training.columns).transform(curves)

    return dict(zip(views, map_in_threads(look, list(views.values()), "Preparing views"), strict=True))


def _fit_finalists(training: Training, views: dict[str, PCA], finalists: list[Entry]) -> list[Trial]:
    def fit(entry: Entry) -> Trial:
        name, recipe = entry
        return Trial.fitted(name, views[name], views[name].points(training.curves), recipe, training)

    # Kernel ridge needs much memory, so a large one runs alone, on all cores.
    alone = [entry for entry in finalists if entry[1].scale and len(training) > _MOST_SIDE_BY_SIDE]
    members = map_in_threads(fit, [entry for entry in finalists if entry not in alone], "Fitting the best")
    for done, entry in enumerate(alone):
        report("Fitting kernel ridge", done, len(alone))
        members.append(fit(entry))
    return members


def _shares(used: list[tuple[Trial, float]], aspect: str) -> Counter[str]:
    shares: Counter[str] = Counter()
    for trial, weight in used:
        shares[getattr(trial, aspect)] += weight / sum(weight for _, weight in used)  # type: ignore[assignment]
    return shares


def _describe(used: list[tuple[Trial, float]]) -> str:
    if not used:
        return "the mean response: no model of the curves clearly predicts held-out rows better"
    fits, views = (
        ", ".join(f"{name} {share:.0%}" for name, share in _shares(used, aspect).most_common(3))
        for aspect in ("fit", "view")
    )
    return f"an average of {len(used)} models; main fits: {fits}; main views: {views}"


def _finalists(pool: list[Entry], members: list[Trial], sample: Training) -> list[Entry]:
    """The best few of each family: by their weight in the sample's average, then by their own error."""
    errors = held_out_of(members) - sample.responses
    ranking = np.lexsort((sample.weights @ errors**2, -stacking_weights(errors, sample.weights)))
    return [
        entry
        for family, count in _FINALISTS.items()
        for entry in [pool[place] for place in ranking if pool[place][1].family == family][:count]
    ]
