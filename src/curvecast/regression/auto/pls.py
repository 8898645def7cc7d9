"""PLS regression: a member of the pool, and the figure that the automatic model is shown beside."""

import numpy as np

from ..._state import saveable
from ...semimetrics.projections import pls_rotations
from ..base import CurveRegressor
from ..validation import Validation

_MOST_COMPONENTS = 20


@saveable
class PLSMember(CurveRegressor):
    """PLS on a view's scores, with the number of components chosen by cross-validation."""

    def _fit(self, X: np.ndarray) -> None:
        training = self.training_
        y, weights = training.responses[:, 0], training.weights
        predictions = np.empty((len(y), _MOST_COMPONENTS))
        for kept, held in training.holdout.folds(10 if len(y) <= 100 else 5):
            intercepts, slopes = _rules(X[kept], y[kept], weights[kept])
            predictions[held] = intercepts + X[held] @ slopes
        self._validation = Validation.of({}, predictions, training)
        best = self._validation.best
        intercepts, slopes = _rules(X, y, weights)
        self.n_components_, self.intercept_, self.slopes_ = (
            int(_MOST_COMPONENTS - best),
            intercepts[best],
            slopes[:, best],
        )

    def _predict(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (self.intercept_ + X @ self.slopes_)[:, None], np.zeros(len(X), bool)


def _rules(X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Intercepts and slopes for each number of components; descending, so that ties go to the fewest."""
    centre, level = np.average(X, axis=0, weights=weights), np.average(y, weights=weights)
    centred, target = np.sqrt(weights)[:, None] * (X - centre), np.sqrt(weights) * (y - level)
    if np.ptp(weights):  # mirrored rows have mean 0, so scikit-learn's unweighted centring leaves them alone
        centred, target = np.vstack([centred, -centred]), np.append(target, -target)
    rotations = pls_rotations(centred, target, _MOST_COMPONENTS)
    # PLS scores are orthogonal, so each further component only adds its own term.
    latent = centred @ rotations
    sizes = np.square(latent).sum(axis=0)
    terms = rotations * (target @ latent / np.where(sizes > 1e-20 * sizes.max(), sizes, np.inf))
    slopes = np.pad(terms, [(0, 0), (0, _MOST_COMPONENTS - len(sizes))]).cumsum(axis=1)[:, ::-1]
    return level - centre @ slopes, slopes
