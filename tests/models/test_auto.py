from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from literal import banded_spectra, curves

import curvecast as cc
from curvecast import AutoCurveRegressor
from curvecast.models import AutoMethod, Training
from curvecast.models.auto import method, pool
from curvecast.selection import Holdout

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


@pytest.fixture(scope="module")
def meat(tecator):
    return AutoCurveRegressor().fit(tecator[0][:160], tecator[1][:160])


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors), axis=0))


def test_beats_pls_on_tecator(tecator, meat):
    assert (rmse(meat.predict(tecator[0][160:]) - tecator[1][160:]) < [0.7, 0.7, 0.5]).all()
    summary = meat.summary()
    assert list(summary.index) == ["fat", "water", "protein"]
    assert (summary["rmse"] / summary["pls_rmse"]).mean() < 0.9


def test_spiked_and_shifted_spectra_are_flagged(tecator, meat):
    X = tecator[0].to_numpy()[160:]
    assert meat.diagnose(X)["unusual"].sum() <= 2
    for changed in (X + 0.05 * (np.arange(100) == 30), X[:, np.maximum(np.arange(100) - 5, 0)], X + 4):
        assert meat.diagnose(changed)["unusual"].all()


def test_replicates_do_not_flatter_the_error_when_grouped():
    X, y = curves(540, noise=0.5)
    scans = np.repeat(X[:40], 3, axis=0) + 1e-4 * np.random.default_rng(0).normal(size=(120, 24))
    model = AutoCurveRegressor().fit(scans, np.repeat(y[:40], 3), groups=np.repeat(np.arange(40), 3))
    assert model.summary()["rmse"].item() == pytest.approx(rmse(model.predict(X[40:]) - y[40:]), rel=0.3)


def test_a_few_rows_of_noise_do_not_look_like_a_fit():
    random = np.random.default_rng(0)
    stated = [
        AutoCurveRegressor().fit(random.random((12, 16)), random.normal(size=12)).summary()["r2"].item()
        for _ in range(5)
    ]
    assert np.mean(stated) < 0
    assert max(stated) < 0.6


def test_a_shuffled_response_is_called_no_better_than_the_mean(tecator):
    X, y = tecator[0], np.random.default_rng(0).permutation(tecator[1]["fat"])
    model = AutoCurveRegressor().fit(X[:110], y[:110])
    assert model.summary()["r2"].item() < 0.03
    assert "no model of the curves clearly" in model.summary()["model"].item()
    assert model.predict(X[110:]).std() < 0.2 * y.std()


def test_a_weak_signal_is_shrunk_and_not_dropped():
    X, _ = curves(1060)
    signal = X[:, 8] / X[:, 8].std()
    y = signal[:60] + 2 * np.random.default_rng(1).normal(size=60)
    assert rmse(AutoCurveRegressor().fit(X[:60], y).predict(X[60:]) - signal[60:]) < 0.7


def test_it_finds_the_one_band_that_matters():
    X, y = banded_spectra(250)
    ours, pls = (
        model.fit(X[:50], y[:50]).predict(X[50:]) for model in (AutoCurveRegressor(), cc.PLSRegressor())
    )
    assert rmse(ours - y[50:]) < 0.5 * rmse(pls - y[50:])


def test_a_disturbance_that_one_view_removes_does_little_harm():
    X, y = banded_spectra(100, n_bands=8)
    model = AutoCurveRegressor().fit(X[:50], y[:50])
    tilted = X[50:] + np.linspace(20, 30, X.shape[1])
    assert rmse(model.predict(tilted) - y[50:]) < 0.1 * y.std()


def test_gross_reference_errors_are_set_aside(tecator, meat):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"].to_numpy()
    wrong = y[:160].copy()
    wrong[[3, 40, 77]] *= 10
    wrong[[90, 120]] = -999
    wrong[43] /= 10
    model = AutoCurveRegressor().fit(X[:160], wrong)
    assert set(range(160)) - set(model.fit_.parts[0].training.positions) == {3, 40, 43, 77, 90, 120}
    assert rmse(model.predict(X[160:]) - y[160:]) < 1.25 * rmse(meat.predict(X[160:])[:, 0] - y[160:])
    assert (meat.summary()["n"] == 160).all()


def test_a_code_is_found_among_blanks():
    X, y = banded_spectra(40, n_bands=8)
    band = np.exp(-(((np.linspace(0, 1, 200) - 0.5) / 0.012) ** 2))
    X[:25] -= np.outer(y[:25], band)
    y[:25], y[30] = 0, -999
    assert AutoCurveRegressor().fit(X, y).fit_.parts[0].set_aside.tolist() == [30]


