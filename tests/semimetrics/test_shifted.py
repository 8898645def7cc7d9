import numpy as np
import pytest
from numpy.testing import assert_allclose

from curvecast.semimetrics.shifted import ShiftedSpace


def literal(A, B, steps, span):
    length, each = A.shape[1], []
    for shift in range(steps + 1):
        grid = np.linspace(0, span, length - shift)
        for first, second in ((A[:, shift:], B[:, : length - shift]), (A[:, : length - shift], B[:, shift:])):
            each.append(np.trapezoid(np.square(first[:, None] - second), grid))
    return np.min(each, axis=0)


@pytest.mark.parametrize("steps", [0, 1, 6])
@pytest.mark.parametrize("level", [0.0, 1e6])
def test_distances_follow_the_literal_formula_across_blocks(steps, level):
    random = np.random.default_rng(0)
    points, queries = level + random.normal(size=(300, 14)), level + random.normal(size=(90, 14))
    queries[0], queries[-1] = points[5], np.roll(points[-1], steps)
    space, expected = ShiftedSpace(points, steps, 3.0), literal(queries, points, steps, 3.0)
    assert expected[0, 5] == expected[-1, -1] == 0
    assert_allclose(space.squared(queries), expected, rtol=1e-9)
    assert_allclose(space.squared(queries, np.array([7, 5])), expected[:, [7, 5]], rtol=1e-9)
