import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, CurvecastError, CurvecastWarning, backtest

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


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
        "The covariate 'strike' is not used: it never changed in the past, so its effect is unknown."
    ]


def test_covariates_do_not_trouble_a_very_short_series(shop):
    assert AutoForecaster().fit(shop[:9]).predict(2, future=shop)["forecast"].between(60, 170).all()


def test_a_backtest_uses_the_covariates_that_predict_would(shop):
    def scores(data, covariates=None, future=None):
        return backtest(AutoForecaster(covariates=covariates), data, 7, 1, level=None, future=future)

    frame = shop.assign(giveaway=shop["y"])
    blind, named = scores(frame[:-7]), scores(frame[:-7], covariates=["temperature", "holiday"])
    assert blind.covariates == []
    assert named.summary["MASE"].iloc[0] < 0.3 * blind.summary["MASE"].iloc[0]
    trailing = frame.assign(y=shop["y"][:-7], giveaway=shop["y"] * (shop.index < 493))
    assert_frame_equal(scores(trailing).forecasts, named.forecasts)
    assert_frame_equal(scores(frame[:-7], future=shop).forecasts, named.forecasts)


def test_true_and_false_with_an_empty_cell_are_still_a_covariate(shop):
    frame = shop.assign(y=shop["y"][:-7], holiday=shop["holiday"].astype(object))
    frame.loc[5, "holiday"] = None
    assert_allclose(AutoForecaster().fit(frame).predict(7)["forecast"], shop["y"][-7:], atol=4)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_a_covariate_does_not_matter(shop, unit):
    frame = shop.assign(y=shop["y"][:-7], temperature=unit * shop["temperature"])
    assert_allclose(AutoForecaster().fit(frame).predict(7)["forecast"], shop["y"][-7:], atol=4)


def test_a_future_far_outside_the_past_is_noted(shop):
    model = AutoForecaster(covariates="temperature").fit(shop[:-7])
    assert model.forecast(7, future=shop[-7:]).notes == {}
    assert (
        "'temperature' reaches 86,"
        in model.forecast(7, future=shop[-7:].assign(temperature=86)).notes[None][0]
    )


def test_rows_of_the_future_that_disagree_are_named(shop):
    future = pd.concat([shop[-7:], shop[-2:-1], shop[-1:].assign(temperature=3)])
    with pytest.warns(CurvecastWarning, match="different rows for 2023-05-15, which"):
        AutoForecaster().fit(shop[:-7]).predict(7, future=future)


def test_names_and_day_types_match_whatever_their_case(shop):
    frame = shop.assign(holiday=shop["holiday"].map({True: "closed", False: "open"}))
    expected = AutoForecaster(covariates=["temperature", "holiday"]).fit(frame[:-7]).predict(7, future=frame)
    shouted = frame.assign(
        holiday=frame["holiday"].mask(frame.index % 2 == 1, frame["holiday"].str.upper() + " ")
    )
    model = AutoForecaster(covariates=["Temperature", "HOLIDAY"]).fit(shouted[:-7])
    result = model.forecast(
        7, future=shouted[["ds", "temperature", "holiday"]].rename(columns={"holiday": "Holiday"})
    )
    assert_frame_equal(result.frame, expected)
    assert result.messages() == []


@pytest.mark.parametrize("form", ["rows", "frame"])
def test_a_new_day_type_is_named_and_counts_as_usual(shop, form):
    frame = shop[["ds", "y"]].assign(day=shop["holiday"].map({True: "closed", False: "open"}))

    def forecast(last_day):
        full = frame.assign(day=frame["day"].mask(frame.index == 499, last_day), y=frame["y"][:-7])
        return (
            AutoForecaster()
            .fit(full if form == "rows" else full[:-7])
            .forecast(7, future=None if form == "rows" else full)
        )

    result = forecast("strike")
    assert "never was 'strike'" in result.notes[None][0]
    assert_allclose(result.frame["forecast"], forecast("open").frame["forecast"])


def test_a_misspelt_column_is_refused_and_a_foreign_one_is_named(shop):
    model = AutoForecaster().fit(shop[:-7])
    with pytest.raises(CurvecastError, match="'temprature', but the data has 'temperature'"):
        model.predict(7, future=shop.rename(columns={"temperature": "temprature"}))
    result = model.forecast(7, future=shop.assign(wind=3))
    assert result.covariates == ["temperature", "holiday"]
    assert set(result.ignored) == {"wind", "split"}
    assert "'wind' is not used" in result.messages()[0]
    assert "'temperature', 'holiday'" in result.messages()[1]


def test_text_among_numbers_is_named(shop):
    frame = shop.assign(y=shop["y"][:-7], temperature=shop["temperature"].astype(object))
    frame.loc[497, "temperature"] = "mild"
    with pytest.warns(CurvecastWarning, match="'temperature' is not used.*'mild'"):
        AutoForecaster().fit(frame)
    with pytest.raises(CurvecastError, match="'mild'"):
        AutoForecaster(covariates="temperature").fit(frame)
    with pytest.raises(CurvecastError, match="'mild'"):
        AutoForecaster().fit(shop[:-7]).predict(7, future=frame)


@pytest.mark.parametrize("side", ["customers", "returns", "split"])
def test_a_column_that_nobody_named_needs_a_future_like_its_past(shop, side):
    is_past = shop.index < 493
    column = {
        "customers": 3 * shop["y"] * is_past,
        "returns": np.random.default_rng(0).poisson(shop["y"] / 60) * is_past,
        "split": np.where(is_past, np.where(shop.index < 400, "train", "check"), "test"),
    }[side]
    plain = shop[["ds"]].assign(y=shop["y"][:-7])
    result = AutoForecaster().fit(plain.assign(side=column)).forecast(7)
    assert_frame_equal(result.frame, AutoForecaster().fit(plain).predict(7))
    assert "nothing like its past" in result.ignored["side"]
    assert "'side' is not used" in result.messages()[0]


def test_a_flag_that_is_only_ever_ticked_is_off_where_it_is_blank(shop):
    ticked = shop.assign(holiday=np.where(shop["holiday"], 1, np.nan))
    expected = AutoForecaster().fit(shop[:-7]).predict(2, future=shop)
    assert_frame_equal(AutoForecaster().fit(ticked[:-7]).predict(2, future=ticked[493:495]), expected)


def test_a_few_days_missing_from_the_future_are_filled_and_skip_no_series(shop):
    past = shop[:-7]
    panel = pd.concat([past.assign(unique_id="a"), past[:-20].assign(unique_id="ends early")])
    model = AutoForecaster(covariates=["temperature", "holiday"]).fit(panel)
    result = model.forecast(until=shop["ds"].iloc[-1], future=shop[-7:].drop(index=[496, 499]))
    assert not result.skipped
    assert "was filled: 2023-05-12, 2023-05-15" in result.notes["a"][0]
    given = result.frame.merge(shop.loc[[493, 494, 495, 497, 498]])
    assert_allclose(given["forecast"], given["y"], atol=7)


def test_a_missing_flag_is_as_usual_for_its_weekday(shop):
    is_open = (shop["ds"].dt.day_of_week < 6).astype(float)
    frame = shop[["ds"]].assign(y=shop["y"] * (0.1 + is_open), open=is_open)
    model = AutoForecaster(covariates="open").fit(frame[:-7].assign(open=is_open.drop(index=[0, 1])))
    expected = AutoForecaster(covariates="open").fit(frame[:-7]).predict(7, future=frame)
    assert_frame_equal(model.predict(7, future=frame.drop(index=[497, 498])), expected)
