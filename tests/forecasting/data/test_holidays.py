import numpy as np
import pandas as pd
import pytest

from curvecast import AutoForecaster, CurvecastError


def seen_by_members(times, region):
    (series,) = AutoForecaster(holidays=region).fit(pd.Series(1.0, times)).panel_.series
    steps = np.arange(len(times))
    since = pd.DataFrame(series.days_since_holidays(steps), times, list(series.holidays.days))
    return since, pd.Series(series.days_off(steps), times)


def test_moving_feasts_have_the_days_around_them_and_days_in_lieu_are_off():
    since, off = seen_by_members(pd.date_range("2021", "2022-12-31"), "us")
    assert since["Thanksgiving Day"]["2021-11-23":"2021-11-27"].tolist() == [-2, -1, 0, 1, 2]
    assert since.index[since["Easter Sunday"] == 0].strftime("%m-%d").tolist() == ["04-04", "04-17"]
    assert off["2021-07-03":"2021-07-06"].tolist() == [0, 1, 1, 0]


def test_a_region_has_its_own_holidays():
    times = pd.date_range("2021", "2021-12-31")
    assert [seen_by_members(times, region)[1]["2021-01-06"] for region in ("DE-BY", "DE")] == [1, 0]


def test_hours_take_their_local_day_and_longer_steps_the_days_that_they_hold():
    off = seen_by_members(pd.date_range("2021-12-20", periods=200, freq="h", tz="Pacific/Auckland"), "DE")[1]
    assert off[off > 0].index.day.tolist() == [25] * 24 + [26] * 24
    for freq in ("QS", "QE"):
        assert seen_by_members(pd.date_range("2021", periods=8, freq=freq), "DE")[1].tolist()[:4] == [
            1,
            5,
            0,
            3,
        ]


@pytest.mark.parametrize(
    ("region", "message"),
    [("Narnia", "such as 'US'"), (5, "such as 'US'"), ("DE-XX", "BY"), ("US", "needs dates")],
)
def test_a_region_that_cannot_serve_is_refused(region, message):
    with pytest.raises(CurvecastError, match=message):
        AutoForecaster(holidays=region).fit([1, 2, 3])
