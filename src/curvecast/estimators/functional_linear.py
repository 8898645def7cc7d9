"""The functional linear model."""

from typing import Any

import numpy as np

from .._state import saveable
from ..models import SplineMethod
from .regressor import CurveRegressor, chosen


@saveable
class FunctionalLinearRegressor(CurveRegressor):
    """y = α + ∫ x(t) β(t) dt, with β a cubic spline that minimises the mean squared error + λ ∫ (β'')².

    Parameters
    ----------
    penalty : number, sequence of candidates, or "auto"
        λ, in the units of the data. Candidates are scored by exact leave-one-out.
    n_basis : int, optional
        The number of B-splines: by default one a point, up to 100.
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    grid_, coef_ : arrays
        The ascending abscissae, and β on them.
    intercept_, penalty_, cv_results_
    """

    penalty_ = chosen("penalty_")
    intercept_ = chosen("intercept_")
    coef_ = chosen("coef_")

    def __init__(
        self,
        penalty: Any = "auto",
        *,
        n_basis: int | None = None,
        group_duplicates: bool = True,
        grid: Any = None,
    ):
        self.penalty = penalty
        self.n_basis = n_basis
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> SplineMethod:
        return SplineMethod(self.penalty, self.n_basis)

    @property
    def grid_(self) -> np.ndarray:
        return np.sort(self._fitted.schema.columns.curve_grid())
