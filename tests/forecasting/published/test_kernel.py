import literal
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from curvecast import (
    CurvecastError,
    DistanceRegressor,
    DistributionRegressor,
    KernelForecaster,
    KernelRegressor,
    LocalLinearRegressor,
)
from curvecast.forecasting.published.transforms import Transform

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")
FIVE_NEAREST = KernelRegressor("euclidean", n_neighbors=5)


@pytest.fixture
def y(make_panel):
    return make_panel(1, 245)["y"].to_numpy()


def by_the_paper(values, cycle=1):
    """The kernel mean of the curves that came `cycle` periods after those nearest the last; and its weights."""
    curves = values[len(values) % 12 :].reshape(-1, 12)
    weights = literal.weights(np.linalg.norm(curves[:-cycle] - curves[-1], axis=1), n_neighbors=5)
    return weights @ curves[cycle:] / weights.sum(), weights / weights.sum()


def test_it_is_the_published_formula_at_any_horizon(y):
    model = KernelForecaster(12, FIVE_NEAREST).fit(y)
    expected = np.concatenate([by_the_paper(y, cycle)[0] for cycle in (1, 2, 3)])
    assert_allclose(model.predict(25)["forecast"], expected[:25])
    explanation, weights = model.explain(12), by_the_paper(y)[1]
    assert_allclose(explanation["weight"], np.sort(weights)[::-1][:5])
    assert explanation["ds"].tolist() == (5 + 12 * (1 + np.argsort(-weights)[:5])).tolist()


def test_box_cox_comes_before_the_difference(y):
    z = stats.boxcox(y, 0.5)
    expected = special.inv_boxcox(z[-1] + by_the_paper(np.diff(z))[0].cumsum(), 0.5)
    model = KernelForecaster(12, FIVE_NEAREST, "box-cox", 1, lmbda=0.5).fit(y)
    assert model.lambda_ == 0.5
    assert_allclose(model.predict(12)["forecast"], expected)


def test_yeo_johnson_comes_after_the_difference(y):
    forecast = KernelForecaster(12, FIVE_NEAREST, "yeo-johnson", "seasonal", lmbda=0.7).fit(y).predict(12)
    expected = by_the_paper(stats.yeojohnson(y[12:] - y[:-12], 0.7))[0]
    assert_allclose(stats.yeojohnson(forecast["forecast"] - y[-12:], 0.7), expected)


@given(
    kind=st.sampled_from(["box-cox", "yeo-johnson", None]),
    exponent=st.sampled_from([-3, -1, 0, 0.25, 1, 2, 3]),
    lag=st.sampled_from([0, 1, 4]),
    size=st.sampled_from([1e-6, 1, 1e6]),
)
def test_inverses_are_exact(kind, exponent, lag, size):
    values = size * np.random.default_rng(0).uniform(1, 3, 15)
    values[7] = values[:7].prod() ** (1 / 7)
    values[-7:] = values[:7][::-1]  # the same geometric mean as the history, whose unit is then shared
    transform = Transform(kind, exponent, lag)
    assert transform.is_reversible(values) or (kind == "yeo-johnson" and size > 1)
    if transform.is_reversible(values):
        assert_allclose(transform.invert(transform.apply(values)[-7:], values[:-7]), values[-7:], rtol=1e-6)


def test_a_forecast_outside_the_inverses_domain_stays_finite():
    """1 - 1/y cannot pass 1, but its differences, added up, do."""
    model = KernelForecaster(4, FIVE_NEAREST, "box-cox", 1, lmbda=-1).fit(1 / np.linspace(1, 0.02, 60))
    result = model.forecast(12)
    assert np.isfinite(result.frame.to_numpy()).all()
    assert "no inverse at λ = -1" in result.notes[None][0]


def test_lambda_is_scored_on_rolling_origins_inside_the_data(y):
    model = KernelForecaster(12, FIVE_NEAREST, "box-cox", lmbda=[0, 2], n_origins=3).fit(y)

    def loss(exponent, end):
        forecast = special.inv_boxcox(by_the_paper(stats.boxcox(y[:end], exponent))[0], exponent)
        return np.mean((forecast - y[end : end + 12]) ** 2)

    scores = [np.mean([loss(exponent, end) for end in (233, 221, 209)]) for exponent in (0, 2)]
    assert_allclose(model.lambda_results_["score"], scores)
    assert model.lambda_ == [0, 2][np.argmin(scores)]


