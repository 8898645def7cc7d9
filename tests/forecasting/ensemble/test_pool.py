"""Short series and long horizons."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from curvecast import AutoForecaster

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def test_no_length_is_a_cliff():
    """Series that are seasonal or not, and trend or wander, cut at lengths from 3 values to six cycles."""
    random, steps, ratios, coverage = np.random.default_rng(0), np.arange(28), [], []
    for length in (*range(3, 10), 12, 16, 24):
        scores = []
        for number in range(18):
            season = 15 * (number % 3) * np.tile(random.normal(size=4), 7)
            y = (
                300
                + season
                + 3 * (number % 2) * steps
                + random.normal(0, 2, 28).cumsum()
                + random.normal(0, 4, 28)
            )
            past, actual = y[:length], y[length : length + 4]
            found = AutoForecaster(4, clean=False).fit(past).predict(4, 80)
            guesses = [found["forecast"], past[-1], past[-4:] if length >= 4 else past[-1]]
            covered = (found["lo-80"] <= actual) & (actual <= found["hi-80"])
            scores.append([*(np.abs(guess - actual).mean() for guess in guesses), covered.mean()])
        own, naive, seasonal, covered = np.mean(scores, axis=0)
        ratios.append(own / min(naive, seasonal))
        coverage.append(covered)
    assert max(ratios) < 1.15
    assert np.mean(ratios) < 0.9
    assert min(coverage) > 0.65
    assert np.mean(coverage) == pytest.approx(0.8, abs=0.09)


def test_a_steady_rise_goes_on_after_a_cycle_and_a_half():
    assert_allclose(
        AutoForecaster(12).fit(100.0 + 10 * np.arange(18)).predict(3)["forecast"], [280, 290, 300], rtol=0.002
    )


@pytest.mark.parametrize(("period", "length"), [(12, 23), (12, 24), (12, 25), (4, 8), (52, 104)])
def test_two_cycles_keep_their_whole_season(period, length):
    truth = 100 + 40 * np.sin(2 * np.pi * np.arange(length + period) / period)
    covered = []
    for y in truth + np.random.default_rng(0).normal(size=(60 // period + 1, len(truth))):
        forecast = AutoForecaster(period).fit(y[:length]).predict(period)
        assert np.abs(forecast["forecast"] - truth[length:]).mean() < 2
        covered += list((forecast["lo-95"] <= y[length:]) & (y[length:] <= forecast["hi-95"]))
    assert np.mean(covered) >= 0.85


def test_a_peak_seen_once_may_return_or_not_unless_the_peers_have_it_too():
    y = 100 + np.random.default_rng(0).normal(0, 3, (5, 18)) + 100 * (np.arange(18) == 8)
    alone = AutoForecaster(12).fit(y[0]).predict(3).iloc[2]
    assert alone["forecast"] == pytest.approx(100, abs=6)
    assert alone["mean"] == pytest.approx(150, abs=8)
    assert alone["hi-80"] > 195
    panel = pd.DataFrame({"unique_id": np.arange(5).repeat(18), "y": y.ravel()})
    assert AutoForecaster(12).fit(panel).predict(3).iloc[2]["lo-80"] > 150


@pytest.mark.parametrize(("freq", "length", "age"), [("MS", 48, 6), ("W", 157, 26), ("D", 550, 184)])
def test_a_young_shop_expects_the_christmas_of_its_peers(freq, length, age):
    random = np.random.default_rng(0)
    times = pd.date_range(end="2023-06-30", periods=length, freq=freq)
    shops = []
    for number in range(4):
        y = (50 + 20 * number) * (1 + (times.month == 12)) * random.lognormal(0, 0.03, length)
        shops.append(pd.DataFrame({"unique_id": number, "ds": times, "y": y})[0 if number else -age :])
    young = AutoForecaster().fit(pd.concat(shops)).predict(age).query("unique_id == 0")
    assert_allclose(young.groupby(young["ds"].dt.month == 12)["forecast"].median(), [50, 100], rtol=0.1)


def test_covariates_serve_a_series_of_little_more_than_a_cycle():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"ds": pd.date_range("2023-01-01", periods=68, freq="W"), "offer": np.arange(68) % 5 == 2}
    )
    frame["y"] = (100 + 150 * frame["offer"]) * random.lognormal(0, 0.03, 68)
    forecast = AutoForecaster(covariates=["offer"]).fit(frame[:60]).predict(8, future=frame[60:])
    assert_allclose(forecast["forecast"], frame["y"][60:], rtol=0.12)


@pytest.mark.parametrize(
    ("freq", "length", "horizon"), [("4h", 6 * 450, 6 * 364), ("10min", 144 * 10, 144 * 7)]
)
def test_far_ahead_the_longer_season_is_kept_and_copying_is_beaten(freq, length, horizon):
    times = pd.date_range("2022-01-03", periods=length + horizon, freq=freq)
    truth = (
        (3 + np.sin(times.hour / 4))
        * np.where(times.day_of_week < 5, 2, 1)
        * (2 + np.cos(times.day_of_year / 58.1))
    )
    y = pd.Series(truth * np.random.default_rng(0).lognormal(0, 0.1, len(times)), times)
    forecast, actual = AutoForecaster().fit(y[:length]).predict(horizon), y.to_numpy()[length:]
    assert (
        np.abs(forecast["forecast"] - actual).mean()
        < np.abs(y.to_numpy()[length - horizon : length] - actual).mean()
    )
    assert ((forecast["lo-95"] <= actual) & (actual <= forecast["hi-95"])).mean() > 0.88


def test_a_series_begins_at_its_launch_and_its_matches_keep_their_dates():
    y = 100 + 10 * np.sin(np.arange(120) * np.pi / 2) + np.random.default_rng(0).normal(size=120)
    launched, alone = (
        AutoForecaster(4).fit(data).forecast(4) for data in (np.where(np.arange(120) < 70, 0, y), y[70:])
    )
    assert_allclose(launched.frame["forecast"], alone.frame["forecast"])
    assert_allclose(launched.explanation["ds"], alone.explanation["ds"] + 70)


@pytest.mark.parametrize(("shift", "age"), [(-55, 4), (80, 5), (0, 4)])
def test_a_recent_level_shift_lasts(shift, age):
    steps = np.arange(75)
    truth = 100 + 40 * np.sin(steps * np.pi / 6) + shift * (steps >= 72 - age)
    y = truth + np.random.default_rng(0).normal(0, 3, 75)
    assert_allclose(AutoForecaster(12).fit(y[:72]).predict(3)["forecast"], truth[72:], atol=6)
