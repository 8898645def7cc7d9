"""PLS regression: a member of the pool, and the figure that the automatic model is shown beside."""

import numpy as np

from ...fits.global_linear import LinearRule
from ...semimetrics import Euclidean
from ...semimetrics.projections import pls_rotations
from ..fit import Embedding
from ..linear import LinearFit
from ..training import Training
from ..validation import Validation

_MOST_COMPONENTS = 20


class PLSMethod:
    """PLS on a view's scores. The fit's `rank` is the number of components, chosen by cross-validation."""

    shares_fit = False

    def fit(self, training: Training) -> LinearFit:
        embedding = Embedding.of(Euclidean(), training)
        X, y, weights = embedding.space.points, training.responses[:, 0], training.weights

        def predict(kept: np.ndarray, held: np.ndarray) -> np.ndarray:
            return LinearRule(*_rules(X[kept], y[kept], weights[kept]))(X[held])

        validation = Validation.of(
            {}, training.holdout.cross_fit(10 if len(y) <= 100 else 5, predict), training
        )
        (intercepts, slopes), best = _rules(X, y, weights), validation.best
        rule = LinearRule(intercepts[[best]], slopes[:, [best]])
        return LinearFit(embedding, float(_MOST_COMPONENTS - best), 0.0, rule, validation)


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
