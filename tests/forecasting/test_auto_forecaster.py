import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, CurvecastError, CurvecastWarning, backtest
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
    repeated = np.sort(np.repeat(values, 10 * counts))
    expected = repeated[3 * counts.sum() : 7 * counts.sum()].mean()
    middle, distance = weighted_middle(
        np.append(values, np.nan)[:, None, None], np.append(counts, 5.0)[:, None, None]
    )
    assert middle.item() == pytest.approx(expected)
    assert distance.item() == pytest.approx(np.abs(repeated - expected).mean())


@pytest.fixture
def shop():
    """Daily sales that rise in both heat and cold, and fall on holidays; the last week is the future."""
    random, times = np.random.default_rng(0), pd.date_range("2022-01-01", periods=500)
    frame = pd.DataFrame(
        {"ds": times, "temperature": random.uniform(0, 30, 500), "holiday": random.random(500) < 0.1}
    )
    frame.loc[495, "holiday"] = True
    usual = 100 + 3 * times.day_of_week + random.normal(0, 1, 500)
    return frame.assign(y=usual + 2 * (frame["temperature"] - 12).abs() - 40 * frame["holiday"], split="a")


def test_covariates_may_come_in_trailing_rows_or_in_a_frame(shop):
    trailing = AutoForecaster().fit(shop.assign(y=shop["y"][:-7])).predict(7)
    assert_allclose(trailing["forecast"], shop["y"][-7:], atol=4)
    model = AutoForecaster().fit(shop[:-7])
    assert_frame_equal(model.predict(7, future=shop[-7:].drop(columns="y")), trailing)
    assert_frame_equal(model.predict(7), AutoForecaster().fit(shop[["ds", "y"]][:-7]).predict(7))


def test_day_types_may_be_text(shop):
    frame = shop.assign(holiday=shop["holiday"].map({True: "closed", False: None}))
    model = AutoForecaster(covariates=["temperature", "holiday"]).fit(frame[:-7])
    assert_allclose(model.predict(7, future=frame[-7:])["forecast"], shop["y"][-7:], atol=4)


def test_one_future_serves_a_whole_panel(shop):
    panel = pd.concat([shop[:-7].assign(unique_id=1), shop[:-7].assign(unique_id=2, y=2 * shop["y"])])
    forecast = AutoForecaster().fit(panel).predict(7, future=shop[-7:])
    assert_allclose(forecast["forecast"], np.outer([1, 2], shop["y"][-7:]).ravel(), rtol=0.05)


def test_a_covariate_without_its_future_is_reported(shop):
    frame = shop.assign(y=shop["y"][:-7])
    with pytest.raises(
        CurvecastError, match=r"'holiday' is needed for 9 steps ahead and known for 7.*2023-05-16"
    ):
        AutoForecaster(covariates="holiday").fit(frame).predict(9)
    with pytest.warns(CurvecastWarning, match=r"known for 7.*not used"):
        AutoForecaster().fit(frame).predict(9)
    with pytest.raises(CurvecastError, match="'price' are not among"):
        AutoForecaster(covariates=["price"]).fit(frame)
    with pytest.raises(CurvecastError, match=r"no row for the steps ahead \(from 2023-05-09"):
        AutoForecaster().fit(frame).predict(7, future=shop[:7])
    with pytest.raises(CurvecastError, match="none of the covariates"):
        AutoForecaster().fit(frame).predict(7, future=shop[["ds"]])


def test_a_covariate_that_never_changed_is_left_out(shop):
    frame = shop.assign(y=shop["y"][:-7], store=3, strike=shop.index == 498)
    result = AutoForecaster(covariates=["store", "strike"]).fit(frame).forecast(7)
    assert_frame_equal(result.frame, AutoForecaster(covariates=[]).fit(frame).predict(7))
    assert result.messages() == [
        "The covariate 'strike' never changed in the past, so its effect is unknown."
    ]


def test_covariates_do_not_trouble_a_series_without_windows(shop):
    assert_allclose(AutoForecaster().fit(shop[:9]).predict(2, future=shop)["forecast"], shop["y"][2:4])


def test_a_backtest_uses_only_the_covariates_that_are_named(shop):
    frame = shop.assign(giveaway=shop["y"])
    blind = backtest(AutoForecaster(), frame, 7)
    assert_frame_equal(blind.forecasts, backtest(AutoForecaster(), frame[["ds", "y"]], 7).forecasts)
    informed = backtest(AutoForecaster(covariates=["temperature", "holiday"]), frame, 7)
    assert informed.summary["MASE"].iloc[0] < 0.2 * blind.summary["MASE"].iloc[0]


def test_true_and_false_with_an_empty_cell_are_still_a_covariate(shop):
    frame = shop.assign(y=shop["y"][:-7], holiday=shop["holiday"].astype(object))
    frame.loc[5, "holiday"] = None
    assert_allclose(AutoForecaster().fit(frame).predict(7)["forecast"], shop["y"][-7:], atol=4)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_covariate_does_not_matter(shop, unit):
    frame = shop.assign(y=shop["y"][:-7], temperature=unit * shop["temperature"])
    assert_allclose(AutoForecaster().fit(frame).predict(7)["forecast"], shop["y"][-7:], atol=4)


def test_a_future_far_outside_the_past_is_noted(shop):
    model = AutoForecaster().fit(shop[:-7])
    assert model.forecast(7, future=shop[-7:]).notes == {}
    assert (
        "'temperature' reaches 86,"
        in model.forecast(7, future=shop[-7:].assign(temperature=86)).notes[None][0]
    )


def test_rows_of_the_future_that_disagree_are_named(shop):
    future = pd.concat([shop[-7:], shop[-2:-1], shop[-1:].assign(temperature=3)])
    with pytest.warns(CurvecastWarning, match="different rows for 2023-05-15, which"):
        AutoForecaster().fit(shop[:-7]).predict(7, future=future)
