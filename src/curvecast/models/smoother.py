"""Local fits that minimise a loss: choosing their size and shrinkage, and predicting."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._state import derived, record
from ..fits import Shrinkage
from ..fits.shrinkage import describe_shrinkage, public_rank
from ..neighbors import Exclusion, Neighborhoods, Reach, Sizes, Space, Windows, search
from ..neighbors.kernels import TIE
from ..selection import (
    Loss,
    SquaredLoss,
    best_candidates,
    clearly_better,
    nested_predictions,
    weighted_scores,
)
from .fit import Embedding
from .geometry import Geometry, Scene
from .local_fits import LocalFit, WindowFit
from .size_search import Neighborhood, SizeSearch, WindowedFit, WindowRule
from .smoother_bootstrap import Bootstrap
from .training import Training
from .validation import Validation

_SELECTORS = {"loo": "leave-one-out", "bootstrap": "wild bootstrap", "mixed": "bootstrap from leave-one-out"}


@record
class SmootherFit(WindowedFit):
    """`sizes`, `ranks` and `ridges` have one value for each response.

    With `local_sizes`, as (training rows, responses), a query takes the k of its nearest training curve.
    """

    geometry: Geometry
    rule: WindowRule
    local_fit: LocalFit
    loss: Loss
    selector: str
    sizes: np.ndarray
    ranks: np.ndarray
    ridges: np.ndarray
    local_sizes: np.ndarray | None
    validation: Validation | None

    @property
    def lowest(self) -> float:
        return self.loss.lowest

    @property
    def is_constant(self) -> bool:
        weighs_all_alike = self.rule.counts_neighbors and (self.sizes >= len(self.training)).all()
        is_plain_mean = not self.local_fit.has_slope and self.local_sizes is None
        return bool(weighs_all_alike and is_plain_mean and np.ptp(self.training.responses, axis=0).any())

    def _sizes_in(self, scene: Scene) -> tuple[Sizes, np.ndarray | None]:
        if self.local_sizes is None:
            return super()._sizes_in(scene)
        sizes = self.rule.sizes(np.unique(self.local_sizes))
        return sizes, np.searchsorted(sizes.values, _of_nearest(self.local_sizes, scene.space, scene.queries))

    def _predicted(self, scene: Scene, windows: Windows) -> np.ndarray:
        fit, setting_of = self._chosen_fit
        responses = np.arange(len(self.sizes))
        size_of = self.distinct_sizes[1] if self.local_sizes is None else responses
        return fit(scene, windows)[:, size_of, setting_of, responses]

    @derived
    def _chosen_fit(self) -> tuple[WindowFit, np.ndarray]:
        """The fit for the chosen settings without repeats, and which of them each response uses."""
        distinct, setting_of = np.unique([self.ranks, self.ridges], axis=1, return_inverse=True)
        responses, settings = self.training.responses, Shrinkage(*np.ascontiguousarray(distinct))
        weights = self.loss.weights(self.training.shares, responses)
        return self.local_fit.prepared(weights, responses, settings), setting_of.ravel()

    def validate(self) -> Validation:
        settings = Shrinkage(self.ranks, self.ridges).only(0)
        validation = _select(self.own_search(), self.local_fit, self.loss, settings).validation
        assert validation is not None
        return validation

    def choices(self, response: int) -> dict[str, Any]:
        chosen = super().choices(response)
        if self.local_fit.has_slope:
            chosen |= {"rank_": public_rank(self.ranks[response]), "ridge_": self.ridges[response].item()}
        return chosen

    def describe(self, response: int) -> str:
        fit, along = self.local_fit.name, self.geometry.along
        if along is not None:
            fit += "" if along is self.embedding else f" in {along.semimetric!r}"
            fit += f" ({describe_shrinkage(self.ranks[response], self.ridges[response])})"
        varies = "" if self.local_sizes is None else " (k varies by curve)"
        scoring = f"{self.loss.name} loss, scored by {_SELECTORS[self.selector]}"
        return f"{fit} of {self.describe_window(response)}{varies}; {scoring}"


@dataclass(frozen=True)
class SmootherMethod:
    """Every size is tried with every one of the `settings`; by leave-one-out, unless there is a `bootstrap`."""

    shares_fit = True

    neighborhood: Neighborhood
    local_fit: LocalFit
    loss: Loss = field(default_factory=SquaredLoss)
    settings: Shrinkage = field(default_factory=Shrinkage.crossing)
    fit_semimetric: Any = None
    bootstrap: Bootstrap | None = None
    local_k: bool = False

    def fit(self, training: Training) -> SmootherFit:
        near = Embedding.of(self.neighborhood.semimetric, training)
        along = near if self.fit_semimetric is None else Embedding.of(self.fit_semimetric, training)
        geometry = Geometry(near, along if self.local_fit.has_slope else None)
        size_search = self.neighborhood.search(geometry, self.local_fit.fewest)
        sizes = size_search.fixed_sizes(len(self.settings.ranks))
        if sizes is None:
            return _select(
                size_search, self.local_fit, self.loss, self.settings, self.bootstrap, self.local_k
            )
        ranks, ridges = (np.repeat(values, len(sizes)) for values in self.settings)
        rule = size_search.rule
        return SmootherFit(geometry, rule, self.local_fit, self.loss, "loo", sizes, ranks, ridges, None, None)


def _select(
    size_search: SizeSearch,
    local_fit: LocalFit,
    loss: Loss,
    settings: Shrinkage,
    bootstrap: Bootstrap | None = None,
    local_k: bool = False,
) -> SmootherFit:
    training, geometry, rule = size_search.training, size_search.geometry, size_search.rule
    all_weights, ladder = loss.weights(training.shares, training.responses), local_fit.ladder(geometry)
    fit = local_fit.prepared(all_weights, training.responses, settings)
    is_by_plain_scores = bootstrap is None and not local_k
    is_scored = size_search.scored_rows(ladder) if is_by_plain_scores else np.ones(len(training), bool)
    scored = training if is_scored.all() else training.take(np.flatnonzero(is_scored))
    responses, weights = scored.responses, loss.weights(scored.shares, scored.responses)
    (n_rows, n_responses), n_settings = responses.shape, len(settings.ranks)

    def evaluate(sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
        predictions = size_search.held_out(sizes, lambda scene, windows, _: fit(scene, windows), is_scored)
        predictions = predictions.reshape(n_rows, -1, n_responses)
        scores = weighted_scores(predictions, responses, weights, loss.is_joint)
        return scores.reshape(-1, n_settings, n_responses), predictions

    sizes, loo_scores, batches = size_search.climb(ladder, evaluate)
    predictions = np.concatenate(batches, axis=1)
    scores = loo_scores = loo_scores.reshape(-1, n_responses)
    selector, local_sizes = "loo", None
    if bootstrap is not None:
        selector = "mixed" if bootstrap.is_mixed else "bootstrap"
        scores = np.column_stack(
            [
                bootstrap.scores(size_search, local_fit, loss, sizes, settings, response, choice)
                for response, choice in enumerate(best_candidates(loo_scores))
            ]
        )
        held_out = predictions[:, best_candidates(scores), np.arange(n_responses)]
    elif local_k and len(sizes) > 1:
        own_best, held_out = _local_choices(predictions, geometry.near)
        local_sizes = sizes[own_best]
    else:
        held_out = nested_predictions(predictions, responses, weights, scored.holdout, loss.is_joint)
    best = best_candidates(scores)
    if loss.is_joint and size_search.reached_all_rows(sizes):
        # Indicators are rough in k, so in a small sample some k wins by luck even on pure noise.
        losses = np.square(predictions[:, [best[0], -1]] - responses[:, None]).sum(axis=2)
        if not clearly_better(losses[:, 0], losses[:, 1], scored.weights, scored.holdout):
            best = np.full_like(best, len(scores) - 1)
            # Without a row, its own class is always the rarer; that says nothing about new samples.
            held_out = np.broadcast_to(scored.shares[:, 0] @ responses, responses.shape)

    candidates: dict[str, np.ndarray] = {rule.size_name: np.repeat(sizes, n_settings)}
    if local_fit.has_slope:
        candidates |= {
            "rank": np.tile(settings.ranks, len(sizes)),
            "ridge": np.tile(settings.ridges, len(sizes)),
        }
    candidates |= {"score": scores, "loo_score": loo_scores}
    size, setting = np.divmod(best, n_settings)
    ranks, ridges = settings.ranks[setting], settings.ridges[setting]
    chosen = SmootherFit(
        geometry, rule, local_fit, loss, selector, sizes[size], ranks, ridges, local_sizes, None
    )
    all_held_out = np.empty(training.responses.shape)
    all_held_out[is_scored] = held_out
    if not is_scored.all():  # these rows had no say in the choice, so their errors need not pay for it
        all_held_out[~is_scored] = chosen.held_out(size_search, ~is_scored)
    return replace(chosen, validation=Validation(candidates, all_held_out))


def _local_choices(predictions: np.ndarray, near: Embedding) -> tuple[np.ndarray, np.ndarray]:
    """Each training row's best candidate, and its held-out prediction by that of its nearest other row."""
    responses = near.training.responses
    errors = np.abs(predictions - responses[:, None])
    # The added spread makes errors that differ by rounding alone count as equal.
    own_best = best_candidates(errors.swapaxes(0, 1) + responses.std(axis=0))
    borrowed = _of_nearest(own_best, near.space, near.space.points, near.training.holdout.exclusion())
    return own_best, np.take_along_axis(predictions, borrowed[:, None], axis=1)[:, 0]


def _of_nearest(
    values: np.ndarray, space: Space, queries: np.ndarray, exclusion: Exclusion | None = None
) -> np.ndarray:
    """The `values` of each query's nearest training curve; the largest, if several are nearest."""

    def choose(found: Neighborhoods) -> np.ndarray:
        is_nearest = found.squared <= found.nearest_squared(1) * (1 + TIE)
        return np.where(is_nearest[..., None], values[found.index], 0).max(axis=1)

    return np.concatenate(search(space, queries, Reach(1), choose, exclusion))
