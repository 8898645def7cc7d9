"""How a distance-based fit is regularised: by rank, by eigenvalue share, by ridge, or by both."""

from typing import NamedTuple

import numpy as np

from .._runtime import compiled

# Eigenvalues below this share of the largest are rounding noise, or negative: they are never kept.
EIGENVALUE_FLOOR = 1e-12


class Shrinkage(NamedTuple):
    """Settings that one decomposition serves, as two arrays of equal length.

    A rank is a count (1 or more), a share of the eigenvalue sum (below 1), or infinite for all. The
    penalty added to each eigenvalue is the ridge times their sum, so a ridge has no units.
    """

    ranks: np.ndarray
    ridges: np.ndarray

    @classmethod
    def crossing(cls, ranks: object = np.inf, ridges: object = 0.0) -> "Shrinkage":
        """Every rank with every ridge."""
        grids = np.meshgrid(np.asarray(ranks, float), np.asarray(ridges, float), indexing="ij")
        return cls(grids[0].ravel(), grids[1].ravel())

    def only(self, setting: int) -> "Shrinkage":
        return Shrinkage(self.ranks[[setting]], self.ridges[[setting]])

    @property
    def is_plain_ridge(self) -> bool:
        """Whether every setting keeps all directions and penalises them, so that none needs eigenvalues."""
        return bool(np.isinf(self.ranks).all() and (self.ridges >= 100 * EIGENVALUE_FLOOR).all())


@compiled
def count_kept(eigenvalues: np.ndarray, rank: float) -> int:
    """How many of the positive `eigenvalues`, in descending order, a rank keeps."""
    if rank >= 1:
        return len(eigenvalues) if rank >= len(eigenvalues) else int(rank)
    missing, kept = rank * eigenvalues.sum(), 0
    while kept < len(eigenvalues) and missing > 0:
        missing -= eigenvalues[kept]
        kept += 1
    return kept


@compiled
def weighted_gram(among: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """W^½ G W^½, with G = -½ JΔJᵀ, from squared distances Δ and weights that sum to 1."""
    means = np.dot(among, weights)
    grand_mean, roots = np.dot(weights, means), np.sqrt(weights)
    gram = np.empty_like(among)
    for i in range(len(weights)):
        for j in range(len(weights)):
            gram[i, j] = 0.5 * (means[i] + means[j] - grand_mean - among[i, j]) * roots[i] * roots[j]
    return gram


def public_rank(rank: float) -> int | float | None:
    """A rank as a user would give it."""
    if np.isinf(rank):
        return None
    return int(rank) if rank >= 1 else float(rank)


def describe_shrinkage(rank: float, ridge: float) -> str:
    kept = "all components"
    if np.isfinite(rank):
        kept = f"rank {rank:.0f}" if rank >= 1 else f"{rank:.1%} of the variance"
    return f"{kept}, ridge {ridge:.3g}" if ridge else kept
