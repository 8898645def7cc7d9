"""Predictions of R's dbstats, fda.usc and npfda at fixed settings."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from curvecast import DistanceRegressor, KernelRegressor, LocalLinearRegressor
from curvecast.semimetrics import Combined, Derivative

R = json.loads((Path(__file__).parents[1] / "data" / "r_predictions.json").read_text())
pytestmark = pytest.mark.filterwarnings("ignore:Too few training curves")


def second_differences(A, B):
    return cdist(np.diff(A, 2), np.diff(B, 2))


def assert_matches(case, predictions):
    expected = np.array(R["cases"][case]["predictions"], dtype=float)
    compared = ~np.isnan(expected)
    tolerance = 0.005 if case == "global_rank10_weighted" else 1e-4  # R's own rounding, in that case
    assert compared.sum() >= 6
    np.testing.assert_allclose(predictions[compared], expected[compared], atol=tolerance, rtol=0)


CASES = {
    "kernel_diff2": (KernelRegressor("euclidean", bandwidth=0.01), 2),
    "knn_diff2": (KernelRegressor("euclidean", n_neighbors=10), 2),
    "global_rank4": (DistanceRegressor("euclidean", rank=4), 0),
    "global_rank10_weighted": (DistanceRegressor("euclidean", rank=10), 0),
    "local_rank4": (LocalLinearRegressor("euclidean", bandwidth=0.008, rank=4), 2),
    "local_share95": (LocalLinearRegressor("euclidean", bandwidth=0.008, rank=0.95), 2),
}


@pytest.mark.parametrize("route", ["euclidean", "precomputed", cdist])
@pytest.mark.parametrize("case", CASES)
def test_tecator_by_every_route(tecator, case, route):
    model, differences = CASES[case]
    X, y = np.diff(tecator[0], differences), tecator[1]["fat"][:160]
    if route == "precomputed":
        X = cdist(X, X[:160])
    weights = np.tile([1, 2, 3, 4], 40) if "weighted" in case else None
    assert_matches(case, model.set_params(semimetric=route).fit(X[:160], y, weights).predict(X[160:]))


def test_l2_on_the_real_grid(tecator):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"]
    model = KernelRegressor(bandwidth=4, grid=np.linspace(850, 1050, 100)).fit(X[:160], y[:160])
    assert_matches("kernel_l2", model.predict(X[160:]))


def test_one_distance_for_the_weights_and_another_for_the_fit(tecator):
    X, y = tecator[0].to_numpy(), tecator[1]["fat"][:160]
    by_gram = LocalLinearRegressor("euclidean", second_differences, bandwidth=8, rank=4)
    assert_matches("local_two_distances", by_gram.fit(X[:160], y).predict(X[160:]))

    X = np.hstack([X, np.diff(X, 2)])
    raw, differenced = (
        Combined([("euclidean", part)], normalize=False) for part in (slice(100), slice(100, None))
    )
    by_coordinates = LocalLinearRegressor(raw, differenced, bandwidth=8, rank=4)
    assert_matches("local_two_distances", by_coordinates.fit(X[:160], y).predict(X[160:]))


@pytest.mark.parametrize(
    ("case", "model"),
    [
        ("gower_global", DistanceRegressor("gower", rank=5)),
        ("gower_local", LocalLinearRegressor("gower", bandwidth=0.8, rank=3)),
    ],
)
def test_mixed_table(case, model):
    X = pd.DataFrame(R["mixed_table"])
    y = X.pop("y")
    assert_matches(case, model.fit(X[:24], y[:24]).predict(X[24:]))


def test_default_local_linear_is_accurate_on_tecator(tecator):
    X, y = tecator[0], tecator[1]["fat"]
    model = LocalLinearRegressor(Derivative(order=2)).fit(X[:160], y[:160])
    assert np.mean((model.predict(X[160:]) - y[160:]) ** 2) <= 0.7
