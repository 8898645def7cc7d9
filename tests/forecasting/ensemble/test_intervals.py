import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from curvecast import AutoForecaster

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def as_panel(values):
    return pd.DataFrame({"unique_id": np.arange(len(values)).repeat(values.shape[1]), "y": values.ravel()})


@pytest.mark.parametrize("together", [False, True])
def test_skewed_noise_gets_skewed_quantiles_and_a_mean_above_its_median(together):
    y = np.random.default_rng(0).lognormal(0, 0.8, (30, 80) if together else (16, 100))
    forecast = pd.concat(
        AutoForecaster(1).fit(data).predict(8, 80) for data in ([as_panel(y)] if together else y)
    )
    shares = stats.lognorm(0.8).cdf(forecast[["lo-80", "hi-80"]]).mean(axis=0)
    assert_allclose(shares, [0.1, 0.9], atol=0.04)
    assert forecast["mean"].mean() == pytest.approx(np.exp(0.32), rel=0.15)


def test_the_means_of_sparse_demand_add_up_to_it():
    random = np.random.default_rng(0)
    rates = random.uniform(0.1, 0.6, 100)
    forecast = AutoForecaster(1).fit(as_panel(random.poisson(rates[:, None], (100, 40)))).predict(6)
    assert forecast["forecast"].sum() < 0.3 * 6 * rates.sum()
    assert forecast["mean"].sum() == pytest.approx(6 * rates.sum(), rel=0.12)


@pytest.mark.parametrize("walks", [False, True])
def test_a_total_allows_for_the_correlation_of_its_errors(walks):
    noise = np.random.default_rng(0).normal(size=(40, 100))
    totals = AutoForecaster(1).fit(as_panel(500 + (noise.cumsum(axis=1) if walks else noise))).totals(9, 80)
    spread = np.sqrt(np.square(np.arange(1, 10)).sum()) if walks else 3
    assert (totals["hi-80"] - totals["lo-80"]).median() == pytest.approx(2 * 1.2816 * spread, rel=0.2)


def test_after_a_launch_a_step_has_a_wide_interval_whatever_the_horizon():
    y = np.concatenate([np.zeros(46), [3, 15]])
    near, far = (AutoForecaster(12).fit(y).predict(horizon)[:3] for horizon in (3, 30))
    assert (near["hi-95"] - near["lo-95"] > 15).all()
    assert_allclose(near["hi-95"], far["hi-95"], rtol=0.06)


def test_the_first_value_after_many_zeros_may_be_a_launch():
    forecast = AutoForecaster(12).fit(np.append(np.zeros(30), 50)).predict(3)
    assert (forecast["lo-95"] == 0).all()
    assert forecast["hi-95"].between(50, 250).all()
