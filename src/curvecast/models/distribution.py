"""Regression through the conditional distribution: choosing its window and smoothing, and its statistics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._checks import candidates_of, is_auto
from .._state import record
from ..fits.distribution import evaluate, invert, local_sample, modes
from ..neighbors import Sizes, Windows
from ..selection import best_candidates, clearly_better
from .fit import Embedding
from .geometry import Geometry, Scene
from .size_search import Ladder, Neighborhood, SizeSearch, WindowedFit, WindowRule
from .training import Training
from .validation import Validation

Statistic = Callable[[np.ndarray, np.ndarray, float], np.ndarray]  # of shares, values and smoothing

_AUTO_SMOOTHING = np.geomspace(0.02, 2.5, 13)  # in standard deviations of the response
_SCORED_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
_EXACT, _ROUGH = 50, 16  # halvings of the bracket, for a prediction and for a score
# The kernel has bounded support, so one stray response would have an infinite loss without this floor.
_BACKGROUND = 0.005
# A peak is found by the density's slope, which needs more smoothing than the density itself: for the mode,
# g is the widest that costs no more than this much log-likelihood a row.
_MODE_SLACK = 0.02


@record
class DistributionFit(WindowedFit):
    """`sizes` and `smoothings` have one value for each response; `statistic` is "median" or "mode"."""

    geometry: Geometry
    rule: WindowRule
    statistic: str
    sizes: np.ndarray
    smoothings: np.ndarray
    validation: Validation | None

    def _predicted(self, scene: Scene, windows: Windows) -> np.ndarray:
        return self.in_windows(windows, self.point_of)

    def quantiles(self, X: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """As (rows, responses, levels)."""
        return self._sweep(X, lambda shares, values, g: invert(shares, values, g, levels, _EXACT))

    def evaluate(self, X: np.ndarray, at: np.ndarray, density: bool) -> np.ndarray:
        """The CDF or the density, as (rows, responses, at)."""

        def of(shares: np.ndarray, values: np.ndarray, smoothing: float) -> np.ndarray:
            return evaluate(shares, values, smoothing, np.tile(at, (len(shares), 1)), density)

        return self._sweep(X, of)

    def point_of(self, shares: np.ndarray, values: np.ndarray, smoothing: float) -> np.ndarray:
        if self.statistic == "mode":
            return modes(shares, values, smoothing)
        return invert(shares, values, smoothing, np.array([0.5]), _EXACT)[:, 0]

    def in_windows(self, windows: Windows, statistic: Statistic) -> np.ndarray:
        """A statistic of each response's own window, with the responses on axis 1."""
        sizes, size_of = self.distinct_sizes
        samples = [local_sample(windows, size, self.training.weights) for size in range(len(sizes))]
        each = []
        for response, size in enumerate(size_of):
            shares, rows = samples[size]
            each.append(statistic(shares, self.training.responses[rows, response], self.smoothings[response]))
        return np.stack(each, axis=1)

    def _sweep(self, X: np.ndarray, statistic: Statistic) -> np.ndarray:
        scene, sizes = self.geometry.scene(X), self.distinct_sizes[0]
        return np.concatenate(scene.sweep(sizes, lambda _, windows: self.in_windows(windows, statistic)))

    def validate(self) -> Validation:
        validation = _select(self.own_search(), self.statistic, self.smoothings[None]).validation
        assert validation is not None
        return validation

    def choices(self, response: int) -> dict[str, Any]:
        return super().choices(response) | {"response_bandwidth_": self.smoothings[response].item()}

    def describe(self, response: int) -> str:
        smoothing = f"responses smoothed over {self.smoothings[response]:.3g}"
        return f"conditional {self.statistic} of {self.describe_window(response)}; {smoothing}"


@dataclass(frozen=True)
class DistributionMethod:
    shares_fit = True

    neighborhood: Neighborhood
    statistic: str
    response_bandwidth: Any

    def fit(self, training: Training) -> DistributionFit:
        geometry = Geometry(Embedding.of(self.neighborhood.semimetric, training), None)
        size_search = self.neighborhood.search(geometry, fewest=1)
        if is_auto(self.response_bandwidth):
            smoothings = np.outer(_AUTO_SMOOTHING, _spreads(training))
        else:
            given = candidates_of("response_bandwidth", self.response_bandwidth)
            smoothings = np.repeat(given[:, None], training.responses.shape[1], axis=1)
        sizes = size_search.fixed_sizes(len(smoothings))
        if sizes is None:
            return _select(size_search, self.statistic, smoothings)
        return DistributionFit(geometry, size_search.rule, self.statistic, sizes, smoothings[0], None)


