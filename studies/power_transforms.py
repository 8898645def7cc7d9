"""Box-Cox and Yeo-Johnson transforms for functional time series: monthly temperatures, a year ahead."""

import numpy as np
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
    with_error,
)

import curvecast as cc

YEARS = 25  # as in the paper: 24 to learn from, and one to forecast
TRANSFORMS = {"Box-Cox": "box-cox", "Yeo-Johnson": "yeo-johnson"}
DIFFERENCES = {"none": None, "lag 1": 1, "lag 12": "seasonal"}
CASE = ["difference", "transform"]
RULES = ["λ from the test year", "λ from the year before", "λ from rolling origins"]


def errors_by_lambda(window: pd.Series, transform: str, difference: int | str | None) -> pd.Series:
    """The MSE in the window's last year, for each λ. Its minimum is what the paper reports."""
    forecaster = cc.KernelForecaster(12, transform=transform, difference=difference, n_origins=1)
    results = forecaster.fit(window).lambda_results_
    return pd.Series(results["score"], results["lambda"])


def error_of(window: pd.Series, transform: str | None, difference: int | str | None) -> float:
    """The MSE in the window's last year, of a forecaster that has not seen it."""
    forecaster = cc.KernelForecaster(12, transform=transform, difference=difference).fit(window.iloc[:-12])
    return np.mean((forecaster.predict(12)["forecast"].to_numpy() - window.iloc[-12:].to_numpy()) ** 2)


def yearly_errors(windows: list[pd.Series], transform: str, difference: int | str | None) -> pd.DataFrame:
    """A row for each window but the first: the MSE with no transform, and under each rule for λ."""
    by_lambda = [errors_by_lambda(window, transform, difference) for window in windows]
    rows = []
    for window, now, before in zip(windows[1:], by_lambda[1:], by_lambda[:-1], strict=True):
        plain, carried = error_of(window, None, difference), now[before.idxmin()]
        carried = carried if np.isfinite(carried) else plain  # the forecast has no inverse at that λ
        rows.append([plain, now.min(), carried, error_of(window, transform, difference), now.idxmin()])
    return pd.DataFrame(rows, columns=["no transform", *RULES, "the test year's λ"])


def compare(options: Options, name: str, series: pd.Series, last_year: int, figure_name: str) -> None:
    years = range(last_year - (options.repeats or 20), last_year + 1)
    windows = [series.loc[str(year - YEARS + 1) : str(year)] for year in years]
    results = {
        (lag, label): yearly_errors(windows, transform, difference)
        for lag, difference in DIFFERENCES.items()
        for label, transform in TRANSFORMS.items()
    }
    table = pd.concat(results, names=[*CASE, "year"])
    groups = table.groupby(CASE, sort=False)
    print_table(f"{name}, {last_year}: MSE", groups.last().map("{:.2f}".format))
    plain = table["no transform"]
    changes = 100 * table[RULES].sub(plain, axis=0).div(groups["no transform"].transform("mean"), axis=0)
    print_table(
        f"{name}, {years[1]}-{last_year}: MSE with no transform, and its change in per cent",
        groups[["no transform"]].agg(with_error).join(summarised(changes, CASE, 1)),
    )
    changes["transform and difference"] = [f"{label}\n{lag}" for lag, label, _ in changes.index]
    points = changes.melt("transform and difference", var_name="rule", value_name="change in MSE, %")
    figure, (ax,) = panels(name, width=7.5)
    ax.axhline(0, color="grey", lw=1)
    draw_means(ax, points, "transform and difference", "change in MSE, %", "rule", joined=False)
    save_figure(options, figure, figure_name)


def tunisia(options: Options) -> None:
    if (series := read_data(options, "tunisia_temperature.csv")) is not None:
        compare(options, "Tunisia", series, 2015, "tunisia")


def el_nino(options: Options) -> None:
    series = cc.read_series(EXAMPLES / "elnino.csv").set_index("ds")["y"]
    compare(options, "El Niño", series, 2010, "el-nino")


if __name__ == "__main__":
    run(__doc__, {"tunisia": tunisia, "el-nino": el_nino})
