import numpy as np
import pytest
from numpy.testing import assert_allclose

from curvecast.forecasting.data.seasons import Season
from curvecast.forecasting.members.histories import before
from curvecast.forecasting.members.smoothing import seasonal_shapes, smooth


@pytest.mark.parametrize("period", [4, 7])
def test_the_shape_of_a_line_with_a_season_is_exact_from_two_cycles_on(period):
    shape = np.random.default_rng(0).normal(size=period)
    values, origins = 0.5 * np.arange(60) + shape[np.arange(60) % period], np.array([60, 45, 2 * period])
    found = seasonal_shapes(before(values, origins, 40), np.minimum(origins, 40), Season(period, period))
    assert_allclose(found, [np.roll(shape - shape.mean(), -origin) for origin in origins])


def test_smoothing_picks_the_gain_with_the_least_one_step_error():
    random = np.random.default_rng(0)
    values = random.normal(size=70).cumsum() + 3 * random.normal(size=70)

    def by_hand(gain):
        level, squares = values[: int(1 / gain)].mean(), 0.0
        for value in values:
            squares, level = squares + (value - level) ** 2, level + gain * (value - level)
        return squares, level

    level, _, slope = smooth(before(values, np.array([70]), 99), np.array([70]), trend=False)
    assert_allclose(level, min(map(by_hand, [0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 1.0]))[1])
    assert_allclose(slope, np.polyfit(np.arange(70), values, 1)[0])
