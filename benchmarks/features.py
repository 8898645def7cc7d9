"""Time, growth and memory of every feature, on a small input, a usual one and ten times that.

python benchmarks/features.py [--only TEXT]

Times are CPU seconds on one thread.
The yardstick is the one matrix product that gives all distances among the same curves, or a named peer.
"""

import argparse
import os
import pickle
import subprocess
import sys
import tempfile
import tracemalloc
import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from measure import print_table, seconds
from simulated import meters, spectra
from threadpoolctl import threadpool_limits

import curvecast as cc
from curvecast import report
from curvecast import semimetrics as sm

Work, Timer = Callable[[], object], Callable[[], float]
CURVES, POINTS, SERIES = (100, 1000, 10_000), 150, (1, 10, 100)
FEW_SERIES = (1, 2, 20)  # beside MSTL, which is slow
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], capture_output=True, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


class Feature(NamedTuple):
    name: str
    prepare: Callable[[int], tuple[Work, Timer]]  # for a size: our work, and a timer of the yardstick
    yardstick: str = "product"
    sizes: tuple[int, ...] = CURVES


def data(n: int) -> tuple[np.ndarray, np.ndarray]:
    return spectra(n, POINTS, seed=7)


def timer(work: Work, repeats: int = 3) -> Timer:
    return partial(seconds, work, repeats)


