import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from literal import curves
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from curvecast import KernelRegressor
from curvecast.neighbors import EuclideanSpace, Exclusion, Reach, search

SHAPES = {
    "cloud": lambda random, n: random.normal(size=(n, 7)),
    "lattice with ties": lambda random, n: random.integers(0, 4, (n, 3)).astype(float),
    "clusters beyond single precision": lambda random, n: (
        random.normal(size=(n, 5)) + 1e6 * random.integers(2, size=(n, 1))
    ),
    "one huge outlier": lambda random, n: np.vstack([random.normal(size=(n - 1, 5)), np.full(5, 1e30)]),
}


@given(st.integers(0, 999), st.sampled_from(list(SHAPES)), st.integers(1, 60), st.sampled_from([0.0, 2.5]))
def test_finds_all_within_reach_at_exact_distances(seed, shape, count, squared_radius):
    random = np.random.default_rng(seed)
    points, groups = SHAPES[shape](random, 700), random.integers(0, 200, 700)
    truth = cdist(points, points, "sqeuclidean")
    truth[groups[:, None] == groups] = np.inf
    reach, exclusion = Reach(count, squared_radius), Exclusion.between(groups, groups, groups)
    for tile in search(EuclideanSpace(points), points, reach, lambda found: found, exclusion):
        rows, is_found = truth[tile.rows], np.arange(tile.index.shape[1]) < tile.found[:, None]
        edges = np.maximum(np.sort(rows)[:, count - 1], squared_radius)
        times_found = np.zeros(rows.shape, int)
        np.add.at(times_found, (is_found.nonzero()[0], tile.index[is_found]), 1)
        assert (times_found[rows <= edges[:, None]] == 1).all()
        expected = np.where(is_found, np.take_along_axis(rows, tile.index, axis=1), np.inf)
        np.testing.assert_allclose(tile.squared, expected, rtol=1e-9)


def test_threads_do_not_change_the_answer():
    X, y = curves(900)
    with threadpool_limits(1):
        alone = KernelRegressor().fit(X, y).cv_results_["score"]
    np.testing.assert_allclose(KernelRegressor().fit(X, y).cv_results_["score"], alone, rtol=1e-12)


@pytest.mark.parametrize("size", [{"n_neighbors": "auto"}, {"bandwidth": "auto"}])
def test_no_square_array(size):
    import tracemalloc

    X, y = curves(9000, points=8)
    KernelRegressor(**size).fit(X[:500], y[:500])  # compiles
    with threadpool_limits(1):
        tracemalloc.start()
        KernelRegressor(**size).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < len(X) ** 2 / 2  # a square array of single bytes would be twice this


def smooth(random, n, noise):
    return random.normal(size=(n, 6)) @ np.cos(
        np.outer(np.arange(6), np.linspace(0, 3, 60))
    ) + noise * random.normal(size=(n, 60))


@pytest.mark.parametrize("unit", [1e-90, 1.0, 1e90])
@pytest.mark.parametrize(("noise", "is_outlined"), [(0.0, True), (0.1, True), (3.0, False)])
def test_long_curves_find_their_exact_neighbours_whether_or_not_few_axes_outline_them(
    noise, is_outlined, unit
):
    random = np.random.default_rng(0)
    points = unit * smooth(random, 1200, noise)
    space = EuclideanSpace(points)
    assert (space._outline is not None) == is_outlined
    # Copies, new curves, and curves that leave the axes by a little and by a lot.
    queries = np.vstack(
        [points[:32], *(unit * smooth(random, 96, each) for each in (noise, 1.9 * noise, 9.0))]
    )
    tiles = search(space, queries, Reach(10), lambda found: found.nearest_squared(10))
    np.testing.assert_allclose(
        np.vstack(tiles), np.sort(cdist(queries, points, "sqeuclidean"))[:, :10], rtol=1e-9
    )
