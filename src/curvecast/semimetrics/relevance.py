"""Learning from the responses how much each point of a curve should count."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import blas
from scipy.ndimage import gaussian_filter1d

from .._checks import check_count
from .._state import saveable
from ..errors import CurvecastError
from .evidence import Posterior, Process, Scans
from .projections import Derived

_SMOOTHING = 1 / 150  # as a share of the points: neighbours stand or fall together
_MOST_ROWS = 1000


class Round(NamedTuple):
    """The factor for each point, the inner products of the rows so scaled, and the linear fit on them."""

    scales: np.ndarray
    kernel: np.ndarray
    posterior: Posterior


def even_scales(centred: np.ndarray) -> np.ndarray:
    """Half way to equal variances, as in Pareto scaling, and to a total variance of 1."""
    deviations = np.sqrt(_mean_squares(centred))
    scales = (deviations + (1e-3 * deviations.mean() or 1.0)) ** -0.5  # a flat column must not be blown up
    return scales / (np.linalg.norm(scales * deviations) or 1.0)


def _mean_squares(centred: np.ndarray) -> np.ndarray:
    return np.einsum("ip,ip->p", centred, centred) / len(centred)


def relevance_rounds(
    centred: np.ndarray, y: np.ndarray, scans: Scans, powers: Sequence[float] = ()
) -> Iterator[Round]:
    """Ever sharper weightings of the columns. The first has not seen y.

    This is automatic relevance determination. A column's weight grows by how much the linear fit leans on it,
    over how much it would by chance: MacKay's update, taken twice in one step. `powers` fixes the first
    rounds' ridges.
    """
    scales, squares, power = even_scales(centred), _mean_squares(centred), None
    for known in chain(powers, repeat(None)):
        points = centred * scales
        kernel = points @ points.T
        process = Process(kernel, y, scans)
        posterior = process.most_likely(power) if known is None else process.at(known)
        yield Round(scales, kernel, posterior)
        leaning = np.mean((posterior.duals(scans).T @ points) ** 2, axis=0) / posterior.variance
        whitened = blas.dtrsm(1.0, posterior.factor, scans.rotate(points).T, side=1, lower=1, trans_a=1)
        of_means = whitened[:, -scans.n_samples :]
        by_chance = np.einsum("pi,pi->p", of_means, of_means)
        leaning, by_chance = gaussian_filter1d([leaning, by_chance], max(_SMOOTHING * len(scales), 0.1))
        if leaning.any():
            scales = scales * leaning / np.where(by_chance > 0, by_chance, np.inf)
            scales /= np.sqrt(scales**2 @ squares) or 1.0
        power = posterior.power


@saveable
class Relevance(Derived):
    """The distance of `base`, with each point of the curve weighted by how much it says about the response.

    The weights have seen y, so a regressor validates with weights learned again without the held-out rows.

    Parameters
    ----------
    base : semi-metric with coordinates that follow the curve
        Such as ``L2()``, or ``Derivative(2, window=15, scatter="snv")``.
    rounds : int
        Each round sharpens the weights. One or two suit few or noisy samples.

    Attributes
    ----------
    scales_ : array
        The factor for each coordinate of `base`.
    """

    scales_: np.ndarray

    def __init__(self, base: Any = "derivative", rounds: int = 3):
        self.base = base
        self.rounds = rounds

    @property
    def sees_response(self) -> bool:
        return True

    def _fit_centred(self, centred: np.ndarray, y: np.ndarray | None) -> None:
        check_count("rounds", self.rounds, least=0)
        if y is None:
            raise CurvecastError("The Relevance semi-metric needs the responses: call fit(X, y).")
        y = y.reshape(len(y), -1)
        rows = np.argsort(y[:, 0], kind="stable")[:: -(-len(y) // _MOST_ROWS)]
        deviations = y[rows] - y.mean(axis=0)
        standard = deviations / np.where(np.ptp(y, axis=0) > 0, y.std(axis=0), np.inf)
        rounds = relevance_rounds(centred[rows], standard, Scans(rows, np.ones(len(rows))))
        self.scales_ = next(islice(rounds, self.rounds, None)).scales

    def _map_centred(self, centred: np.ndarray) -> np.ndarray:
        return centred * self.scales_
