"""Box-Cox and Yeo-Johnson transforms for functional time series: monthly temperatures, a year ahead."""

import numpy as np
import pandas as pd
from common import EXAMPLES, Options, print_table, read_data, run, with_error

import curvecast as cc
from curvecast.semimetrics import L2, PCA, Derivative

YEARS_OF_HISTORY = 24  # as in the paper
EXPONENTS = np.linspace(-3, 3, 25)
SEMIMETRICS = {"L2": L2(), "PCA(3)": PCA(3), "second derivative": Derivative(2)}
METHODS = {
    "none": {},
    "Box-Cox": {"transform": "box-cox"},
    "Yeo-Johnson on differences": {"transform": "yeo-johnson", "difference": 1},
}


def yearly_errors(
    forecasters: dict[str, cc.KernelForecaster], series: pd.Series, n_years: int
) -> pd.DataFrame:
    """The MSE of each forecaster (a column) in each of the last years (a row)."""
    rows = cc.backtest(
        forecasters, series, 12, n_years, level=None, max_history=12 * YEARS_OF_HISTORY
    ).forecasts
    squared = (rows["forecast"] - rows["y"]) ** 2
    return squared.groupby([rows["ds"].dt.year, rows["method"]]).mean().unstack()


def under_each_rule(series: pd.Series, semimetric: object, method: dict, n_years: int) -> dict[str, str]:
    def forecaster(**settings: float) -> cc.KernelForecaster:
        return cc.KernelForecaster(12, cc.KernelRegressor(semimetric), clean=False, **method, **settings)

    default = yearly_errors({"default": forecaster()}, series, n_years)["default"]
    hindsight = carried = default
    if method:
        fixed = {f"{exponent:g}": forecaster(lmbda=exponent) for exponent in EXPONENTS}
        errors = yearly_errors(fixed, series, n_years + 1)
        hindsight, best = errors.min(axis=1).iloc[1:], errors.idxmin(axis=1)
        carried = pd.Series([errors.loc[year, best[year - 1]] for year in hindsight.index])
    return {
        "last year, with hindsight": f"{hindsight.iloc[-1]:.2f}",
        "all years, with hindsight": with_error(hindsight),
        "λ from the year before": with_error(carried),
        "default λ": with_error(default),
    }


def compare(options: Options, name: str, series: pd.Series) -> None:
    n_years, last_year = options.repeats or 10, series.index[-1].year
    rows = {
        (distance, transform): under_each_rule(series, semimetric, method, n_years)
        for distance, semimetric in SEMIMETRICS.items()
        for transform, method in METHODS.items()
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["semi-metric", "transform"])
    print_table(f"{name}, {last_year - n_years + 1}-{last_year}: MSE", table)


def tunisia(options: Options) -> None:
    if (series := read_data(options, "tunisia_temperature.csv")) is not None:
        compare(options, "Tunisia", series[:"2015"])


def el_nino(options: Options) -> None:
    compare(options, "El Niño", cc.read_series(EXAMPLES / "elnino.csv").set_index("ds")["y"])


if __name__ == "__main__":
    run(__doc__, {"tunisia": tunisia, "el-nino": el_nino})
