"""Save a small model of each kind in the current format, with what it predicts.

Run it once for each new format version: python tests/saved_models/write.py. Earlier folders stay as they are.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import curvecast as cc
from curvecast import semimetrics as sm
from curvecast.io.models import FORMAT_VERSION

EXAMPLES = Path(__file__).parents[2] / "examples"


def inputs():
    meat = pd.read_csv(EXAMPLES / "tecator.csv", index_col="sample")[:45]
    curves = meat.iloc[:, 3::3]
    return meat, {
        "curves": curves,
        "table": curves.assign(water=meat["water"], site=["a", "b", "c"] * 15),
        "distances": sm.L2().fit(curves).distances(curves, curves[:42]),
    }


def answers(model, kind):
    """Everything that a model must still say after loading, as plain lists."""
    if kind == "series":
        return {
            "forecast": model.predict(3)
            .drop(columns=["ds", "unique_id"], errors="ignore")
            .to_numpy()
            .tolist()
        }
    new = inputs()[1][kind][42:]
    return {
        "predict": model.predict(new).tolist(),
        "interval": model.predict_interval(new).tolist(),
        "novelty": model.diagnose(new if kind == "table" else new * 3)["novelty"].tolist(),
        "rmse": model.summary()["rmse"].tolist(),
    }


def models():
    meat, X = inputs()
    fat, both = meat["fat"], meat[["fat", "protein"]]
    mixed = sm.Combined([(sm.Fourier(3), slice(34)), ("gower", ["water", "site"], 0.5)])
    band = sm.Saturated(sm.Band(900, 1000, sm.Derivative(window=5)), n_landmarks=20)
    for name, model, kind, y in [
        ("auto", cc.AutoCurveRegressor(), "curves", meat["protein"]),
        (
            "kernel",
            cc.KernelRegressor(sm.PCA(3), bandwidth=cc.Quantiles([0.2, 0.5]), loss="relative"),
            "curves",
            both,
        ),
        ("kernel-local-k", cc.KernelRegressor(sm.Shift(scatter="msc"), local_k=True), "curves", fat),
        ("kernel-precomputed", cc.KernelRegressor("precomputed", n_neighbors=5), "distances", fat),
        (
            "local-linear",
            cc.LocalLinearRegressor(sm.PLS(3), sm.Derivative(2, scatter="detrend")),
            "curves",
            fat,
        ),
        ("local-linear-mixed", cc.LocalLinearRegressor(mixed, rank="auto"), "table", fat),
        ("distance", cc.DistanceRegressor(band), "curves", both),
        ("distance-gram", cc.DistanceRegressor("manhattan", rank=4), "curves", fat),
        ("functional-linear", cc.FunctionalLinearRegressor(), "curves", fat),
        ("distribution", cc.DistributionRegressor("mode", semimetric="euclidean"), "curves", fat),
    ]:
        yield name, model.fit(X[kind][:42], y[:42]), kind

    sea = cc.read_series(EXAMPLES / "elnino.csv")[:120]
    yield (
        "kernel-forecaster",
        cc.KernelForecaster(None, cc.KernelRegressor(), "box-cox", 1).fit(sea),
        "series",
    )
    hours = pd.date_range("2024-03-20", periods=339, freq="h", tz="Europe/Paris")
    heat = np.cos(np.arange(339) / 7)
    load = np.append((5 + heat + np.sin(hours.hour / 4))[:-3], [np.nan] * 3)
    panel = pd.concat(
        pd.DataFrame({"unique_id": name, "ds": hours, "y": load * size, "heat": heat})
        for name, size in (("a", 1), ("b", 3))
    )
    yield "auto-forecaster", cc.AutoForecaster(covariates=["heat"]).fit(panel), "series"


if __name__ == "__main__":
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir()
    expected = {}
    for name, model, kind in models():
        if name == "auto":  # saved after its diagnostics, as the command line does; the others before
            model.suspects()
        cc.save(model, folder / f"{name}.model")
        expected[name] = {"kind": kind, "answers": answers(model, kind)}
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")
