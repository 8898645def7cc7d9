"""What transfer, update and select_samples gain, and how often validate is right.

python benchmarks/lab.py --data DIR [--only transfer|update|select|validate|speed ...]

DIR/spectra is as for regression_accuracy.py.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path

import numpy as np
from measure import print_table
from regression_accuracy import CORN, Task
from scipy.stats import gmean
from simulated import spectra

import curvecast as cc

INSTRUMENTS = ["m5", "mp5", "mp6"]
POOLS = {
    "tecator": "fat",
    "soil": "Nt",
    "wheat_kernels": "protein",
    "cassava_tbc": "tbc",
    "forages": "ndf",
    "challenge2021": "y",
}


def fitted(task: Task, rows: np.ndarray) -> cc.AutoCurveRegressor:
    return cc.AutoCurveRegressor().fit(task.X[rows], task.y[rows])


def rmse(model: object, task: Task, rows: np.ndarray, less: float = 0.0) -> float:
    return float(np.sqrt(np.mean((model.predict(task.X[rows]) - less - task.y[rows]) ** 2)))


def shuffled(task: Task, seed: int) -> np.ndarray:
    """One scan of each sample, in a random order."""
    return np.random.default_rng(seed).permutation(np.unique(task.samples, return_index=True)[1])


def transfers(data: Path) -> None:
    tasks = {
        (name, target): Task.read(data, f"corn_{name}", target) for name in INSTRUMENTS for target in CORN
    }
    trains = tasks["m5", "oil"].trains
    models = {key: fitted(task, trains) for key, task in tasks.items()}

    def scores(source: str, goal: str, target: str) -> list[float]:
        old, new = tasks[source, target], tasks[goal, target]
        standards = np.flatnonzero(trains)[cc.select_samples(old.X[trains], 10)]
        moved = cc.transfer(models[source, target], old.X[standards], new.X[standards])
        result = cc.validate(moved, new.X[~trains], new.y[~trains]).summary.iloc[0]
        pls = cc.PLSRegressor().fit(old.X[trains], old.y[trains])
        bias = np.mean(pls.predict(new.X[standards]) - pls.predict(old.X[standards]))
        rivals = [
            rmse(models[goal, target], new, ~trains),
            rmse(pls, new, ~trains, less=bias),
            rmse(models[source, target], new, ~trains),
        ]
        ratios = [result["rmsep"] / rival for rival in rivals]
        return [*ratios, result["stated_rmse"] / result["rmsep"], result["coverage"], result["flagged"]]

    def row(name: str, pairs: list[tuple[str, str]]) -> list:
        table = np.vstack([results[pair] for pair in pairs])
        return [name, *gmean(table[:, :4]), *table[:, 4:].mean(axis=0)]

    results = {pair: [scores(*pair, target) for target in CORN] for pair in permutations(INSTRUMENTS, 2)}
    rows = [row(" to ".join(pair), [pair]) for pair in results]
    rows += [
        row("the four to mp5 and mp6", [pair for pair in results if pair[1] != "m5"]),
        row("all six", list(results)),
    ]
    header = [
        "direction",
        "RMSE / refit's",
        "/ bias-corrected PLS's",
        "/ no transfer's",
        "stated / test RMSE",
    ]
    print_table([*header, "90% interval covers, %", "flagged, %"], rows)


def updates(data: Path, n_draws: int = 8) -> None:
    def row(name: str, old: Task, new: Task, pool: np.ndarray) -> list:
        model, errors = fitted(old, old.trains), []
        draws = [np.random.default_rng(seed).permutation(len(pool))[:10] for seed in range(n_draws)]
        for picks in [*draws, cc.select_samples(new.X[pool], 10, model)]:
            rest = np.setdiff1d(np.flatnonzero(~new.trains), pool[picks])
            updated = cc.update(model, new.X[pool[picks]], new.y[pool[picks]])
            errors.append([rmse(model, new, rest), rmse(updated, new, rest)])
        (before, after), selected = np.array(errors[:-1]).T, errors[-1]
        lowered = f"{(after < before).sum()} of {n_draws}"
        return [name, before.mean(), after.mean(), lowered, f"{selected[0]:.3g} to {selected[1]:.3g}"]

    cassava = Task.read(data, "cassava_tbc", "tbc")
    m5, mp5, mp6 = (Task.read(data, f"corn_{name}", "protein") for name in INSTRUMENTS)
    rows = [
        row("cassava, the last year", cassava, cassava, np.flatnonzero(~cassava.trains)),
        row("corn protein, m5 to mp5", m5, mp5, np.flatnonzero(mp5.trains)),
        row("corn protein, mp5 to mp6", mp5, mp6, np.flatnonzero(mp6.trains)),
    ]
    print_table(["new samples", "RMSE before", "after ten at random", "lower in", "with ten selected"], rows)


def selections(data: Path, n_splits: int = 6) -> None:
    def errors(task: Task, seed: int) -> list[float]:
        order = shuffled(task, seed)
        test, pool = np.split(order, [len(order) // 3])
        first, rest = fitted(task, pool[:30]), pool[30:]
        designs = [
            pool[cc.select_samples(task.X[pool], 30)],
            pool[:45],
            np.append(pool[:30], rest[cc.select_samples(task.X[rest], 15, first)]),
            pool[:60],
        ]
        return [rmse(fitted(task, rows), task, test) / rmse(first, task, test) for rows in designs]

    tasks = {f"{name} {target}": Task.read(data, name, target) for name, target in POOLS.items()}
    ratios = {name: gmean([errors(task, seed) for seed in range(n_splits)]) for name, task in tasks.items()}
    rows = [
        [name, *each] for name, each in (ratios | {"geometric mean": gmean(list(ratios.values()))}).items()
    ]
    print_table(["task", "30 selected", "45 random", "30 random, 15 selected", "60 random"], rows)


def validations(data: Path, n_draws: int = 20) -> None:
    random = np.random.default_rng(0)
    verdicts = {fault: Counter[str]() for fault in ("none", "a bias of one RMSE", "twice the scatter")}
    for name, target in POOLS.items():
        task = Task.read(data, name, target)
        for seed in range(2):
            trains, others = np.split(shuffled(task, seed), [100])
            model = fitted(task, trains)
            predicted, true_error = model.predict(task.X), rmse(model, task, others)
            for _ in range(n_draws):
                rows = random.choice(others, 20, replace=False)
                references = [task.y[rows], task.y[rows] - true_error, 2 * task.y[rows] - predicted[rows]]
                for counts, y in zip(verdicts.values(), references, strict=True):
                    counts[cc.validate(model, task.X[rows], y).summary["verdict"].item()] += 1
    names = ["holds", "has a bias", "needs updating"]
    rows = [
        [fault, *(100 * counts[name] / counts.total() for name in names)]
        for fault, counts in verdicts.items()
    ]
    print_table(["fault", *(f"{name}, %" for name in names)], rows)


def cpu_seconds(n: int) -> Iterator[tuple[str, float]]:
    (X, y), (new, new_y) = spectra(n, 150), spectra(n, 150, seed=1)
    model = cc.AutoCurveRegressor()
    second = 0.97 * new[:10] + np.random.default_rng(0).normal(0.1, 0.001, (10, 150))
    for name, work in {
        "`fit`": lambda: model.fit(X, y),
        "`inspect`": lambda: cc.inspect(new),
        "`select_samples`, 20": lambda: cc.select_samples(new, 20),
        "`select_samples`, 20, with a model": lambda: cc.select_samples(new, 20, model),
        "`validate`": lambda: cc.validate(model, new, new_y),
        "`update`, 10 samples": lambda: cc.update(model, new[:10], new_y[:10]),
        "`transfer`": lambda: cc.transfer(model, new[:10], second),
    }.items():
        start = time.process_time()
        work()
        yield name, time.process_time() - start


def speed(_: Path) -> None:
    small, large = [dict(cpu_seconds(n)) for n in (30, 150, 1500)][1:]  # the first run compiles
    rows = [[name, small[name], large[name], large[name] / large["`fit`"]] for name in small]
    print_table(["step", "150 curves, s", "1,500 curves, s", "the latter over `fit`"], rows)


def main() -> None:
    parts = {
        "transfer": transfers,
        "update": updates,
        "select": selections,
        "validate": validations,
        "speed": speed,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
