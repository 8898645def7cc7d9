"""What all regressors promise alike."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from literal import curves
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import curvecast as cc
from curvecast.semimetrics import PCA, PLS, Combined, Derivative, ScatterCorrection, Shift

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")

DEFAULTS = [
    cc.AutoCurveRegressor(),
    cc.PLSRegressor(),
    cc.KernelRegressor(),
    cc.LocalLinearRegressor(),
    cc.DistanceRegressor(),
    cc.FunctionalLinearRegressor(),
    cc.DistributionRegressor(),
]
MODELS = [
    *DEFAULTS,
    cc.KernelRegressor(Derivative(2), "uniform", bandwidth="auto", loss="relative"),
    cc.KernelRegressor(PCA(3, whiten=True), selector="mixed", n_replicates=10),
    cc.KernelRegressor(Shift(), local_k=True),
    cc.KernelRegressor(PLS(2)),
    cc.KernelRegressor("relevance"),
    cc.LocalLinearRegressor("manhattan", "gower", rank="auto"),
    cc.LocalLinearRegressor(Combined([("l2", slice(12)), ("gower", [20, 21])]), bandwidth="auto"),
    cc.DistanceRegressor("gower", rank="auto"),
    cc.DistributionRegressor("mode"),
]


def name(model):
    return " ".join(repr(model).split())[:60]


@pytest.mark.parametrize("model", DEFAULTS, ids=name)
def test_scikit_learn_checks(model):
    check_estimator(model, on_skip=None)


@pytest.mark.parametrize("model", MODELS, ids=name)
@settings(max_examples=4)
@given(seed=st.integers(0, 999), units=st.sampled_from([1e-12, 0.37, 100, 1e12]))
def test_invariance(model, seed, units):
    X, y = curves(50, seed=seed)
    X[35:40], y = X[:5], y.round(1)  # duplicates and tied responses are where order tends to matter
    X, y, queries = X[:40], y[:40], X[38:]
    order = np.random.default_rng(seed).permutation(40)
    fitted = clone(model).fit(X, y)
    expected = fitted.predict(queries)
    variants = {
        "row order": clone(model).fit(X[order], y[order]).predict(queries),
        "units": clone(model).fit(X * units, y).predict(queries * units),
        "offset": clone(model).fit(X + 1e6, y).predict(queries + 1e6),
        "alone": np.concatenate([fitted.predict(query[None]) for query in queries]),
        "beside an outlier": fitted.predict(np.vstack([queries, 1e9 * queries[0]]))[:-1],
    }
    for change, predictions in variants.items():
        np.testing.assert_allclose(predictions, expected, rtol=1e-5, err_msg=change)


@pytest.mark.parametrize("model", MODELS, ids=name)
def test_saved_model_is_whole(model, tmp_path):
    X, y = curves(60)
    fitted = clone(model).fit(X[:50], y[:50])
    cc.save(fitted, tmp_path / "model")
    loaded = cc.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_interval(X[50:]), fitted.predict_interval(X[50:]))
    assert loaded.summary().equals(fitted.summary())
    assert loaded.diagnose(X[50:]).equals(fitted.diagnose(X[50:]))
    np.testing.assert_array_equal(clone(loaded).fit(X[:50], y[:50]).predict(X[50:]), fitted.predict(X[50:]))


@pytest.mark.parametrize("model", MODELS, ids=name)
def test_constant_response(model):
    X, _ = curves(30)
    fitted = clone(model).fit(X, np.full(30, 2.5))
    np.testing.assert_allclose(fitted.predict_interval(X + 0.1), 2.5, rtol=1e-7)
    assert not fitted.held_out()["odd_response"].any()


def test_grid_search_over_a_pipeline(tecator):
    pipeline = make_pipeline(ScatterCorrection(), cc.KernelRegressor(Derivative(), n_neighbors=5))
    search = GridSearchCV(pipeline, {"kernelregressor__semimetric__order": [0, 2]}, cv=3, error_score="raise")
    assert search.fit(tecator[0], tecator[1]["fat"]).best_score_ > 0.9


@pytest.mark.parametrize("regressor", [cc.KernelRegressor, cc.LocalLinearRegressor, cc.DistanceRegressor])
def test_precomputed_distances_split_and_lose_rows_like_curves(regressor):
    X, y = curves(50)
    weights = {"sample_weight": np.arange(50) % 7}
    ridge = {} if regressor is cc.KernelRegressor else {"ridge": 0.01}
    np.testing.assert_allclose(
        cross_val_score(regressor("precomputed", **ridge), cdist(X, X), y, params=weights),
        cross_val_score(regressor("euclidean", **ridge), X, y, params=weights),
    )
