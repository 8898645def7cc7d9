import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist

import curvecast as cc

REGRESSORS = [
    cc.AutoCurveRegressor,
    cc.KernelRegressor,
    cc.LocalLinearRegressor,
    cc.DistanceRegressor,
    cc.FunctionalLinearRegressor,
    cc.DistributionRegressor,
]
pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


@pytest.mark.parametrize("regressor", REGRESSORS)
def test_coverage_false_alarms_and_stated_error_over_repeated_samples(regressor):
    results = []
    for seed in range(8):
        X, y = curves(650, seed=seed, noise=0.3)
        model = regressor().fit(X[:150], y[:150])
        low, high = model.predict_interval(X[150:], level=90).T
        error = np.sqrt(np.mean((model.predict(X[150:]) - y[150:]) ** 2))
        covered = np.mean((low <= y[150:]) & (y[150:] <= high))
        results.append(
            [covered, model.diagnose(X[150:])["unusual"].mean(), model.summary()["rmse"].item() / error]
        )
    coverage, alarms, stated = np.mean(results, axis=0)
    assert 0.87 <= coverage <= 0.93
    assert 0.002 <= alarms <= 0.025
    assert 0.85 <= stated <= 1.15


def test_intervals_are_wider_where_noise_is_larger_or_data_is_absent():
    random = np.random.default_rng(0)
    x = random.random((600, 1))
    model = cc.KernelRegressor().fit(x, random.normal(size=600) * np.where(x[:, 0] > 0.5, 3, 0.3))
    quiet, noisy, beyond = np.diff(model.predict_interval([[0.2], [0.8], [3.0]]))[:, 0]
    assert 2 * quiet < noisy < beyond / 2


def test_too_few_rows_for_a_level():
    X, y = curves(18)
    model = cc.KernelRegressor().fit(X, y)
    assert model.predict_interval(X, level=90).shape == (18, 2)
    with pytest.raises(cc.CurvecastError, match=r"at least 19 .* has 18"):
        model.predict_interval(X, level=95)
    with pytest.raises(cc.CurvecastError, match="percentage"):
        model.predict_interval(X, level=0.9)


def test_nearest_samples_have_ids_and_distances(tecator):
    X, y = tecator[0], tecator[1]["fat"]
    found = cc.KernelRegressor("euclidean").fit(X[:160], y[:160]).nearest(X[170:171], 3)
    distances = cdist(X[170:171], X[:160])[0]
    np.testing.assert_allclose(found["distance"], np.sort(distances)[:3])
    np.testing.assert_allclose(distances[X.index.get_indexer(found["id"])], found["distance"])
    assert list(found["measured"]) == list(y[found["id"]])
    assert set(found["row"]) == {"M171"}


def test_summary_figures():
    X, y = curves(60)
    model = cc.LocalLinearRegressor().fit(X, y)
    errors, figures = model.held_out()["predicted"] - y, model.summary().iloc[0]
    rmse = np.sqrt(np.mean(errors**2))
    expected = [rmse, 1 - rmse**2 / y.var(), errors.mean(), y.std(ddof=1) / rmse]
    assert list(figures[["rmse", "r2", "bias", "rpd"]]) == pytest.approx(expected)
