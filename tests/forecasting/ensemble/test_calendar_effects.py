import holidays
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from curvecast import AutoForecaster
from curvecast.forecasting.ensemble.calendar_effects import calendar_effect

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def noisy(truth, times):
    return pd.Series(truth * np.random.default_rng(0).lognormal(0, 0.02, len(times)), times)


def effect_of(y, horizon, **options):
    (series,) = AutoForecaster(**options).fit(y).fit_.panel.series
    return calendar_effect(series, horizon)


@pytest.mark.parametrize(
    ("freq", "length", "horizon", "is_special"),
    [
        ("D", 200, 62, lambda times: times.day == 1),
        ("D", 200, 62, lambda times: times.is_month_end),
        ("B", 200, 44, lambda times: times.month != (times + pd.offsets.BDay()).month),
        ("8h", 600, 100, lambda times: (times.day == 15) & (times.hour == 8)),
        ("W", 60, 13, lambda times: (times + pd.Timedelta(days=6)).day <= 7),
    ],
    ids=["first", "last", "last working day", "a shift", "the week of the first"],
)
def test_a_day_of_the_month_is_foreseen(freq, length, horizon, is_special):
    times = pd.date_range("2023-01-05", periods=length + horizon, freq=freq)
    truth = np.where(is_special(times), 250.0, 100.0)
    forecast = AutoForecaster().fit(noisy(truth, times)[:length]).predict(horizon)
    assert_allclose(forecast["forecast"], truth[length:], rtol=0.07)


def test_a_moving_feast_and_the_day_after_it_are_foreseen():
    times = pd.date_range("2020-01-01", "2024-12-10")
    feasts = pd.to_datetime(holidays.US(years=range(2020, 2025)).get_named("Thanksgiving"))
    truth = 100.0 - 60 * times.isin(feasts) + 80 * times.isin(feasts + pd.Timedelta(days=1))
    forecast = AutoForecaster(holidays="US").fit(noisy(truth, times)[:-21]).predict(21)
    assert_allclose(forecast["forecast"], truth[-21:], rtol=0.08)


def test_a_month_with_more_working_days_sells_more():
    times = pd.date_range("2012-01-01", periods=133, freq="MS")
    days = np.busday_count(times[:-1].to_numpy("datetime64[D]"), times[1:].to_numpy("datetime64[D]"))
    effect = effect_of(noisy(10.0 * days, times[:-1])[:120], 12)
    per_day = days[120:] / times[120:-1].days_in_month.to_numpy()
    assert_allclose(effect.factors / effect.factors.mean(), per_day / per_day.mean(), atol=0.025)


def test_skew_a_freak_day_and_christmas_make_no_day_of_the_month():
    times = pd.date_range("2005-01-01", periods=6000)
    y = pd.Series(np.random.default_rng(0).lognormal(3, 0.5, 6000), times)
    y[(times.month == 12) & (times.day == 25)] *= 6
    y.iloc[400] *= 9
    effect = effect_of(y, 62, clean=False)
    assert (effect.factors == 1).all()
    assert (effect.ordinary.values == y).all()
