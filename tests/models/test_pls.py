import numpy as np
import pytest
from literal import curves
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from curvecast import AutoCurveRegressor, CurvecastError, PLSRegressor

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


def test_it_is_scikit_learns_pls_on_the_treated_curves(tecator):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"].to_numpy()
    treated = scale(savgol_filter(X, 15, 2, deriv=2), axis=1)
    expected = PLSRegression(12, scale=False).fit(treated[:160], y[:160])
    model = PLSRegressor(12, "d2:15+snv").fit(X[:160], y[:160])
    np.testing.assert_allclose(model.predict(X[160:]), expected.predict(treated[160:]), rtol=1e-7)
    np.testing.assert_allclose(treated @ model.coef_ + model.intercept_, model.predict(X), rtol=1e-7)


def test_scores_are_those_of_refitting_each_fold():
    X, y = curves(60)
    model = PLSRegressor([2, 5], ["raw", "snv"]).fit(X, y)
    results, folds = model.cv_results_, model.fit_.parts[0].training.holdout.folds(10)
    for name, count, score in zip(
        results["pretreatment"], results["n_components"], results["score"], strict=True
    ):
        treated = X if name == "raw" else scale(X, axis=1)
        predicted = cross_val_predict(PLSRegression(count, scale=False), treated, y, cv=folds)
        assert score == pytest.approx(np.mean((predicted - y) ** 2))
    best = (results["score"] * (1 + 0.003 * results["n_components"])).argmin()
    assert (model.pretreatment_, model.n_components_) == (
        results["pretreatment"][best],
        results["n_components"][best],
    )


def test_weights_repeat_rows():
    X, y = curves(60)
    weights = np.arange(60) % 3 + 1
    repeated = PLSRegression(4, scale=False).fit(X.repeat(weights, 0), y.repeat(weights))
    np.testing.assert_allclose(PLSRegressor(4, "raw").fit(X, y, weights).predict(X), repeated.predict(X))


def test_components_past_the_rank_change_nothing():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(30, 3)) @ random.normal(size=(3, 20)), random.normal(size=30)
    np.testing.assert_allclose(*(PLSRegressor(count, "raw").fit(X, y).coef_ for count in (3, 15)), atol=1e-9)


def test_it_is_the_baseline_of_the_automatic_model():
    X, y = curves(30)
    ours, pls = (model.fit(X, y).summary().iloc[0] for model in (AutoCurveRegressor(), PLSRegressor()))
    assert (ours["pls_rmse"], ours["pls_model"]) == (pls["rmse"], pls["model"])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_components": 25}, "at most 19"),
        ({"n_components": 0}, "n_components"),
        ({"n_components": []}, "empty"),
        ({"pretreatment": "d1:10"}, "odd window"),
        ({"pretreatment": None}, "'raw'"),
    ],
)
def test_wrong_parameters_are_refused(parameters, message):
    with pytest.raises(CurvecastError, match=message):
        PLSRegressor(**parameters).fit(*curves(20))
