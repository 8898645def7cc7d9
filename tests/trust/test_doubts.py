"""Extrapolations, bad curves and bad reference values do not pass in silence; ordinary data does."""

import warnings

import numpy as np
import pandas as pd
import pytest
from literal import curves

import curvecast as cc
from curvecast.semimetrics import Derivative
from curvecast.trust.suspects import odd_clusters

PUBLISHED = [
    cc.KernelRegressor(),
    cc.KernelRegressor(n_neighbors=5),
    cc.LocalLinearRegressor(),
    cc.DistanceRegressor(),
    cc.FunctionalLinearRegressor(),
    cc.DistributionRegressor(),
]


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize("model", [cc.AutoCurveRegressor(), cc.LocalLinearRegressor(Derivative(2))], ids=repr)
@pytest.mark.parametrize("side", ["below", "above"])
def test_few_samples_beyond_the_range_both_miss_and_go_unflagged(tecator, model, side):
    X, y = tecator[0], tecator[1]["fat"]
    is_known = y > 10 if side == "below" else y < 30
    model.fit(X[is_known], y[is_known])
    (low, high), flags = model.predict_interval(X[~is_known]).T, model.diagnose(X[~is_known])
    assert (~y[~is_known].between(low, high) & ~flags["unusual"]).mean() <= 0.1
    assert flags["reason"].str.contains(f"fat {side} its calibrated range").mean() > 0.7


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
@pytest.mark.parametrize(("n_rows", "n_blanks"), [(30, 0), (100, 0), (100, 40)])
def test_ordinary_samples_are_seldom_flagged(n_rows, n_blanks):
    flagged = []
    for seed in range(20):
        X, _ = curves(400, seed=seed)
        y = X[:, 10] + 0.05 * np.random.default_rng(seed).normal(size=400)
        floor = np.sort(y[:n_rows])[n_blanks] if n_blanks else -np.inf
        model = cc.DistanceRegressor().fit(X[:n_rows], np.maximum(y, floor)[:n_rows])
        flagged.append(model.diagnose(X[n_rows:])["unusual"].mean())
    assert np.mean(flagged) <= 0.05


@pytest.mark.parametrize("model", PUBLISHED, ids=repr)
@pytest.mark.parametrize("method", ["predict", "predict_interval"])
def test_a_bad_curve_is_named(tecator, model, method):
    X, y = tecator[0], tecator[1]["fat"]
    new = X[160:163].copy()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        getattr(model.fit(X[:160], y[:160]), method)(new)
    new.iloc[1, 40] = -999
    with pytest.warns(cc.CurvecastWarning, match="1 of 3 samples unlike the training set.*row M162"):
        getattr(model, method)(new)


@pytest.mark.parametrize("model", PUBLISHED, ids=repr)
def test_published_estimators_keep_gross_errors_and_name_them(tecator, model):
    X, y = tecator[0][:160], tecator[1]["fat"][:160].copy()
    y[["M005", "M010"]] = -999
    with pytest.warns(cc.CurvecastWarning, match=r"rows M005, M010 \(measured -999, -999\)"):
        model.fit(X, y)
    assert model.summary()["n"].item() == 160
    assert model.suspects().set_index("id").loc[["M005", "M010"], "odd_response"].all()


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_odd_curves_cannot_vouch_for_each_other():
    X, y = curves(40)
    assert not any(odd_clusters(curves(n, seed=n)[0]).any() for n in range(20, 300, 10))
    X[:6, 18:] += np.linspace(1.5, 3, 6)[:, None] * np.cos(np.arange(6) * 2)
    rows = cc.DistanceRegressor().fit(X, y).held_out()
    assert rows["odd_curve"][:6].all()
    assert rows["odd_curve"][6:].sum() <= 1


@pytest.mark.parametrize(
    "regressor",
    [cc.AutoCurveRegressor, cc.LocalLinearRegressor, cc.DistanceRegressor, cc.FunctionalLinearRegressor],
)
@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_importance_finds_the_planted_bands(regressor):
    grid, random = np.linspace(2000, 1000, 100), np.random.default_rng(0)
    centres, heights = np.array([1100, 1250, 1400, 1600, 1750, 1900]), np.array([2, 1, 2, 1, 1, 3])
    amounts = random.normal(size=(80, 6))
    X = amounts * heights @ np.exp(-(((grid - centres[:, None]) / 25) ** 2)) + 0.3 * random.normal(
        size=(80, 1)
    )
    X += 0.01 * random.normal(size=X.shape)
    y = pd.DataFrame({"fat": amounts[:, 1], "water": amounts[:, 3] + amounts[:, 4]})
    shares = regressor().fit(pd.DataFrame(X, columns=grid), y).importance()
    assert list(shares.index) == list(grid)
    assert shares["fat"][abs(grid - 1250) < 70].sum() > 0.75
    assert min(shares["water"][abs(grid - centre) < 70].sum() for centre in (1600, 1750)) > 0.3


def test_a_code_that_stands_often_is_named(tecator):
    y = tecator[1]["fat"][:60].mask(np.arange(60) % 6 == 0, -999)
    with pytest.warns(cc.CurvecastWarning, match=r"rows M001, M007, .* and 2 more \(measured -999"):
        cc.PLSRegressor().fit(tecator[0][:60], y)
