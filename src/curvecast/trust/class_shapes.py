"""Whether a curve belongs to any of the known classes, judged by each class's own variation.

The measure is a Mahalanobis distance from the class, on the curves and on the shapes of their slopes.
"""

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from ..models import Embedding
from ..selection import Holdout
from ..selection.coarse import coarse_views

_FEWEST_SAMPLES = 5
_RIDGE = 0.01  # as a share of the class's variance: directions below it are known only by chance


class ClassShapes:
    """One class's curves, in each view, and how far each lies from the others."""

    def __init__(self, by_view: list[np.ndarray], samples: Holdout):
        self._spreads = [_Spread(points) for points in by_view]

        def blind(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
            return np.mean([_Spread(points[kept]).log_distances(points[held]) for points in by_view], axis=0)

        self._held_out = np.sort(samples.cross_fit(10, blind)[samples.firsts])

    def ratios(self, by_view: list[np.ndarray], false_alarms: float) -> np.ndarray:
        """Each curve's distance, over that which all but this share of the class's curves keep within."""
        logs = [spread.log_distances(points) for spread, points in zip(self._spreads, by_view, strict=True)]
        count = len(self._held_out)
        n_beyond = (count + 1) * false_alarms
        # The conformal quantile; in a class too small for it, continued along an exponential tail.
        limit = self._held_out[min(count - int(n_beyond), count - 1)]
        limit -= min(np.log(n_beyond), 0) * self._held_out.std() / 2
        return np.exp(np.mean(logs, axis=0) - limit)


def class_shapes(embedding: Embedding) -> list[ClassShapes | None]:
    """For each class; None where its samples are too few, or the rows are no curves."""
    training = embedding.training
    if training.kind != "curve":
        return [None] * training.responses.shape[1]
    by_view, shapes = list(coarse_views(embedding.read(training.curves))), list[ClassShapes | None]()
    for is_member in training.responses.T > 0:
        rows = np.flatnonzero(is_member)
        samples = training.samples.take(rows)
        is_known = len(rows) and samples.n_groups >= _FEWEST_SAMPLES
        shapes.append(ClassShapes([points[rows] for points in by_view], samples) if is_known else None)
    return shapes


class _Spread:
    def __init__(self, points: np.ndarray):
        self.mean = points.mean(axis=0)
        centred = points - self.mean
        covariance = centred.T @ centred / len(points)
        covariance[np.diag_indices_from(covariance)] += max(_RIDGE * covariance.trace(), 1e-200)
        self.root = cholesky(covariance, lower=True, check_finite=False)

    def log_distances(self, points: np.ndarray) -> np.ndarray:
        whitened = solve_triangular(self.root, (points - self.mean).T, lower=True, check_finite=False)
        return np.log(np.linalg.norm(whitened, axis=0) + 1e-6)
