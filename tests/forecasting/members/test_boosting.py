import numpy as np
from numpy.testing import assert_allclose
from scipy import stats

from curvecast.forecasting.members.learned.boosting import Booster


def test_the_trees_find_the_median_and_each_tail_of_rows_that_they_never_saw():
    random = np.random.default_rng(0)
    features = random.uniform(-1, 1, (4, 9000)).astype(np.float32)
    centre, size = 2.0 * (features[0] > 0), np.where(features[1] > 0, 2.0, 0.5)
    answers, known = centre + size * random.exponential(size=9000), np.arange(8000)
    booster = Booster(features, known, answers[known])
    booster.learn(known, answers[known], 160)
    found = booster.medians + np.array([-booster.spreads[0], 0 * booster.medians, booster.spreads[1]])
    probabilities = stats.expon.cdf((found - centre) / size)[:, 8000:]
    for is_wide in (True, False):
        assert_allclose(
            probabilities[:, (size[8000:] > 1) == is_wide].mean(axis=1), [0.1, 0.5, 0.9], atol=0.06
        )