def test_a_true_extreme_stays():
    X, y = banded_spectra(40, n_bands=8)
    X[0], y[0] = X[0] * 30 / y[0], 30
    assert abs(y[0]) > 10 * y[1:].std()
    assert AutoCurveRegressor().fit(X, y).summary()["n"].item() == 40


def test_an_extreme_that_the_fits_fall_short_of_stays():
    X, y = banded_spectra(40, n_bands=8)
    X[0], y[0] = X[0] * 6 / y[0], 15
    assert AutoCurveRegressor().fit(X, y).summary()["n"].item() == 40


@pytest.mark.parametrize("regressor", [AutoCurveRegressor, cc.PLSRegressor])
def test_wrecked_curves_are_set_aside(regressor, tecator):
    X, y = tecator[0].to_numpy()[:50].copy(), tecator[1]["fat"][:50]
    X[3, 40], X[8, 60], X[20] = -999, X[8, 60] + 0.3, 5.0
    assert set(regressor().fit(X, y).fit_.parts[0].set_aside) == {3, 8, 20}


def test_an_odd_curve_is_listed_and_kept():
    X, y = curves(60)
    X[10, 7] += 0.3
    model = AutoCurveRegressor().fit(pd.DataFrame(X, index=[f"s{row}" for row in range(60)]), y)
    assert model.suspects().set_index("id").loc["s10", "odd_curve"]
    assert model.summary()["n"].item() == 60


def test_large_samples_fit_finalists_on_anchors(monkeypatch):
    X, y = curves(500)
    exact = rmse(AutoCurveRegressor().fit(X[:200], y[:200]).predict(X[200:]) - y[200:])
    monkeypatch.setattr(method, "_MOST_FOR_WHOLE_POOL", 100)
    monkeypatch.setattr(method, "_SAMPLED_FOR_POOL", 80)
    monkeypatch.setattr(pool, "_MOST_ANCHORS", 100)
    model = AutoCurveRegressor().fit(X[:200], y[:200])
    assert len(model.cv_results_["score"]) <= 12
    assert len(model.fit_.parts[0].fit.anchors) == 100
    assert rmse(model.predict(X[200:]) - y[200:]) < 1.1 * exact


def test_batches_change_the_stated_error_and_not_the_model():
    X, y = curves(80)
    batches = np.arange(80) % 4
    X[np.arange(80), 5 * batches] += 1  # a fingerprint, by which a model can learn each batch's bias
    plain = Training.of(X, y + np.array([0, 2, -2, 1])[batches])
    fits = [AutoMethod().fit(each) for each in (plain, replace(plain, holdout=Holdout(batches)))]
    np.testing.assert_array_equal(fits[0].predict(X).values, fits[1].predict(X).values)
    within, across = (rmse(fit.validation.held_out - plain.responses) for fit in fits)
    assert across > 2 * within


def test_one_fit_scores_all_classes():
    X, _ = curves(160, noise=0)
    classes = np.digitize(X[:, 8], np.quantile(X[:, 8], [1 / 3, 2 / 3]))
    fit = AutoMethod(jointly=True).fit(Training.of(X[:80], np.eye(3)[classes[:80]]))
    scores = fit.predict(X[80:]).values
    np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5)
    assert np.mean(scores.argmax(axis=1) == classes[80:]) > 0.9


@pytest.mark.parametrize("regressor", [AutoCurveRegressor, cc.PLSRegressor])
def test_nothing_outside_the_ranges_is_read(regressor):
    X, y = curves(50, points=40)
    grid = np.arange(1000, 1040)
    model = regressor(ranges=[(1002, 1014), (1035, 1020)], grid=grid).fit(X[:40], y[:40])
    is_outside = (grid < 1002) | (grid > 1035) | ((grid > 1014) & (grid < 1020))
    np.testing.assert_array_equal(model.predict(X[40:] + 50 * is_outside), model.predict(X[40:]))
    assert model.diagnose(X[40:] + 50 * is_outside).equals(model.diagnose(X[40:]))
    assert model.importance()[~is_outside].sum().item() == pytest.approx(1)
    assert rmse(model.predict(X[40:]) - y[40:]) < y.std()


@pytest.mark.parametrize(
    ("ranges", "message"),
    [([(5, 6)], "runs from 0 to 1"), ("950:1500", "pairs"), ([], "pairs"), ([1, 2, 3], "pairs")],
)
def test_wrong_ranges_are_refused(ranges, message):
    with pytest.raises(cc.CurvecastError, match=message):
        AutoCurveRegressor(ranges).fit(*curves(20))


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_luck_among_few_rows_of_white_noise_is_not_stated_as_a_fit():
    random = np.random.default_rng(4)  # a draw that the pool's own folds rate at R² 0.55
    summary = AutoCurveRegressor().fit(random.normal(size=(30, 100)), random.normal(size=30)).summary()
    assert summary["r2"].item() < 0.3
