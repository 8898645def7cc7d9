"""Bad values become gaps and are named; odd values that are real stay."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from curvecast import AutoForecaster, KernelForecaster, backtest

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")
SHAPES = {"h": (24, 24 * 40), "D": (7, 800), "W": (52, 260), "MS": (12, 96), "QS": (4, 40)}


def seasonal(freq="MS", noise=0.02, seed=0, length=None):
    """Noisy values, and the truth behind them for one more cycle."""
    period, usual_length = SHAPES[freq]
    length = length or usual_length
    truth = 100 + 20 * np.sin(2 * np.pi * np.arange(length + period) / period)
    values = truth[:length] * np.exp(noise * np.random.default_rng(seed).normal(size=length))
    return pd.Series(values, pd.date_range("2015-01-01", periods=length, freq=freq)), truth[length:]


def left_out(data, **options):
    return np.flatnonzero(AutoForecaster(**options).fit(data).history()["filled"]).tolist()


@pytest.mark.parametrize("freq", SHAPES)
@pytest.mark.parametrize("value", [-200, -999, -99.99, -1, 9999, 0, 1500])
def test_codes_and_glitches_become_gaps_and_are_named(freq, value):
    y, _ = seasonal(freq)
    steps = [len(y) - 19, len(y) - 9]
    y.iloc[steps] = value
    assert left_out(y) == steps
    assert str(y.index[steps[0]].date()) in AutoForecaster().fit(y).notes_[None][0]
    assert left_out(y, clean=False) == []


@pytest.mark.parametrize("value", [-200, 0])
def test_frequent_codes_are_no_pattern(value):
    y, _ = seasonal("h", length=3000)
    is_lost = np.random.default_rng(0).random(3000) < 0.03
    is_lost[500:560] = True
    if value:  # a sensor that calibrates itself on most nights
        is_lost[4::24] |= np.arange(125) % 4 > 0
    assert len(left_out(y.mask(is_lost, value))) >= (0.9 if value == 0 else 1) * is_lost.sum()


def test_two_codes_in_one_series_do_not_hide_each_other():
    y, _ = seasonal()
    y.iloc[[10, 11, 40]], y.iloc[70] = -999, 9999
    assert left_out(y) == [10, 11, 40, 70]


@pytest.mark.parametrize("length", [1, 6, 60])
def test_codes_at_the_end_are_forecast_across(forecaster, length):
    y, truth = seasonal("h")
    y.iloc[300:340] = y.iloc[-length:] = -200
    forecast = forecaster().fit(y).predict(24)
    assert forecast["ds"][0] == y.index[-1] + pd.Timedelta(hours=1)
    assert_allclose(forecast["forecast"], truth, rtol=0.06)
    assert forecast["lo-95"].min() > 60


@pytest.mark.parametrize(
    ("freq", "share"), [("h", 0), ("D", 0.3), ("W", 0.5), ("MS", 0.1), ("MS", 0.7), ("QS", 0.6), ("MS", 4)]
)
def test_a_doubtful_last_value_is_passed_over_but_covered(freq, share):
    y, truth = seasonal(freq)
    y.iloc[-1] *= share
    result = AutoForecaster().fit(y).forecast(4)
    assert_allclose(result.frame["forecast"], truth[:4], rtol=0.08)
    for future in (truth[:4], share * truth[:4] if share < 1 else truth[:4] + y.iloc[-1] * (1 - 1 / share)):
        assert (result.frame["lo-95"] <= future).all()
        assert (future <= result.frame["hi-95"]).all()
        assert result.totals["lo-95"][0] <= future.sum() <= result.totals["hi-95"][0]
    assert "the end looks like a glitch" in result.notes[None][0]


def test_an_outage_of_some_hours_is_doubted_as_a_whole():
    y, _ = seasonal("h")
    y.iloc[-5:] = 0
    assert left_out(y) == list(range(len(y) - 5, len(y)))


def test_a_panel_shows_an_unfinished_month_that_its_noisy_series_cannot():
    series = [seasonal(noise=0.25, seed=seed)[0] for seed in range(40)]
    panel = pd.concat(dict(enumerate(series)), names=["unique_id", "ds"])
    assert left_out(panel) == []
    panel.iloc[95::96] *= 0.6
    assert left_out(panel.loc[0]) == []
    assert left_out(panel) == list(range(95, len(panel), 96))


@pytest.mark.parametrize("freq", ["D", "W", "MS"])
@pytest.mark.parametrize(
    ("start", "end"), [("2020-03", "2021-10"), ("2015-04", "2016-02"), ("2022-03", "2022-06")]
)
def test_an_old_lockdown_is_filled_with_the_usual_season(freq, start, end):
    times = pd.date_range("2015", "2022-12-31", freq=freq)
    truth = pd.Series(100 + 30 * np.sin(2 * np.pi * times.day_of_year / 365), times)
    y = truth + np.random.default_rng(0).normal(0, 2, len(times))
    y[start:end] *= 0.1
    model = AutoForecaster().fit(y)
    assert_allclose(model.history()["y"], truth, atol=14)
    assert "lockdown" in model.notes_[None][0]


def real_oddities():
    months, days = seasonal()[0], seasonal("D", length=1100)[0]
    step, random = np.arange(96), np.random.default_rng(0)
    easter = pd.to_datetime(["2015-04-05", "2016-03-27", "2017-04-16"])
    yield "shift", months + 300 * (step > 60)
    yield "recent shift", months * np.where(step > 93, 0.4, 1)
    yield "lasting collapse", months * np.where(step > 70, 0.1, 1)
    yield "launch", months * (step > 80)
    yield "launch just now", pd.Series([0.0] * 46 + [3, 15])
    yield "discontinued", months * (step < 90)
    yield "sparse", pd.Series(random.poisson(0.15, 96) * random.integers(1, 9, 96), months.index)
    yield "low counts", pd.Series(random.poisson(3, 1100), days.index)
    yield "returns", pd.Series(random.poisson(3, 1100) - 1, days.index)
    yield "heavy tail", pd.Series(random.lognormal(0, 1, 1100), days.index)
    yield "december", months * np.where(step % 12 == 11, 9, 1)
    yield "one december", (months * np.where(step % 12 == 11, 9, 1))[:18]
    yield "first december just now", (months * np.where(step % 12 == 11, 9, 1))[:12]
    yield "two decembers", (months * np.where(step % 12 == 11, 9, 1))[:24]
    yield "shut each august", months * (step % 12 != 7)
    yield "shut each winter", months * (step % 12 > 3)
    yield "shut on sundays", days * (days.index.day_of_week != 6)
    yield "shut at christmas", (days * (days.index.strftime("%m%d") != "1225"))[:"2017-12-25"]
    yield "easter", days * np.where(days.index.isin(easter), 6, 1)
    yield "each first", (days * np.where(days.index.day == 1, 6, 1))[:"2015-05-01"]
    yield "rent", days.mask(days.index.day == 1, -500)
    yield "price of 999", pd.Series([699.0] * 20 + [799] * 20 + [999] * 20)
    yield "growth", pd.Series(1.3**step)


@pytest.mark.parametrize("y", [pytest.param(y, id=name) for name, y in real_oddities()])
def test_real_oddities_are_left_alone(y):
    assert left_out(y) == []


def test_plain_noise_is_hardly_ever_doubted():
    random = np.random.default_rng(0)
    series = [100 * np.exp(0.1 * random.normal(size=length)) for length in range(5, 105) for _ in range(2)]
    assert sum(bool(AutoForecaster(12).fit(y).notes_) for y in series) <= 2


def test_a_covariate_or_a_holiday_accounts_for_an_odd_value():
    y, _ = seasonal("D", length=190)
    frame = y.rename("y").rename_axis("ds").reset_index()
    is_fourth = frame["ds"] == "2015-07-04"
    frame.loc[is_fourth, "y"] = 0
    assert left_out(frame) == left_out(frame.assign(revenue=2 * frame["y"])) == [184]
    assert left_out(frame, holidays="US") == left_out(frame.assign(shut=is_fourth)) == []


def test_a_backtest_scores_glitches_but_no_code_or_doubtful_end():
    y, _ = seasonal()
    y.iloc[-5], y.iloc[-3], y.iloc[-1] = -999, 0, 30
    scored = backtest(KernelForecaster(), y, 6, 1, level=None).forecasts
    assert scored["y"].tolist() == y.iloc[[-6, -4, -3, -2]].tolist()
