"""The frames of quantiles, totals and shares."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from curvecast import AutoForecaster, CurvecastError, KernelForecaster

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def test_quantiles_agree_with_the_bounds_whatever_else_is_asked_for(forecaster, make_panel):
    model = forecaster(12).fit(make_panel(2))
    frame = model.predict(6, level=80, quantiles=[0.975, 0.1, 0.5])
    assert list(frame) == ["unique_id", "ds", "forecast", "lo-80", "hi-80", "q-10", "q-50", "q-97.5", "mean"]
    assert_allclose(frame[["q-10", "q-50"]], frame[["lo-80", "forecast"]])
    assert_allclose(frame["q-97.5"], model.predict(6, level=95)["hi-95"])
    assert_allclose(frame[["forecast", "mean"]], model.predict(6, level=None)[["forecast", "mean"]])


@pytest.mark.parametrize("quantiles", [90, [0.5, 1], "0.9", [np.nan]])
def test_quantiles_are_fractions(quantiles):
    with pytest.raises(CurvecastError, match="between 0 and 1"):
        AutoForecaster().fit([1, 2, 3]).predict(1, quantiles=quantiles)


def test_a_total_is_the_sum_of_the_means_within_its_bounds(forecaster, make_panel):
    model = forecaster(12).fit(make_panel(2))
    totals, steps = model.totals(6, level=80), model.predict(6, level=80)
    assert list(totals) == ["unique_id", "start", "end", "forecast", "lo-80", "hi-80", "mean"]
    assert totals[["start", "end"]].to_numpy().tolist() == [[120, 125]] * 2
    assert_allclose(totals["mean"], steps.groupby("unique_id")["mean"].sum())
    assert (np.diff(totals[["lo-80", "forecast", "hi-80"]]) > 0).all()


def test_the_published_method_is_all_analogues_or_all_seasonal_naive(make_panel):
    result = KernelForecaster(12).fit(make_panel(2)[:150]).forecast(3, level=None)
    assert result.shares.to_numpy().tolist() == [["s0", 1, 0, 0], ["s1", 0, 1, 0]]
    assert (result.explanation["analogues"] == 1).all()


def test_a_gap_that_is_forecast_across_adds_nothing_to_the_total():
    y = np.random.default_rng(0).normal(100, 1, 600)
    widths = []
    for gap in (0, 48):
        total = AutoForecaster(1).fit(np.append(y, np.full(gap, -999))).totals(6, 80).iloc[0]
        assert total["mean"] == pytest.approx(600, abs=3)
        widths.append(total["hi-80"] - total["lo-80"])
    assert widths[1] == pytest.approx(widths[0], rel=0.6)
