import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvecast as cc
from curvecast.semimetrics import PCA


@pytest.mark.parametrize(
    ("options", "forecaster"),
    [
        ("", lambda: cc.AutoForecaster()),
        ("--model kernel --period 6", lambda: cc.KernelForecaster(6)),
        (
            "--transform yeo-johnson --lambda 0.5,2 --difference 1 --calibration-origins 3 --loss relative --shift 50",
            lambda: cc.KernelForecaster(
                None,
                cc.KernelRegressor(loss="relative", shift=50),
                "yeo-johnson",
                1,
                lmbda=[0.5, 2],
                n_origins=3,
            ),
        ),
        (
            "--semimetric pca:2 --rank 1 --difference seasonal",
            lambda: cc.KernelForecaster(None, cc.LocalLinearRegressor(PCA(2), rank=1), difference="seasonal"),
        ),
    ],
)
def test_options_give_the_library_s_forecast(run, options, forecaster):
    table = run(f"forecast sea.csv --horizon 3 --level 70 {options}").table
    expected = forecaster().fit(cc.read_series("sea.csv")).predict(3, level=70)
    assert list(table) == ["ds", "forecast", "lo-70", "hi-70", "mean"]
    assert table["ds"].tolist() == ["2011-01-01", "2011-02-01", "2011-03-01"]
    assert table.iloc[:, 1:].to_numpy() == pytest.approx(expected.iloc[:, 1:].to_numpy(), rel=1e-10)


def test_the_explanation_is_told_and_written(run):
    outcome = run("forecast sea.csv --horizon 12 --explain why.csv --top 2 --json -o out.json")
    why = pd.read_csv("why.csv")
    assert outcome.out == ""
    assert len(why) == 2
    assert f"{why['ds'][0]} ({why['weight'][0]:.0%})" in outcome.err
    assert "monthly, period 12" in outcome.err
    assert '"ds": "2011-01-01T00:00:00"' in Path("out.json").read_text()


def test_covariates_come_from_the_rows_after_the_last_value(run, refusal):
    heat = np.random.default_rng(0).normal(size=305)
    heat[-5:] = [2, -2, 2, -2, 2]
    load = np.where(np.arange(305) < 300, 100 + 10 * heat, np.nan)
    pd.DataFrame({"day": pd.date_range("2020", periods=305), "load": load, "Heat": heat}).to_csv(
        "load.csv", index=False
    )
    forecast = run("forecast load.csv --horizon 5 --covariates heat").table["forecast"]
    assert (np.sign(forecast - 100) == [1, -1, 1, -1, 1]).all()
    assert "Heat" in refusal("forecast load.csv --horizon 9 --covariates heat")


