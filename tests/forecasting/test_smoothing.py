import numpy as np
import pytest
from numpy.testing import assert_allclose

from curvecast.forecasting.members.smoothing import seasonal_shapes, smooth


@pytest.mark.parametrize("period", [4, 7])
def test_the_shape_of_a_line_with_a_season_is_exact_at_every_end(period):
    shape = np.random.default_rng(0).normal(size=period)
    values, ends = 0.5 * np.arange(60) + shape[np.arange(60) % period], np.array([60, 45, 30])
    found = seasonal_shapes(values, ends, np.arange(-40, 0) % period, period, 0.8)
    assert_allclose(found, [np.roll(shape - shape.mean(), -end) for end in ends])


def test_smoothing_picks_the_gain_with_the_least_one_step_error():
    random = np.random.default_rng(0)
    values = random.normal(size=80).cumsum() + 3 * random.normal(size=80)

    def by_hand(gain):
        level, squares = values[: int(1 / gain)].mean(), 0.0
        for value in values[:70]:
            squares, level = squares + (value - level) ** 2, level + gain * (value - level)
        return squares, level

    level, _, slope = smooth(
        values, np.array([70]), np.zeros(99, int), np.zeros((1, 1)), factors=False, trend=False
    )
    assert_allclose(level, min(map(by_hand, [0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 1.0]))[1])
    assert_allclose(slope, np.polyfit(np.arange(70), values[:70], 1)[0])
