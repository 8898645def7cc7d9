"""A distance that levels off, under which distance-based regression is kernel ridge regression."""

from typing import Any

import numpy as np

from .._checks import check_choice, check_count, check_positive
from .._state import saveable
from .projections import Derived
from .spaces import EuclideanSpace

_EIGENVALUE_FLOOR = 1e-13


@saveable
class Saturated(Derived):
    """d² = 2 - 2 k(u), where u is the distance by `base` over `scale` times the training curves' spread.

    Parameters
    ----------
    base : semi-metric with coordinates
    scale : float
        In units of the root mean squared distance of the training curves from their mean.
    shape : "gaussian" or "matern"
        k(u) = exp(-u²/2), or (1 + √3 u) exp(-√3 u).
    n_landmarks : int, optional
        Approximate by coordinates on so many training curves (Nyström), which lifts the limit on n.
    """

    length_: float
    landmarks_: np.ndarray
    matrix_: np.ndarray

    def __init__(
        self, base: Any = "l2", scale: float = 3.0, shape: str = "gaussian", n_landmarks: int | None = None
    ):
        self.base = base
        self.scale = scale
        self.shape = shape
        self.n_landmarks = n_landmarks

    @property
    def has_coordinates(self) -> bool:
        return self.n_landmarks is not None

    def _fit_centred(self, centred: np.ndarray, y: np.ndarray | None) -> None:
        check_positive("scale", self.scale)
        check_choice("shape", self.shape, ("gaussian", "matern"))
        norms = np.einsum("ij,ij->i", centred, centred)
        self.length_ = self.scale * (float(np.sqrt(norms.mean())) or 1.0)
        if self.n_landmarks is None:
            self.landmarks_ = self.matrix_ = np.empty((0, 0))
            return
        check_count("n_landmarks", self.n_landmarks)
        # From the most central curve to the most remote, whatever the order of the rows.
        places = np.unique(np.linspace(0, len(centred) - 1, self.n_landmarks).astype(int))
        self.landmarks_ = centred[np.argsort(norms)[places]] / self.length_
        eigenvalues, vectors = np.linalg.eigh(1 - self._fall(self.landmarks_, self.landmarks_))
        kept = eigenvalues > _EIGENVALUE_FLOOR * eigenvalues[-1]
        self.matrix_ = vectors[:, kept] / np.sqrt(eigenvalues[kept])

    def _fall(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        """1 - k(u), without the cancellation that would blur near curves."""
        squared = EuclideanSpace(B).squared(A)
        if self.shape == "gaussian":
            return -np.expm1(-0.5 * squared)
        ratios = np.sqrt(3 * squared)
        return -ratios - (1 + ratios) * np.expm1(-ratios)

    def _map_centred(self, centred: np.ndarray) -> np.ndarray:
        if self.n_landmarks is None:
            return centred / self.length_
        return self._fall(centred / self.length_, self.landmarks_) @ self.matrix_

    def squared(self, A: np.ndarray, B: np.ndarray) -> np.ndarray:
        return super().squared(A, B) if self.has_coordinates else 2 * self._fall(A, B)