@pytest.mark.parametrize("named", ["", "--covariates heat"])
def test_a_future_file_serves_a_panel_up_to_a_date(run, refusal, named):
    days = pd.date_range("2020", periods=206)
    heat = np.append(np.random.default_rng(0).normal(size=200), [2, -2, 2, -2, 2, -2])
    shops = [
        pd.DataFrame({"day": days, "shop": shop, "Heat": sign * heat}) for shop, sign in (("a", 1), ("b", -1))
    ]
    whole = pd.concat(shops).assign(sales=lambda frame: 100 + 10 * frame["Heat"])
    whole.drop(index=range(200, 206)).to_csv("sales.csv", index=False)
    ahead = whole.loc[[200, 201, 203, 204, 205]].assign(sales=None).rename(columns=str.upper)
    ahead.to_csv("ahead.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    line = f"forecast sales.csv --until 2020-07-24 --future ahead.csv {named}"
    outcome = run(line)
    signs = np.sign(outcome.table["forecast"].to_numpy().reshape(2, 6) - 100)
    assert signs[:, [0, 1, 3, 4, 5]].tolist() == [[1, -1, -1, 1, -1], [-1, 1, 1, -1, 1]]
    assert "was filled: 2020-07-21" in outcome.err
    assert "ahead.csv" in refusal(f"{line} -o ahead.csv")


def test_quantiles_totals_and_shares_are_the_library_s(run):
    expected = cc.KernelForecaster().fit(cc.read_series("sea.csv")).forecast(3, quantiles=0.9)
    outcome = run(
        "forecast sea.csv --until 2011-03 --model kernel --quantiles 0.9 --totals sum.csv "
        "--report page.html --origins 0"
    )
    assert outcome.table["q-90"].tolist() == pytest.approx(expected.frame["q-90"].tolist())
    assert pd.read_csv("sum.csv")["hi-80"].tolist() == pytest.approx(expected.totals["hi-80"].tolist())
    page = Path("page.html").read_text()
    assert f"the expected total is {expected.totals['mean'][0]:.2f}" in page
    assert "100% from analogues" in page
    assert "100% from analogues" in outcome.err


def test_backtest_compares_models_on_a_sliding_window(run):
    models = {
        "KernelForecaster": cc.KernelForecaster(),
        "distance": cc.KernelForecaster(None, cc.DistanceRegressor()),
    }
    expected = cc.backtest(models, cc.read_series("sea.csv"), 6, 1, max_history=120).summary
    line = "backtest sea.csv --horizon 6 --origins 1 --model kernel --compare distance --max-history 120"
    summary = pd.DataFrame(run(f"{line} --json --report page.html").json["summary"]).set_index("method")
    pd.testing.assert_frame_equal(summary, expected)


@pytest.mark.parametrize("options", ["", "--horizon 3 --until 2012"])
def test_a_forecast_needs_one_end(refusal, options):
    assert "either --horizon" in refusal(f"forecast sea.csv {options}")


def test_a_bad_series_of_a_panel_is_reported_once(run):
    sea = pd.read_csv("sea.csv")
    clash = pd.concat([sea, sea[:1].assign(temperature=0)])
    pd.concat([sea.assign(id="=good"), clash.assign(id="bad")]).to_csv("panel.csv", index=False)
    outcome = run("forecast panel.csv --horizon 2 --model kernel --report page.html")
    assert outcome.table["unique_id"].tolist() == ["'=good"] * 2
    assert outcome.err.count("Series bad was skipped") == 1
    assert "Series bad was skipped" in Path("page.html").read_text()
    assert list(run("backtest panel.csv --horizon 2 --model kernel --json").json["skipped"]) == ["bad"]


@pytest.mark.parametrize("command", ["forecast", "backtest"])
def test_the_report_draws_the_series_asked_for(run, refusal, command):
    pd.read_csv("sea.csv").assign(north=lambda sea: sea["temperature"] - 9).to_csv("wide.csv", index=False)
    line = f"{command} wide.csv --layout wide --horizon 1 --model kernel --origins 1 --report page.html"
    run(f"{line} --report-series North")
    assert re.findall(r">Series (\w+)<", Path("page.html").read_text()) == ["north"]
    assert "Did you mean 'north'?" in refusal(f"{line} --report-series nort")


def test_a_short_column_is_forecast_and_its_page_says_why_it_has_no_backtest(run):
    outcome = run("forecast - --horizon 4 --period 2 --report page.html", stdin="1\n5\n1\n5\n1\n5\n")
    assert outcome.table["forecast"].to_numpy() == pytest.approx([1, 5, 1, 5], abs=0.2)
    assert "The report has no backtest." in Path("page.html").read_text()


def test_backtest_gives_the_library_s_scores(run):
    expected = cc.backtest(cc.KernelForecaster(), cc.read_series("sea.csv"), 6, 2, step=3)
    line = "backtest sea.csv --horizon 6 --origins 2 --step 3 --model kernel"
    result = run(f"{line} --json").json
    assert [row["MASE"] for row in result["summary"]] == pytest.approx(expected.summary["MASE"].tolist())
    assert result["summary"][1]["coverage-80"] is None
    assert len(result["by_step"]) == 12
    lines = run(f"{line} -o scored.csv --report page.html").out.splitlines()
    assert lines[0].startswith("12 forecasts from 2 origins")
    assert float(lines[2].removeprefix("MASE").split()[0]) == pytest.approx(
        expected.summary["MASE"].iloc[0], rel=0.01
    )
    assert pd.read_csv("scored.csv")["y"].tolist() == expected.forecasts["y"].tolist()
    assert "Error by step ahead" in Path("page.html").read_text()


def test_the_scheduler_reaches_the_forecaster(run, monkeypatch):
    from curvecast.forecasting.ensemble import parallel

    def refuse(address):
        raise cc.CurvecastError(f"Asked for {address}.")

    monkeypatch.setattr(parallel, "_connect", refuse)
    assert "Asked for somewhere" in run("forecast sea.csv --horizon 2 --scheduler somewhere", status=2).err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--horizon 0", "horizon must be"),
        ("--horizon 2 --value temprature", "Did you mean 'temperature'?"),
        ("--horizon 2 --level 0.8", "percentage"),
        ("--horizon 2 --model auto --transform box-cox", "does not take --transform"),
        ("--horizon 2 --model kernel --covariates heat", "does not take --covariates"),
        ("--horizon 2 --holidays Narnia", "No holidays are known"),
        ("--horizon 2 --quantiles 90", "between 0 and 1"),
        ("--horizon 2 --lambda 0", "no effect without --transform"),
        ("--horizon 2 --difference twice", "difference must be"),
        ("--horizon 2 --kernel box", "must be one of"),
        ("--horizon 2 --semimetric precomputed", "no precomputed distances"),
        ("--horizon 2 --scheduler somewhere --n-jobs 2", "leave out --n-jobs"),
    ],
)
@pytest.mark.parametrize("command", ["forecast", "backtest"])
def test_refusals(refusal, command, options, message):
    assert message in refusal(f"{command} sea.csv {options}")
