"""Each study at a tiny size, read back from the Markdown that it prints."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import curvecast as cc

ROOT = Path(__file__).parents[1]


@pytest.fixture
def study(monkeypatch, capsys, tmp_path):
    """Run a script on two repeats; gives its tables of means by title, without standard errors."""
    monkeypatch.syspath_prepend(ROOT / "studies")

    def run(name, *arguments):
        usual = ["--repeats", "2", "--figures", str(tmp_path)]
        monkeypatch.setattr(sys, "argv", [name, *usual, *map(str, arguments)])
        runpy.run_path(str(ROOT / "studies" / f"{name}.py"), run_name="__main__")
        return dict(map(read_table, capsys.readouterr().out.split("### ")[1:]))

    return run


def read_table(text):
    title, _, header, _, *lines = text.strip().splitlines()
    names, *rows = (
        [cell.split("±")[0].strip() for cell in line.split("|")[1:-1]] for line in [header, *lines]
    )
    table = pd.DataFrame(rows, columns=names).set_index(names[0])
    return title, table.apply(pd.to_numeric, errors="coerce")


def write_months(path, first_year, values):
    years, months = np.indices(values.shape).reshape(2, -1)
    table = pd.DataFrame({"year": first_year + years, "month": months + 1, "y": values.ravel()})
    table.to_csv(path, index=False)


def test_simulation_study(study, tmp_path):
    tables = study("relative_error", "--only", "selectors", "sample-size", "outliers")
    (selectors,) = (table for title, table in tables.items() if title.startswith("Selectors"))
    assert list(selectors.index) == ["leave-one-out", "bootstrap", "mixed"]
    assert selectors["median left-out RSE"].idxmin() == "leave-one-out"
    sizes = tables["Sample size: MAE against τ"]["classical, k"]
    assert sizes["800"] < 0.7 * sizes["50"]
    large, small = (tables[f"Responses {how} by 10: MAE"].loc["20"] for how in ("multiplied", "divided"))
    assert large["relative, k"] < large["classical, k"] / 2
    assert small["relative, k"] > small["classical, k"] * 2
    assert imread(tmp_path / "study-outliers.png").std() > 0


def test_sunspots_study_counts_planted_outliers_and_follows_a_cycle(study, tmp_path):
    levels = np.resize([20.0, 40, 60, 80], 40)[:, None]
    values = levels + np.random.default_rng(0).uniform(-1, 1, (40, 12))
    values[[5, 9], 2], values[12, 0] = 300, 0
    write_months(tmp_path / "sunspots.csv", 1982, values)
    tables = study("relative_error", "--only", "sunspots", "--data", tmp_path)
    assert list(tables["Sunspots: outliers by month"].loc["outliers"]) == [0, 0, 2] + [0] * 9
    errors = tables["Sunspots: a year ahead"]["MAE"]
    assert errors["the year before"] == pytest.approx(np.abs(values[-2:] - values[-3:-1]).mean(), abs=0.01)
    assert errors["relative, zeros left out"] < 2


def test_tecator_study(study):
    tables = study("local_linear", "--only", "tecator")
    errors, baselines = tables["Tecator: RMSE"], tables["Tecator, 193 curves: baselines"]["RMSE"]
    assert errors.loc["L2", "local linear"] == errors.loc["L2", "local linear, fit in L2"]
    assert (errors["local linear"] < errors["kernel mean"]).all()
    assert errors.loc["Derivative(2)", "local linear"] < baselines["functional linear"] / 2


def test_poblenou_study_pairs_only_consecutive_days(study, tmp_path):
    # A day's level is linear in that of the day before, so any pair across a gap would leave an error.
    levels = 100 + 80 * (-0.95) ** np.arange(30)
    days, hours = np.indices((30, 24)).reshape(2, -1)
    dates = pd.date_range("2005-01-01", periods=30)[days]
    table = pd.DataFrame({"date": dates, "hour": hours, "y": levels[days] * (1 + np.sin(hours / 4) / 2)})
    table[~np.isin(days, [7, 15, 22])].to_csv(tmp_path / "poblenou_nox.csv", index=False)
    tables = study("local_linear", "--only", "poblenou", "--data", tmp_path)
    errors = tables["Poblenou, 23 curves: baselines"]["RMSE"]
    assert errors["functional linear"] < 0.1
    assert errors["training mean"] > 20


def test_the_transform_study_fits_on_24_years_and_hindsight_never_loses(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "studies")
    under_each_rule = runpy.run_path(str(ROOT / "studies" / "power_transforms.py"))["under_each_rule"]
    series = cc.read_series(ROOT / "examples" / "elnino.csv").set_index("ds")["y"]
    plain, transformed = (
        [float(cell.split()[0]) for cell in under_each_rule(series, "l2", method, 2).values()]
        for method in ({}, {"transform": "box-cox"})
    )
    forecast = cc.KernelForecaster().fit(series[-300:-12]).predict(12, None)["forecast"].to_numpy()
    assert plain[0] == pytest.approx(np.mean((forecast - series[-12:]) ** 2), abs=0.005)
    assert transformed[1] < min(*transformed[2:], plain[1])


def test_a_missing_data_file_is_named(study, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        study("power_transforms", "--only", "tunisia", "--data", tmp_path)
    assert "tunisia_temperature.csv" in capsys.readouterr().err
