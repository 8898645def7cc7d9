"""The regressors' speed beside their peers, in one run with the same threads.

python benchmarks/regression_speed.py [--sections kernel local scale]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator

import numpy as np
from measure import in_new_process, print_table, seconds
from scipy.spatial.distance import pdist
from simulated import spectra
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import NearestNeighbors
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

    def nearest_neighbors(self) -> np.ndarray:
        index = NearestNeighbors().fit(self.X)
        sums = self.y[index.kneighbors(n_neighbors=self.ks[-1], return_distance=False)].cumsum(axis=1)
        best = self.ks[np.argmin(((sums[:, self.ks - 1] / self.ks - self.y[:, None]) ** 2).mean(axis=0))]
        return self.y[index.kneighbors(self.new, best, return_distance=False)].mean(axis=1)


def kernel_rows() -> Iterator[list]:
    for job in (Job(5000, 100), Job(200, 100), Job(1000, 2000)):
        by_h, by_k = cc.KernelRegressor(bandwidth=job.bandwidths), cc.KernelRegressor(n_neighbors=job.ks)
        bootstrap = cc.KernelRegressor(bandwidth=job.bandwidths, selector="bootstrap")
        for ours, model, peer, work, repeats in (
            (
                "bandwidth",
                by_h,
                "scikit-fda `KernelRegression`, `GridSearchCV`",
                job.scikit_fda,
                1 + (len(job.X) < 500),
            ),
            ("bandwidth", by_h, "fdars `fregre_np_cv`", job.fdars, 2),
            ("k", by_k, "scikit-learn `NearestNeighbors`", job.nearest_neighbors, 7),
            ("bootstrap, 100 replicates", bootstrap, "our leave-one-out", job.ours(by_h), 3),
        ):
            own, theirs = seconds(job.ours(model), 7), seconds(work, repeats)
            yield [job.name, ours, own, peer, theirs, theirs / own]


def kernel() -> None:
    print("Kernel regression: choose among 20 candidates, then predict a fifth as many curves. One thread.\n")
    with threadpool_limits(1):
        print_table(["curves × points", "ours", "seconds", "peer", "seconds", "times faster"], kernel_rows())


def local() -> None:
    print("Local linear regression: tune, then predict 100 curves. One thread.\n")
    small, large, theirs = Job(400, 100, 100), Job(2000, 100, 100), []
    cases = [
        (small, "defaults", cc.LocalLinearRegressor()),
        (large, "defaults", cc.LocalLinearRegressor()),
        (large, "the peer's 10 B-splines", cc.LocalLinearRegressor(Derivative(0, n_basis=10))),
    ]
    with threadpool_limits(1):
        peer = seconds(lambda: theirs.append(large.scikit_fda(local_linear=True)), 1)
        rows: list[list] = [[large.name, "scikit-fda, 20 bandwidths", peer, large.rmse(theirs[0]), ""]]
        for job, name, model in cases:
            own = seconds(job.ours(model))
            rows.append(
                [
                    job.name,
                    f"ours, {name}",
                    own,
                    job.rmse(model.predict(job.new)),
                    peer / own if job is large else "",
                ]
            )
    print_table(["curves × points", "model", "seconds", "test RMSE", "times faster"], rows)


def tune(model: cc.KernelRegressor, n: int, points: int) -> float:
    warnings.simplefilter("ignore")
    X, y = spectra(n, points)
    model.fit(X[:300], y[:300])
    return seconds(lambda: model.fit(X, y), 1)


def scale() -> None:
    print("Large inputs on all cores; memory is the whole process's peak, data included.\n")
    cases = [
        (cc.KernelRegressor(), 100_000, 100),
        (cc.KernelRegressor(bandwidth="auto"), 100_000, 100),
        (cc.LocalLinearRegressor(), 20_000, 100),
        (cc.AutoCurveRegressor(), 20_000, 700),
    ]
    rows = (
        [f"`{model}`", f"{n:,} × {points}", *in_new_process(tune, model, n, points)]
        for model, n, points in cases
    )
    print_table(["model", "curves × points", "seconds to tune", "peak MB"], rows)

    job, rows_of_cores = Job(5000, 100), []
    for name, size in (("bandwidth", {"bandwidth": job.bandwidths}), ("k", {"n_neighbors": job.ks})):
        model = cc.KernelRegressor(**size)
        with threadpool_limits(1):
            one = seconds(job.ours(model), 9)
        with threadpool_limits(2):
            two = seconds(job.ours(model), 9)
        rows_of_cores.append(
            [name, one / two, 1000 * seconds(lambda model=model: model.predict(job.new[:1]), 200)]
        )
    print_table([f"kernel, {job.name}", "two cores over one", "ms for one prediction"], rows_of_cores)


def main() -> None:
    sections = {"kernel": kernel, "local": local, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    warnings.simplefilter("ignore")
    for name in parser.parse_args().sections:
        sections[name]()


if __name__ == "__main__":
    main()
