"""Among many samples, a local linear fit chooses its automatic size on some of them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import curvecast as cc

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    X = random.uniform(-2, 2, size=(3100, 2))
    y = np.column_stack([np.sin(4 * X[:, 0]), X[:, 1] ** 2]) + 0.2 * random.normal(size=X.shape)
    return X, y, cc.LocalLinearRegressor("euclidean", ridge=[1e-4, 0.1]).fit(X, y)


def test_the_choice_and_its_scores_are_close_to_those_of_all_rows(fitted):
    X, y, model = fitted
    sizes = np.unique(model.cv_results_["n_neighbors"])
    on_all = cc.LocalLinearRegressor("euclidean", n_neighbors=sizes, ridge=[1e-4, 0.1]).fit(X, y)
    assert not np.allclose(model.cv_results_["score"], on_all.cv_results_["score"])
    assert_allclose(model.cv_results_["score"], on_all.cv_results_["score"], rtol=0.1)
    assert_allclose(model.summary()["rmse"], on_all.summary()["rmse"], rtol=0.01)


def test_every_row_is_predicted_from_the_others(fitted):
    X, y, model = fitted
    predicted = model.held_out()["predicted"].to_numpy().reshape(2, -1)
    assert model.n_neighbors_[0] != model.n_neighbors_[1]
    for column in range(2):
        fixed = {"n_neighbors": model.n_neighbors_[column], "ridge": model.ridge_[column]}
        expected = cc.LocalLinearRegressor("euclidean", **fixed).fit(X, y[:, column]).held_out()["predicted"]
        assert_allclose(predicted[column], expected, atol=1e-9)


def test_the_rows_order_does_not_matter(fitted):
    X, y, model = fitted
    backward = cc.LocalLinearRegressor("euclidean", ridge=[1e-4, 0.1]).fit(X[::-1], y[::-1])
    assert_allclose(backward.cv_results_["score"], model.cv_results_["score"], rtol=1e-9)
