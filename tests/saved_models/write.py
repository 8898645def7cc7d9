"""Save a small model of each kind in the current format, with what it answers.

Run it once for each new format version: python tests/saved_models/write.py. Model files that exist stay as they are.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import curvecast as cc
from curvecast import semimetrics as sm
from curvecast.io.model_file import FORMAT_VERSION

EXAMPLES = Path(__file__).parents[2] / "examples"
N_NEW = 3  # the last rows of each input, which no model is fitted on


def inputs():
    meat = pd.read_csv(EXAMPLES / "tecator.csv", index_col="sample")[:45]
    curves = meat.iloc[:, 3::3]
    return meat, {
        "curves": curves,
        "short": meat.iloc[:, 3::12],
        "many": np.sin(np.outer(np.arange(713), [0.37, 1.1, 2.3])),
        "table": curves.assign(water=meat["water"], site=["a", "b", "c"] * 15),
        "distances": sm.L2().fit(curves.to_numpy()).distances(curves, curves[:-N_NEW]),
    }


def answers(model, kind):
    """Everything that a model must still say after loading, as plain lists."""
    if kind == "series":
        history = model.history()
        return {"series": history["y"][~history["filled"]].tolist(), "period": [model.period_]}
    new = inputs()[1][kind][-N_NEW:]
    nearest, held_out = model.nearest(new, 2), model.held_out()
    return {
        "predict": model.predict(new).tolist(),
        "interval": model.predict_interval(new).tolist(),
        "novelty": model.diagnose(new if kind == "table" else new * 3)["novelty"].tolist(),
        "rmse": model.summary()["rmse"].tolist(),
        "nearest": nearest[["distance", "measured"]].to_numpy().tolist(),
        "held_out": held_out[["position", "measured", "predicted"]].to_numpy()[::9].tolist(),
    }


def regressors():
    """Each with the kind of its input, and the further arguments of fit."""
    meat, X = inputs()
    fat, both = meat["fat"], meat[["fat", "protein"]]
    gappy = both.assign(fat=fat.mask(np.arange(45) % 7 == 1), protein=both["protein"].mask(fat > 40))
    mixed = sm.Combined([(sm.Fourier(3), slice(34)), ("gower", ["water", "site"], 0.5)])
    band = sm.Saturated(sm.Band(900, 1000, sm.Derivative(window=5)), n_landmarks=20)
    relative = cc.KernelRegressor(sm.PCA(3), bandwidth=cc.Quantiles([0.2, 0.5]), loss="relative")
    two_metrics = cc.LocalLinearRegressor(sm.PLS(3), sm.Derivative(2, scatter="detrend"))
    uneven = {"sample_weight": np.arange(45) % 4, "groups": np.arange(45) // 2}
    noise = np.random.default_rng(1).normal(size=713)
    return [
        ("auto", cc.AutoCurveRegressor(), "curves", {"y": meat["protein"]}),
        ("auto-undiagnosed", cc.AutoCurveRegressor(), "short", {"y": fat}),
        ("auto-gaps", cc.AutoCurveRegressor(), "short", {"y": gappy}),
        ("auto-mean", cc.AutoCurveRegressor(), "short", {"y": noise[:45]}),
        ("auto-many", cc.AutoCurveRegressor(), "many", {"y": X["many"].prod(axis=1) + noise / 20}),
        ("kernel", relative, "curves", {"y": both}),
        ("kernel-local-k", cc.KernelRegressor(sm.Shift(scatter="msc"), local_k=True), "curves", {"y": fat}),
        ("kernel-precomputed", cc.KernelRegressor("precomputed", n_neighbors=5), "distances", {"y": fat}),
        ("kernel-censored", cc.KernelRegressor(), "short", {"y": fat, "censored": np.arange(45) % 5 == 0}),
        ("kernel-gaps", cc.KernelRegressor(n_neighbors=4), "short", {"y": gappy}),
        ("local-linear", two_metrics, "curves", {"y": fat}),
        ("local-linear-mixed", cc.LocalLinearRegressor(mixed, rank="auto"), "table", {"y": fat}),
        ("local-linear-groups", cc.LocalLinearRegressor(), "short", {"y": fat, **uneven}),
        ("distance", cc.DistanceRegressor(band), "curves", {"y": both}),
        ("distance-gram", cc.DistanceRegressor("manhattan", rank=4), "curves", {"y": fat}),
        ("functional-linear", cc.FunctionalLinearRegressor(), "curves", {"y": fat}),
        ("distribution", cc.DistributionRegressor("mode", semimetric="euclidean"), "curves", {"y": fat}),
    ]


def forecasters():
    sea = cc.read_series(EXAMPLES / "elnino.csv")[:120]
    yield "kernel-forecaster", cc.KernelForecaster(None, cc.KernelRegressor(), "box-cox", 1), sea

    hours = pd.date_range("2024-03-20", periods=339, freq="h", tz="Europe/Paris")
    heat = np.cos(np.arange(339) / 7)
    load = np.append((5 + heat + np.sin(hours.hour / 4))[:-3], [np.nan] * 3)
    meters = pd.concat(
        pd.DataFrame({"unique_id": name, "ds": hours, "y": load * size, "heat": heat})
        for name, size in (("a", 1), ("b", 3))
    )
    yield "auto-forecaster", cc.AutoForecaster(covariates=["heat"]), meters

    random, shops = np.random.default_rng(0), []
    for name, length in (("north", 90), ("south", 70), ("new", 30)):
        days = pd.date_range(end="2024-06-30", periods=length)
        day = random.choice(["open", "closed", "sale"], length, p=[0.7, 0.1, 0.2])
        sales = 50 + 10 * (days.day_of_week > 4) + 30 * (day == "sale") - 40 * (day == "closed")
        sales = np.append((sales + random.normal(0, 3, length))[:-3], [np.nan] * 3)
        shops.append(pd.DataFrame({"unique_id": name, "ds": days, "y": sales, "day": day}).drop(index=11))
    yield "auto-forecaster-text", cc.AutoForecaster(covariates=["day"]), pd.concat(shops)

    glitch = sea.assign(y=sea["y"].mask(sea.index == 50, -999), remark=[f"reading {n}" for n in sea.index])
    yield "auto-forecaster-holidays", cc.AutoForecaster(holidays="US"), glitch


def fitted_models():
    X = inputs()[1]
    for name, model, kind, arguments in regressors():
        model.fit(X[kind][:-N_NEW], **{key: values[:-N_NEW] for key, values in arguments.items()})
        # In format 1, a model's file differed after it had been asked for diagnostics.
        if name == "auto":
            model.suspects()
        if name in ("auto-gaps", "kernel-gaps"):
            model.diagnose(X[kind])
        yield name, model, kind
    for name, model, data in forecasters():
        yield name, model.fit(data), "series"


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    expected = {}
    for name, model, kind in fitted_models():
        path = folder / f"{name}.model"
        if not path.exists():
            cc.save(model, path)
        expected[name] = {"kind": kind, "answers": answers(cc.load(path), kind)}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
