"""The PLS to beat, written plainly and without curvecast: twelve pre-treatments, 25 components, ten folds."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.signal import savgol_filter
from scipy.stats import zscore


def fold_numbers(samples: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Random folds that keep a sample's scans together."""
    codes, distinct = pd.factorize(samples)
    return np.random.default_rng(seed).permutation(len(distinct))[codes] % n_folds


def pretreated(X: np.ndarray) -> Iterator[np.ndarray]:
    corrected, window = zscore(X, axis=1), 11 if X.shape[1] < 300 else 15
    yield X
    yield corrected
    for order in (1, 2):
        for width in (window, 2 * window + 1):
            yield savgol_filter(X, width, 2, deriv=order)
            yield savgol_filter(corrected, width, 2, deriv=order)
        yield zscore(savgol_filter(X, window, 2, deriv=order), axis=1)


def paths(X: np.ndarray, Y: np.ndarray, new: np.ndarray, most: int) -> np.ndarray:
    """Predictions with 1 to `most` components, as (new rows, components, columns of Y); each column on its own."""
    X, new, terms = X - X.mean(axis=0), new - X.mean(axis=0), np.zeros((len(new), most, Y.shape[1]))
    for column, left in enumerate((Y - Y.mean(axis=0)).T):
        scores = np.zeros((len(X) + len(new), most))
        for count in range(most):
            direction = left @ X
            score = np.append(X @ direction, new @ direction)
            score -= scores @ (score[: len(X)] @ scores[: len(X)])
            scores[:, count] = score = score / (np.linalg.norm(score[: len(X)]) or np.inf)
            slope = left @ score[: len(X)]
            left, terms[:, count, column] = left - slope * score[: len(X)], slope * score[len(X) :]
    return Y.mean(axis=0) + terms.cumsum(axis=1)


def tuned_pls(X: np.ndarray, y: np.ndarray, new: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Predictions for `new`. For labels it is PLS-DA, tuned by the number of wrong ones."""
    classes = None if y.dtype.kind == "f" else np.unique(y)
    Y = y[:, None] if classes is None else 1.0 * (y[:, None] == classes)
    folds, most = fold_numbers(samples, 10, seed=1), min(25, len(set(samples)) * 6 // 10)

    def predict(curves: np.ndarray, rows: np.ndarray, queries: np.ndarray) -> np.ndarray:
        scores = paths(curves[rows], Y[rows], queries, most)
        return scores[..., 0] if classes is None else classes[scores.argmax(axis=2)]

    least, best = np.inf, np.empty(0)
    for both in pretreated(np.vstack([X, new])):
        curves, losses = both[: len(X)], np.zeros(most)
        for fold in np.unique(folds):
            said, truth = predict(curves, folds != fold, curves[folds == fold]), y[folds == fold, None]
            losses += ((said - truth) ** 2 if classes is None else said != truth).sum(axis=0)
        if losses.min() < least:
            least, best = losses.min(), predict(curves, folds >= 0, both[len(X) :])[:, losses.argmin()]
    return best
