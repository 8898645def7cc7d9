"""AutoCurveRegressor beside tuned PLS and tuned SVR, on the conventional splits and on repeated ones.

python benchmarks/regression_accuracy.py --data DIR [--splits 20]

DIR holds soil.csv.gz and gasoline.csv; docs/benchmarks.md names their origins.
"""

import argparse
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import print_table
from scipy.signal import savgol_filter
from sklearn.compose import TransformedTargetRegressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, GroupKFold, GroupShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale
from sklearn.svm import SVR

from curvecast import AutoCurveRegressor


class Task(NamedTuple):
    name: str
    X: np.ndarray
    y: np.ndarray
    trains: np.ndarray


def tasks(data: Path) -> Iterator[Task]:
    meat = pd.read_csv(Path(__file__).parents[1] / "examples" / "tecator.csv")
    for name in ("fat", "water", "protein"):
        yield Task(
            f"Tecator {name}", meat.iloc[:, 4:].to_numpy(), meat[name].to_numpy(), np.arange(215) < 160
        )
    for name in ("Nt", "Ciso", "CEC"):
        soil = pd.read_csv(data / "soil.csv.gz").dropna(subset=name)
        yield Task(
            f"soil {name}", soil.iloc[:, 4:].to_numpy(), soil[name].to_numpy(), soil["train"].to_numpy() == 1
        )
    fuel = pd.read_csv(data / "gasoline.csv")
    yield Task("gasoline", fuel.iloc[:, 1:].to_numpy(), fuel["octane"].to_numpy(), np.arange(1, 61) % 4 != 0)


def view(X: np.ndarray, snv: bool, order: int) -> np.ndarray:
    X = scale(X, axis=1) if snv else X
    return savgol_filter(X, 11, 2, deriv=order) if order else X


VIEWS = [
    FunctionTransformer(partial(view, snv=snv, order=order))
    for snv, order in ((False, 0), (False, 1), (False, 2), (True, 0), (True, 1))
]


def copies(X: np.ndarray) -> np.ndarray:
    return np.unique(X, axis=0, return_inverse=True)[1]


def tuned(steps: list, grid: dict, X: np.ndarray, y: np.ndarray) -> GridSearchCV:
    folds = GroupKFold(5, shuffle=True, random_state=0)
    pipeline = Pipeline([("view", VIEWS[0]), *steps])
    search = GridSearchCV(
        pipeline, {"view": VIEWS} | grid, scoring="neg_mean_squared_error", cv=folds, n_jobs=-1
    )
    return search.fit(X, y, groups=copies(X))


def pls(X: np.ndarray, y: np.ndarray) -> GridSearchCV:
    return tuned([("pls", PLSRegression(scale=False))], {"pls__n_components": range(1, 21)}, X, y)


def svr(X: np.ndarray, y: np.ndarray) -> GridSearchCV:
    model = TransformedTargetRegressor(SVR(epsilon=0.03), transformer=StandardScaler())
    grid = {"svr__regressor__C": [10, 100, 1000], "svr__regressor__gamma": [0.001, 0.01, 0.05]}
    return tuned([("pca", PCA(20, whiten=True, random_state=0)), ("svr", model)], grid, X, y)


def ours(X: np.ndarray, y: np.ndarray) -> AutoCurveRegressor:
    return AutoCurveRegressor().fit(X, y)


def run(task: Task, trains: np.ndarray, tests: np.ndarray) -> dict[str, float]:
    X, y, figures = task.X[tests], task.y[tests], {}
    for name, fit in (("PLS", pls), ("SVR", svr), ("ours", ours)):
        start = time.perf_counter()
        model = fit(task.X[trains], task.y[trains])
        figures[f"{name} seconds"] = time.perf_counter() - start
        figures[name] = float(np.sqrt(np.mean((model.predict(X) - y) ** 2)))
    low, high = model.predict_interval(X, 90).T
    figures["covered"] = 100 * np.mean((low <= y) & (y <= high))
    return figures | {
        "stated": model.summary()["rmse"].item(),
        "flagged": 100 * model.diagnose(X)["unusual"].mean(),
    }


def report(results: dict[str, dict[str, float]], extras: dict[str, str]) -> None:
    table = pd.DataFrame(results).T
    table["ratio"], table["faster"] = (
        table["ours"] / table["PLS"],
        table["PLS seconds"] / table["ours seconds"],
    )
    table["stated"] /= table["ours"]
    columns = {"ours": "our RMSE", "PLS": "PLS", "SVR": "SVR", "ratio": "ours / PLS"} | extras
    rows = [[name, *map(float, row)] for name, row in table[list(columns)].iterrows()]
    mean = ["geometric mean", "", "", "", float(np.exp(np.log(table["ratio"]).mean())), *[""] * len(extras)]
    print_table(["task", *columns.values()], [*rows, mean])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--splits", type=int, default=20)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    every = list(tasks(arguments.data))
    run(every[-1], every[-1].trains, ~every[-1].trains)  # starts the workers and loads the compiled code

    print("The conventional splits. Times are for all cores.\n")
    conventional = {task.name: run(task, task.trains, ~task.trains) for task in every}
    report(conventional, {"ours seconds": "our seconds", "faster": "times faster than the PLS search"})
    if not arguments.splits:
        return
    print(
        f"Means over {arguments.splits} random splits, a quarter held out, with identical spectra kept together.\n"
    )
    splitter, repeated = GroupShuffleSplit(arguments.splits, test_size=0.25, random_state=0), {}
    for task in every:
        runs = [run(task, *split) for split in splitter.split(task.X, groups=copies(task.X))]
        repeated[task.name] = pd.DataFrame(runs).mean().to_dict()
    report(
        repeated,
        {"stated": "stated / test RMSE", "covered": "90% interval covers, %", "flagged": "flagged, %"},
    )


if __name__ == "__main__":
    main()
