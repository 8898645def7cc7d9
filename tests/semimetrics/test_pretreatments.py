import numpy as np
import pytest
from scipy.signal import savgol_filter
from sklearn.preprocessing import scale

from curvecast.semimetrics.pretreatments import Axis, Pretreatment, View

X = np.random.default_rng(0).normal(size=(5, 40)).cumsum(axis=1)
PARABOLAS = np.vander(np.arange(40.0), 3)
LITERAL = {
    "raw": X,
    "snv": scale(X, axis=1),
    "detrend": scale(X - X @ PARABOLAS @ np.linalg.pinv(PARABOLAS), axis=1),
    "smooth:7": savgol_filter(X, 7, 2),
    "snv+smooth:7": savgol_filter(scale(X, axis=1), 7, 2),
    "snv+d1:9": savgol_filter(scale(X, axis=1), 9, 2, deriv=1),
    "d2:11+snv": scale(savgol_filter(X, 11, 2, deriv=2), axis=1),
}


@pytest.mark.parametrize("name", LITERAL)
def test_views_are_the_usual_pretreatments(name):
    view = View(Pretreatment.named(name, 3), Axis.of(np.arange(40.0)))
    assert view.pretreatment.name == name
    np.testing.assert_allclose(view(X), LITERAL[name], atol=1e-9)
    np.testing.assert_allclose(view.map_back(np.eye(40)), view.map(np.eye(40)).T, atol=1e-12)


def test_filters_stop_at_a_hole_in_the_grid():
    axis = Axis.of(np.r_[0:25, 100:115][::-1] * 1.0)
    expected = [savgol_filter(part, 7, 2, deriv=1) for part in (X[:, :25], X[:, 25:])]
    treated = View(Pretreatment(1, 7), axis)(axis.take(X[:, ::-1]))
    np.testing.assert_allclose(treated, np.hstack(expected), atol=1e-9)


def test_a_grid_whose_steps_grow_has_no_hole():
    assert Axis.of(np.geomspace(1, 1000, 50)).stretches.tolist() == [50]


def test_bins_stay_within_stretches():
    grid = np.array([0.0, 1, 2, 3, 4, 50, 51, 52, 53])
    np.testing.assert_allclose(Axis.of(grid, most_points=5).take(grid[None]), [[0.5, 2.5, 4, 50.5, 52.5]])
