"""A fit reads no parameter, and no question changes it."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np
import pytest
from literal import curves

import curvecast as cc
from curvecast.semimetrics import Derivative

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        (cc.KernelRegressor(), {"bandwidth": 0.001, "kernel": "uniform", "loss": "relative"}),
        (
            cc.LocalLinearRegressor(Derivative(), n_neighbors=20, ridge=0.1),
            {"semimetric__order": 2, "ridge": 9},
        ),
        (cc.DistanceRegressor(rank=2), {"rank": 1, "semimetric": "gower"}),
        (cc.FunctionalLinearRegressor(1e-3), {"penalty": 9, "n_basis": 5}),
        (cc.DistributionRegressor(), {"statistic": "mode", "response_bandwidth": 9}),
    ],
    ids=lambda value: type(value).__name__,
)
def test_set_params_waits_for_the_next_fit(model, changes):
    X, y = curves(60)
    untouched = pickle.loads(pickle.dumps(model.fit(X, y)))
    model.set_params(**changes)
    np.testing.assert_array_equal(model.predict_interval(X + 0.01), untouched.predict_interval(X + 0.01))
    assert model.summary().equals(untouched.summary())


def test_the_file_does_not_depend_on_what_was_asked(tmp_path):
    X, y = curves(60)
    model = cc.KernelRegressor(n_neighbors=5).fit(X, y)
    cc.save(model, tmp_path / "before")
    model.diagnose(X), model.suspects(), model.predict_interval(X), model.importance()
    cc.save(model, tmp_path / "after")
    assert (tmp_path / "before").read_bytes() == (tmp_path / "after").read_bytes()


def test_the_curves_are_held_once(tmp_path):
    X, y = curves(300, points=200)
    responses = np.column_stack([y, -y, y**2])
    responses[[0, 1, 2], [0, 1, 2]] = np.nan
    cc.save(cc.KernelRegressor().fit(X, responses), tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 1.7 * X.nbytes


def test_provenance():
    X, y = curves(30)
    first, again, other = (
        cc.KernelRegressor().fit(X, each).fit_.provenance for each in (y, y.copy(), y + 1e-9)
    )
    assert first.data_sha256 == again.data_sha256 != other.data_sha256
    assert first.version == cc.__version__
    assert datetime.fromisoformat(first.fitted_at) <= datetime.now(UTC)


def test_threads_may_share_a_fresh_model():
    X, y = curves(200)
    expected = cc.KernelRegressor(n_neighbors=5).fit(X, y).predict_interval(X)
    model = cc.KernelRegressor(n_neighbors=5).fit(X, y)
    with ThreadPoolExecutor(4) as pool:
        for bounds in pool.map(model.predict_interval, [X] * 4):
            np.testing.assert_allclose(bounds, expected)


def test_several_levels():
    X, y = curves(60)
    model = cc.KernelRegressor().fit(X, np.column_stack([y, 2 * y]))
    bounds = model.predict_interval(X[:5], level=[95, 80])
    assert bounds.shape == (5, 2, 2, 2)
    np.testing.assert_array_equal(bounds[:, :, 1], model.predict_interval(X[:5], level=80))
    assert model.held_out([80, 95])["hi-95"].equals(model.held_out(95)["hi"])