class _Finding(NamedTuple):
    """For some sizes: the best smoothing and its surprise as (sizes, responses), and each row's pinball loss."""

    smoothings: np.ndarray
    surprises: np.ndarray
    pinballs: np.ndarray


def _select(size_search: SizeSearch, statistic: str, smoothings: np.ndarray) -> DistributionFit:
    """`smoothings` holds the candidates for g, as (candidates, responses)."""
    training, rule = size_search.training, size_search.rule
    responses, mean = np.arange(smoothings.shape[1]), partial(np.average, axis=0, weights=training.weights)

    def score(sizes: Sizes) -> tuple[np.ndarray, _Finding]:
        surprises = mean(_losses(size_search, sizes, np.tile(smoothings, (len(sizes), 1, 1)), _surprise))
        least = surprises.min(axis=1)
        levelled = np.maximum(surprises, least[:, None] + (_MODE_SLACK if statistic == "mode" else 0.0))
        chosen = smoothings[best_candidates(levelled.swapaxes(0, 1)), responses]
        pinballs = _losses(size_search, sizes, chosen[:, None], _pinball)[:, :, 0]
        scores = mean(pinballs) if statistic == "median" else np.exp(least)
        return scores[:, None], _Finding(chosen, least, pinballs)

    sizes, _, findings = size_search.climb(
        Ladder.for_means(len(training))._replace(fewest=3, rungs=10), score
    )
    chosen = np.concatenate([finding.smoothings for finding in findings])
    surprises = np.concatenate([finding.surprises for finding in findings])
    pinballs = np.hstack([finding.pinballs for finding in findings])
    scores = mean(pinballs) if statistic == "median" else surprises
    best = best_candidates(scores)
    if statistic == "median" and size_search.reached_all_rows(sizes):
        # Quantile losses are rough in k, so in a small sample some k wins by luck even on pure noise.
        for response, size in enumerate(best):
            losses = pinballs[:, :, response]
            if not clearly_better(losses[:, size], losses[:, -1], training.weights, training.holdout):
                best[response] = len(sizes) - 1

    fit = DistributionFit(size_search.geometry, rule, statistic, sizes[best], chosen[best, responses], None)
    candidates = {rule.size_name: sizes, "response_bandwidth": chosen, "score": scores}
    candidates |= {"pinball": mean(pinballs), "negative_log_likelihood": surprises}
    return replace(fit, validation=Validation(candidates, fit.held_out(size_search)))


def _losses(size_search: SizeSearch, sizes: Sizes, smoothings: np.ndarray, loss: Callable) -> np.ndarray:
    """Each row's leave-one-out loss, for `smoothings` given as (sizes, candidates, responses)."""
    training = size_search.training
    responses, spreads = training.responses, _spreads(training)

    def losses(_: Scene, windows: Windows, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), *smoothings.shape))
        for size in range(len(sizes)):
            shares, index = local_sample(windows, size, training.weights)
            for column, spread in enumerate(spreads):
                values, measured = responses[index, column], responses[rows, column][:, None]
                for place, smoothing in enumerate(smoothings[size, :, column]):
                    result[:, size, place, column] = loss(shares, values, smoothing, measured, spread)
        return result

    return size_search.held_out(sizes, losses)


def _spreads(training: Training) -> np.ndarray:
    responses, weights = training.responses, training.weights
    deviations = responses - np.average(responses, axis=0, weights=weights)
    spreads = np.sqrt(np.average(deviations**2, axis=0, weights=weights))
    # Outliers must not push every candidate beyond the bulk's own width.
    low, high = np.quantile(responses, [0.1, 0.9], axis=0, weights=weights, method="inverted_cdf")
    spreads = np.where(high > low, np.minimum(spreads, high - low), spreads)
    return np.maximum(spreads, 1e-9 * np.abs(responses).max(axis=0) + 1e-100)


def _surprise(
    shares: np.ndarray, values: np.ndarray, smoothing: float, measured: np.ndarray, spread: float
) -> np.ndarray:
    return -np.log(evaluate(shares, values, smoothing, measured, True)[:, 0] + _BACKGROUND / spread)


def _pinball(
    shares: np.ndarray, values: np.ndarray, smoothing: float, measured: np.ndarray, _: float
) -> np.ndarray:
    errors = measured - invert(shares, values, smoothing, _SCORED_LEVELS, _ROUGH)
    return np.maximum(_SCORED_LEVELS * errors, (_SCORED_LEVELS - 1) * errors).mean(axis=1)
