"""Save a small model of each kind in the current format, with what it answers.

Run it once for each new format version: python tests/saved_models/write.py. What exists stays as it is.
"""

import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import curvecast as cc
from curvecast import semimetrics as sm
from curvecast._state import SAVEABLE, stored_names
from curvecast.io.model_file import FORMAT_VERSION

EXAMPLES = Path(__file__).parents[2] / "examples"
N_NEW = 3  # the last rows of each input, which no model is fitted on


def inputs():
    all_meat = pd.read_csv(EXAMPLES / "tecator.csv", index_col="sample")
    meat = all_meat[:45]
    curves = meat.iloc[:, 3::3]
    return meat, {
        "curves": curves,
        "whole": all_meat.iloc[:163, 3:],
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
    if model.kind == "classifier":
        return {
            "probabilities": model.predict_proba(new).tolist(),
            "set": model.predict_set(new).tolist(),
            "confusion": model.confusion().to_numpy().tolist(),
        }
    nearest, held_out = model.nearest(new, 2), model.held_out()
    return {
        "predict": model.predict(new).tolist(),
        "interval": model.predict_interval(new).tolist(),
        "novelty": model.diagnose(new if kind == "table" else new * 3)["novelty"].tolist(),
        "rmse": model.summary()["rmse"].tolist(),
        "nearest": nearest[["distance", "measured"]].to_numpy().tolist(),
        "held_out": held_out[["position", "measured", "predicted"]].to_numpy()[::9].tolist(),
    }


def curve_models():
    """Each with the kind of its input, and the further arguments of fit."""
    meat, X = inputs()
    fat, both = meat["fat"], meat[["fat", "protein"]]
    gappy = both.assign(fat=fat.mask(np.arange(45) % 7 == 1), protein=both["protein"].mask(fat > 40))
    mixed = sm.Combined([(sm.Fourier(3), slice(34)), ("gower", ["water", "site"], 0.5)])
    band = sm.Saturated(sm.Band(900, 1000, sm.Derivative(window=5)), n_landmarks=20)
    relative = cc.KernelRegressor(sm.PCA(3), bandwidth=cc.Quantiles([0.2, 0.5]), loss="relative")
    two_metrics = cc.LocalLinearRegressor(sm.PLS(3), sm.Derivative(2, scatter="detrend"))
    uneven = {"sample_weight": np.arange(45) % 4, "groups": np.arange(45) // 2}
    grade = pd.cut(fat, [0, 10, 25, 99], labels=["lean", "medium", "fat"]).astype(str)
    all_fat = pd.read_csv(EXAMPLES / "tecator.csv", index_col="sample")["fat"][:163]
    noise = np.random.default_rng(1).normal(size=713)
    return [
        ("auto", cc.AutoCurveRegressor(), "curves", {"y": meat["protein"]}),
        ("auto-whole", cc.AutoCurveRegressor(), "whole", {"y": all_fat}),
        ("auto-set-aside", cc.AutoCurveRegressor([(900, 1040)]), "curves", {"y": fat.replace(8.4, -999)}),
        ("auto-classifier", cc.AutoCurveClassifier(), "short", {"y": grade}),
        ("kernel-classifier", cc.KernelClassifier(sm.Relevance()), "curves", {"y": grade}),
        ("pls", cc.PLSRegressor(), "curves", {"y": fat, "groups": np.arange(45) // 9}),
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
    for name, model, kind, arguments in curve_models():
        model.fit(X[kind][:-N_NEW], **{key: values[:-N_NEW] for key, values in arguments.items()})
        yield name, model, kind
    meat, curves = inputs()[0][:-N_NEW], X["short"][:-N_NEW]
    first = cc.AutoCurveRegressor().fit(curves[:30], meat["fat"][:30])
    moved = cc.transfer(first, curves[:8], 1.02 * curves[:8] + 0.01)
    yield "transferred-and-updated", cc.update(moved, 1.02 * curves[30:] + 0.01, meat["fat"][30:]), "short"
    yield "auto-from-format-1", cc.load(Path(__file__).parent / "format-1/auto-undiagnosed.model"), "short"
    for name, model, data in forecasters():
        yield name, model.fit(data), "series"


def fields():
    """The format: each saveable class's tag, and the names that it stores."""
    for name in cc.__all__:
        getattr(cc, name)  # a class registers when it is imported
    own = {tag: cls for tag, cls in SAVEABLE.items() if cls.__module__.startswith("curvecast.")}
    return {tag: stored_names(own[tag]) for tag in sorted(own)}


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    folder = Path(__file__).parent / f"format-{FORMAT_VERSION}"
    folder.mkdir(exist_ok=True)
    expected_file, fields_file = folder / "expected.json", folder / "fields.json"
    expected = json.loads(expected_file.read_text()) if expected_file.exists() else {}
    for name, model, kind in fitted_models():
        if name not in expected:
            cc.save(model, folder / f"{name}.model")
            expected[name] = {"kind": kind, "answers": answers(model, kind)}
    expected_file.write_text(json.dumps(expected) + "\n")
    released = json.loads(fields_file.read_text()) if fields_file.exists() else {}
    fields_file.write_text(json.dumps(fields() | released, indent=1) + "\n")
