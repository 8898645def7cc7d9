import numpy as np
import pandas as pd
import pytest

GRID = np.linspace(1000, 1600, 40)
BANDS = np.exp(-(((GRID - np.array([[1120], [1260], [1340], [1500]])) / 45) ** 2))


@pytest.fixture(scope="session")
def mixtures():
    """Spectra of four constituents, and the amount of the second, measured with an error of 0.02."""

    def mixtures(n, seed=0, prefix="S"):
        random = np.random.default_rng(seed)
        amounts, ids = random.uniform(1, 2, (n, 4)), [f"{prefix}{seed}x{row}" for row in range(n)]
        X = pd.DataFrame(amounts @ BANDS + random.normal(0, 0.002, (n, len(GRID))), ids, GRID)
        return X, pd.Series(amounts[:, 1] + random.normal(0, 0.02, n), ids, name="oil")

    return mixtures


@pytest.fixture(scope="session")
def second_instrument():
    """Another gain and offset, and under the measured band one of its own, which varies from scan to scan."""

    def second_instrument(X, seed=0):
        random, grid = np.random.default_rng(seed), X.columns.to_numpy(float)
        own = np.exp(-(((grid - 1240) / 25) ** 2)) * random.normal(0.5, 0.15, (len(X), 1))
        return 0.97 * X + 0.1 + own + random.normal(0, 0.002, X.shape)

    return second_instrument


@pytest.fixture(scope="session")
def model(mixtures):
    import curvecast as cc

    return cc.PLSRegressor(pretreatment="raw").fit(*mixtures(60))


@pytest.fixture(scope="session")
def kinds(mixtures):
    """Spectra of a low and a high kind, which the second constituent tells apart."""

    def kinds(n, seed=0):
        X, _y = mixtures(n, seed)
        is_high = np.arange(n) % 2 == 0
        return X + 3 * np.outer(is_high, BANDS[1]), pd.Series(
            np.where(is_high, "high", "low"), X.index, name="kind"
        )

    return kinds
