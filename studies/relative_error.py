"""Relative-error regression (Chikr Elmezouar et al., 2023): a functional GARCH simulation, and sunspots."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from common import (
    Options,
    draw_means,
    panels,
    print_table,
    read_data,
    run,
    save_figure,
    summarised,
)

import curvecast as cc
from curvecast.semimetrics import PCA

N_TRAIN, N_TEST, NOISE = 200, 200, 0.5
QUANTILES = cc.Quantiles([1 / 15, 1 / 10, 1 / 5, 1 / 2])
SELECTORS = {"leave-one-out": "loo", "bootstrap": "bootstrap", "mixed": "mixed"}
MODELS = {
    "classical, h": {"loss": "squared", "bandwidth": "auto"},
    "classical, k": {"loss": "squared", "n_neighbors": "auto"},
    "relative, h": {"loss": "relative", "bandwidth": "auto"},
    "relative, k": {"loss": "relative", "n_neighbors": "auto"},
}
Rows = tuple[np.ndarray, np.ndarray, np.ndarray]  # curves, responses, and responses without noise


def draw(seed: int, n_train: int = N_TRAIN) -> tuple[Rows, Rows]:
    """Training rows and the test rows that follow them, without those whose response is not positive."""
    random = np.random.RandomState(seed)
    X = cc.simulate_garch(n_train + N_TEST, random_state=random).curves
    truth = 4 * np.trapezoid(X**2 / (1 + X**2), np.linspace(0, np.pi, X.shape[1]))
    y = truth + random.normal(0, NOISE, len(X))
    is_early = np.arange(len(X)) < n_train
    train, test = ((X[rows], y[rows], truth[rows]) for rows in (is_early & (y > 0), ~is_early & (y > 0)))
    return train, test


def regressor(loss: str = "relative", **settings: Any) -> cc.KernelRegressor:
    return cc.KernelRegressor(PCA(3), loss=loss, **settings)


def selector_errors(seed: int) -> pd.DataFrame:
    (X, y, _), (new_X, new_y, _) = draw(seed)
    rows = []
    for name, selector in SELECTORS.items():
        model = regressor(bandwidth=QUANTILES, selector=selector, random_state=seed).fit(X, y)
        chosen = np.argmax(model.cv_results_["bandwidth"] == model.bandwidth_)
        new = cc.relative_squared_error(new_y, model.predict(new_X))
        rows.append([name, model.cv_results_["loo_score"][chosen], new, 1 - len(y) / N_TRAIN])
    table = pd.DataFrame(rows, columns=["selector", "left-out", "new", "dropped"])
    gains = table["new"][0] - table["new"]
    return table.assign(better=gains > 0, worse=gains < 0)


def selectors(options: Options) -> None:
    """Medians, because a response near 0 makes the RSE of its replication as large as it likes."""
    results = pd.concat(selector_errors(seed) for seed in range(options.repeats or 150))
    groups = results.groupby("selector", sort=False)
    columns = {
        "median left-out RSE": groups["left-out"].median().map("{:.2f}".format),
        "median RSE on new curves": groups["new"].median().map("{:.2f}".format),
        "beat leave-one-out there, %": (100 * groups["better"].mean()).map("{:.0f}".format),
        "lost to it, %": (100 * groups["worse"].mean()).map("{:.0f}".format),
    }
    print_table(f"Selectors ({results['dropped'].mean():.1%} of y ≤ 0)", pd.DataFrame(columns))


def sample_size(options: Options) -> None:
    results, error = [], "MAE against τ"
    for n, seed in product([50, 200, 800], range(options.repeats or 50)):
        (X, y, _), (new_X, _, truth) = draw(seed, n)
        for name, settings in MODELS.items():
            predicted = regressor(**settings).fit(X, y).predict(new_X)
            results.append({"n": n, "model": name, error: np.abs(predicted - truth).mean()})
    table = pd.DataFrame(results)
    print_table(f"Sample size: {error}", summarised(table, ["n", "model"])[error].unstack(sort=False))


def outliers(options: Options) -> None:
    results, factors = [], {"Responses multiplied by 10": 10, "Responses divided by 10": 0.1}
    for seed in range(options.repeats or 50):
        (X, y, _), (new_X, new_y, _) = draw(seed)
        order = np.random.default_rng(seed).permutation(len(y))
        for (kind, factor), share, name in product(factors.items(), [0, 2, 5, 10, 20], MODELS):
            spoilt = np.where(order < round(share / 100 * len(y)), factor * y, y)
            error = np.abs(regressor(**MODELS[name]).fit(X, spoilt).predict(new_X) - new_y).mean()
            results.append({"kind": kind, "outliers, %": share, "model": name, "MAE": error})
    figure, axes = panels(*factors)
    axes[1].sharey(axes[0])
    for ax, (kind, table) in zip(axes, pd.DataFrame(results).groupby("kind", sort=False), strict=True):
        means = summarised(table.drop(columns="kind"), ["outliers, %", "model"])
        print_table(f"{kind}: MAE", means["MAE"].unstack(sort=False))
        draw_means(ax, table, "outliers, %", "MAE", "model")
    save_figure(options, figure, "outliers")


def sunspots(options: Options) -> None:
    if (series := read_data(options, "sunspots.csv")) is None:
        return
    years = series.loc[:"2021"].to_numpy().reshape(-1, 12)
    counts = pd.DataFrame([cc.mad_outliers(years[1:]).sum(axis=0)], ["outliers"], range(1, 13))
    print_table("Sunspots: outliers by month", counts.rename_axis("month"))
    results = []
    for year in range(len(years))[-(options.repeats or 100) :]:
        X, y, latest, actual = years[: year - 1], years[1:year], years[[year - 1]], years[year]
        positive = np.where(y > 0, y, np.nan)
        forecasts = {
            "classical": regressor("squared", bandwidth="auto").fit(X, y).predict(latest),
            "relative, zeros left out": regressor(bandwidth="auto").fit(X, positive).predict(latest),
            "relative, shift=1": regressor(bandwidth="auto", shift=1).fit(X, y).predict(latest),
            "the year before": latest,
        }
        results += [
            {
                "method": name,
                "RSE": cc.relative_squared_error(actual[actual > 0], predicted[actual > 0]),
                "MAE": np.abs(predicted - actual).mean(),
                "MSE": ((predicted - actual) ** 2).mean(),
                "bias": (predicted - actual).mean(),
            }
            for name, (predicted,) in forecasts.items()
        ]
    print_table("Sunspots: a year ahead", summarised(pd.DataFrame(results), ["method"]))


if __name__ == "__main__":
    run(
        __doc__,
        {"selectors": selectors, "sample-size": sample_size, "outliers": outliers, "sunspots": sunspots},
    )
