"""Regression through the conditional distribution: median, quantiles, mode, CDF and density."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._checks import candidates_of, check_choice, is_auto
from .._state import saveable
from ..errors import CurvecastError
from ..fits.distribution import evaluate, invert, local_sample, modes
from ..neighbors import Sizes, Windows
from ..selection import best_candidates, clearly_better
from .neighborhood import Ladder, NeighborhoodRegressor, Scene, gathered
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


@saveable
class DistributionRegressor(NeighborhoodRegressor):
    """The conditional distribution F(z | x) = Σ w H((z - y) / g) / Σ w, with H the integrated biweight kernel.

    Parameters
    ----------
    statistic : "median" or "mode"
        What `predict` gives. The neighbourhood is chosen by leave-one-out pinball loss for the median, and
        by leave-one-out likelihood for the mode.
    response_bandwidth : number, sequence of candidates, or "auto"
        g, in the units of y. It is chosen by leave-one-out likelihood.

    The other parameters are those of `KernelRegressor`.

    Attributes
    ----------
    bandwidth_, n_neighbors_, response_bandwidth_
    cv_results_
        Each size at its best `response_bandwidth`, with its `pinball` loss and `negative_log_likelihood`.

    Examples
    --------
    >>> model = DistributionRegressor(n_neighbors=3, kernel="uniform", response_bandwidth=1)
    >>> model.fit([[0], [1], [2], [9]], [10, 20, 90, 0]).predict([[1]]).round(6)
    array([20.])
    """

    _choices = ("bandwidth_", "n_neighbors_", "response_bandwidth_")

    def __init__(
        self,
        statistic: str = "median",
        *,
        semimetric: Any = "l2",
        kernel: str = "quadratic",
        bandwidth: Any = None,
        n_neighbors: Any = None,
        response_bandwidth: Any = "auto",
        gap: int = 0,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.statistic = statistic
        self.semimetric = semimetric
        self.kernel = kernel
        self.bandwidth = bandwidth
        self.n_neighbors = n_neighbors
        self.response_bandwidth = response_bandwidth
        self.gap = gap
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("statistic", self.statistic, ("median", "mode"))

    def _ladder(self) -> Ladder:
        return super()._ladder()._replace(fewest=3, rungs=10)

    def _spreads(self) -> np.ndarray:
        responses, weights = self.training_.responses, self.training_.weights
        deviations = responses - np.average(responses, axis=0, weights=weights)
        spreads = np.sqrt(np.average(deviations**2, axis=0, weights=weights))
        # Outliers must not push every candidate beyond the bulk's own width.
        low, high = np.quantile(responses, [0.1, 0.9], axis=0, weights=weights, method="inverted_cdf")
        spreads = np.where(high > low, np.minimum(spreads, high - low), spreads)
        return np.maximum(spreads, 1e-9 * np.abs(responses).max(axis=0) + 1e-100)

    def _smoothings(self) -> np.ndarray:
        """The candidates for g, as (candidates, responses)."""
        if is_auto(self.response_bandwidth):
            return np.outer(_AUTO_SMOOTHING, self._spreads())
        given = candidates_of("response_bandwidth", self.response_bandwidth)
        return np.repeat(given[:, None], self.training_.responses.shape[1], axis=1)

    def _fit(self, X: np.ndarray) -> None:
        self._fit_semimetrics(X)
        given, smoothings = self._given_sizes(), self._smoothings()
        if given is None or len(given) > 1 or len(smoothings) > 1 or self._sees_response:
            self.training_.require_holdout()
            self._validation = self._select(X)
        else:
            self._choose(np.repeat(given, smoothings.shape[1]), smoothings[0])

    def _choose(self, sizes: np.ndarray, smoothings: np.ndarray) -> None:
        self._choose_sizes(sizes)
        self.smoothing_, self.response_bandwidth_ = smoothings, self._each(smoothings)

    def _validate(self) -> Validation:
        return self._select(None)

    def _select(self, X: np.ndarray | None) -> Validation:
        scenes, smoothings = self._held_out_scenes(X), self._smoothings()
        each, mean = (
            np.arange(smoothings.shape[1]),
            partial(np.average, axis=0, weights=self.training_.weights),
        )
        row_pinballs: list[np.ndarray] = []

        def score(sizes: Sizes) -> tuple[np.ndarray, np.ndarray]:
            surprises = mean(self._losses(scenes, sizes, np.tile(smoothings, (len(sizes), 1, 1)), _surprise))
            slack = _MODE_SLACK if self.statistic == "mode" else 0.0
            levelled = np.maximum(surprises, surprises.min(axis=1, keepdims=True) + slack)
            chosen = smoothings[best_candidates(levelled.swapaxes(0, 1)), each]
            row_pinballs.append(self._losses(scenes, sizes, chosen[:, None], _pinball)[:, :, 0])
            pinball = mean(row_pinballs[-1])
            details = np.stack([chosen, pinball, surprises.min(axis=1)])
            return (pinball if self.statistic == "median" else np.exp(details[2]))[:, None], details

        sizes, _, (chosen, pinball, surprise) = self._climb(score)
        scores = pinball if self.statistic == "median" else surprise
        best = best_candidates(scores)
        is_automatic = self.statistic == "median" and self.bandwidth is None and self._given_sizes() is None
        if is_automatic and sizes[-1] == len(self.training_):
            best = np.where(self._beats_whole_sample(np.hstack(row_pinballs), best), best, len(sizes) - 1)
        self._choose(sizes[best], chosen[best, each])
        held_out = self._held_out_sweep(
            scenes, self._distinct_sizes()[0], lambda _, windows, rows: self._apply(windows, self._statistic)
        )
        table = {self._size_name: sizes, "response_bandwidth": chosen, "score": scores}
        return Validation(table | {"pinball": pinball, "negative_log_likelihood": surprise}, held_out)

    def _beats_whole_sample(self, losses: np.ndarray, best: np.ndarray) -> list[bool]:
        """Quantile losses are rough in k, so in a small sample some k wins by luck even on pure noise."""
        training = self.training_
        return [
            clearly_better(losses[:, size, column], losses[:, -1, column], training.weights, training.holdout)
            for column, size in enumerate(best)
        ]

    def _losses(self, scenes: list, sizes: Sizes, smoothings: np.ndarray, loss: Callable) -> np.ndarray:
        """Each row's leave-one-out loss, for `smoothings` given as (sizes, candidates, responses)."""
        responses, weights, spreads = self.training_.responses, self.training_.weights, self._spreads()

        def losses(_: Scene, windows: Windows, rows: np.ndarray) -> np.ndarray:
            result = np.empty((len(rows), *smoothings.shape))
            for size in range(len(sizes)):
                shares, index = local_sample(windows, size, weights)
                for column, spread in enumerate(spreads):
                    values, measured = responses[index, column], responses[rows, column][:, None]
                    for place, smoothing in enumerate(smoothings[size, :, column]):
                        result[:, size, place, column] = loss(shares, values, smoothing, measured, spread)
            return result

        return self._held_out_sweep(scenes, sizes, losses)

    def _statistic(self, shares: np.ndarray, values: np.ndarray, smoothing: float) -> np.ndarray:
        if self.statistic == "mode":
            return modes(shares, values, smoothing)
        return invert(shares, values, smoothing, np.array([0.5]), _EXACT)[:, 0]

    def _apply(self, windows: Windows, statistic: Statistic) -> np.ndarray:
        """A statistic of each response's own window, with the responses on axis 1."""
        sizes, size_of = self._distinct_sizes()
        samples = [local_sample(windows, size, self.training_.weights) for size in range(len(sizes))]
        each = [
            statistic(
                samples[size][0], self.training_.responses[samples[size][1], column], self.smoothing_[column]
            )
            for column, size in enumerate(size_of)
        ]
        return np.stack(each, axis=1)

    def _sweep(self, X: np.ndarray, statistic: Statistic) -> tuple[np.ndarray, np.ndarray]:
        def apply(_: Scene, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
            return self._apply(windows, statistic), windows.any_widened

        return gathered(self._scene(X).sweep(self._distinct_sizes()[0], apply))

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._sweep(X, self._statistic)

    def _predict_statistic(self, X: Any, grid: Any, statistic: Statistic) -> np.ndarray:
        rows = self.prepare(X, grid)
        return self._shaped(
            np.hstack([part._sweep(part._values(rows), statistic)[0] for part in self._parts])
        )

    def predict_quantiles(self, X: Any, quantiles: Any = (0.05, 0.5, 0.95), grid: Any = None) -> np.ndarray:
        """Conditional quantiles, as (rows, quantiles) or (rows, responses, quantiles). They never cross."""
        levels = _finite("quantiles", quantiles)
        if not ((levels > 0) & (levels < 1)).all():
            raise CurvecastError(
                f"quantiles must lie strictly between 0 and 1, such as 0.9; got {quantiles!r}."
            )
        return self._predict_statistic(X, grid, lambda w, y, g: invert(w, y, g, levels, _EXACT))

    def predict_cdf(self, X: Any, values: Any, grid: Any = None) -> np.ndarray:
        """P(y ≤ value | x), as (rows, values) or (rows, responses, values)."""
        return self._predict_statistic(X, grid, _evaluator(values, density=False))

    def predict_density(self, X: Any, values: Any, grid: Any = None) -> np.ndarray:
        """The conditional density, as (rows, values) or (rows, responses, values)."""
        return self._predict_statistic(X, grid, _evaluator(values, density=True))

    def _describe(self, response: int) -> str:
        smoothing = f"responses smoothed over {self.smoothing_[response]:.3g}"
        return f"conditional {self.statistic} of {self._describe_size(response)}; {smoothing}"


def _surprise(
    shares: np.ndarray, values: np.ndarray, smoothing: float, measured: np.ndarray, spread: float
) -> np.ndarray:
    return -np.log(evaluate(shares, values, smoothing, measured, True)[:, 0] + _BACKGROUND / spread)


def _pinball(
    shares: np.ndarray, values: np.ndarray, smoothing: float, measured: np.ndarray, _: float
) -> np.ndarray:
    errors = measured - invert(shares, values, smoothing, _SCORED_LEVELS, _ROUGH)
    return np.maximum(_SCORED_LEVELS * errors, (_SCORED_LEVELS - 1) * errors).mean(axis=1)


def _finite(name: str, given: Any) -> np.ndarray:
    try:
        values = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if values.ndim > 1 or np.isnan(values).any():
        raise CurvecastError(f"{name} must be a number or a flat sequence of numbers; got {given!r}.")
    return values


def _evaluator(values: Any, density: bool) -> Statistic:
    at = _finite("values", values)
    return lambda shares, sample, smoothing: evaluate(
        shares, sample, smoothing, np.tile(at, (len(shares), 1)), density
    )
