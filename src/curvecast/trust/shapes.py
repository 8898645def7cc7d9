"""How far a raw curve lies from the shapes of the training curves.

Semi-metrics smooth spikes away and forgive baselines, so distances in them would miss both.
"""

import numpy as np

from .._state import record
from ..selection import Holdout
from ..semimetrics.projections import principal_axes

_MOST_ROWS = 600


@record
class Shapes:
    """The mean curve, and the principal directions with the spread along each."""

    mean: np.ndarray
    axes: np.ndarray
    deviations: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, n_components: int) -> "Shapes":
        mean = X.mean(axis=0)
        spreads, axes = principal_axes(X - mean, n_components)
        return cls(mean, axes, spreads / len(X) ** 0.5)

    def strangeness(self, X: np.ndarray) -> np.ndarray:
        """Five measures a row: how far its level is off; its Mahalanobis distance along the directions; and
        of what they leave unexplained, the norm, the largest point, and the part that a sideways shift adds."""
        residuals = X - self.mean
        level, scores = np.abs(residuals.mean(axis=1)), residuals @ self.axes
        residuals -= scores @ self.axes.T
        slope = np.diff(self.mean, prepend=self.mean[0]) + np.diff(self.mean, append=self.mean[-1])
        sideways = np.abs(residuals @ slope) / (np.linalg.norm(slope) or 1.0)
        unexplained = np.column_stack(
            [np.linalg.norm(residuals, axis=1), np.abs(residuals).max(axis=1), sideways]
        )
        rounding = 1e-7 * self.deviations.max(
            initial=0
        )  # all that is left of curves that the directions span
        return np.column_stack(
            [level + rounding, np.linalg.norm(scores / self.deviations, axis=1), unexplained + rounding]
        )


def learn_shapes(X: np.ndarray, samples: Holdout, holdout: Holdout) -> tuple[Shapes, np.ndarray]:
    """The shapes of X, and each row's strangeness by shapes learned without its fold of `holdout`."""
    n_components = max(1, min(20, samples.n_groups // 5, X.shape[1] // 2))

    def blind_strangeness(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        teachers = kept[samples.take(kept).sample(_MOST_ROWS)]
        return Shapes.of(X[teachers], n_components).strangeness(X[held])

    return Shapes.of(X[samples.sample(_MOST_ROWS)], n_components), holdout.cross_fit(5, blind_strangeness)
