"""The functional linear model."""

from typing import Any

import numpy as np

from .._checks import candidates_of, check_count, is_auto
from .._state import saveable
from ..errors import CurvecastError
from ..fits.penalized import PenalizedFit
from ..semimetrics import L2
from ..semimetrics.bases import spline_basis
from ..semimetrics.grids import trapezoid_weights
from .base import CurveRegressor
from .validation import Validation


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

    _choices = ("penalty_", "intercept_", "coef_")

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

    def _fit(self, X: np.ndarray) -> None:
        self.semimetric_ = semimetric = L2().fit(X, grid=self.schema_.columns)
        self.points_, self.grid_ = semimetric.transform(X), semimetric.grid_
        fit, basis_values, penalties = self._problem()
        self.penalty_ = float(penalties[0])
        if len(penalties) > 1:
            self.penalty_ = float(penalties[self._validation.best])
        self.level_, coefficients = fit.solve(self.penalty_)
        self.coef_ = basis_values @ coefficients
        self.intercept_ = float(
            self.level_ - (semimetric.centre_ * trapezoid_weights(self.grid_)) @ self.coef_
        )

    def _problem(self) -> tuple[PenalizedFit, np.ndarray, np.ndarray]:
        """The regression on the spline coefficients, the splines on the grid, and the candidate penalties."""
        n_points, span = len(self.grid_), np.ptp(self.grid_)
        if n_points < 2:
            raise CurvecastError(
                "A coefficient function needs curves of 2 points or more; X has 1 feature(s)."
            )
        degree = min(3, n_points - 1)
        n_basis = min(n_points, 100) if self.n_basis is None else self.n_basis
        check_count("n_basis", n_basis, least=degree + 1)
        if n_basis > n_points:
            raise CurvecastError(f"n_basis is {n_basis}, but the curves have {n_points} points: lower it.")
        unit_grid = (self.grid_ - self.grid_[0]) / span
        basis = spline_basis(unit_grid, n_basis, degree)
        values = basis.evaluate(unit_grid, 0)
        design = self.points_ @ (np.sqrt(trapezoid_weights(self.grid_))[:, None] * values)
        training = self.training_
        fit = PenalizedFit(
            design, basis.gram_root(2) / span**1.5, 2, training.responses[:, 0], training.weights
        )
        if is_auto(self.penalty):
            return fit, values, fit.scale * np.logspace(-16, 2, 37)
        return fit, values, candidates_of("penalty", self.penalty, zero=True)

    def _validate(self) -> Validation:
        fit, _, penalties = self._problem()
        holdout = self.training_.holdout
        if holdout.suits_closed_form:
            return Validation.of(
                {"penalty": penalties}, fit.held_out(penalties, holdout.groups), self.training_
            )
        predictions = np.empty((len(self.training_), len(penalties)))
        for kept, held in holdout.folds(10):
            predictions[held] = fit.refitted(penalties, kept, held)
        return Validation.of({"penalty": penalties}, predictions, self.training_)

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        slopes = np.sqrt(trapezoid_weights(self.grid_)) * self.coef_
        return (self.level_ + self.semimetric_.transform(X) @ slopes)[:, None], np.zeros(len(X), bool)

    def _describe(self, response: int) -> str:
        return f"functional linear model with a spline coefficient, roughness penalty {self.penalty_:.3g}"
