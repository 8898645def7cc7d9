"""Gaussian process regression whose ridge is the one that makes the responses most likely."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, helmert, lapack
from scipy.sparse import csr_array

# Ridges are powers of ten, beside a kernel whose diagonal is about 1.
_LEAST_POWER, _GREATEST_POWER = -10.0, 3.0
_FIRST_POWERS = (-7.0, -5.0, -3.0, -1.0, 1.0)
_LEAST_GAIN = 0.01


class Scans:
    """Weighted rows, some of which are scans of one sample, with one reference value.

    Scans agree with each other however poor the reference method is, so they say nothing about its noise.
    `rotate` therefore turns the rows into differences between scans, which a fit should take to 0, followed by
    the samples' means, which alone count as evidence. A sample weighs as much as one of its scans.
    """

    def __init__(self, samples: np.ndarray, weights: np.ndarray):
        _, samples, sizes = np.unique(samples, return_inverse=True, return_counts=True)
        self.n_samples = len(sizes)
        self._roots = np.sqrt(self.weights_of(samples, weights))[:, None]
        self._rotation = None if sizes.max() == 1 else _differences_then_means(samples, sizes)

    @staticmethod
    def weights_of(samples: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The rows' weights, once each sample's scans share its mean weight."""
        return np.bincount(samples, weights)[samples] / np.bincount(samples)[samples] ** 2

    def rotate(self, rows: np.ndarray) -> np.ndarray:
        return self._roots * rows if self._rotation is None else self._rotation @ (self._roots * rows)

    def rotate_both(self, kernel: np.ndarray) -> np.ndarray:
        """Rows and columns. May overwrite the kernel."""
        if (self._roots != 1).any():
            kernel *= self._roots
            kernel *= self._roots.T
        return kernel if self._rotation is None else self._rotation @ (self._rotation @ kernel).T

    def rotate_back(self, rows: np.ndarray) -> np.ndarray:
        return self._roots * (rows if self._rotation is None else self._rotation.T @ rows)


def _differences_then_means(samples: np.ndarray, sizes: np.ndarray) -> csr_array:
    """An orthogonal matrix: each sample's Helmert contrasts, and in the last rows its mean."""
    order, firsts = np.argsort(samples, kind="stable"), np.cumsum(sizes) - sizes
    blocks = []
    for size in np.unique(sizes):
        scans = order[firsts[sizes == size, None] + np.arange(size)]
        blocks.append(np.broadcast_arrays(helmert(size, full=True), scans[:, :, None], scans[:, None]))
    cells, rows, columns = (
        np.concatenate([part.ravel() for part in parts]) for parts in zip(*blocks, strict=True)
    )
    is_mean = np.isin(np.arange(len(samples)), order[firsts])
    return csr_array((cells, (rows, columns)))[np.argsort(is_mean, kind="stable")]


class Posterior(NamedTuple):
    """A fit to responses with the covariance `variance` × (kernel + 1 + ridge), where the 1 is an intercept."""

    power: float
    evidence: float
    variance: float
    factor: np.ndarray  # its lower triangle is the Cholesky factor of the rotated covariance
    whitened: np.ndarray

    @property
    def ridge(self) -> float:
        return 10.0**self.power

    def duals(self, scans: Scans) -> np.ndarray:
        """A new row's prediction is (its kernel values + 1) times these."""
        return scans.rotate_back(blas.dtrsm(1.0, self.factor, self.whitened, lower=1, trans_a=1))


class Process:
    """The fits of the columns of y, which are about 0 and of size 1, under one kernel."""

    def __init__(self, kernel: np.ndarray, y: np.ndarray, scans: Scans):
        self._covariance, self._y, self._count = (
            scans.rotate_both(kernel + 1),
            scans.rotate(y),
            scans.n_samples,
        )

    def at(self, power: float) -> Posterior:
        """With this ridge; or with a larger one, if it is below the kernel's rounding."""
        ridged = self._covariance.copy()
        ridged.flat[:: len(ridged) + 1] += 10.0**power
        factor, failure = lapack.dpotrf(ridged.T, lower=1, overwrite_a=1, clean=0)
        if failure and power < _GREATEST_POWER:
            return self.at(power + 1)
        whitened, count = blas.dtrsm(1.0, factor, self._y, lower=1), self._count
        variance = max(np.vdot(whitened, whitened) / (count * self._y.shape[1]), 1e-100)
        evidence = -count / 2 * np.log(variance) - np.log(factor.diagonal()[-count:]).sum()
        return Posterior(power, evidence, variance, factor, whitened)

    def most_likely(self, start: float | None = None) -> Posterior:
        """Climb from `start`, the power of a similar fit's ridge, to the best half power of ten."""
        at = cache(self.at)
        best = max(map(at, _FIRST_POWERS if start is None else [start]), key=lambda each: each.evidence)
        for step in (1.0, -1.0, 0.5, -0.5):
            while _LEAST_POWER <= best.power + step <= _GREATEST_POWER:
                other = at(best.power + step)
                if other.evidence < best.evidence + _LEAST_GAIN or other.power == best.power:
                    break
                best = other
        return best
