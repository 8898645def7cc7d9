import literal
import numpy as np
import pytest
from literal import curves
from scipy import stats
from scipy.spatial.distance import cdist

from curvecast import CurvecastError, DistributionRegressor

AT = np.array([[0.3], [0.5], [0.7]])


@pytest.fixture(scope="module")
def skewed():
    """y is 4x plus a gamma variable of shape 3, whose mode, median and mean are 2, 2.67 and 3."""
    random = np.random.default_rng(0)
    x = random.random((4000, 1))
    return x, 4 * x[:, 0] + random.gamma(3, size=4000)


def test_quantiles_of_a_known_law(skewed):
    model, levels = DistributionRegressor().fit(*skewed), [0.1, 0.5, 0.9]
    np.testing.assert_allclose(
        model.predict_quantiles(AT, levels), 4 * AT + stats.gamma(3).ppf(levels), atol=0.45
    )
    np.testing.assert_allclose(model.predict(AT), 4 * AT[:, 0] + stats.gamma(3).median(), atol=0.2)
    np.testing.assert_allclose(
        model.predict_density(AT, [4, 6]), stats.gamma(3).pdf([4, 6] - 4 * AT), atol=0.05
    )


def test_mode_of_a_known_law(skewed):
    at = np.linspace(0.15, 0.85, 40)
    errors = DistributionRegressor("mode").fit(*skewed).predict(at[:, None]) - 4 * at - 2
    assert np.abs(errors).mean() < 0.33  # under half the way to the median


def test_mode_is_the_higher_peak_where_the_mean_is_between_them():
    random = np.random.default_rng(0)
    x = random.random((1000, 1))
    y = np.where(random.random(1000) < x[:, 0], 5, -5) + 0.5 * random.normal(size=1000)
    np.testing.assert_allclose(
        DistributionRegressor("mode").fit(x, y).predict([[0.2], [0.8]]), [-5, 5], atol=0.4
    )


def test_all_views_describe_one_distribution():
    X, y = curves(110, noise=0.5)
    model = DistributionRegressor("mode", semimetric="euclidean", n_neighbors=20, response_bandwidth=0.4)
    model.fit(X[:100], y[:100])
    z, levels = np.linspace(2, 12, 10001), np.linspace(0.01, 0.99, 50)
    shares = np.array([literal.weights(row, n_neighbors=20) for row in cdist(X[100:], X[:100])])
    biweight = stats.beta(3, 3, loc=y[:100, None] - 0.4, scale=0.8)
    cdf, density = (
        shares @ values / shares.sum(axis=1, keepdims=True) for values in (biweight.cdf(z), biweight.pdf(z))
    )
    quantiles = model.predict_quantiles(X[100:], levels)

    np.testing.assert_allclose(model.predict_cdf(X[100:], z), cdf, atol=1e-10)
    np.testing.assert_allclose(model.predict_density(X[100:], z), density, atol=1e-10)
    np.testing.assert_allclose(model.predict(X[100:]), z[density.argmax(axis=1)], atol=1e-3)
    np.testing.assert_allclose(np.interp(quantiles[0], z, cdf[0]), levels, atol=1e-5)
    assert (np.diff(quantiles) >= 0).all()


def test_percentages_are_not_quantiles():
    X, y = curves(30)
    with pytest.raises(CurvecastError, match="between 0 and 1"):
        DistributionRegressor().fit(X, y).predict_quantiles(X, [5, 95])
