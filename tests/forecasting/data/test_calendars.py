"""Series whose value is a function of the calendar: a forecast is right only if the calendar is."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from curvecast import AutoForecaster, CurvecastError, CurvecastWarning, backtest

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def by_hour(times):
    hours = pd.DatetimeIndex(times).hour.to_numpy()
    return 10.0 + hours + 20 * (hours == 8)


def hourly(start, end, tz=None):
    times = pd.date_range(start, end, freq="h", tz=tz, inclusive="left")
    return pd.DataFrame({"ds": times, "y": by_hour(times)})


@pytest.mark.parametrize(
    ("freq", "period"),
    [
        ("s", 60), ("min", 1440), ("15min", 96), ("30min", 48), ("h", 24), ("6h", 4), ("12h", 14), ("D", 7),
        ("2D", 1), ("B", 5), ("bh", 8), ("W-SUN", 52), ("W-WED", 52), ("2W", 26), ("28D", 13), ("30D", 12),
        ("MS", 12), ("ME", 12), ("BMS", 12), ("BME", 12), ("QS", 4), ("QE", 4), ("QE-NOV", 4), ("YS", 1), ("YE", 1),
    ],
)  # fmt: skip
@pytest.mark.parametrize("tz", [None, "Europe/Paris"])
def test_stamps_continue_as_pandas_would_despite_gaps(freq, period, tz):
    times = pd.date_range("1999-11-01", periods=330 if freq == "bh" else 130, freq=freq)
    times = times if tz is None else times.tz_localize(tz)
    past = pd.Series(np.arange(len(times) - 30.0), times[:-30]).drop(times[[3, 4, 50]])
    model = AutoForecaster().fit(past)
    assert model.period_ == period
    assert model.predict(30)["ds"].tolist() == times[-30:].tolist()
    assert model.history()["ds"].tolist() == times[:-30].tolist()


def test_mid_month_stamps_and_the_thirtieth_keep_their_day():
    for day, expected in [(15, ["2024-02-15", "2024-03-15"]), (30, ["2024-02-29", "2024-03-30"])]:
        times = [pd.Timestamp(2021, 1, day) + pd.DateOffset(months=step) for step in range(37)]
        forecast = AutoForecaster().fit(pd.Series(1.0, times)).predict(2)
        assert forecast["ds"].tolist() == pd.to_datetime(expected).tolist()


def test_missing_rows_and_days_shift_no_phase(forecaster):
    frame = hourly("2024-01-01", "2024-02-10 13:00")
    holed = frame.drop(index=[*range(100, 107), *range(480, 528), len(frame) - 5])
    with pytest.warns(CurvecastWarning, match="56 of 973 values are missing.*2024-01-05 04:00"):
        model = forecaster().fit(holed)
    forecast = model.predict(30)
    assert forecast["ds"].iloc[0] == pd.Timestamp("2024-02-10 13:00")
    assert_allclose(forecast["forecast"], by_hour(forecast["ds"]), atol=0.3)
    history = model.history()
    assert history.index[history["filled"]].tolist() == frame.index.difference(holed.index).tolist()
    assert_allclose(history["y"], frame["y"], atol=0.5)


def test_gaps_are_never_scored():
    frame = hourly("2024-01-01", "2024-01-21")
    holed = frame.drop(index=[*range(432, 456), 460])
    result = backtest(AutoForecaster(), holed, 24, 3)
    assert result.forecasts["ds"].tolist() == holed["ds"].iloc[408:].tolist()
    assert "only 2 of 3 origins" in result.notes[None][-1]


@given(st.randoms(use_true_random=False))
def test_row_order_does_not_matter(random):
    frame = hourly("2024-01-01", "2024-01-09").assign(y=lambda f: f["y"] + np.sin(f.index))
    rows = list(frame.index)
    random.shuffle(rows)
    pd.testing.assert_frame_equal(
        AutoForecaster().fit(frame.loc[rows]).predict(5), AutoForecaster().fit(frame).predict(5)
    )


def test_repeated_stamps_are_named_unless_they_agree():
    frame = hourly("2024-01-01", "2024-01-09")
    assert AutoForecaster().fit(pd.concat([frame, frame[5:7]])).notes_ == {
        None: ["2 repeated rows were dropped"]
    }
    with pytest.raises(CurvecastError, match="repeat with different values: 2024-01-07 02:00"):
        AutoForecaster().fit(pd.concat([frame, frame[146:147].assign(y=0.0)]))


@pytest.mark.parametrize("change", ["2023-03-26", "2023-10-29"])
@pytest.mark.parametrize("days_after", [0, 1, 3])
@pytest.mark.parametrize("form", ["zone", "utc", "bare utc", "bare local", "offsets"])
def test_short_and_long_days_keep_the_local_pattern(forecaster, change, days_after, form):
    end = pd.Timestamp(change) + pd.Timedelta(days=days_after)
    frame = hourly(end - pd.Timedelta(days=30), end, "Europe/Paris")
    frame["y"] += 1e-6 * np.sin(frame.index)  # so that the two passes of the repeated hour differ
    ds = {
        "zone": frame["ds"],
        "utc": frame["ds"].dt.tz_convert("UTC"),
        "bare utc": frame["ds"].dt.tz_convert(None),
        "bare local": frame["ds"].dt.tz_localize(None),
        "offsets": frame["ds"].astype(str),
    }[form]
    model = forecaster(timezone="Europe/Paris" if "utc" in form else None).fit(frame.assign(ds=ds))
    forecast = model.predict(48, level=None)
    local = forecast["ds"]
    if form in ("zone", "utc", "bare utc"):
        local = pd.date_range(end, periods=48, freq="h", tz="Europe/Paris")
        assert pd.to_datetime(forecast["ds"], utc=True).tolist() == local.tolist()
        assert forecast["ds"].dtype == ds.dtype
        assert not model.notes_
    assert_allclose(forecast["forecast"], by_hour(local), atol=0.1)


def test_a_forecast_can_start_inside_the_repeated_hour():
    times = pd.date_range("2023-10-01", "2023-10-29 00:30", freq="30min", tz="UTC").tz_convert("Europe/Paris")
    forecast = AutoForecaster().fit(pd.Series(by_hour(times), times)).predict(4)
    assert forecast["ds"].tolist() == pd.date_range(times[-1], periods=5, freq="30min")[1:].tolist()
    assert_allclose(forecast["forecast"], [12, 12, 13, 13], atol=1e-6)


def test_readings_on_the_universal_clock_stay_on_it():
    times = pd.date_range("2023-03-01", periods=200, freq="6h", tz="UTC").tz_convert("Europe/Paris")
    assert AutoForecaster().fit(pd.Series(1.0, times[:-4])).predict(4)["ds"].tolist() == times[-4:].tolist()


@pytest.mark.parametrize("freq", ["D", "W", "MS", "ME"])
@pytest.mark.parametrize(("tz", "timezone"), [(None, "America/New_York"), ("Europe/London", None)])
def test_dates_stay_at_midnight_from_winter_into_summer(freq, tz, timezone):
    past = pd.date_range(end="2024-02-29", periods=14, freq=freq, tz=tz)
    forecast = AutoForecaster(timezone=timezone).fit(pd.Series(1.0, past)).predict(99)
    assert forecast["ds"].tolist() == pd.date_range(past[-1], periods=100, freq=freq)[1:].tolist()


def by_time_of_year(times):
    return 10 + 5 * np.sin(2 * np.pi * ((times - pd.Timestamp("2000-01-01")) / pd.Timedelta(days=365.2425)))


@pytest.mark.parametrize(
    ("freq", "period", "years", "tolerance"), [("W", None, 30, 0.45), ("D", 365, 24, 0.06)]
)
def test_leap_days_and_53_week_years_do_not_drift(forecaster, freq, period, years, tolerance):
    """At a fixed lag of 52 or 365, the oldest matches would be five weeks, or six days, out of step."""
    times = pd.date_range("2000-01-01", f"{2000 + years}-01-01", freq=freq)
    noise = np.random.default_rng(0).normal(0, 0.001, len(times))
    result = (
        forecaster(period)
        .fit(pd.Series(by_time_of_year(times) + noise, times))
        .forecast(period or 52, None, top=99)
    )
    assert_allclose(result.frame["forecast"], by_time_of_year(result.frame["ds"]), atol=tolerance)
    days_from_new_year = (result.explanation["ds"].dt.day_of_year + 30) % 365 - 30
    assert days_from_new_year.abs().max() <= (14 if freq == "W" else 3)


def test_business_days_skip_weekends_and_survive_holidays(forecaster):
    times = pd.bdate_range("2023-09-01", "2024-02-28").drop(pd.to_datetime(["2023-12-25", "2024-01-01"]))
    forecast = forecaster().fit(pd.Series(1.0 + times.day_of_week**2, times)).predict(4)
    assert forecast["ds"].dt.strftime("%m-%d").tolist() == ["02-29", "03-01", "03-04", "03-05"]
    assert_allclose(forecast["forecast"], [10, 17, 1, 2], atol=0.1)


def test_a_short_series_takes_the_calendar_of_its_panel():
    times = pd.bdate_range("2024-01-01", "2024-03-29")
    frame = pd.DataFrame(
        {"unique_id": ["old"] * len(times) + ["new"] * 2, "ds": times.append(times[-2:]), "y": 1.0}
    )
    assert (AutoForecaster().fit(frame).predict(1)["ds"] == "2024-04-01").all()


def test_numbered_steps_continue_in_their_stride():
    model = AutoForecaster().fit(pd.Series([1.0, 2, 3, 5, 6], [1990, 1995, 2000, 2010, 2015]))
    assert model.predict(2)["ds"].tolist() == [2020, 2025]


@pytest.mark.parametrize(
    ("stray", "message"),
    [("1900-01-01", "widest gap is from 1900-01-01"), ("2024-01-03 10:17", "except 2024-01-03 10:17")],
)
def test_a_stray_stamp_is_named(stray, message):
    frame = pd.concat(
        [hourly("2024-01-01", "2024-01-09"), pd.DataFrame({"ds": [pd.Timestamp(stray)], "y": 1.0})]
    )
    with pytest.raises(CurvecastError, match=message):
        AutoForecaster().fit(frame)


@pytest.mark.parametrize(
    ("minutes", "zone", "end"),
    [
        (45, "Europe/Paris", "2024-03-30"),
        (40, "Europe/Paris", "2024-10-26"),
        (60, "Australia/Lord_Howe", "2024-04-06"),
    ],
)
def test_a_clock_change_that_is_not_whole_steps_loses_no_rows(minutes, zone, end):
    times = pd.date_range(end=end, periods=300, freq=f"{minutes}min", tz=zone)
    ds = AutoForecaster().fit(pd.Series(1.0, times)).predict(100)["ds"]
    assert len(ds) == 100
    assert ds.is_monotonic_increasing
    assert ((60 * ds.dt.hour + ds.dt.minute) % minutes == 0).all()


def test_steps_that_do_not_divide_a_day_ignore_the_clock():
    times = pd.date_range(end="2024-03-31 12:00", periods=400, freq="7min", tz="Europe/Paris")
    assert (
        AutoForecaster().fit(pd.Series(1.0, times[:200])).predict(200)["ds"].tolist() == times[200:].tolist()
    )


def test_a_day_of_the_month_that_varies_is_reported():
    model = AutoForecaster().fit(pd.Series(1.0, pd.date_range("2020", periods=70, freq="WOM-2TUE")))
    assert "day of the month varies" in model.notes_[None][0]
    assert model.predict(1)["ds"][0].to_period("M") == pd.Period("2025-11")
