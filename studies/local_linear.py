"""Distance-based local linear regression (Boj, Delicado and Fortiana, 2010): meat spectra and air pollution."""

from typing import Any

import pandas as pd
from common import (
    EXAMPLES,
    Options,
    draw_means,
    panels,
    print_table,
    read_data,
    run,
    save_figure,
    summarised,
)
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import ShuffleSplit, cross_val_score

import curvecast as cc
from curvecast.semimetrics import L2, PCA, Derivative

SEMIMETRICS = {"L2": L2(), "Derivative(1)": Derivative(1), "Derivative(2)": Derivative(2), "PCA(5)": PCA(5)}


def local_models(semimetric: Any) -> dict[str, Any]:
    """Under L2, the second and third are both the Baíllo-Grané estimator."""
    return {
        "kernel mean": cc.KernelRegressor(semimetric),
        "local linear": cc.LocalLinearRegressor(semimetric, rank="auto"),
        "local linear, fit in L2": cc.LocalLinearRegressor(semimetric, L2(), rank="auto"),
        "local ridge": cc.LocalLinearRegressor(semimetric),
    }


def compare(options: Options, name: str, X: pd.DataFrame, y: pd.Series) -> None:
    """Every model is tuned inside the training rows of the same random splits."""
    splits = ShuffleSplit(options.repeats or 30, test_size=0.25, random_state=0)

    def errors(model: Any) -> pd.Series:
        scoring = "neg_root_mean_squared_error"
        return -pd.Series(cross_val_score(model, X, y, cv=splits, scoring=scoring, error_score="raise"))

    baselines = {"training mean": DummyRegressor(), "functional linear": cc.FunctionalLinearRegressor()}
    plain = pd.concat(pd.DataFrame({"model": key, "RMSE": errors(model)}) for key, model in baselines.items())
    local = pd.concat(
        pd.DataFrame({"semi-metric": label, "model": key, "RMSE": errors(model)})
        for label, semimetric in SEMIMETRICS.items()
        for key, model in local_models(semimetric).items()
    )
    print_table(f"{name}, {len(X)} curves: baselines", summarised(plain, ["model"]))
    print_table(f"{name}: RMSE", summarised(local, ["semi-metric", "model"])["RMSE"].unstack(sort=False))
    figure, (ax,) = panels(name)
    linear = plain.loc[plain["model"] == "functional linear", "RMSE"].mean()
    ax.axhline(linear, color="grey", ls="--", lw=1, label="functional linear")
    draw_means(ax, local, "semi-metric", "RMSE", "model", joined=False)
    save_figure(options, figure, name.lower())


def tecator(options: Options) -> None:
    meat = cc.read_curves(EXAMPLES / "tecator.csv")
    spectra = meat[cc.curve_columns(meat)]
    distinct = ~spectra.duplicated()  # a repeated spectrum would lie on both sides of a split
    compare(options, "Tecator", spectra[distinct], meat["fat"][distinct])


def poblenou(options: Options) -> None:
    if (series := read_data(options, "poblenou_nox.csv")) is None:
        return
    days = series.groupby([series.index.normalize(), series.index.hour]).first().unstack().dropna()
    next_peak = days.max(axis=1).shift(-1, freq="D").reindex(days.index).dropna()
    compare(options, "Poblenou", days.loc[next_peak.index], next_peak)


if __name__ == "__main__":
    run(__doc__, {"tecator": tecator, "poblenou": poblenou})