def test_lambda_leaves_one_only_for_a_clear_gain(y):
    assert KernelForecaster(12, FIVE_NEAREST, "box-cox").fit(y).lambda_ == 1
    growing = y * np.exp(0.02 * np.arange(len(y)))
    assert abs(KernelForecaster(12, FIVE_NEAREST, "box-cox", "seasonal").fit(growing).lambda_) <= 0.25
    assert KernelForecaster(12).fit(y).lambda_ is None


@pytest.mark.parametrize("exponent", [-1.25, 0.5, 2.5])
def test_the_search_finds_the_lambda_that_makes_a_trend_straight(exponent):
    steps = np.arange(120)
    y = (3 + 0.05 * steps + 0.3 * np.sin(steps * np.pi / 6)) ** (1 / exponent)
    model = KernelForecaster(12, FIVE_NEAREST, "box-cox", "seasonal", n_origins=2).fit(y)
    assert model.lambda_ == exponent
    assert len(model.lambda_results_["lambda"]) <= 10
    assert model.lambda_results_["lambda"][model.lambda_results_["score"].argmin()] == exponent


@pytest.mark.parametrize(
    "regressor",
    [
        KernelRegressor(loss="relative"),
        KernelRegressor("manhattan", bandwidth="auto"),
        LocalLinearRegressor(),
        DistanceRegressor(),
        DistributionRegressor("median"),
        DistributionRegressor("mode"),
    ],
    ids=repr,
)
def test_any_regressor_serves(regressor, y):
    forecast = KernelForecaster(12, regressor).fit(y[:-13]).predict(13, level=None)
    assert_allclose(forecast["forecast"], y[-13:], rtol=0.25)


def test_box_cox_skips_only_the_series_that_it_cannot_take(make_panel):
    frame = make_panel(2)
    frame.loc[:119, "y"] -= frame["y"][:120].median()
    model = KernelForecaster(12, transform="box-cox", lmbda=0).fit(frame)
    assert model.lambda_ == {"s1": 0}
    assert "yeo-johnson" in model.skipped_["s0"]
    with pytest.raises(CurvecastError, match="Box-Cox needs positive values"):
        KernelForecaster(12, transform="box-cox").fit(pd.Series([1.0, 0.0, 2.0]))


@pytest.mark.parametrize(
    "options",
    [
        {"transform": "log"},
        {"difference": -1},
        {"lmbda": 0.5},
        {"n_origins": 0},
        {"regressor": KernelRegressor},
    ],
)
def test_wrong_parameters_are_named(options):
    with pytest.raises(CurvecastError, match=next(iter(options))):
        KernelForecaster(**options).fit([1, 2, 3])


def test_naming_the_default_regressor_changes_nothing(y):
    def forecast(regressor):
        return KernelForecaster(12, regressor).fit(y).predict(12)

    pd.testing.assert_frame_equal(forecast(KernelRegressor(kernel="quadratic")), forecast(None))


@pytest.mark.parametrize(("given", "used"), [(0, 1), (3, 3)])
@pytest.mark.parametrize("kind", [KernelRegressor, LocalLinearRegressor, DistributionRegressor])
def test_neighbours_in_time_leave_together(kind, given, used):
    y = np.random.default_rng(0).normal(size=480).cumsum()
    curves = y.reshape(-1, 12)
    expected = kind(gap=used).fit(curves[:-1], curves[1:]).predict(curves[-1:])[0]
    assert_allclose(KernelForecaster(12, kind(gap=given)).fit(y).predict(12, None)["forecast"], expected)


@pytest.mark.parametrize("slope", [5, -5])
def test_a_trend_that_kernel_means_cannot_follow_is_noted(slope, y):
    steps = np.arange(132)
    line = slope * steps + 10 * np.sin(steps * np.pi / 6)
    assert "difference='seasonal'" in KernelForecaster(12).fit(line[:120]).forecast(12).notes[None][0]
    result = KernelForecaster(12, difference="seasonal").fit(line[:120]).forecast(12)
    assert_allclose(result.frame["forecast"], line[120:])
    assert result.notes == KernelForecaster(12).fit(y).forecast(12).notes == {}