def product(X: np.ndarray) -> Timer:
    other = X.T.copy()
    return timer(lambda: [(tile @ other).shape for tile in np.array_split(X, 1 + len(X) // 500)], 2)


def fitting(model: Any, n: int) -> tuple[Work, Timer]:
    X, y = data(n)
    return lambda: model.fit(X, y), product(X)


def using(model: Any, method: str, n: int) -> tuple[Work, Timer]:
    X, y = data(2 * n)
    model.fit(X[:n], y[:n]).summary()
    return lambda: getattr(model, method)(X[n:]), product(X[:n])


def classifying(n: int) -> tuple[Work, Timer]:
    X, y = data(n)
    classes = np.digitize(y, np.quantile(y, [1 / 3, 2 / 3]))
    return lambda: cc.KernelClassifier().fit(X, classes).predict_set(X), product(X)


def regression() -> Iterator[Feature]:
    combined = sm.Combined([(sm.Derivative(), slice(140)), ("gower", slice(140, None))])
    savitzky_golay = sm.Derivative(window=11)
    for semimetric in [
        *(name for name in sm.NAMED if name not in ("precomputed", "band")),
        savitzky_golay,
        sm.L2("snv"),
        combined,
    ]:
        name = "Combined" if semimetric is combined else semimetric
        yield Feature(f"kernel mean, `{name}`", partial(fitting, cc.KernelRegressor(semimetric)))
    for model in [
        cc.KernelRegressor(bandwidth="auto"),
        cc.KernelRegressor(kernel="gaussian"),
        cc.KernelRegressor(loss="relative"),
        cc.KernelRegressor(local_k=True),
        cc.KernelRegressor(selector="bootstrap"),
        cc.KernelRegressor(selector="mixed"),
        cc.LocalLinearRegressor(),
        cc.LocalLinearRegressor(bandwidth="auto"),
        cc.LocalLinearRegressor(rank="auto"),
        cc.LocalLinearRegressor("manhattan"),
        cc.DistanceRegressor(),
        cc.DistanceRegressor(rank="auto"),
        cc.FunctionalLinearRegressor(),
        cc.DistributionRegressor(),
        cc.DistributionRegressor("mode"),
        cc.PLSRegressor(),
    ]:
        yield Feature(f"`{model}`", partial(fitting, model))
    yield Feature("`KernelClassifier()`, and `predict_set`", classifying)
    for model in cc.DistanceRegressor("gower"), cc.LocalLinearRegressor(selector="mixed"):
        yield Feature(f"`{model}`, on a fifth of the rows", partial(fitting, model), sizes=(20, 200, 2000))
    for method in ("predict", "predict_interval", "diagnose", "nearest"):
        yield Feature(f"kernel `{method}`", partial(using, cc.KernelRegressor(), method))
    yield Feature("`predict_quantiles`", partial(using, cc.DistributionRegressor(), "predict_quantiles"))


@cache
def mstl_seconds(n: int) -> float:
    from statsforecast.models import MSTL

    def forecast(panel: pd.DataFrame) -> None:
        for _, rows in panel.groupby("unique_id"):
            MSTL([24, 168]).forecast(rows["y"].to_numpy(), 24, level=[80, 95])

    forecast(meters(1))  # warms up
    return seconds(partial(forecast, meters(n)), 1)


def forecasting() -> Iterator[Feature]:
    def prepare(forecaster: Any, n: int) -> tuple[Work, Timer]:
        panel = meters(n)
        return lambda: forecaster.fit(panel).predict(24), partial(mstl_seconds, n)

    def prepare_backtest(n: int) -> tuple[Work, Timer]:
        panel = meters(n)
        return lambda: cc.backtest(cc.AutoForecaster(), panel, 24, 3), partial(mstl_seconds, n)

    local = cc.KernelForecaster(regressor=cc.LocalLinearRegressor())
    for forecaster in (
        cc.AutoForecaster(),
        cc.KernelForecaster(),
        local,
        cc.KernelForecaster(transform="box-cox"),
    ):
        yield Feature(f"`{forecaster}`", partial(prepare, forecaster), "MSTL", FEW_SERIES)
    yield Feature("`backtest`, 3 origins", prepare_backtest, "one MSTL", FEW_SERIES)


def curves_file(folder: Path, n: int) -> Path:
    X, y = data(n)
    path = folder / f"curves{n}.csv"
    pd.DataFrame(X, columns=np.arange(POINTS) + 900).assign(y=y).to_csv(
        path, index=False, float_format="%.6f"
    )
    return path


def series_file(folder: Path, n: int) -> Path:
    path = folder / f"series{n}.csv"
    meters(n).to_csv(path, index=False, float_format="%.4f")
    return path


def files(folder: Path) -> Iterator[Feature]:
    def curves(n: int) -> tuple[Work, Timer]:
        path = curves_file(folder, n)
        return partial(cc.read_curves, path), timer(partial(pd.read_csv, path))

    def series(n: int) -> tuple[Work, Timer]:
        path = series_file(folder, n)
        return partial(cc.read_series, path), timer(partial(pd.read_csv, path, parse_dates=["ds"]))

    def round_trip(n: int) -> tuple[Work, Timer]:
        model, path = cc.LocalLinearRegressor(n_neighbors=50, ridge=0.01).fit(*data(n)), folder / "model"
        return (
            lambda: (cc.save(model, path), cc.load(path)),
            timer(lambda: (path.write_bytes(pickle.dumps(model)), pickle.loads(path.read_bytes()))),
        )

    def page(n: int) -> tuple[Work, Timer]:
        X, y = data(n)
        return partial(report.regression_page, cc.KernelRegressor().fit(X, y), X), product(X)

    def forecast_page(n: int) -> tuple[Work, Timer]:
        panel = meters(n)
        forecaster = cc.AutoForecaster().fit(panel)
        return partial(report.forecast_page, forecaster, forecaster.forecast(24)), partial(mstl_seconds, n)

    yield Feature("`read_curves`", curves, "`read_csv`")
    yield Feature("`read_series`", series, "`read_csv`", SERIES)
    yield Feature("`save` and `load`", round_trip, "pickle")
    yield Feature("`regression_page`", page)
    yield Feature("`forecast_page`", forecast_page, "MSTL", FEW_SERIES)


def row(feature: Feature) -> list:
    times = []
    for size in feature.sizes:
        work, yardstick = feature.prepare(size)
        first = seconds(work, 1)
        times.append(first if first > 0.5 and times else seconds(work, 2))
        if size == feature.sizes[1]:  # tracing slows Python down, so it gets a run of its own
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
    ratio = times[-1] / yardstick()
    return [feature.name, *times, times[2] / times[1], peak, ratio, feature.yardstick]


def command(*words: object, **variables: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run, start-up included."""
    # Through a small parent, because a child's peak memory starts at its parent's.
    run = [sys.executable, "-c", LAUNCHER, sys.executable, "-m", "curvecast", *map(str, words)]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"} | variables
    used, kilobytes = subprocess.run(run, capture_output=True, check=True, env=environment).stdout.split()
    return float(used), float(kilobytes) / 1e3


def commands(folder: Path) -> Iterator[list]:
    def runs(n: int, n_series: int) -> dict[str, tuple[float, float]]:
        curves, series, model = curves_file(folder, n), series_file(folder, n_series), folder / "model"
        return {
            "--help": command("--help"),
            "fit": command("fit", curves, "-t", "y", "-o", model),
            "predict": command("predict", model, curves),
            "fit --model kernel": command("fit", curves, "-t", "y", "--model", "kernel"),
            "fit --model kernel --report": command(
                "fit", curves, "-t", "y", "--model", "kernel", "--report", folder / "page.html"
            ),
            "forecast": command("forecast", series, "--horizon", 24),
            "backtest": command("backtest", series, "--horizon", 24),
        }

    small, usual, large = map(runs, CURVES, SERIES)
    for name in small:
        yield [
            f"`{name}`",
            small[name][0],
            usual[name][0],
            large[name][0],
            large[name][0] / usual[name][0],
            large[name][1],
        ]


def first_runs(folder: Path) -> Iterator[list]:
    examples = Path(__file__).parents[1] / "examples"
    fit = ["fit", examples / "tecator.csv", "--target", "fat"]
    for name, words in {
        "`fit`": fit,
        "`fit --model local-linear`": [*fit, "--model", "local-linear"],
        "`forecast`": ["forecast", examples / "elnino.csv", "--horizon", 12],
    }.items():
        with tempfile.TemporaryDirectory(dir=folder) as empty:
            first, second = (command(*words, NUMBA_CACHE_DIR=empty)[0] for _ in range(2))
        yield [name, first, second]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="", help="features whose name holds this text; or 'commands', or 'first runs'"
    )
    only = parser.parse_args().only
    warnings.simplefilter("ignore")
    header = ["small, s", "usual, s", "large, s", "growth"]
    with tempfile.TemporaryDirectory() as name, threadpool_limits(1):
        folder = Path(name)
        if only in "commands":
            print_table(["command", *header, "peak MB, large"], commands(folder))
        if only in "first runs":
            print_table(
                ["command, on the README's example", "first run, s", "second run, s"], first_runs(folder)
            )
        features = [each for each in (*regression(), *forecasting(), *files(folder)) if only in each.name]
        if features:
            columns = ["feature", *header, "peak MB, usual", "large / yardstick", "yardstick"]
            print_table(columns, map(row, features))


if __name__ == "__main__":
    main()
