import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from curvecast import CurvecastError, simulate_garch


def test_variances_follow_the_literal_recursion():
    def delta(t):
        return 0.2 + t

    def alpha(t, s):  # not symmetric, so that swapped arguments show
        return 0.6 * t * s**2

    def beta(t, s):
        return 0.1 + 0.5 * (1 - t) * s

    curves, variances, grid = simulate_garch(6, 9, delta=delta, alpha=alpha, beta=beta)
    for i in range(1, 6):
        for j, t in enumerate(grid):
            shock = np.trapezoid(alpha(t, grid) * curves[i - 1] ** 2, grid)
            memory = np.trapezoid(beta(t, grid) * variances[i - 1], grid)
            assert variances[i, j] == pytest.approx(delta(t) + shock + memory, rel=1e-12)


def test_innovations_are_independent_ornstein_uhlenbeck_curves():
    curves, variances, grid = simulate_garch(20_000, 6, delta=1, correlation_length=0.5)
    noise = curves / np.sqrt(variances)
    assert_allclose(noise.T @ noise / len(noise), np.exp(-np.abs(grid[:, None] - grid) / 0.5), atol=0.04)
    assert_allclose(noise[1:].T @ noise[:-1] / len(noise), 0, atol=0.04)


def test_second_moment_with_constant_coefficients():
    curves = simulate_garch(40_000, 5, delta=2, alpha=0.2, beta=0.3).curves
    assert_allclose((curves**2).mean(axis=0), 2 / (1 - 0.2 - 0.3), rtol=0.04)


def test_defaults_have_the_stated_moment_and_clustered_volatility():
    # m = c t(1 - t) gives c = 0.5 + 24 c ∫ s²(1 - s)² ds = 0.5 + 0.8 c.
    curves, variances, grid = simulate_garch(50_000, 21, burn_in=0)
    assert_allclose(variances[0], 2.5 * grid * (1 - grid), rtol=1e-3, atol=1e-15)
    assert_allclose((curves**2).mean(axis=0), 2.5 * grid * (1 - grid), rtol=0.1, atol=1e-15)
    sizes = np.abs(curves).mean(axis=1)
    assert np.corrcoef(sizes[1:], sizes[:-1])[0, 1] > 0.2


def test_the_seed_fixes_the_curves_and_burn_in_drops_the_first():
    whole = simulate_garch(30, burn_in=0, random_state=5).curves
    assert_array_equal(simulate_garch(10, burn_in=15, random_state=5).curves, whole[15:25])
    assert not np.allclose(simulate_garch(30, burn_in=0, random_state=6).curves, whole)


def test_delta_on_the_grid_scales_the_curves():
    curves, _, grid = simulate_garch(10)
    assert_allclose(simulate_garch(10, delta=50 * grid * (1 - grid)).curves, 10 * curves, atol=1e-6)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"n_curves": 0}, "n_curves must be a whole number"),
        ({"n_points": 1}, "n_points must be a whole number of at least 2"),
        ({"burn_in": -1}, "burn_in must be"),
        ({"correlation_length": 0}, "correlation_length must be a positive number"),
        ({"delta": lambda t: t - 0.5}, "delta must be finite and not negative"),
        ({"delta": "small"}, "delta must be a number"),
        ({"alpha": np.nan}, "alpha must be finite"),
        ({"beta": np.zeros(50)}, r"beta must be a number, numbers of shape \(50, 50\)"),
        ({"alpha": 0.5, "beta": 0.5}, "spectral radius 1, "),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_wrong_parameters_are_refused_by_name(given, message):
    with pytest.raises(CurvecastError, match=message):
        simulate_garch(**{"n_curves": 5} | given)
