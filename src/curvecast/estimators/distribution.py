"""Regression through the conditional distribution: median, quantiles, mode, CDF and density."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .._checks import check_choice
from .._state import saveable
from ..errors import CurvecastError
from ..models import DistributionFit, DistributionMethod, Neighborhood
from .regressor import CurveRegressor, chosen


@saveable
class DistributionRegressor(CurveRegressor):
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

    bandwidth_ = chosen("bandwidth_")
    n_neighbors_ = chosen("n_neighbors_")
    response_bandwidth_ = chosen("response_bandwidth_")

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

    def _method(self) -> DistributionMethod:
        check_choice("statistic", self.statistic, ("median", "mode"))
        neighborhood = Neighborhood(self.semimetric, self.kernel, self.bandwidth, self.n_neighbors)
        return DistributionMethod(neighborhood, self.statistic, self.response_bandwidth)

    def _ask_fits(self, X: Any, grid: Any, ask: Callable[..., np.ndarray]) -> np.ndarray:
        values = self.prepare(X, grid).values
        answers = [ask(part.fit, part.training.queries(values)) for part in self.fit_.parts]
        return self.fit_.target.shaped(np.hstack(answers))

    def predict_quantiles(self, X: Any, quantiles: Any = (0.05, 0.5, 0.95), grid: Any = None) -> np.ndarray:
        """Conditional quantiles, as (rows, quantiles) or (rows, responses, quantiles). They never cross."""
        levels = _finite("quantiles", quantiles)
        if not ((levels > 0) & (levels < 1)).all():
            raise CurvecastError(
                f"quantiles must lie strictly between 0 and 1, such as 0.9; got {quantiles!r}."
            )
        return self._ask_fits(X, grid, partial(DistributionFit.quantiles, levels=levels))

    def predict_cdf(self, X: Any, values: Any, grid: Any = None) -> np.ndarray:
        """P(y ≤ value | x), as (rows, values) or (rows, responses, values)."""
        return self._ask_fits(
            X, grid, partial(DistributionFit.evaluate, at=_finite("values", values), density=False)
        )

    def predict_density(self, X: Any, values: Any, grid: Any = None) -> np.ndarray:
        """The conditional density, as (rows, values) or (rows, responses, values)."""
        return self._ask_fits(
            X, grid, partial(DistributionFit.evaluate, at=_finite("values", values), density=True)
        )


def _finite(name: str, given: Any) -> np.ndarray:
    try:
        values = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if values.ndim > 1 or np.isnan(values).any():
        raise CurvecastError(f"{name} must be a number or a flat sequence of numbers; got {given!r}.")
    return values
