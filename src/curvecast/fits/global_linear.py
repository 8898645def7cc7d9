"""Distance-based linear regression on all rows: one decomposition serves every rank and ridge."""

import numpy as np
from scipy.sparse import csr_array

from .._state import record
from ..neighbors import EuclideanSpace, Space
from ..semimetrics.projections import principal_axes
from .penalized import held_out_errors
from .shrinkage import EIGENVALUE_FLOOR, Shrinkage, count_kept, weighted_gram

_BLOCK_CELLS = 1 << 22


@record
class LinearRule:
    """ŷ = intercept + features · slopes; the features are coordinates, or else squared distances."""

    intercept: np.ndarray
    slopes: np.ndarray

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return self.intercept + features @ self.slopes

    def of_distances(self, space: Space, queries: np.ndarray) -> np.ndarray:
        blocks = np.array_split(queries, 1 + len(queries) * len(space) // _BLOCK_CELLS)
        return np.concatenate([self(space.squared(block)) for block in blocks])


def features_of(space: Space) -> np.ndarray:
    """The training rows' features: their coordinates, or their full matrix of squared distances."""
    if isinstance(space, EuclideanSpace):
        return space.points
    return np.ascontiguousarray(space.squared(space.points))


class Decomposition:
    """The positive eigenvalues Λ, descending, and eigenvectors U of W^½ G W^½.

    A row with features f has the scores (f - centre) · directions, whose weighted variances are Λ.
    """

    def __init__(self, features: np.ndarray, weights: np.ndarray, is_gram: bool):
        self.shares = weights / weights.sum()
        self.centre = self.shares @ features
        roots = np.sqrt(self.shares)[:, None]
        self.is_euclidean = True
        if is_gram:
            eigenvalues, vectors = np.linalg.eigh(weighted_gram(features, self.shares))
            self.is_euclidean = eigenvalues[0] >= -1e-9 * eigenvalues[-1]
            kept = np.flatnonzero(eigenvalues > max(EIGENVALUE_FLOOR * eigenvalues[-1], 0))[::-1]
            self.eigenvalues, self.vectors = eigenvalues[kept], vectors[:, kept]
            scaled = roots * self.vectors
            self.directions = (np.outer(self.shares, scaled.sum(axis=0)) - scaled) / (
                2 * np.sqrt(self.eigenvalues)
            )
        else:
            design = features - self.centre
            design *= roots * np.ptp(features, axis=0).any()  # if nothing varies, this is the mean's rounding
            spreads, self.directions = principal_axes(design)
            self.eigenvalues, self.vectors = spreads**2, design @ (self.directions / spreads)

    def rule(self, y: np.ndarray, shrinkage: Shrinkage) -> LinearRule:
        """One column of the rule for each setting."""
        eigenvalues = self.eigenvalues[:, None]
        counts = [count_kept(self.eigenvalues, rank) for rank in shrinkage.ranks]
        is_kept = np.arange(len(eigenvalues))[:, None] < counts
        gains = is_kept * np.sqrt(eigenvalues) / (eigenvalues + shrinkage.ridges * eigenvalues.sum())
        mean = self.shares @ y
        slopes = self.directions @ (gains * ((np.sqrt(self.shares) * (y - mean)) @ self.vectors)[:, None])
        return LinearRule(mean - self.centre @ slopes, slopes)

    def held_out_ridge(self, y: np.ndarray, ridges: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """What refitting without each row's group predicts for it, as (rows, ridges); for Euclidean distances."""
        roots = np.sqrt(self.shares)
        penalties = self._traces_without(groups)[:, None] * ridges
        errors = held_out_errors(roots[:, None], self.vectors, self.eigenvalues, roots * y, groups, penalties)
        return y[:, None] - errors / roots[:, None]

    def _traces_without(self, groups: np.ndarray) -> np.ndarray:
        """For each group, the weighted sum of squares of all other rows about their own mean.

        A refit would take its penalty from this.
        """
        membership = csr_array((np.sqrt(self.shares), (groups, np.arange(len(groups)))))
        own = np.bincount(groups, np.einsum("ir,ir,r->i", self.vectors, self.vectors, self.eigenvalues))
        sums = membership @ self.vectors
        moved = np.einsum("gr,gr,r->g", sums, sums, self.eigenvalues)
        total = self.eigenvalues.sum()
        return np.maximum(
            total - own - moved / np.maximum(1 - np.bincount(groups, self.shares), 1e-16), 1e-9 * total
        )
