"""How a second instrument sees what the first one scanned, learned from standards that both have scanned.

Part of the difference follows from the curve: an offset, and what a gain, a shift or a blur does to its bands.
The rest changes from scan to scan. It cannot be predicted, but it can be simulated, and a model that is fitted on
such simulated scans learns to ignore it.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert
from scipy.ndimage import gaussian_filter1d
from scipy.special import chdtri

_RIDGES = (np.inf, 1.0, 0.1, 0.01, 1e-3, 1e-4)  # at infinity there is only an offset
_CLEAR_GAIN = 0.8  # a lower ridge must leave less than this share of the held-out squares
_MOST_FOLDS = 12
_CONFIDENCE = 0.9
_PATCH = 0.03  # of the axis: the stretch over which a simulated surprise keeps its sign


class Standardisation(NamedTuple):
    """New minus old, by ridge regression on the old curve's slopes, which a baseline leaves alone."""

    centre: np.ndarray
    offset: np.ndarray
    slopes: np.ndarray
    duals: np.ndarray

    @classmethod
    def of(cls, old: np.ndarray, new: np.ndarray, ridge: float) -> "Standardisation":
        centre, offset = old.mean(axis=0), (new - old).mean(axis=0)
        slopes = np.diff(old - centre)
        sizes, vectors = np.linalg.eigh(slopes @ slopes.T)
        inverse = vectors / (sizes + ridge * (sizes.mean() or 1.0)) @ vectors.T
        return cls(centre, offset, slopes, inverse @ (new - old - offset))

    def __call__(self, curves: np.ndarray) -> np.ndarray:
        return curves + self.offset + (np.diff(curves - self.centre) @ self.slopes.T) @ self.duals


class InstrumentDifference(NamedTuple):
    """`expected` turns an old scan into the new one to expect. The rows of `contrasts` are independent examples of
    what that misses, and `surprises` has, for each of those, the part that no other shows."""

    expected: Standardisation
    contrasts: np.ndarray
    surprises: np.ndarray

    @classmethod
    def of(cls, old: np.ndarray, new: np.ndarray) -> "InstrumentDifference":
        """From the standards' two scans, on one ascending grid."""
        ridge, residuals = _RIDGES[0], _held_out_residuals(old, new, _RIDGES[0])
        for lower in _RIDGES[1:]:
            left = _held_out_residuals(old, new, lower)
            if _size(left) < _CLEAR_GAIN * _size(residuals):
                ridge, residuals = lower, left
        contrasts = _contrasts(residuals)
        return cls(Standardisation.of(old, new, ridge), contrasts, _surprises(contrasts))

    def scatter(self, blocks: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """A draw of what `expected` misses, for each of some rows.

        Each block of rows draws on its own few contrasts. Holding it out then shows what a difference costs that
        the model has not seen, as a new sample's will be.

        A few standards show only a few directions. So each draw also has a surprise of the size and roughness that
        they had for each other, with its signs redrawn along the axis to make it a new one.
        """
        n_contrasts, n_points = self.contrasts.shape
        n_shares = min(n_contrasts, blocks.max() + 1)
        is_own = np.arange(n_contrasts) % n_shares == blocks[:, None] % n_shares
        shares = is_own / np.sqrt(is_own.sum(axis=1, keepdims=True))
        mixes = random.standard_normal((2, *is_own.shape)) * shares
        surprises = mixes[1] @ self.surprises
        signs = gaussian_filter1d(
            random.standard_normal(surprises.shape), max(1, _PATCH * n_points), mode="wrap"
        )
        signs /= np.sqrt(np.mean(signs**2))
        return mixes[0] @ self.contrasts + signs * surprises


def _size(residuals: np.ndarray) -> float:
    """Of the levels and of the slopes alike, since models read both."""
    return float(np.linalg.norm(residuals) * np.linalg.norm(np.diff(residuals)))


def _held_out_residuals(old: np.ndarray, new: np.ndarray, ridge: float) -> np.ndarray:
    residuals = np.empty_like(old)
    for held in _folds(len(old)):
        residuals[held] = new[held] - Standardisation.of(old[~held], new[~held], ridge)(old[held])
    return residuals


def _contrasts(residuals: np.ndarray) -> np.ndarray:
    """Residuals sum to about 0, so the others would give each away. The largest enters only the last contrast."""
    # A few examples leave their spread in doubt, so take its upper confidence limit.
    freedom = len(residuals) - 1
    widening = np.sqrt(freedom / chdtri(freedom, _CONFIDENCE))
    return (
        widening * helmert(len(residuals)) @ residuals[np.argsort(np.linalg.norm(np.diff(residuals), axis=1))]
    )


def _surprises(contrasts: np.ndarray) -> np.ndarray:
    surprises = np.empty_like(contrasts)
    for held in _folds(len(contrasts)):
        others, own = contrasts[~held], contrasts[held]
        surprises[held] = own - np.linalg.lstsq(others.T, own.T, rcond=1e-8)[0].T @ others
    return surprises


def _folds(count: int) -> list[np.ndarray]:
    return [np.arange(count) % _MOST_FOLDS == fold for fold in range(min(count, _MOST_FOLDS))]
