import literal
import numpy as np
import pytest
from literal import curves
from scipy.spatial.distance import cdist, pdist
from sklearn.base import clone

from curvecast import DistanceRegressor, FunctionalLinearRegressor, KernelRegressor, LocalLinearRegressor
from curvecast.selection import Holdout, Quantiles, RelativeLoss, SquaredLoss, wild_responses

pytestmark = pytest.mark.filterwarnings("ignore:Too few training curves")

SEARCHES = [
    KernelRegressor(bandwidth=[0.01, 0.4, 2.0]),
    KernelRegressor(n_neighbors=[1, 4, 20], loss="relative", kernel="gaussian"),
    LocalLinearRegressor(n_neighbors=[5, 20], ridge=[1e-4, 0.1]),
    LocalLinearRegressor(bandwidth=[0.3, 1.5], rank=[2, 0.99], loss="relative"),
    LocalLinearRegressor("l2", "manhattan", n_neighbors=[12], rank=[3], ridge=[0, 0.01]),
    DistanceRegressor(ridge=[1e-6, 0.3]),
    DistanceRegressor(rank=[1, 3]),
    DistanceRegressor("manhattan", ridge=[1e-3, 0.3]),
    DistanceRegressor(lambda A, B: np.sqrt(cdist(A, B)), ridge=[1e-6, 0.3]),
    FunctionalLinearRegressor([1e-9, 1e-3]),
]


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("model", SEARCHES, ids=lambda model: type(model).__name__)
def test_leave_one_out_equals_refitting(model, grouped):
    X, y = curves(36)
    random = np.random.default_rng(2)
    groups, weights = random.integers(0, 14, 36) if grouped else np.arange(36), random.uniform(0.5, 2, 36)
    table = clone(model).fit(X, y, weights, groups if grouped else None).cv_results_
    for candidate, score in enumerate(table["score"]):
        fixed = {name: column[candidate].item() for name, column in table.items() if "score" not in name}
        if "rank" in fixed:
            fixed["rank"] = None if np.isinf(fixed["rank"]) else int(fixed["rank"]) or fixed["rank"]
        errors = y - literal.refitted(clone(model).set_params(**fixed), X, y, groups, weights)
        errors /= y if getattr(model, "loss", "") == "relative" else 1
        assert score == pytest.approx(np.average(errors**2, weights=weights), rel=1e-6)


def test_identical_curves_leave_together_unless_told_otherwise():
    X, y = (np.repeat(part, 2, axis=0) for part in curves(20))
    model = KernelRegressor(n_neighbors=1)
    expected = np.mean((y - literal.refitted(clone(model), X, y, np.arange(40) // 2)) ** 2)
    assert model.fit(X, y).cv_results_["score"] == pytest.approx([expected])
    assert model.fit(X, y, groups=np.arange(40)).cv_results_["score"] == pytest.approx([expected])
    assert model.set_params(group_duplicates=False).fit(X, y).cv_results_["score"] == pytest.approx([0])


def test_neighbours_in_time_leave_too():
    X, y = curves(30)
    model, errors = KernelRegressor(n_neighbors=4), []
    for row in range(30):
        kept = abs(np.arange(30) - row) > 2
        errors.append(y[row] - model.fit(X[kept], y[kept]).predict(X[[row]])[0])
    score = model.set_params(gap=2).fit(X, y).cv_results_["score"]
    assert score == pytest.approx([np.mean(np.square(errors))])


@pytest.mark.parametrize(
    "regressor", [KernelRegressor(), LocalLinearRegressor(rank=2)], ids=["mean", "linear"]
)
@pytest.mark.parametrize("loss", ["squared", "relative"])
@pytest.mark.parametrize("selector", ["bootstrap", "mixed"])
def test_bootstrap_equals_refitting_each_replicate(regressor, loss, selector):
    X, y = curves(40, noise=0.4)
    ks, plain = [4, 9, 25], clone(regressor).set_params(loss=loss)
    model = (
        clone(plain).set_params(n_neighbors=ks, selector=selector, n_replicates=6, random_state=5).fit(X, y)
    )

    def fitted(k, responses):
        return clone(plain).set_params(n_neighbors=k).fit(X, responses).predict(X)

    pilot = fitted(9 if selector == "bootstrap" else ks[model.cv_results_["loo_score"].argmin()], y)
    pilot = np.maximum(pilot, y.min()) if loss == "relative" else pilot
    draws = wild_responses(
        y,
        pilot,
        Holdout.of(X, y[:, None]),
        6,
        np.random.RandomState(5),
        RelativeLoss() if loss == "relative" else SquaredLoss(),
    )
    expected = [np.mean([(fitted(k, draw) - pilot) ** 2 for draw in draws.T]) for k in ks]
    np.testing.assert_allclose(model.cv_results_["score"], expected)
    assert model.n_neighbors_ == ks[np.argmin(expected)]


def test_wild_draws_keep_three_moments_and_their_sign():
    arguments = Holdout(np.arange(2)), 200_000, np.random.RandomState(0)
    noise = wild_responses(np.array([3.0, 1.0]), np.ones(2), *arguments, SquaredLoss())[0] - 1
    np.testing.assert_allclose([np.mean(noise**power) for power in (1, 2, 3)], [0, 4, 8], atol=0.1)
    assert wild_responses(np.array([1e-3, 1e3]), np.ones(2), *arguments, RelativeLoss()).min() > 0


def test_the_seed_decides_the_bootstrap():
    X, y = curves(50)
    first, again, other = (
        KernelRegressor(selector="bootstrap", random_state=seed).fit(X, y).cv_results_["score"]
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_bandwidths_as_quantiles_of_the_distances():
    X, y = curves(40)
    model = KernelRegressor("euclidean", bandwidth=Quantiles([1 / 7, 0.55])).fit(X, y)
    shares = [np.mean(pdist(X) <= bandwidth * (1 + 1e-9)) for bandwidth in model.cv_results_["bandwidth"]]
    assert shares == pytest.approx([1 / 7, 0.55], abs=1 / 700)
