import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import curvecast as cc
from curvecast import report
from curvecast.report.wording import rounded


def labelled(ax, label):
    handles, labels = ax.get_legend_handles_labels()
    return handles[labels.index(label)]


@pytest.fixture(scope="module")
def kernel(tecator):
    X, Y = tecator
    Y = Y.assign(water=Y["water"].mask(Y.index == "M001"))  # so that the responses are fitted one by one
    Y.loc["M010", "water"] = 600
    return cc.KernelRegressor("derivative", n_neighbors=[3, 6, 40]).fit(X, Y)


@pytest.fixture(scope="module")
def auto(tecator):
    X, Y = tecator
    return cc.AutoCurveRegressor().fit(X[:60], Y["fat"][:60])


def test_curves_ascend_and_carry_their_response(ax):
    X = pd.DataFrame([[1.0, 2, 3], [4, 5, 6], [7, 8, 9]], columns=[900, 870, 850])
    assert report.plot_curves(X, [30, np.nan, 10], ax=ax) is ax
    (lines,) = ax.collections
    assert lines.get_segments()[1].tolist() == [[850, 9], [870, 8], [900, 7]]
    assert lines.get_array().tolist() == [30, 10]


def test_many_curves_are_thinned_through_the_whole_range(ax):
    y = np.random.default_rng(0).permutation(5000)
    drawn = report.plot_curves(np.outer(y, [1, 2]), y, ax=ax).collections[0].get_array()
    assert (len(drawn), drawn.min(), drawn.max()) == (300, 0, 4999)


def test_without_axes_a_figure_is_made():
    pyplot.switch_backend("agg")
    assert report.plot_curves(np.eye(3)).figure is pyplot.gcf()
    pyplot.close()


def test_predictions_are_the_held_out_ones_with_their_intervals(ax, kernel):
    rows = kernel.held_out(80).query("response == 'water'")
    report.plot_predictions(kernel, "water", level=80, ax=ax)
    points = np.vstack([labelled(ax, label).get_offsets() for label in ("held-out sample", "suspect")])
    assert sorted(points.tolist()) == sorted(rows[["measured", "predicted"]].to_numpy().tolist())
    bars = np.array(labelled(ax, "80% interval").get_segments())
    assert sorted(bars[:, 1, 1]) == sorted(rows["hi"])


def test_residuals_are_predicted_minus_measured(ax, kernel):
    report.plot_residuals(kernel, "water", ax=ax)
    assert labelled(ax, "suspect").get_offsets()[:, 1].min() < -500


def test_suspects_are_found_in_x_despite_missing_responses(ax, kernel, tecator):
    report.plot_suspects(kernel, tecator[0], "water", ax=ax)
    assert (
        labelled(ax, "odd reference value").get_segments()[0][:, 1].tolist()
        == tecator[0].loc["M010"].tolist()
    )


@pytest.mark.parametrize(
    ("model", "choice"),
    [
        (cc.KernelRegressor(), "n_neighbors_"),
        (cc.KernelRegressor(bandwidth="auto"), "bandwidth_"),
        (cc.LocalLinearRegressor(), "n_neighbors_"),
        (cc.DistanceRegressor(rank="auto"), "rank_"),
        (cc.FunctionalLinearRegressor(), "penalty_"),
    ],
)
def test_the_selection_curve_marks_the_choice(ax, tecator, model, choice):
    model.fit(tecator[0][:50], tecator[1][:50])
    report.plot_selection(model, "protein", ax=ax)
    assert labelled(ax, "lowest").get_xdata() == pytest.approx([getattr(model, choice)[2]], rel=1e-9, abs=0)


def test_the_automatic_model_shows_its_heaviest_member_first(ax, auto):
    report.plot_selection(auto, ax=ax)
    assert ax.patches[0].get_width() == max(auto.cv_results_["weight"])


def test_the_comparison_shows_both_models_errors(ax, auto):
    rows = auto.held_out()
    ours, pls = report.plot_comparison(auto, ax=ax).lines
    assert ours.get_xdata().max() == (rows["predicted"] - rows["measured"]).abs().max()
    assert pls.get_xdata().max() == (rows["pls"] - rows["measured"]).abs().max()


