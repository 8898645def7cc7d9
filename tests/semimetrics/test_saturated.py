import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist

from curvecast import DistanceRegressor
from curvecast.semimetrics import Saturated


@pytest.mark.parametrize("n_landmarks", [None, 50])
def test_saturated_distance_gives_kernel_ridge_regression(n_landmarks):
    X, y = curves(60)
    K = np.exp(-cdist(X, X[:50], "sqeuclidean") / (2 * X[:50].var(axis=0).sum()))
    penalty = 0.01 * (np.trace(K[:50]) - K[:50].sum() / 50)
    system = np.block([[K[:50] + penalty * np.eye(50), np.ones((50, 1))], [np.ones(50), 0]])
    solution = np.linalg.solve(system, np.append(y[:50], 0))
    model = DistanceRegressor(Saturated("euclidean", 1.0, n_landmarks=n_landmarks), ridge=0.01).fit(
        X[:50], y[:50]
    )
    np.testing.assert_allclose(model.predict(X[50:]), K[50:] @ solution[:50] + solution[50], rtol=1e-6)
