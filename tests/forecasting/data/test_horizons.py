from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, CurvecastError, KernelForecaster

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def test_every_series_is_forecast_to_one_date(forecaster, make_panel):
    frame = make_panel(4, start="2010-01-01")
    frame = frame[(frame["unique_id"] != "s1") | (frame["ds"] < "2019-10")]
    frame = frame[(frame["unique_id"] != "s3") | (frame["ds"] < "2015")]
    frame.loc[(frame["unique_id"] == "s2") & (frame["ds"] > "2019-10-15"), "y"] = np.nan
    result = forecaster().fit(frame).forecast(until="2020-03")
    assert result.frame.groupby("unique_id").size().tolist() == [3, 6, 5, 63]
    assert (result.totals["end"] == "2020-03-01").all()
    assert result.totals["mean"].tolist() == pytest.approx(
        result.frame.groupby("unique_id")["mean"].sum().tolist()
    )


@pytest.mark.parametrize(
    ("until", "steps"),
    [
        ("2023-10-29", 25),
        (date(2023, 10, 29), 25),
        ("2023-10-29 05:30", 7),
        (pd.Timestamp("2023-10-29"), 1),
        (pd.Timestamp("2023-10-29", tz="UTC"), 3),
        ("2023-10", 73),
    ],
)
def test_a_day_is_taken_to_its_end_on_the_local_clock(until, steps):
    times = pd.date_range(end="2023-10-28 23:00", periods=200, freq="h", tz="Europe/Paris")
    model = KernelForecaster().fit(pd.Series(np.sin(times.hour), times))
    assert_frame_equal(model.predict(until=until, level=None), model.predict(steps, level=None))


def test_a_series_that_already_reaches_the_step_is_named(make_panel):
    result = KernelForecaster(12).fit(make_panel(2)[:-10]).forecast(until=112, level=None)
    assert result.frame["ds"].tolist() == [110, 111, 112]
    assert list(result.skipped) == ["s0"]


@pytest.mark.parametrize(
    ("start", "request_", "message"),
    [
        ("2010", {}, "either a horizon"),
        ("2010", {"horizon": 3, "until": "2021"}, "either a horizon"),
        ("2010", {"until": "01/02/2021"}, "year first"),
        ("2010", {"until": 5}, "year first"),
        ("2010", {"until": "2015-01-01"}, "the data end at 2019-12-01"),
        ("2010", {"until": "2021-01-01T00:00Z"}, "has a time zone"),
        (None, {"until": "2021-01-01"}, "whole number"),
        (None, {"until": 10**9}, "limits are"),
    ],
)
def test_a_bad_end_is_refused(make_panel, start, request_, message):
    with pytest.raises(CurvecastError, match=message):
        AutoForecaster().fit(make_panel(1, start=start)).predict(**request_)
