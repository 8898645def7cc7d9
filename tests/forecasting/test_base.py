"""What both forecasters share: inputs, odd series, notes and refusals."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from curvecast import AutoForecaster, CurvecastError, CurvecastWarning, KernelForecaster, load, save

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")
BOUNDS = ["lo-95", "lo-80", "forecast", "hi-80", "hi-95"]


def test_every_container_gives_the_same_numbers(forecaster, make_panel):
    frame = make_panel(1, start="2010-01-01")
    y = frame["y"].to_numpy()
    expected = forecaster(12).fit(y).predict(3)
    assert expected.columns.tolist() == ["ds", "forecast", "lo-80", "hi-80", "lo-95", "hi-95", "mean"]
    assert expected["ds"].tolist() == [120, 121, 122]
    for data in [
        y.tolist(),
        frame,
        frame.assign(split="train"),
        frame.assign(ds=frame["ds"].dt.strftime("%Y-%m")),
        frame.assign(ds=frame["ds"].dt.date, y=frame["y"].astype("Float64")),
        frame.set_index(["unique_id", "ds"]),
        frame[["unique_id", "y"]],
        pd.Series(y, frame["ds"].dt.to_period("M")),
        pl.from_pandas(frame),
    ]:
        assert_allclose(forecaster(12).fit(data).predict(3)[BOUNDS], expected[BOUNDS])


@pytest.mark.parametrize("period", [1, 4, 7, 12, 24])
def test_the_period_of_numbered_steps_is_found_from_the_values(make_panel, period):
    assert AutoForecaster().fit(make_panel(1, 400, period)["y"]).period_ == period


@pytest.mark.parametrize("value", [0.0, 7.5, -3.0])
def test_a_constant_is_forecast_as_itself(forecaster, value):
    assert_allclose(forecaster(12).fit(np.full(100, value)).predict(15)[BOUNDS], value, atol=1e-9)


def test_negative_series_stay_negative(forecaster, make_panel):
    y = -make_panel(1, 132)["y"].to_numpy()
    assert_allclose(forecaster(12).fit(y[:-12]).predict(12)["forecast"], y[-12:], rtol=0.25)


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_units_do_not_matter(forecaster, make_panel, unit):
    frame = make_panel(10 if forecaster is AutoForecaster else 1)
    scaled = forecaster(12).fit(frame.assign(y=frame["y"] * unit)).predict(5)
    assert_allclose(scaled[BOUNDS] / unit, forecaster(12).fit(frame).predict(5)[BOUNDS], rtol=1e-6)


@given(
    values=st.lists(st.sampled_from([0.0, 0.0, 1.0, 2.5, 40.0, 1e6, np.nan]), min_size=0, max_size=60),
    period=st.sampled_from([None, 1, 2, 4, 7, 24]),
    horizon=st.integers(1, 30),
    kind=st.sampled_from([AutoForecaster, KernelForecaster]),
)
def test_any_non_negative_series_gets_finite_ordered_non_negative_bounds(values, period, horizon, kind):
    bounds = kind(period).fit([*values, 1.0]).predict(horizon)[BOUNDS].to_numpy()
    assert bounds.shape == (horizon, 5)
    assert np.isfinite(bounds).all()
    assert (bounds >= 0).all()
    assert (np.diff(bounds, axis=1) >= 0).all()


def test_a_falling_series_stops_at_zero():
    assert AutoForecaster(1).fit(np.arange(30.0)[::-1]).predict(10)[BOUNDS].min(axis=None) == 0


def test_a_short_series_gets_a_labelled_simple_forecast():
    y = np.arange(30.0) % 24
    with pytest.warns(
        CurvecastWarning, match=r"Simple forecast \(seasonal naive\).* need 120 values.* are 30"
    ):
        forecast = KernelForecaster(24).fit(y).predict(24)
    assert_allclose(forecast["forecast"], y[6:])
    assert KernelForecaster(24).fit(y).explain(24).empty


def test_one_bad_series_never_aborts_a_panel(forecaster, make_panel):
    frame = make_panel(5)
    frame.loc[frame["unique_id"] == "s1", "y"] = np.nan
    frame.loc[250, "y"] = np.inf
    frame.loc[370, "ds"] = 11
    with pytest.warns(CurvecastWarning, match="Series s1 was skipped: it has no value of y"):
        model = forecaster(12).fit(frame)
    assert list(model.skipped_) == ["s1", "s2", "s3"]
    assert model.summary() == "2 series, numbered steps, period 12, 120 values, 3 skipped"
    good = frame[frame["unique_id"].isin(["s0", "s4"])]
    assert_frame_equal(model.predict(3), forecaster(12).fit(good).predict(3))


def test_a_panel_may_mix_frequencies(forecaster, make_panel):
    daily = make_panel(1, period=7, start="2020-01-01", freq="D").assign(unique_id="d")
    both = forecaster().fit(pd.concat([make_panel(1, start="2010-01-01"), daily])).predict(2)
    assert_frame_equal(both[2:].reset_index(drop=True), forecaster().fit(daily).predict(2))


def test_saved_forecasters_forecast_alike(forecaster, make_panel, tmp_path):
    frame = make_panel(3, 200, 24, start=pd.Timestamp("2024-03-28", tz="Europe/Paris"), freq="h").drop(
        index=7
    )
    model = clone(forecaster()).fit(frame)
    expected = model.predict(5)
    save(model, tmp_path / "model")
    assert_frame_equal(load(tmp_path / "model").predict(5), expected)
    assert load(tmp_path / "model").notes_ == model.notes_


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ({}, np.ones((5, 2)), r"shape \(5, 2\)"),
        ({}, [], "no rows"),
        ({}, [np.nan], "no value of y"),
        ({}, ["1", "n/a"], r"'n/a' \(row 1\)"),
        ({}, pd.DataFrame({"date": [1], "sales": [1]}), "no column 'y'.*date, sales"),
        ({}, pd.DataFrame({"date": pd.date_range("2020", periods=2), "y": 1}), "Rename the times, 'date'"),
        ({}, pd.DataFrame({"ds": ["01/02/2020"], "y": 1}), "row 0: '01/02/2020' may be day first"),
        ({}, pd.DataFrame({"date": ["2020-02-01", "2020-01-01"], "y": 1}), "Rename the times, 'date'"),
        ({}, [[1, 2], [3]], "flat sequence"),
        ({}, pd.DataFrame({"ds": [0.5, 1.5], "y": 1}), "row 0 has 0.5"),
        ({}, pd.DataFrame({"ds": [1, None], "y": 1}), "'ds' is empty in rows 1"),
        ({}, pd.DataFrame({"ds": [1, 2, 3, 10**15], "y": 1}), "widest gap is from 3"),
        ({"period": 0}, [1], "period must be a whole number"),
        ({"period": 2.5}, [1], "period must be a whole number"),
        ({"n_jobs": 0}, [1], "n_jobs"),
        ({"timezone": "Mars/Olympus"}, [1], "Unknown timezone"),
        ({"timezone": "UTC"}, [1], "needs timestamps"),
    ],
)
def test_bad_input_is_refused(options, data, message):
    with pytest.raises(CurvecastError, match=message):
        AutoForecaster(**options).fit(data)


@pytest.mark.parametrize(
    ("horizon", "level", "message"),
    [
        (0, 80, "horizon must"),
        (10**9, 80, "limit is 100,000"),
        (1, 0.95, "percentage"),
        (1, [80, 100], "got 100"),
        (1, "95", "got '95'"),
    ],
)
def test_bad_requests_are_refused(horizon, level, message):
    with pytest.raises(CurvecastError, match=message):
        AutoForecaster().fit([1, 2, 3]).predict(horizon, level)


def test_a_horizon_past_the_calendar_is_refused():
    with pytest.raises(CurvecastError, match="year 9999"):
        AutoForecaster().fit(pd.Series(1.0, pd.date_range("2000", periods=9, freq="YS"))).predict(50_000)


def test_predicting_needs_a_fit(forecaster):
    with pytest.raises(NotFittedError):
        forecaster().predict(1)


@pytest.mark.parametrize("shock", ["shift", "launch", "end", "spike"])
def test_one_shock_does_not_make_the_intervals_wild(forecaster, shock):
    steps = np.arange(120)
    calm = 100 + 10 * np.sin(steps * np.pi / 6) + np.random.default_rng(0).normal(size=120)
    y = {
        "shift": calm + 50 * (steps >= 112),
        "launch": calm * (steps > 100),
        "end": calm * (steps < 90),
        "spike": calm + 200 * (steps == 119),
    }[shock]
    result = forecaster(12).fit(y).predict(12)
    assert (result["hi-95"] - result["forecast"]).between(1.96, 2 * np.ptp(y)).all()


def test_an_index_out_of_order_is_followed_with_a_warning():
    with pytest.warns(CurvecastWarning, match="order of their index"):
        model = AutoForecaster().fit(pd.Series([5.0, 6, 7], index=[2, 1, 0]))
    assert model.history()["y"].tolist() == [7, 6, 5]


def test_a_gap_at_the_end_is_reported(forecaster, make_panel):
    frame = make_panel(1, start="2010-01-01")[["ds", "y"]]
    frame.loc[114:, "y"] = np.nan
    model = forecaster().fit(frame)
    assert model.notes_ == {
        None: ["y is empty after 2019-06-01, so the forecast starts there, 6 steps before the last row"]
    }
    assert model.predict(6)["ds"].tolist() == frame["ds"][114:].tolist()
    assert AutoForecaster().fit(frame.assign(price=np.arange(120))).notes_ == {}


def test_setting_parameters_changes_no_fitted_forecast(forecaster, make_panel):
    frame = make_panel(1, start="2010-01-01")
    changes = {"period": 5, "timezone": "Asia/Tokyo", "clean": False}
    changes |= {"covariates": ["x"], "holidays": "US"} if forecaster is AutoForecaster else {"difference": 1}
    changed = forecaster().fit(frame).set_params(**changes)
    assert_frame_equal(changed.predict(3), forecaster().fit(frame).predict(3))
