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


@pytest.mark.parametrize("distortion", ["one huge weight", "one sample scanned 100 times"])
def test_no_single_sample_decides_the_intervals(distortion):
    coverage = []
    for seed in range(10):
        X, y = curves(380, seed=seed, noise=0.3)
        rows = np.arange(80) if "weight" in distortion else np.append(np.arange(80), np.zeros(100, int))
        weights = np.append(1000, np.ones(79)) if "weight" in distortion else None
        low, high = cc.DistanceRegressor().fit(X[rows], y[rows], weights).predict_interval(X[80:]).T
        coverage.append(np.mean((low <= y[80:]) & (y[80:] <= high)))
    assert 0.86 <= np.mean(coverage) <= 0.95


@pytest.mark.parametrize("regressor", REGRESSORS[1:])
def test_a_spike_is_flagged_even_if_the_semimetric_overlooks_it(tecator, regressor):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"]
    assert (
        regressor().fit(X[:160], y[:160]).diagnose(X[160:] + 0.05 * (np.arange(100) == 30))["unusual"].all()
    )


def test_relative_loss_gives_no_negative_bound(tecator):
    X, y = tecator[0], tecator[1]["fat"]
    assert cc.KernelRegressor(loss="relative").fit(X[:160], y[:160]).predict_interval(X[160:]).min() == 0


@pytest.mark.parametrize("regressor", REGRESSORS)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_three_standards_in_triplicate(regressor):
    amounts = np.repeat([0.0, 1, 2], 3)
    model = regressor().fit(np.outer(amounts, np.hanning(50)), amounts + np.tile([-0.1, 0, 0.2], 3))
    assert model.summary()["rmse"].item() < 2


def test_prepared_rows_serve_only_their_own_fit():
    X, y = curves(40)
    model = cc.KernelRegressor().fit(X, y)
    rows = model.prepare(X + 0.1)
    model.predict(rows)[:] = 0
    np.testing.assert_array_equal(model.predict_interval(rows), model.predict_interval(X + 0.1))
    with pytest.raises(cc.CurvecastError, match="another fit"):
        model.fit(X, -y).predict(rows)
