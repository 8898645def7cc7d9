import numpy as np
import pandas as pd
import pytest
from literal import curves
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression

from curvecast import AutoCurveRegressor, DistanceRegressor
from curvecast.models import Training
from curvecast.models.auto import method, pool
from curvecast.models.auto.pls import PLSMethod
from curvecast.selection import stacking_weights
from curvecast.semimetrics import Saturated


@pytest.fixture(scope="module")
def meat(tecator):
    return AutoCurveRegressor().fit(tecator[0][:160], tecator[1][:160])


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors), axis=0))


def test_beats_pls_on_tecator(tecator, meat):
    assert (rmse(meat.predict(tecator[0][160:]) - tecator[1][160:]) < [0.7, 0.7, 0.5]).all()
    summary = meat.summary()
    assert list(summary.index) == ["fat", "water", "protein"]
    assert (summary["rmse"] < 0.8 * summary["pls_rmse"]).all()


def test_spiked_and_shifted_spectra_are_flagged(tecator, meat):
    X = tecator[0].to_numpy()[160:]
    assert meat.diagnose(X)["unusual"].sum() <= 2
    for changed in (X + 0.05 * (np.arange(100) == 30), X[:, np.maximum(np.arange(100) - 5, 0)], X + 4):
        assert meat.diagnose(changed)["unusual"].all()


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_response_is_no_better_than_the_mean(tecator, seed):
    X, y = tecator[0][:160], np.random.default_rng(seed).permutation(tecator[1]["fat"][:160])
    assert AutoCurveRegressor().fit(X, y).summary()["r2"].item() <= 0


def test_replicates_do_not_flatter_the_error_when_grouped():
    X, y = curves(540, noise=0.5)
    scans = np.repeat(X[:40], 3, axis=0) + 1e-4 * np.random.default_rng(0).normal(size=(120, 24))
    model = AutoCurveRegressor().fit(scans, np.repeat(y[:40], 3), groups=np.repeat(np.arange(40), 3))
    assert model.summary()["rmse"].item() == pytest.approx(rmse(model.predict(X[40:]) - y[40:]), rel=0.3)


def test_suspects_are_listed_and_kept():
    X, y = curves(120)
    X[10, 7] += 1
    y[20] += 3
    model = AutoCurveRegressor().fit(pd.DataFrame(X, index=[f"s{row}" for row in range(120)]), y)
    suspects = model.suspects().set_index("id")
    assert suspects.loc["s10", "odd_curve"]
    assert suspects.loc["s20", "odd_response"]
    assert len(suspects) < 8
    assert model.summary()["n"].item() == 120


def test_large_samples_fit_finalists_on_landmarks(monkeypatch):
    X, y = curves(500)
    whole_pool = rmse(AutoCurveRegressor().fit(X[:300], y[:300]).predict(X[300:]) - y[300:])
    monkeypatch.setattr(method, "_MOST_FOR_WHOLE_POOL", 100)
    monkeypatch.setattr(method, "_SAMPLED_FOR_POOL", 100)
    monkeypatch.setattr(method, "_MOST_SIDE_BY_SIDE", 200)
    monkeypatch.setattr(pool, "_MOST_FOR_EXACT_KERNEL", 150)
    monkeypatch.setattr(pool, "_LANDMARKS", 100)
    model = AutoCurveRegressor().fit(X[:300], y[:300])
    assert len(model.cv_results_["score"]) == 17
    assert rmse(model.predict(X[300:]) - y[300:]) < 1.1 * whole_pool


@pytest.mark.parametrize("n_landmarks", [None, 50])
def test_saturated_distance_gives_kernel_ridge_regression(n_landmarks):
    X, y = curves(60)
    K = np.exp(-cdist(X, X[:50], "sqeuclidean") / (2 * X[:50].var(axis=0).sum()))
    penalty = 0.01 * (np.trace(K[:50]) - K[:50].sum() / 50)
    system = np.block([[K[:50] + penalty * np.eye(50), np.ones((50, 1))], [np.ones(50), 0]])
    solution = np.linalg.solve(system, np.append(y[:50], 0))
    model = DistanceRegressor(Saturated("euclidean", 1.0, n_landmarks=n_landmarks), ridge=0.01).fit(
        X[:50], y[:50]
    )
    np.testing.assert_allclose(model.predict(X[50:]), K[50:] @ solution[:50] + solution[50], rtol=1e-6)


def test_the_baseline_is_real_pls():
    X, y = curves(60, noise=0.5)
    member = PLSMethod().fit(Training.of(X, y))
    expected = PLSRegression(int(member.rank), scale=False).fit(X, y).predict(X + 0.1)
    np.testing.assert_allclose(member.predict(X + 0.1)[0][:, 0], expected)


def test_independent_errors_are_weighted_by_precision():
    errors = np.random.default_rng(0).normal(size=(20_000, 3)) * [1, 1, 2]
    np.testing.assert_allclose(stacking_weights(errors, np.ones(20_000)), [4 / 9, 4 / 9, 1 / 9], atol=0.04)


def test_one_mistyped_response_is_named_and_does_not_end_the_search(tecator):
    X, y = tecator[0], tecator[1]["fat"].copy()
    y["M008"] = 999
    with pytest.warns(match="validation error comes from row M008"):
        model = AutoCurveRegressor().fit(X[:160], y[:160])
    assert rmse(model.predict(X[160:]) - y[160:]) < 0.7 * y[160:].std()


def test_the_baseline_honours_weights():
    X, y = curves(60)
    weights = np.arange(60) % 3 + 1
    member = PLSMethod().fit(Training.of(X, y, weights))
    repeated = PLSRegression(int(member.rank), scale=False).fit(X.repeat(weights, 0), y.repeat(weights))
    np.testing.assert_allclose(member.predict(X)[0][:, 0], repeated.predict(X))


def test_a_few_rows_of_noise_do_not_look_like_a_fit():
    random = np.random.default_rng(0)
    stated = [
        AutoCurveRegressor().fit(random.random((12, 16)), random.normal(size=12)).summary()["r2"].item()
        for _ in range(8)
    ]
    assert np.mean(stated) < 0
    assert max(stated) < 0.6
