import literal
import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist

from curvecast import (
    CurvecastError,
    DistanceRegressor,
    FunctionalLinearRegressor,
    KernelRegressor,
    LocalLinearRegressor,
)
from curvecast.fits.censoring import censoring_weights


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("setting", [{"rank": 3}, {"ridge": 0.01}, {"rank": 4, "ridge": 0.001}])
@pytest.mark.parametrize(("k", "points"), [(15, 24), (45, 24), (30, 200), (None, 24)])
def test_literal_formula(metric, setting, k, points):
    X, y = curves(70, points)
    given = np.random.default_rng(0).uniform(0.5, 2, 60)
    distances = cdist(X, X[:60], "cityblock" if metric == "manhattan" else metric)
    expected = [
        literal.distance_based(
            distances[:60] ** 2,
            row**2,
            y[:60],
            given * (literal.weights(row, n_neighbors=k) if k else 1),
            **setting,
        )
        for row in distances[60:]
    ]
    model = (
        LocalLinearRegressor(metric, n_neighbors=k, **setting) if k else DistanceRegressor(metric, **setting)
    )
    np.testing.assert_allclose(model.fit(X[:60], y[:60], given).predict(X[60:]), expected, rtol=1e-8)


@pytest.mark.parametrize("metric", ["euclidean", cdist])
def test_full_rank_is_weighted_least_squares(metric):
    random = np.random.default_rng(0)
    X, y, w = random.normal(size=(50, 6)), random.normal(size=50), random.uniform(0.1, 3, 50)
    expected = [literal.least_squares(X, y, w, at) for at in 2 * X[:5]]
    for setting in ({"rank": 6}, {"rank": 1.0}, {"rank": 99}, {"ridge": 0}):
        np.testing.assert_allclose(
            DistanceRegressor(metric, **setting).fit(X, y, w).predict(2 * X[:5]), expected
        )


def test_l2_for_both_is_the_baillo_grane_estimator():
    """Theirs is a local regression on the coefficients of X - x in an orthonormal basis."""
    random, grid = np.random.default_rng(0), np.linspace(0, 1, 101)
    coefficients = random.normal(size=(110, 3))
    X = coefficients @ (np.sqrt(2) * np.sin(np.pi * np.outer([1, 2, 3], grid)))
    y = np.sin(coefficients).sum(axis=1)
    expected = [
        literal.least_squares(
            coefficients[:100] - at,
            y[:100],
            literal.weights(cdist([at], coefficients[:100])[0], bandwidth=2.5),
            0 * at,
        )
        for at in coefficients[100:]
    ]
    model = LocalLinearRegressor("l2", "l2", bandwidth=2.5, rank=3).fit(X[:100], y[:100])
    np.testing.assert_allclose(model.predict(X[100:]), expected, rtol=1e-8)


@pytest.mark.parametrize("loss", ["squared", "relative"])
@pytest.mark.parametrize("degree", [1, 2, 3])
def test_one_predictor_gives_local_polynomial_regression(degree, loss):
    random = np.random.default_rng(0)
    x, at = random.uniform(-1, 1, 120), np.linspace(-1, 1, 9)
    y = 2 + np.sin(3 * x) + 0.1 * random.normal(size=120)

    def between_powers(A, B):
        return cdist(A ** np.arange(1, degree + 1), B ** np.arange(1, degree + 1))

    model = LocalLinearRegressor(
        "euclidean", between_powers if degree > 1 else None, 0.5, rank=degree, loss=loss
    )
    scale = y if loss == "relative" else 1
    expected = [
        np.polyfit(x - a, y, degree, w=np.sqrt(literal.weights(abs(x - a), bandwidth=0.5)) / scale)[-1]
        for a in at
    ]
    np.testing.assert_allclose(model.fit(x[:, None], y).predict(at[:, None]), expected, rtol=1e-7)


