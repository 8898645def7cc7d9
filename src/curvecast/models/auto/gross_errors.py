"""Reference values that the curves flatly contradict: a slipped decimal point, or a code such as -999."""

import numpy as np
from scipy.linalg import lapack
from scipy.sparse import csr_array

from ...metrics import MAD_OF_NORMAL
from ...semimetrics.evidence import Process, Scans
from ...semimetrics.pretreatments import Axis
from ...semimetrics.relevance import even_scales
from .lessons import Lessons
from .members import Bend, Frame, matern
from .pool import views_on

_FEWEST_SAMPLES, _BLOCK_SAMPLES = 10, 400
_MOST_SHARE = 0.2
# In robust deviations of the error that similar samples have.
_DOUBTFUL, _GROSS = 4.0, 9.0
_LEAST_GROSS = 0.25  # in robust deviations of the response: a smaller slip does little harm
_FAR_OUT, _MOST_SHORTFALL = 2.0, 5.0  # in those deviations, and as a factor
_GOOD_FIT = 1.5  # times the best fit's error
_ROUNDS = 4


def credibilities(lessons: Lessons, axis: Axis) -> np.ndarray:
    """A factor for each row's weight: 0 for a gross error, under 1 for a doubtful value, and else 1.

    A true extreme is believed, because its curve is extreme too.
    """
    sizes = np.bincount(lessons.samples)
    averaging = csr_array((1 / sizes[lessons.samples], (lessons.samples, np.arange(len(lessons.y)))))
    curves, y = averaging @ lessons.curves, averaging @ lessons.y[:, 0]
    oddness, n_blocks = np.zeros(len(y)), -(-len(y) // _BLOCK_SAMPLES)
    if len(y) >= _FEWEST_SAMPLES:
        for first in range(n_blocks):
            block = slice(first, None, n_blocks)
            oddness[block] = _contradictions(_kernels(curves[block], axis), y[block])
    return ((oddness <= _GROSS) * (_DOUBTFUL / np.maximum(oddness, _DOUBTFUL)) ** 4)[lessons.samples]


def _kernels(curves: np.ndarray, axis: Axis) -> list[np.ndarray]:
    """A few members' kernels, all blind to the responses."""
    kernels = []
    for view in views_on(axis)[:4]:
        treated = view(curves)
        frame = Frame(treated, even_scales(treated - treated.mean(axis=0)))
        linear = frame.points @ frame.points.T
        stretched = frame.scores * frame.stretch(Bend(0.5, 3.0))
        kernels += [linear, linear + matern(stretched, stretched)]
    return kernels


def _contradictions(kernels: list[np.ndarray], y: np.ndarray) -> np.ndarray:
    """How odd each value is, or 0. Doubtful ones are left out while all are judged, so none hides another."""
    deviations = y - np.median(y)
    # Where most values are equal, as among blanks, the others show what is ordinary.
    spread = np.median(np.abs(deviations)) / MAD_OF_NORMAL or np.quantile(np.abs(deviations), 0.9)
    if not spread:
        return np.zeros(len(y))
    y = deviations / spread
    is_doubtful = _doubtful(np.abs(y))
    for _ in range(_ROUNDS):
        errors, variances = np.stack([_unseen_errors(kernel, y, is_doubtful) for kernel in kernels], axis=1)
        usual = np.abs(errors[:, ~is_doubtful]).mean(axis=1)
        best = usual.argmin()
        oddness = _oddness(errors[best] / np.sqrt(variances[best]), y - errors[best])
        was_doubtful, is_doubtful = is_doubtful, _doubtful(oddness)
        if (is_doubtful == was_doubtful).all():
            break
    misses, predicted = np.abs(errors[usual <= _GOOD_FIT * usual[best]]).min(axis=0), y - errors[best]
    is_explained = misses < np.maximum(np.abs(errors[best]) / 2, _LEAST_GROSS)
    # Fits fall short of a true extreme, but they put it far out on the same side.
    is_extreme = (predicted * np.sign(y) > _FAR_OUT) & (np.abs(y) < _MOST_SHORTFALL * np.abs(predicted))
    is_extreme &= np.abs(y) > np.abs(predicted)
    return oddness * (is_doubtful & ~is_explained & ~is_extreme)


def _doubtful(oddness: np.ndarray) -> np.ndarray:
    """Those past the limit, but never so many that they would be the rule."""
    return oddness > max(_DOUBTFUL, np.quantile(oddness, 1 - _MOST_SHARE))


def _unseen_errors(kernel: np.ndarray, y: np.ndarray, is_out: np.ndarray) -> np.ndarray:
    """Each value's error and its relative variance, from the other values that are not out."""
    kept = np.flatnonzero(~is_out)
    scans = Scans(kept, np.ones(len(kept)))
    posterior = Process(kernel[np.ix_(kept, kept)], y[kept, None], scans).most_likely()
    duals, inverse_root = posterior.duals(scans)[:, 0], np.tril(lapack.dtrtri(posterior.factor, lower=1)[0])
    precisions, across = np.square(inverse_root).sum(axis=0), kernel[np.ix_(is_out, kept)] + 1
    explained = np.square(across @ inverse_root.T).sum(axis=1)
    errors, variances = result = np.empty((2, len(y)))
    errors[kept], variances[kept] = duals / precisions, 1 / precisions
    errors[is_out] = y[is_out] - across @ duals
    variances[is_out] = posterior.ridge + np.maximum(kernel.diagonal()[is_out] + 1 - explained, 0)
    return result


def _oddness(errors: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Errors over the usual one; or over that of samples with similar predictions, where that is larger."""
    sizes = np.abs(errors)
    count = max(15, len(sizes) // 10)
    similar = np.argsort(np.abs(predicted[:, None] - predicted), axis=1)[:, :count]
    usual = np.maximum(np.median(sizes), np.median(sizes[similar], axis=1)) / MAD_OF_NORMAL
    return sizes / np.maximum(usual, 1e-100)
