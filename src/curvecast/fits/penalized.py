"""Least squares with a quadratic penalty, and its exact leave-one-group-out errors without refitting."""

import numpy as np
from scipy.linalg import svd

_BLOCK_CELLS = 1 << 18
_FLOOR = 1e-12  # of singular values, relative to the largest that they could have had


def held_out_errors(
    free: np.ndarray,
    vectors: np.ndarray,
    eigenvalues: np.ndarray,
    target: np.ndarray,
    groups: np.ndarray,
    penalties: np.ndarray,
) -> np.ndarray:
    """(I - H)⁻¹ of each group's own block times its residuals, as (rows, candidates).

    H = FFᵀ + U diag(Λ / (Λ + penalty)) Uᵀ, where the columns of F (`free`) and U (`vectors`) are orthonormal.
    `penalties` is (groups, candidates).
    """
    target = target - free @ (target @ free)
    along = target @ vectors
    errors = np.empty((len(target), penalties.shape[1]))
    for members in _groups_by_size(groups, len(eigenvalues), penalties.shape[1]):
        own, own_free, size = vectors[members], free[members], members.shape[1]
        # What lies outside the span is kept apart from what the penalty leaves inside it, or it would swamp it.
        outside, unreached = (
            target[members] - own @ along,
            np.eye(size) - own_free @ own_free.mT - own @ own.mT,
        )
        if free.shape[1] + len(eigenvalues) == len(target):
            outside, unreached = 0 * outside, 0 * unreached
        penalty = penalties[groups[members[:, 0]], :, None]
        left = (
            own[:, None] * (penalty / (eigenvalues + penalty))[:, :, None]
        )  # groups, candidates, rows, span
        stacked, shape = (
            left.reshape(len(own), penalties.shape[1] * size, len(eigenvalues)),
            (*left.shape[:3], -1),
        )
        system = unreached[:, None] + (stacked @ own.mT).reshape(shape)
        residuals = outside[:, None, :, None] + (stacked @ along).reshape(shape)
        # A group that alone spans a direction makes its block singular, and gets a huge error.
        system += (1e-15 * np.abs(system).max(axis=(2, 3), keepdims=True) + 1e-20) * np.eye(size)
        solved = residuals / system if size == 1 else np.linalg.solve(system, residuals)
        errors[members] = solved[..., 0].mT
    return errors


def _groups_by_size(groups: np.ndarray, width: int, n_candidates: int) -> list[np.ndarray]:
    """Arrays of (groups, their rows), each for groups of one size and small enough to work on at once."""
    order = np.argsort(groups, kind="stable")
    sizes = np.bincount(groups)[groups[order]]
    blocks: list[np.ndarray] = []
    for size in np.unique(sizes):
        members = order[sizes == size].reshape(-1, size)
        blocks += np.array_split(
            members, min(len(members), 1 + members.size * max(width, size) * n_candidates // _BLOCK_CELLS)
        )
    return blocks


class PenalizedFit:
    """Minimises the weighted mean of (y - a - Zc)² + λ|Rc|², for any λ from one decomposition.

    R (`roughness`) leaves `n_free` directions of c unpenalised. The others are rescaled to a plain ridge.
    """

    def __init__(
        self, design: np.ndarray, roughness: np.ndarray, n_free: int, y: np.ndarray, weights: np.ndarray
    ):
        self.raw_design, self.roughness, self.n_free = design, roughness, n_free
        self.y, self.shares = y, weights / weights.sum()
        self.roots, self.centre = np.sqrt(self.shares), self.shares @ design
        self.design = self.roots[:, None] * (design - self.centre)
        self.target = self.roots * (y - self.shares @ y)
        _, strengths, axes = svd(roughness)
        n_rough = len(axes) - n_free
        rough_axes = axes[:n_rough].T / strengths[:n_rough]

        size = np.linalg.norm(self.design)
        self.free, spreads, turn = _thin_svd(self.design @ axes[n_rough:].T, size)
        self.free_axes = axes[n_rough:].T @ turn.T / spreads
        rough = self.design @ rough_axes
        self.vectors, self.spreads, turn = _thin_svd(
            rough - self.free @ (self.free.T @ rough), np.linalg.norm(rough)
        )
        self.rough_axes = rough_axes @ turn.T
        self.scale = float(np.square(self.spreads).sum()) or 1.0

    def solve(self, penalty: float) -> tuple[float, np.ndarray]:
        """The intercept a and the coefficients c."""
        rough = self.rough_axes @ (self.target @ self.vectors * self.spreads / (self.spreads**2 + penalty))
        coefficients = rough + self.free_axes @ ((self.target - self.design @ rough) @ self.free)
        return float(self.shares @ self.y - self.centre @ coefficients), coefficients

    def refitted(self, penalties: np.ndarray, kept: np.ndarray, held: np.ndarray) -> np.ndarray:
        """Predictions for the rows `held` from a fit on `kept`, as (rows, penalties)."""
        fit = PenalizedFit(
            self.raw_design[kept], self.roughness, self.n_free, self.y[kept], self.shares[kept]
        )
        return np.column_stack(
            [level + self.raw_design[held] @ slopes for level, slopes in map(fit.solve, penalties)]
        )

    def held_out(self, penalties: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """What refitting without each row's group predicts for it, as (rows, penalties)."""
        free = np.column_stack([self.roots, self.free])
        scaled = np.outer(
            1 - np.bincount(groups, self.shares), penalties
        )  # a refit's mean is over fewer rows
        errors = held_out_errors(free, self.vectors, self.spreads**2, self.target, groups, scaled)
        return self.y[:, None] - errors / self.roots[:, None]


def _thin_svd(matrix: np.ndarray, size: np.floating) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    left, spreads, right = svd(matrix, full_matrices=False)
    kept = spreads > _FLOOR * size
    return left[:, kept], spreads[kept], right[kept]