@pytest.mark.parametrize("metric", ["euclidean", cdist])
@pytest.mark.parametrize("setting", [{"rank": 2}, {"ridge": 0}, {"ridge": 1e-10}])
@pytest.mark.parametrize("thickness", [0, 1e-9, 1e-5, 1e-3])
def test_nearly_collinear_neighbours_give_a_sane_prediction(metric, setting, thickness):
    random = np.random.default_rng(0)
    along = np.linspace(0, 1, 60)
    X, y = np.column_stack([along, thickness * random.normal(size=60)]), along + 0.05 * random.normal(size=60)
    model = LocalLinearRegressor(metric, n_neighbors=12, **setting).fit(X, y)
    np.testing.assert_allclose(model.predict([[0.3, 0.2], [0.7, -0.3]]), [0.3, 0.7], atol=0.15)


def test_gram_route_refuses_past_its_limit():
    X, y = curves(5001, points=3)
    with pytest.raises(CurvecastError, match=r"5,001 rows.*limited to 5,000"):
        DistanceRegressor("manhattan").fit(X, y)
    assert DistanceRegressor("l2").fit(X, y).ridge_ > 0


@pytest.mark.parametrize("grid", [np.linspace(2, 5, 60), 5 - 3 * np.linspace(0, 1, 60) ** 1.3])
def test_functional_linear_model_recovers_its_coefficient(grid):
    random = np.random.default_rng(0)
    X, order = random.normal(size=(400, 60)) + 3, np.argsort(grid)
    y = 7 + np.trapezoid((X * np.sin(2 * grid))[:, order], grid[order]) + 0.01 * random.normal(size=400)
    model = FunctionalLinearRegressor(grid=grid).fit(X, y)
    np.testing.assert_allclose(model.coef_, np.sin(2 * model.grid_), atol=0.06)
    np.testing.assert_allclose(
        model.predict(X), model.intercept_ + np.trapezoid(X[:, order] * model.coef_, model.grid_)
    )


def test_functional_linear_model_minimises_its_stated_criterion():
    """With four splines β is a cubic, whose roughness on [0, 2] has a closed form."""
    (X, y), grid, penalty = curves(50), np.linspace(0, 2, 24), 1e-3
    design = np.column_stack([np.ones(50)] + [np.trapezoid(X * grid**power, grid) for power in range(4)])
    roughness = np.zeros((5, 5))
    roughness[3:, 3:] = [[8, 24], [24, 96]]
    solution = np.linalg.solve(design.T @ design / 50 + penalty * roughness, design.T @ y / 50)
    model = FunctionalLinearRegressor(penalty, n_basis=4, grid=grid).fit(X, y)
    np.testing.assert_allclose(model.coef_, np.polyval(solution[:0:-1], grid), rtol=1e-7)


def test_censoring_weights_are_the_kaplan_meier_jumps():
    from scipy.stats import CensoredData, ecdf

    random = np.random.default_rng(0)
    observed, censored = random.integers(1, 12, 80).astype(float), random.random(80) < 0.35
    censored[observed == 11] = False
    curve = ecdf(CensoredData.right_censored(observed, censored)).cdf
    weights = censoring_weights(observed, censored, np.ones(80)) / 80
    np.testing.assert_allclose(
        [weights[observed <= time].sum() for time in curve.quantiles], curve.probabilities
    )


def test_a_limit_of_detection_keeps_its_rows_and_says_what_is_predicted():
    X, y = curves(100)
    with pytest.warns(match=r"those of min\(y, 6\.5\)"):
        model = KernelRegressor().fit(X, np.minimum(y, 6.5), censored=y > 6.5)
    np.testing.assert_allclose(model.predict(X), KernelRegressor().fit(X, np.minimum(y, 6.5)).predict(X))


@pytest.mark.parametrize("regressor", [KernelRegressor, LocalLinearRegressor, DistanceRegressor])
def test_censoring_bias_is_removed(regressor):
    random = np.random.default_rng(0)
    X = random.random((1500, 2))
    truth, limits = 1 + X[:, 0] + random.uniform(0, 4, 1500), random.uniform(0, 12, 1500)
    observed, at = np.minimum(truth, limits), random.uniform(0.2, 0.8, (50, 2))
    corrected = regressor().fit(X, observed, censored=truth > limits).predict(at)
    assert (
        abs(np.mean(corrected - 3 - at[:, 0]))
        < 0.1
        < 0.4
        < np.mean(3 + at[:, 0] - regressor().fit(X, observed).predict(at))
    )
