import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, backtest
from curvecast.forecasting.ensemble.combination import weighted_middle
from curvecast.forecasting.members import peers

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def test_a_line_with_a_season_is_continued():
    steps = np.arange(150)
    y = 5 + 0.3 * steps + np.array([3, -1, 4, 1, -5, 9])[steps % 6]
    assert_allclose(AutoForecaster(6).fit(y[:130]).predict(20)["forecast"], y[130:], rtol=1e-4)


@pytest.mark.parametrize("horizon", [48, 500, 3000])
def test_weekends_are_foreseen_however_far_ahead(horizon):
    times = pd.date_range("2024-01-06", periods=24 * 35 + horizon, freq="h")
    y = pd.Series(np.where(times.day_of_week < 5, 50, 10) * (2 + np.sin(times.hour / 4)), times)
    assert_allclose(AutoForecaster().fit(y[:-horizon]).predict(horizon)["forecast"], y[-horizon:], rtol=0.02)


def test_the_hours_already_seen_tell_the_rest_of_the_day():
    """Days are busy or quiet at random, and the morning gives them away."""
    random = np.random.default_rng(0)
    busy = np.append(random.random(200) < 0.5, True)
    day = np.sin(np.pi * np.arange(24) / 24) ** 2
    for today in (True, False):
        busy[-1] = today
        y = (10 + np.outer(np.where(busy, 30, 5), day) + random.normal(0, 0.1, (201, 24))).ravel()
        assert_allclose(AutoForecaster(24).fit(y[:-15]).predict(15)["forecast"], y[-15:], atol=1.5)


def test_the_explanation_finds_the_earlier_time_that_this_happened():
    times = pd.date_range("1990-01-01", periods=360, freq="MS")
    y = pd.Series(10 + np.sin(times.month) + np.random.default_rng(0).normal(0, 0.1, 360), times)
    y["2004"] = y["2019"] = 10 + 5 * np.cos(np.arange(12))
    explanation = AutoForecaster().fit(y).explain(12, top=100)
    assert explanation["ds"].iloc[0] == pd.Timestamp("2005-01-01")
    assert explanation["weight"].is_monotonic_decreasing
    assert explanation["weight"].sum() == pytest.approx(1)


def test_a_young_series_learns_from_its_peers():
    """In every series, a spike in the last month of a year is followed by a high year."""
    random, frames = np.random.default_rng(0), []
    for number in range(30):
        spikes = random.random(31) < 0.3
        spikes[-4:-1] = [False, False, True] if number == 0 else spikes[-4:-1]
        years = 100 + random.normal(0, 1, (31, 6))
        years[1:] += 50 * spikes[:-1, None]
        years[:, -1] += 200 * spikes
        y = years[-4 if number == 0 else 0 : -1].ravel()
        frames.append(pd.DataFrame({"unique_id": number, "ds": np.arange(-len(y), 0), "y": y}))
    together = AutoForecaster(6).fit(pd.concat(frames)).forecast(5)
    alone = AutoForecaster(6).fit(frames[0]).predict(5)
    assert_allclose(together.frame["forecast"][:5], 150, rtol=0.1)
    assert np.abs(alone["forecast"] - 150).min() > 20
    assert (together.explanation.query("unique_id == 0")["source"] != 0).all()


def test_intervals_cover_at_their_level_at_every_step(make_panel):
    result = backtest(AutoForecaster(12), make_panel(150, 156), 12, 2, level=[50, 80, 95])
    own = result.by_step.query("method == 'AutoForecaster'")
    for level in (50, 80, 95):
        assert result.summary.loc["AutoForecaster", f"coverage-{level}"] == pytest.approx(level, abs=3)
        assert_allclose(own[f"coverage-{level}"], level, atol=9)
    assert result.summary["MASE"].is_monotonic_increasing


def test_intervals_of_a_random_walk_are_near_the_true_ones():
    forecast = AutoForecaster(1).fit(1000 + np.random.default_rng(0).normal(size=500).cumsum()).predict(9, 80)
    assert_allclose((forecast["hi-80"] - forecast["lo-80"]) / 2, 1.28 * np.sqrt(np.arange(1, 10)), rtol=0.4)


def test_blocks_share_nothing(make_panel, monkeypatch):
    frame = make_panel(20)
    halves = [AutoForecaster(12).fit(half).predict(3) for half in (frame[:1200], frame[1200:])]
    monkeypatch.setattr(peers, "_BLOCK_SIZE", 1800)
    assert_frame_equal(AutoForecaster(12).fit(frame).predict(3), pd.concat(halves, ignore_index=True))


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 4)), min_size=1, max_size=9))
def test_the_combination_is_a_trimmed_mean_of_repeated_members(members):
    values, counts = np.array(members).T
    repeated = np.sort(np.repeat(values, 4 * counts))
    expected = repeated[counts.sum() : 3 * counts.sum()].mean()
    middle, distance, shares = weighted_middle(
        np.append(values, np.nan)[:, None, None], np.append(counts, 5.0)[:, None, None]
    )
    assert middle.item() == pytest.approx(expected)
    assert shares[:-1] @ values == pytest.approx(expected)
    assert distance.item() == pytest.approx(np.abs(repeated - expected).mean())
