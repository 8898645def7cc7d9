"""The automatic models beside tuned PLS: on random folds, on shifted data, and on classes.

python benchmarks/regression_accuracy.py --data DIR [--only folds|shifts|classes ...]

DIR/spectra holds a NAME.csv.gz for each data set; docs/benchmarks.md gives their origins and their layout.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from measure import print_table
from scipy.stats import gmean
from tuned_pls import fold_numbers, tuned_pls

import curvecast as cc

CORN = ["moisture", "oil", "protein", "starch"]
TARGETS = {
    "tecator": ["fat", "water", "protein"],
    "soil": ["Nt", "Ciso", "CEC"],
    "gasoline": ["octane"],
    "corn_m5": CORN,
    "corn_mp5": CORN,
    "wheat_kernels": ["protein"],
    "cassava_tbc": ["tbc"],
    "forages": ["dm", "ndf"],
    "fishoil_raman": ["iodine"],
    "peach": ["brix"],
    "challenge2021": ["y"],
}


class Task(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    samples: np.ndarray
    trains: np.ndarray  # by the data set's conventional split

    @classmethod
    def read(cls, data: Path, name: str, target: str, low: float = -np.inf, high: float = np.inf) -> "Task":
        table = pd.read_csv(data / "spectra" / f"{name}.csv.gz").dropna(subset=target)
        grid = pd.to_numeric(table.columns, errors="coerce")
        curves, trains = table.loc[:, (low <= grid) & (grid <= high)], table.get("split") == "train"
        return cls(
            curves.to_numpy(), table[target].to_numpy(), table["sample"].to_numpy(), np.asarray(trains)
        )

    def by_pls(self, trains: np.ndarray) -> np.ndarray:
        return tuned_pls(self.X[trains], self.y[trains], self.X[~trains], self.samples[trains])

    def errors(self, trains: np.ndarray) -> pd.DataFrame:
        """For each test row, the squared errors, the one that the model stated, and whether its interval covers."""
        training, X, y = (self.X[trains], self.y[trains]), self.X[~trains], self.y[~trains]
        ours, pls = (
            model.fit(*training, groups=self.samples[trains])
            for model in (cc.AutoCurveRegressor(), cc.PLSRegressor())
        )
        predictions = {"ours": ours.predict(X), "our PLS": pls.predict(X), "PLS": self.by_pls(trains)}
        low, high = ours.predict_interval(X, 90).T
        errors = pd.DataFrame({name: (values - y) ** 2 for name, values in predictions.items()})
        return errors.assign(stated=ours.summary()["rmse"].item() ** 2, covered=(low <= y) & (y <= high))


def in_folds(task: Task) -> list[float]:
    folds = fold_numbers(task.samples, 4, seed=7)
    means = pd.concat([task.errors(folds != fold) for fold in range(4)]).mean()
    ours, our_pls, pls, stated = np.sqrt(means[["ours", "our PLS", "PLS", "stated"]])
    return [ours, pls, ours / pls, our_pls / pls, stated / ours, 100 * means["covered"]]


def fold_rows(data: Path) -> Iterator[list]:
    by_data_set = []
    for name, targets in TARGETS.items():
        figures = [in_folds(Task.read(data, name, target)) for target in targets]
        yield from ([f"{name} {target}", *row] for target, row in zip(targets, figures, strict=True))
        by_data_set.append(gmean(figures))
    yield ["geometric mean, each data set once", "", "", *gmean(by_data_set)[2:]]


def shift_rows(data: Path) -> Iterator[list]:
    wheat = Task.read(data, "wheat_kernels", "protein")
    tasks = {
        "wheat kernels stored two months longer": wheat,
        "wheat kernels with the most protein, a fifth": wheat._replace(
            trains=wheat.y <= np.quantile(wheat.y, 0.8)
        ),
        "cassava of the last year": Task.read(data, "cassava_tbc", "tbc"),
        "a fermentation, from mixtures; 950 to 1500": Task.read(
            data, "fermentation_mir", "glucose", 950, 1500
        ),
    }
    for name, task in tasks.items():
        ours, pls = np.sqrt(task.errors(task.trains)[["ours", "PLS"]].mean())
        yield [name, ours, pls, ours / pls]


def class_rows(data: Path) -> Iterator[list]:
    for name, target in (("grapes", "variety"), ("forages", "typ")):
        task = Task.read(data, name, target)
        task = task._replace(y=task.y.astype(str))
        folds = fold_numbers(task.samples, 4, seed=7)
        for how, splits in (
            ("its split", [task.trains]),
            ("four folds", [folds != fold for fold in range(4)]),
        ):
            wrong = []
            for trains in splits:
                model = cc.AutoCurveClassifier().fit(task.X[trains], task.y[trains])
                wrong.append(
                    np.array([model.predict(task.X[~trains]), task.by_pls(trains)]) != task.y[~trains]
                )
            every = np.hstack(wrong)
            yield [f"{name}, {how}", every.shape[1], *every.sum(axis=1).tolist()]


TABLES = {
    "folds": (
        [
            "task",
            "our RMSE",
            "PLS",
            "ours / PLS",
            "`PLSRegressor` / PLS",
            "stated / test RMSE",
            "90% interval covers, %",
        ],
        fold_rows,
    ),
    "shifts": (["predicted", "our RMSE", "PLS", "ours / PLS"], shift_rows),
    "classes": (["data", "test samples", "our errors", "PLS-DA's"], class_rows),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    for name in arguments.only:
        header, rows = TABLES[name]
        print_table(header, rows(arguments.data))


if __name__ == "__main__":
    main()
