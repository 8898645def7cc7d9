"""The functional linear model, whose coefficient is a penalised spline."""

from dataclasses import dataclass
from functools import partial
from typing import Any, cast

import numpy as np

from .._checks import candidates_of, check_count, is_auto
from .._state import record
from ..errors import CurvecastError
from ..fits.penalized import PenalizedFit
from ..semimetrics import L2
from ..semimetrics.bases import spline_basis
from .fit import Embedding, Fit, Prediction
from .training import Training
from .validation import Validation


@record
class SplineFit(Fit):
    """ŷ = level + ∫ (x - the embedding's centre) β, where `coefficient` is β on the ascending grid."""

    embedding: Embedding
    n_basis: int | None
    penalty: float
    level: float
    coefficient: np.ndarray
    validation: Validation | None

    def predict(self, X: np.ndarray) -> Prediction:
        slopes = _l2_of(self.embedding).roots_ * self.coefficient
        return Prediction.plain(self.level + self.embedding.place(X) @ slopes)

    def validate(self) -> Validation:
        return _validation(_problem(self.embedding, self.n_basis)[0], np.array([self.penalty]), self.training)

    def choices(self, response: int) -> dict[str, Any]:
        l2 = _l2_of(self.embedding)
        intercept = float(self.level - (l2.centre_ * l2.roots_**2) @ self.coefficient)
        return {"penalty_": self.penalty, "intercept_": intercept, "coef_": self.coefficient.copy()}

    def describe(self, response: int) -> str:
        return f"functional linear model with a spline coefficient, roughness penalty {self.penalty:.3g}"


@dataclass(frozen=True)
class SplineMethod:
    shares_fit = False

    penalty: Any
    n_basis: int | None

    def fit(self, training: Training) -> SplineFit:
        embedding = Embedding.of(L2(), training)
        problem, splines = _problem(embedding, self.n_basis)
        if is_auto(self.penalty):
            penalties = problem.scale * np.logspace(-16, 2, 37)
        else:
            penalties = candidates_of("penalty", self.penalty, zero=True)
        validation = _validation(problem, penalties, training) if len(penalties) > 1 else None
        penalty = float(penalties[0 if validation is None else validation.best])
        level, coefficients = problem.solve(penalty)
        return SplineFit(embedding, self.n_basis, penalty, level, splines @ coefficients, validation)


def _l2_of(embedding: Embedding) -> L2:
    return cast(L2, embedding.semimetric)


def _problem(embedding: Embedding, n_basis: int | None) -> tuple[PenalizedFit, np.ndarray]:
    """The regression on the spline coefficients, and the splines on the grid."""
    l2, training = _l2_of(embedding), embedding.training
    n_points, span = len(l2.grid_), np.ptp(l2.grid_)
    if n_points < 2:
        raise CurvecastError("A coefficient function needs curves of 2 points or more; X has 1 feature(s).")
    degree = min(3, n_points - 1)
    n_basis = min(n_points, 100) if n_basis is None else n_basis
    check_count("n_basis", n_basis, least=degree + 1)
    if n_basis > n_points:
        raise CurvecastError(f"n_basis is {n_basis}, but the curves have {n_points} points: lower it.")
    unit_grid = (l2.grid_ - l2.grid_[0]) / span
    basis = spline_basis(unit_grid, n_basis, degree)
    splines = basis.evaluate(unit_grid, 0)
    design = embedding.space.points @ (l2.roots_[:, None] * splines)
    roughness = basis.gram_root(2) / span**1.5
    return PenalizedFit(design, roughness, 2, training.responses[:, 0], training.weights), splines


def _validation(problem: PenalizedFit, penalties: np.ndarray, training: Training) -> Validation:
    training.require_holdout()
    holdout = training.holdout
    if holdout.suits_closed_form:
        predictions = problem.held_out(penalties, holdout.groups)
    else:
        predictions = holdout.cross_fit(10, partial(problem.refitted, penalties))
    return Validation.of({"penalty": penalties}, predictions, training)
