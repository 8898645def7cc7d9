"""How far a raw curve lies from the shapes of the training curves.

Semi-metrics smooth spikes away and forgive baselines, so distances in them would miss both.
"""

import numpy as np
from scipy.linalg import eigh

from .._state import derived, record
from ..selection import Holdout
from ..semimetrics.projections import principal_axes

_MOST_ROWS = 600
_BLOCK_ROWS = 256  # their temporaries stay in the processor's cache
_RESOLVED = 1e-11  # below this share of the largest, a variance from cross products has too few digits


@record
class Shapes:
    """The mean curve, and the principal directions with the spread along each."""

    mean: np.ndarray
    axes: np.ndarray
    deviations: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, n_components: int) -> "Shapes":
        mean = X.mean(axis=0)
        spreads, axes = _leading_axes(X - mean, n_components)
        return cls(mean, axes, spreads / len(X) ** 0.5)

    @derived
    def _sideways(self) -> np.ndarray:
        """The direction in which a small shift along the axis moves the mean curve."""
        slope = np.diff(self.mean, prepend=self.mean[0]) + np.diff(self.mean, append=self.mean[-1])
        return slope / (np.linalg.norm(slope) or 1.0)

    @derived
    def _rounding(self) -> float:
        """All that is left of curves that the directions span."""
        return 1e-7 * self.deviations.max(initial=0)

    def strangeness(self, X: np.ndarray) -> np.ndarray:
        """Five measures a row: how far its level is off; its Mahalanobis distance along the directions; and
        of what they leave unexplained, the norm, the largest point, and the part that a sideways shift adds."""
        if len(X) > _BLOCK_ROWS:
            firsts = range(0, len(X), _BLOCK_ROWS)
            return np.concatenate([self.strangeness(X[first : first + _BLOCK_ROWS]) for first in firsts])
        residuals = X - self.mean
        level, scores = residuals.sum(axis=1) / X.shape[1], residuals @ self.axes
        residuals -= scores @ self.axes.T
        measures = [
            np.abs(level) + self._rounding,
            _norms(scores / self.deviations),
            _norms(residuals) + self._rounding,
            np.abs(residuals).max(axis=1) + self._rounding,
            np.abs(residuals @ self._sideways) + self._rounding,
        ]
        return np.array(measures).T


def _norms(rows: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))


def _leading_axes(centred: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`principal_axes`, several times faster where the smaller matrix of cross products resolves them."""
    is_wide = len(centred) < centred.shape[1]
    products = centred @ centred.T if is_wide else centred.T @ centred
    size = len(products)
    variances, vectors = eigh(products, subset_by_index=[max(size - count, 0), size - 1], check_finite=False)
    if len(variances) < count or variances[0] <= _RESOLVED * variances[-1]:
        return principal_axes(centred, count)
    spreads, vectors = np.sqrt(variances[::-1]), vectors[:, ::-1]
    return spreads, centred.T @ vectors / spreads if is_wide else vectors.copy()


def learn_shapes(X: np.ndarray, samples: Holdout, holdout: Holdout) -> tuple[Shapes, np.ndarray]:
    """The shapes of X, and each row's strangeness by shapes learned without its fold of `holdout`."""
    n_components = max(1, min(20, samples.n_groups // 5, X.shape[1] // 2))

    def blind_strangeness(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        teachers = kept[samples.take(kept).sample(_MOST_ROWS)]
        return Shapes.of(X[teachers], n_components).strangeness(X[held])

    return Shapes.of(X[samples.sample(_MOST_ROWS)], n_components), holdout.cross_fit(5, blind_strangeness)
