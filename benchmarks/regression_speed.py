"""The regressors' speed beside their peers, as CPU time on one thread in one run.

python benchmarks/regression_speed.py [--sections kernel local use scale cores]
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from measure import in_new_process, print_table, seconds
from scipy.spatial.distance import pdist
from simulated import spectra
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor, NearestNeighbors
from threadpoolctl import threadpool_limits

import curvecast as cc
from curvecast.semimetrics import Derivative


class Job:
    """Choose among 20 candidates on `n` curves, then predict a fifth as many."""

    def __init__(self, n: int, points: int, n_new: int | None = None):
        X, y = spectra(n + (n_new or n // 5), points)
        self.X, self.y, self.new, self.truth = X[:n], y[:n], X[n:], y[n:]
        self.grid, self.ks = np.linspace(0, 1, points), np.arange(5, 101, 5)
        self.distances = pdist(X[:200]) / points**0.5
        self.bandwidths = np.quantile(self.distances, np.linspace(0.015, 0.3, 20))
        self.name = f"{n:,} × {points:,}"

    def ours(self, model: cc.KernelRegressor | cc.LocalLinearRegressor) -> Callable[[], np.ndarray]:
        return lambda: model.fit(self.X, self.y).predict(self.new)

    def tuning(self, model: cc.KernelRegressor) -> Callable[[], object]:
        return lambda: model.fit(self.X, self.y)

    def rmse(self, predictions: np.ndarray) -> float:
        return float(np.sqrt(np.mean((predictions - self.truth) ** 2)))

    def scikit_fda(self, local_linear: bool = False) -> np.ndarray:
        from skfda import FDataGrid
        from skfda.misc import hat_matrix, kernels
        from skfda.ml.regression import KernelRegression
        from skfda.representation.basis import BSplineBasis

        curves, new = FDataGrid(self.X, self.grid), FDataGrid(self.new, self.grid)
        hat, bandwidths = hat_matrix.NadarayaWatsonHatMatrix, self.bandwidths
        if local_linear:  # it needs a basis, and windows that hold more curves than the basis has functions
            curves, new = (each.to_basis(BSplineBasis(n_basis=10)) for each in (curves, new))
            hat, bandwidths = (
                hat_matrix.LocalLinearRegressionHatMatrix,
                np.quantile(self.distances, np.linspace(0.05, 1, 20)),
            )
        model = KernelRegression(kernel_estimator=hat(kernel=kernels.epanechnikov))
        search = GridSearchCV(
            model, {"kernel_estimator__bandwidth": bandwidths}, scoring="neg_mean_squared_error"
        )
        return search.fit(curves, self.y).predict(new)

    def fdars(self) -> None:
        """Tuning alone: it has no call that predicts new curves."""
        from fdars.regression import fregre_np_cv

        fregre_np_cv(self.X, self.y, self.grid, h_range=self.bandwidths)

    def one_query(self) -> None:
        NearestNeighbors().fit(self.X).kneighbors(n_neighbors=self.ks[-1], return_distance=False)

    def nearest_neighbors(self) -> np.ndarray:
        index = NearestNeighbors().fit(self.X)
        sums = self.y[index.kneighbors(n_neighbors=self.ks[-1], return_distance=False)].cumsum(axis=1)
        best = self.ks[np.argmin(((sums[:, self.ks - 1] / self.ks - self.y[:, None]) ** 2).mean(axis=0))]
        return self.y[index.kneighbors(self.new, best, return_distance=False)].mean(axis=1)


def kernel_rows() -> Iterator[list]:
    for job in (Job(5000, 100), Job(200, 100), Job(1000, 2000)):
        by_h, by_k = cc.KernelRegressor(bandwidth=job.bandwidths), cc.KernelRegressor(n_neighbors=job.ks)
        bootstrap = cc.KernelRegressor(bandwidth=job.bandwidths, selector="bootstrap")
        for task, ours, peer, theirs, repeats in (
            ("choose the bandwidth", job.tuning(by_h), "fdars", job.fdars, 2),
            ("the same, and predict", job.ours(by_h), "scikit-fda", job.scikit_fda, 1 + (len(job.X) < 500)),
            ("choose k", job.tuning(by_k), "one scikit-learn query", job.one_query, 7),
            ("the same, and predict", job.ours(by_k), "scikit-learn", job.nearest_neighbors, 7),
            ("bootstrap the bandwidth", job.tuning(bootstrap), "our leave-one-out", job.tuning(by_h), 3),
        ):
            own, peers = seconds(ours, max(repeats, 3)), seconds(theirs, repeats)
            yield [job.name, task, own, peer, peers, peers / own]


def kernel() -> None:
    print_table(
        ["curves × points", "task", "our seconds", "peer", "its seconds", "times faster"], kernel_rows()
    )


def local() -> None:
    small, large, theirs = Job(400, 100, 100), Job(2000, 100, 100), []
    cases = [
        (small, "defaults", cc.LocalLinearRegressor()),
        (large, "defaults", cc.LocalLinearRegressor()),
        (large, "the peer's 10 B-splines", cc.LocalLinearRegressor(Derivative(0, n_basis=10))),
    ]
    peer = seconds(lambda: theirs.append(large.scikit_fda(local_linear=True)), 1)
    rows: list[list] = [[large.name, "scikit-fda, 20 bandwidths", peer, large.rmse(theirs[0]), ""]]
    for job, name, model in cases:
        own, ratio = seconds(job.ours(model)), ""
        if job is large:
            ratio = peer / own
        rows.append([job.name, f"ours, {name}", own, job.rmse(model.predict(job.new)), ratio])
    print_table(["curves × points", "model", "seconds", "test RMSE", "times faster"], rows)


def stages(model: cc.KernelRegressor | cc.AutoCurveRegressor, job: Job, path: Path) -> list:
    model.fit(job.X[:60], job.y[:60]).predict_interval(job.new)  # compiles
    peer, one = KNeighborsRegressor(10).fit(job.X, job.y), job.new[:1]
    fit, first = seconds(job.tuning(model), 1), seconds(partial(model.predict, job.new), 1)
    later, alone = seconds(partial(model.predict, job.new)), seconds(partial(model.predict, one), 50)
    intervals = [seconds(partial(model.predict_interval, job.new), 1) for _ in range(2)]
    files = seconds(partial(cc.save, model, path)), seconds(partial(cc.load, path))
    milliseconds = [1000 * each for each in (fit, first, later, alone, *intervals, *files)]
    ratios = later / seconds(partial(peer.predict, job.new)), alone / seconds(partial(peer.predict, one), 50)
    return [f"`{model}`", job.name, *milliseconds, *ratios]


def use() -> None:
    header = [
        "model",
        "curves × points",
        "`fit`",
        "first `predict`",
        "later",
        "one row",
        "first interval",
        "later",
    ]
    small, usual, large = Job(100, 100), Job(1000, 700), Job(10_000, 150)
    cases = [(cc.KernelRegressor(), job) for job in (small, usual, large)]
    cases += [(cc.AutoCurveRegressor(), job) for job in (small, usual)]
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            [*header, "`save`", "`load`", "later `predict` / peer", "one row / peer"],
            (stages(model, job, Path(folder) / "model") for model, job in cases),
        )


def tune(model: cc.KernelRegressor, n: int, points: int) -> float:
    warnings.simplefilter("ignore")
    X, y = spectra(n, points)
    with threadpool_limits(1):
        model.fit(X[:100], y[:100])  # compiles
        return seconds(lambda: model.fit(X, y), 1)


def scale() -> None:
    cases = [
        (cc.KernelRegressor(), 100_000, 100),
        (cc.KernelRegressor(bandwidth="auto"), 20_000, 100),
        (cc.LocalLinearRegressor(), 20_000, 100),
    ]
    rows = (
        [f"`{model}`", f"{n:,} × {points}", *in_new_process(tune, model, n, points)]
        for model, n, points in cases
    )
    print_table(["model", "curves × points", "seconds to tune", "peak MB"], rows)


def cores() -> None:
    """By the wall clock, so it needs two idle cores, and runs only when asked for."""
    job, rows = Job(5000, 100), []
    for name, size in (("the bandwidth", {"bandwidth": job.bandwidths}), ("k", {"n_neighbors": job.ks})):
        times = {}
        for threads in (1, 2):
            with threadpool_limits(threads):
                times[threads] = seconds(job.tuning(cc.KernelRegressor(**size)), 15, time.perf_counter)
        rows.append([name, times[1] / times[2]])
    print_table([f"choosing, among {job.name}", "times faster on two cores"], rows)


def main() -> None:
    sections = {"kernel": kernel, "local": local, "use": use, "scale": scale, "cores": cores}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--sections", nargs="+", choices=sections, default=["kernel", "local", "use", "scale"]
    )
    warnings.simplefilter("ignore")
    for name in parser.parse_args().sections:
        with threadpool_limits(1):
            sections[name]()


if __name__ == "__main__":
    main()
