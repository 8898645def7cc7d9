from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import curvecast as cc


@pytest.fixture
def model(meat):
    model = cc.KernelRegressor(n_neighbors=5).fit(meat.iloc[:, 3:], meat["fat"])
    cc.save(model, "m")
    return model


def test_the_table_has_ids_predictions_intervals_and_flags(run, meat, model):
    meat.iloc[3, 20] += 5
    meat.iloc[:5, ::-1].to_csv("new.csv")
    outcome = run("predict m new.csv")
    table = outcome.table
    assert list(table) == ["sample", "fat", "fat-lo-90", "fat-hi-90", "unusual", "novelty", "reason"]
    assert table["sample"].tolist() == ["M001", "M002", "M003", "M004", "M005"]
    assert table.iloc[:, 2:4].to_numpy() == pytest.approx(
        model.predict_interval(meat.iloc[:5, 3:]), rel=1e-10
    )
    assert table["unusual"].tolist() == [False, False, False, True, False]
    assert "can be trusted: row M004." in outcome.err


def test_levels_and_nearest_samples(run, model):
    first = run("predict m meat.csv --level 50,95 --nearest 2 --json").json["predictions"][0]
    assert first["fat-lo-95"] < first["fat-lo-50"] < first["fat"] < first["fat-hi-50"] < first["fat-hi-95"]
    assert [first[f"fat-nearest-1-{name}"] for name in ("id", "distance", "measured")] == ["M001", 0, 22.5]
    assert first["fat-nearest-2-distance"] > 0


def test_the_conditional_distribution_of_several_targets(run, meat):
    run("fit meat.csv -t fat,water --model median -o m")
    table, model, X = (
        run("predict m meat.csv --quantiles .1,.9 --cdf 60 --density 60").table,
        cc.load("m"),
        meat.iloc[:, 3:],
    )
    assert table["water-quantile-0.9"].to_numpy() == pytest.approx(model.predict_quantiles(X, 0.9)[:, 1, 0])
    assert table["water-cdf-60"].to_numpy() == pytest.approx(model.predict_cdf(X, 60)[:, 1, 0])
    assert table["water-density-60"].to_numpy() == pytest.approx(model.predict_density(X, 60)[:, 1, 0])
    assert table["fat-hi-90"].to_numpy() == pytest.approx(model.predict_interval(X)[:, 0, 1])


def test_too_few_rows_lose_the_default_interval_but_not_the_prediction(run, refusal, meat):
    meat.iloc[6:, 1] = np.nan
    meat.to_csv("few.csv")
    run("fit few.csv -t fat,water --model kernel -o m --report page.html")
    assert "There are no intervals." in Path("page.html").read_text()
    outcome = run("predict m meat.csv")
    assert list(outcome.table)[:6] == ["sample", "fat", "fat-lo-90", "fat-hi-90", "water", "unusual"]
    assert "No interval for water. A level of 90% needs at least 9" in outcome.err
    assert "needs at least 9" in refusal("predict m meat.csv --level 90")


def test_formulas_stay_text_and_negative_numbers_stay_numbers(run, meat):
    ids = ["=1+1", "+A1", "-A1", "@x", "-12", "007", "größe"]
    meat.assign(**{"=y": -1e-9 * meat["fat"]}).to_csv("signs.csv")
    meat.iloc[:7].set_axis(pd.Index(ids, name="sample")).to_csv("new.csv")
    run("fit signs.csv --target =y --model kernel -o m")
    run("predict m new.csv -o out.csv")
    header, *rows = (line.split(",") for line in Path("out.csv").read_text("utf-8").splitlines())
    assert header[1] == "'=y"
    assert [row[0] for row in rows] == ["'=1+1", "'+A1", "'-A1", "'@x", "-12", "007", "größe"]
    assert [float(row[1]) for row in rows] == pytest.approx(
        cc.load("m").predict(meat.iloc[:7, 3:]), rel=1e-11, abs=0
    )
    assert [row["sample"] for row in run("predict m new.csv --json").json["predictions"]] == ids


def test_another_grid_is_resampled(run, meat, model):
    assert run("predict m tecator.csv").table["fat"][:60].to_numpy() == pytest.approx(
        model.predict(meat.iloc[:, 3:])
    )


def test_a_target_named_like_a_flag_is_not_lost(run, meat):
    meat.rename(columns={"fat": "novelty"}).to_csv("named.csv")
    run("fit named.csv -t novelty --model kernel -o m")
    table = run("predict m meat.csv").table
    assert table["novelty"].mean() > 10 > table["novelty_"].mean()


def test_refusals(refusal, meat, model):
    Path("cut").write_bytes(Path("m").read_bytes()[:500])
    meat.iloc[:, :20].to_csv("short.csv")
    cc.save(cc.KernelForecaster(period=4).fit(np.arange(40.0)), "forecaster")
    assert "truncated" in refusal("predict cut meat.csv")
    assert "not a curvecast model" in refusal("predict meat.csv m")
    assert "holds a forecaster" in refusal("predict forecaster meat.csv")
    assert "Cannot read" in refusal("predict m absent.csv")
    assert "has no curve" in refusal("predict m sea.csv")
    assert "1050" in refusal("predict m short.csv")
    assert "--model median" in refusal("predict m meat.csv --quantiles 0.5")
    assert "percentage" in refusal("predict m meat.csv --level 0.9")
    assert "--nearest must be" in refusal("predict m meat.csv --nearest 0")
