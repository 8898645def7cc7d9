"""PLSRegressor's tuning beside the fast cross-validation of ikpls, and one prediction beside scikit-learn's PLS.

python benchmarks/pls_speed.py
"""

import io
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import numpy as np
from ikpls.fast_cross_validation.numpy import PLS
from measure import print_table
from scipy.signal import savgol_filter
from simulated import spectra
from sklearn.cross_decomposition import PLSRegression
from threadpoolctl import threadpool_limits
from tuned_pls import pretreated

import curvecast as cc

POINTS = 700


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def by_ikpls(X: np.ndarray, y: np.ndarray, algorithm: int) -> None:
    def errors(truth: np.ndarray, said: np.ndarray) -> np.ndarray:
        return np.square(said - truth).sum(axis=1)

    for treated in pretreated(X):
        with redirect_stdout(io.StringIO()):
            model = PLS(algorithm, scale_X=False, scale_Y=False)
            model.cross_validate(treated, y, 25, np.arange(len(y)) % 10, errors, n_jobs=1, verbose=0)


def tuning(n: int) -> list:
    X, y = spectra(n, POINTS)
    ours = cpu_seconds(partial(cc.PLSRegressor().fit, X, y), 2)
    theirs = min(cpu_seconds(partial(by_ikpls, X, y, algorithm), 1) for algorithm in (1, 2))
    return [n, ours, theirs, theirs / ours]


def one_spectrum(n: int) -> list:
    X, y = spectra(n + 1, POINTS)
    ours, peer = cc.AutoCurveRegressor().fit(X[1:], y[1:]), PLSRegression(10).fit(X[1:], y[1:])
    mine = cpu_seconds(lambda: ours.predict(X[:1]), 100)
    theirs = cpu_seconds(lambda: peer.predict(savgol_filter(X[:1], 11, 2, deriv=1)), 100)
    with tempfile.TemporaryDirectory() as folder:
        cc.save(ours, Path(folder) / "model")
        size = (Path(folder) / "model").stat().st_size
    return [n, 1000 * mine, mine / theirs, size / X[1:].nbytes]


if __name__ == "__main__":
    warnings.simplefilter("ignore", cc.CurvecastWarning)
    with threadpool_limits(1):
        print_table(["curves", "`PLSRegressor`, seconds", "ikpls", "times faster"], map(tuning, (732, 5856)))
        header = ["training curves", "milliseconds", "over the filter and PLS", "file over its curves"]
        print_table(header, map(one_spectrum, (60, 600)))