def test_the_coefficient_function(ax, tecator):
    model = cc.FunctionalLinearRegressor(1.0).fit(*tecator)
    assert (
        report.plot_coefficient(model, "water", ax=ax).lines[-1].get_ydata().tolist()
        == model.coef_[1].tolist()
    )


def test_what_cannot_be_drawn_is_refused(ax, kernel):
    for plot, message in [
        (lambda: report.plot_residuals(kernel, "salt", ax=ax), "no response 'salt'"),
        (lambda: report.plot_residuals(cc.KernelRegressor(), ax=ax), "call fit first"),
        (lambda: report.plot_comparison(kernel, ax=ax), "fit an AutoCurveRegressor"),
        (lambda: report.plot_coefficient(kernel, ax=ax), "no coefficient function"),
        (lambda: report.plot_suspects(kernel, np.eye(3), ax=ax), "only 3 rows"),
        (lambda: report.plot_curves(np.eye(3), [1, 2], ax=ax), "one value a curve"),
        (lambda: report.plot_cycles(cc.KernelForecaster(8).fit(np.arange(9.0)), ax=ax), "no two cycles"),
    ]:
        with pytest.raises(cc.CurvecastError, match=message):
            plot()


def test_the_fan_chart_is_of_the_series_asked_for(ax, sea):
    panel = pd.concat([sea.assign(unique_id="a"), sea.assign(unique_id="b", y=sea["y"] + 100)])
    forecaster = cc.KernelForecaster().fit(panel)
    frame = forecaster.predict(6)
    report.plot_forecast(forecaster, frame, "b", ax=ax)
    assert labelled(ax, "observed").get_ydata()[-1] == sea["y"].iloc[-1] + 100
    assert labelled(ax, "forecast").get_ydata().tolist() == frame["forecast"][6:].tolist()
    assert labelled(ax, "95%").get_paths()[0].vertices[:, 1].max() == frame["hi-95"][6:].max()


@pytest.mark.filterwarnings("ignore::curvecast.CurvecastWarning")
def test_cycles_keep_the_local_clock_across_a_short_day(ax):
    hours = pd.date_range("2024-03-25", "2024-04-03 23:00", freq="h", tz="Europe/Paris")
    report.plot_cycles(cc.KernelForecaster().fit(pd.Series(hours.hour, hours)), ax=ax)
    cycles = ax.collections[0].get_segments()
    assert len(cycles) == 9
    assert all((cycle[:, 0] == cycle[:, 1]).all() for cycle in cycles)
    assert ax.get_xticklabels()[1].get_text() == "04:00"


def test_an_analogue_is_the_stretch_around_its_date(ax, sea):
    forecaster = cc.KernelForecaster().fit(sea)
    result = forecaster.forecast(12, level=None)
    date, weight = result.explanation[["ds", "weight"]].iloc[0]
    report.plot_analogues(forecaster, result, ax=ax)
    line = labelled(ax, f"{weight:.0%}: {date:%Y-%m-%d}")
    stretch = sea["y"][sea["ds"] >= date - pd.DateOffset(years=1)].to_numpy()[:24]
    assert line.get_xdata().tolist() == list(range(-11, 13))
    assert line.get_ydata() == pytest.approx(stretch - stretch[:12].mean() + sea["y"].tail(12).mean())


def test_the_backtest_by_step_and_by_origin(ax, sea):
    result = cc.backtest(cc.KernelForecaster(), sea, 4, 2)
    naive = result.by_step.query("method == 'seasonal naive'")["RMSE"]
    assert (
        labelled(report.plot_backtest(result, "RMSE", ax=ax), "seasonal naive").get_ydata().tolist()
        == naive.tolist()
    )
    ax.clear()
    assert labelled(report.plot_backtest(result, "coverage", ax=ax), "80% interval").get_ydata().max() == 100
    ax.clear()
    report.plot_backtest_forecasts(result, ax=ax)
    assert labelled(ax, "observed").get_ydata().tolist() == sea["y"].iloc[-8:-4].tolist()


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (0.51234, None, "0.512"),
        (12345.6, None, "12346"),
        (-1e-5, 0.5, "0.000"),
        (2e-9, None, "2e-09"),
        (np.nan, 1, "-"),
    ],
)
def test_rounding(value, scale, text):
    assert rounded(value, scale) == text
