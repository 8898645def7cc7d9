import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from curvecast import AutoForecaster, CurvecastError, KernelForecaster, backtest
from curvecast._progress import reporting_to

pytestmark = pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning", "error::RuntimeWarning")


def test_scores_are_those_of_refitting_by_hand(forecaster, make_panel):
    y = make_panel(1)["y"].to_numpy()
    result = backtest(forecaster(12), y, 6, 2, step=5, level=80, quantiles=[0.1, 0.9])
    scores = {"own": [], "naive": []}
    for end in (109, 114):
        forecast, actual = forecaster(12).fit(y[:end]).predict(6, 80), y[end : end + 6]
        scale = np.abs(y[12:end] - y[: end - 12]).mean()
        covered = 100 * ((forecast["lo-80"] <= actual) & (actual <= forecast["hi-80"]))
        pinball = [
            np.abs(forecast[bound] - actual) * np.where(actual > forecast[bound], p, 1 - p)
            for bound, p in (("lo-80", 0.1), ("hi-80", 0.9))
        ]
        loss = 2 * np.mean(pinball, axis=0) / scale
        for name, point in {"own": forecast["forecast"], "naive": y[end - 12 : end - 6]}.items():
            error = np.abs(point - actual)
            scores[name].append([error / scale, 200 * error / (point + actual), error**2, covered, loss])
    for row, name in enumerate(scores):
        mase, smape, mse, *spread = np.mean(scores[name], axis=(0, 2))
        assert_allclose(
            result.summary.iloc[row], [mase, smape, np.sqrt(mse), *([np.nan] * 2 if row else spread)]
        )
    assert result.summary.index.tolist() == [forecaster.__name__, "seasonal naive"]
    assert_allclose(result.by_step["MASE"][:6], np.mean(scores["own"], axis=0)[0])
    assert result.forecasts["origin"].unique().tolist() == [108, 113]


@pytest.mark.parametrize("ends", ["together", "ragged", "ragged numbers"])
@pytest.mark.parametrize(
    "model",
    [AutoForecaster(12), KernelForecaster(12, transform="yeo-johnson", lmbda=[0, 0.5], n_origins=2)],
    ids=repr,
)
def test_values_after_an_origin_change_nothing_forecast_from_it(make_panel, model, ends):
    n_series = 8 if isinstance(model, AutoForecaster) else 3
    frame = make_panel(n_series, 150, start=None if ends == "ragged numbers" else "2000-01-01")
    step, number = frame.index % 150, frame.index // 150
    frame.loc[(step % 37 == 14) & (number % 2 == 0), "y"] = np.nan  # one gap touches the origin
    if ends != "together":
        frame = frame[step < 150 - 5 * (number % 8)]
    before = backtest(model, frame, 12, 2)
    origin = np.sort(before.forecasts["origin"].unique())[0 if ends == "together" else 3]
    altered = frame.assign(
        y=frame["y"].where(frame["ds"] <= origin, -3 * frame["y"] + 1e4 * np.sin(frame.index))
    )
    after = backtest(model, altered, 12, 2)
    early = before.forecasts["origin"] <= origin
    assert_frame_equal(
        after.forecasts[early].drop(columns=["y", "quantile-loss"]),
        before.forecasts[early].drop(columns=["y", "quantile-loss"]),
        check_exact=True,
    )
    assert (after.forecasts["forecast"][~early] != before.forecasts["forecast"][~early]).any()


def test_a_series_learns_from_peers_but_not_from_their_later_values(make_panel):
    frame = make_panel(20, start="2000-01-01")
    frame = frame[(frame["unique_id"] < "s3") | (frame["ds"] < "2008")]

    def forecast(changed):
        altered = frame.assign(y=frame["y"].where(~changed, frame["y"] * (1 + np.cos(frame.index) / 2)))
        return AutoForecaster().fit(altered).forecast(6)

    plain = forecast(frame["y"] < 0)
    own = plain.frame["unique_id"] == "s5"
    assert_frame_equal(forecast(frame["ds"] >= "2008").frame[own], plain.frame[own], check_exact=True)
    assert not forecast(frame["unique_id"] == "s6").frame[own].equals(plain.frame[own])


def test_series_too_short_for_some_origins_are_reported(make_panel):
    frame = pd.concat(
        [make_panel(1), make_panel(1, 20).assign(unique_id="young"), make_panel(1, 5).assign(unique_id="new")]
    )
    result = backtest(AutoForecaster(12), frame, 12, 3)
    assert result.forecasts.groupby("unique_id").size().to_dict() == {"s0": 36, "young": 12}
    assert list(result.skipped) == ["new"]
    assert "Series young: only 1 of 3 origins were scored" in " ".join(result.messages())


def test_a_constant_series_has_no_mase_but_does_not_spoil_the_rest(make_panel):
    frame = pd.concat([make_panel(1), make_panel(1).assign(unique_id="zero", y=0.0)])
    assert np.isfinite(backtest(AutoForecaster(12), frame, 6).summary.iloc[0]).all()


def test_too_many_origins_are_refused_with_both_lengths():
    with pytest.raises(CurvecastError, match="need 62 values, but the series has 50"):
        backtest(AutoForecaster(), np.arange(50.0), 12, 5)


def test_origins_and_series_report_their_progress(forecaster, make_panel):
    heard = []
    with reporting_to(lambda *step: heard.append(step)):
        backtest(forecaster(12), make_panel(3), 6, 2)
    assert [step[1:] for step in heard if "origins" in step[0]] == [(0, 2), (1, 2)]
    assert any("origins" not in step[0] for step in heard)


def test_numbered_series_share_a_clock(make_panel):
    frame = make_panel(8)[:-24]
    raised = frame.assign(y=frame["y"] + 50 * (frame["ds"] >= 96))
    plain, after = (
        AutoForecaster(12).fit(data).predict(6).query("unique_id == 's7'") for data in (frame, raised)
    )
    assert_frame_equal(plain, after)


def test_several_forecasters_are_scored_on_the_same_values(make_panel):
    frame = make_panel(3)
    frame.loc[:119, "y"] -= frame["y"][:120].median()  # Box-Cox cannot take this series
    models = {"plain": KernelForecaster(12), "log": KernelForecaster(12, transform="box-cox", lmbda=0)}
    result = backtest(models, frame, 6, 2, level=None)
    assert result.summary.index.tolist() == ["plain", "log", "seasonal naive"]
    assert list(result.skipped) == ["s0"]
    for name, model in models.items():
        alone = backtest(model, frame[120:], 6, 2, level=None)
        assert_allclose(result.summary.loc[[name, "seasonal naive"]], alone.summary)
        assert (
            result.forecasts.query("method == @name")["forecast"].tolist()
            == alone.forecasts["forecast"].tolist()
        )


def test_a_sliding_window_fits_on_the_latest_values_alone(forecaster, make_panel):
    y = make_panel(1)["y"].to_numpy()
    result = backtest(forecaster(12), y, 6, 2, level=None, max_history=72)
    expected = [forecaster(12).fit(y[end - 72 : end]).predict(6, None)["forecast"] for end in (108, 114)]
    assert_allclose(result.forecasts["forecast"], np.concatenate(expected))


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ({}, {}, "dict of them"),
        ({"a": AutoForecaster}, {}, "dict of them"),
        ({"seasonal naive": AutoForecaster()}, {}, "name of the baseline"),
        (AutoForecaster(), {"max_history": 1}, "max_history must"),
    ],
)
def test_bad_requests_are_refused(models, options, message):
    with pytest.raises(CurvecastError, match=message):
        backtest(models, np.arange(50.0), 3, **options)
