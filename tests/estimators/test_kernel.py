import literal
import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist

from curvecast import (
    CurvecastWarning,
    KernelRegressor,
    LocalLinearRegressor,
    mad_outliers,
    relative_squared_error,
)


@pytest.mark.parametrize("loss", ["squared", "relative"])
@pytest.mark.parametrize("size", [{"bandwidth": 5.0}, {"n_neighbors": 7}])
@pytest.mark.parametrize("kernel", literal.KERNELS)
def test_literal_formula(kernel, size, loss):
    X, y = curves(220)
    given = np.random.default_rng(0).uniform(0.5, 2, 200)
    w = np.array([literal.weights(row, kernel, **size) * given for row in cdist(X[200:], X[:200])])
    expected = w @ y[:200] / w.sum(axis=1) if loss == "squared" else (w @ y[:200] ** -1) / (w @ y[:200] ** -2)
    model = KernelRegressor("euclidean", kernel, loss=loss, **size).fit(X[:200], y[:200], given)
    np.testing.assert_allclose(model.predict(X[200:]), expected, rtol=1e-10)


def test_shift_fits_the_shifted_response():
    X, y = curves(60)
    shifted = KernelRegressor(loss="relative", shift=7).fit(X, y - 7).predict(X)
    np.testing.assert_allclose(shifted, KernelRegressor(loss="relative").fit(X, y).predict(X) - 7)


def test_local_k_is_that_of_the_nearest_training_curve():
    X, y = curves(90)
    ks, among, toward = [2, 5, 12], cdist(X[:70], X[:70]) + np.diag([np.inf] * 70), cdist(X[70:], X[:70])

    def mean(distances, k):
        return np.average(y[:70], weights=literal.weights(np.minimum(distances, 1e9), n_neighbors=k))

    own = [min(ks, key=lambda k, row=row: abs(mean(among[row], k) - y[row])) for row in range(70)]
    model = KernelRegressor("euclidean", n_neighbors=ks, local_k=True).fit(X[:70], y[:70])
    assert list(model.local_n_neighbors_) == own
    np.testing.assert_allclose(model.predict(X[70:]), [mean(row, own[row.argmin()]) for row in toward])


@pytest.mark.parametrize("regressor", [KernelRegressor, LocalLinearRegressor])
@pytest.mark.parametrize("options", [{}, {"loss": "relative"}, {"selector": "mixed", "n_replicates": 5}])
@pytest.mark.parametrize("has_gaps", [False, True])
def test_several_responses_equal_separate_fits(regressor, options, has_gaps):
    X, y = curves(60)
    Y = np.column_stack([y, y + np.random.default_rng(1).uniform(0, 4, 60)])
    if has_gaps:
        Y[::7, 0] = Y[3, 1] = np.nan
    together = regressor(**options).fit(X, Y)
    for column in range(2):
        known = ~np.isnan(Y[:, column])
        alone = regressor(**options).fit(X[known], Y[known, column])
        assert together.n_missing_[column] == (~known).sum()
        if "selector" not in options or has_gaps or column == 0:  # a shared fit draws by the first response
            assert together.n_neighbors_[column] == alone.n_neighbors_
            np.testing.assert_allclose(together.predict(X + 0.01)[:, column], alone.predict(X + 0.01))


def test_empty_neighbourhood_takes_the_nearest_curve_and_says_so():
    X, y = curves(40)
    queries = np.vstack([X[0], X[1] + 50])
    model = KernelRegressor("euclidean", bandwidth=0.01).fit(X, y)
    with pytest.warns(CurvecastWarning, match=r"row 1 \(counting"):
        np.testing.assert_allclose(model.predict(queries), [y[0], y[cdist(queries, X)[1].argmin()]])
    assert list(model.diagnose(queries)["widened"]) == [False, True]


@pytest.mark.filterwarnings("ignore:Too few training curves")
@pytest.mark.parametrize("units", [1, 100, 1e-9])
@pytest.mark.parametrize("kernel", literal.KERNELS)
def test_triplicates_give_their_mean_in_any_units(units, kernel):
    X, y = np.repeat(curves(20)[0], 3, axis=0) * units, np.arange(60.0) + 1
    model = KernelRegressor(kernel=kernel, n_neighbors=2).fit(X, y)
    np.testing.assert_allclose(model.predict(X[::3]), y[1::3])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("copies", [1, 3])
def test_pure_noise_is_not_mistaken_for_a_fit(seed, copies):
    random = np.random.default_rng(seed)
    X, y = (
        np.repeat(random.normal(size=(100, 20)), copies, axis=0),
        np.repeat(random.normal(size=100), copies),
    )
    model = KernelRegressor("euclidean", bandwidth=np.geomspace(1e-3, 30, 25)).fit(X, y)
    assert model.bandwidth_ > np.quantile(cdist(X, X), 0.1)
    assert model.cv_results_["score"].min() > 0.9 * y.var()


def test_automatic_candidates_reach_a_far_optimum():
    X, y = curves(1500, noise=12)
    by_k, by_h = KernelRegressor().fit(X, y), KernelRegressor(bandwidth="auto").fit(X, y)
    best = KernelRegressor(n_neighbors=np.arange(20, 1500, 40)).fit(X, y).cv_results_["score"].min()
    assert by_k.n_neighbors_ > 100
    assert max(by_k.cv_results_["score"].min(), by_h.cv_results_["score"].min()) < 1.005 * best


def test_relative_squared_error():
    assert relative_squared_error([1, 10], [2, 11], sample_weight=[1, 3]) == pytest.approx((1 + 3 * 0.01) / 4)
    with pytest.raises(ValueError, match="row 1"):
        relative_squared_error([1, 0], [1, 1])


def test_mad_rule_cuts_at_its_threshold():
    limit = 2.2414 / 0.6745  # the median is 0 and the MAD is 1
    values = [-limit - 0.01, -1, -0.5, 0, 0.5, 1, limit - 0.01, np.nan]
    assert list(np.flatnonzero(mad_outliers(values))) == [0]
