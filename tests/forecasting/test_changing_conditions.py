"""Closures, codes and blanks in covariates, and sparse demand that ends or takes off."""

import numpy as np
import pandas as pd
import pytest

from curvecast import AutoForecaster

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")


def frame(y, freq="D", **columns):
    return pd.DataFrame({"ds": pd.date_range("2018-01-01", periods=len(y), freq=freq), "y": y, **columns})


@pytest.mark.parametrize(
    ("before", "count", "after", "lowest", "highest"),
    [(5, 120, 0, 0, 5), (0.3, 25, 6, 60, 110), (0.5, 25, 0.5, 4, 10)],
)
def test_the_mean_of_sparse_demand_follows_its_level(before, count, after, lowest, highest):
    y = np.random.default_rng(0).poisson(np.repeat([before, after], [400 - count, count]))
    assert lowest <= AutoForecaster().fit(frame(y)).totals(14)["mean"].item() <= highest


def test_a_named_closure_is_kept_and_forecast():
    is_open = ~np.isin(np.arange(78), [26, 27, 28, 29, 73, 74])
    data = frame(is_open * np.random.default_rng(0).normal(100, 3, 78), "MS", open=1.0 * is_open)
    forecast = AutoForecaster(covariates=["open"]).fit(data[:72]).predict(6, future=data[["ds", "open"]][72:])
    np.testing.assert_allclose(forecast["forecast"], 100 * is_open[72:], atol=15)


def test_a_blank_in_a_flag_that_is_mostly_on_is_a_gap():
    random = np.random.default_rng(0)
    is_open = 1.0 * (random.random(307) > 0.07)
    data = frame(is_open * random.normal(100, 3, 307), open=is_open)
    future = data[["ds"]][300:].assign(open=[1, np.nan, 1, 1, 1, 1, 1])
    result = AutoForecaster(covariates=["open"]).fit(data[:300]).forecast(7, future=future)
    np.testing.assert_allclose(result.frame["forecast"], 100, atol=6)
    assert "was filled" in " ".join(result.messages())
    assert "left out" not in " ".join(result.messages())


def test_codes_in_a_covariate_are_gaps():
    random = np.random.default_rng(0)
    heat = random.normal(20, 5, 307)
    data = frame(100 + 2 * heat + random.normal(size=307), heat=heat)
    data.loc[[50, 120], "heat"] = -999
    result = (
        AutoForecaster(covariates=["heat"]).fit(data[:300]).forecast(7, future=data[["ds", "heat"]][300:])
    )
    assert np.abs(result.frame["forecast"] - data["y"][300:].to_numpy()).mean() < 2.5
    assert "-999 was taken as a code" in " ".join(result.messages())
