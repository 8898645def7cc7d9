"""How far to trust a prediction: conformal intervals."""

from dataclasses import dataclass

import numpy as np

from .._state import saveable
from ..errors import CurvecastError
from ..fits import local_means, mean_columns
from ..neighbors import Exclusion, Neighborhoods, Sizes, Space, search
from .training import Training

_NEAREST = 3  # a curve's isolation is its mean distance to so many training curves


def check_level(level: float) -> None:
    if not (isinstance(level, int | float | np.number) and 1 <= level < 100):
        raise CurvecastError(f"level is a percentage from 1 to under 100, such as 90; got {level!r}.")


@saveable
@dataclass
class Calibration:
    """Held-out errors, each divided by the error to expect at its curve.

    The error to expect is the mean of two: that of the nearby training rows, and that of all. It grows with
    the curve's isolation, by the power that the held-out errors show.
    """

    errors: np.ndarray
    isolation: np.ndarray
    usual_isolation: float
    power: np.ndarray
    expected: np.ndarray

    @classmethod
    def of(cls, space: Space, training: Training, held_out: np.ndarray) -> "Calibration":
        errors = np.abs(training.responses - held_out)
        nearby, isolation = _surroundings(space, space.points, training, errors, training.holdout.exclusion())
        usual = float(np.median(isolation)) or float(isolation.max()) or 1.0
        remoteness = np.log(0.5 + 0.5 * isolation / usual)
        remoteness -= remoteness.mean()
        slope = remoteness @ np.log(0.1 + errors / nearby) / (remoteness @ remoteness + 1e-9)
        calibration = cls(errors, isolation, usual, np.clip(slope, 0.25, 1), np.empty(0))
        calibration.expected = calibration._expected(nearby, isolation)
        return calibration

    @property
    def ratios(self) -> np.ndarray:
        return self.errors / self.expected

    def _expected(self, nearby: np.ndarray, isolation: np.ndarray) -> np.ndarray:
        return nearby * (0.5 + 0.5 * isolation[:, None] / self.usual_isolation) ** self.power

    def assess(self, space: Space, queries: np.ndarray, training: Training) -> tuple[np.ndarray, np.ndarray]:
        """The error to expect at each query, as (queries, responses), and each query's isolation."""
        nearby, isolation = _surroundings(space, queries, training, self.errors, None)
        return self._expected(nearby, isolation), isolation

    def factor(self, level: float, training: Training) -> np.ndarray:
        """The conformal quantile of the ratios. Replicates are not new evidence, so it counts independent rows."""
        check_level(level)
        n_groups = training.n_independent
        rank = np.ceil((n_groups + 1) * level / 100 - 1e-9)
        if rank > n_groups:
            raise CurvecastError(
                f"A {level:g}% interval needs at least {np.ceil(level / (100 - level) - 1e-9):.0f} independent "
                f"training rows, but the model has {n_groups}: add samples, or ask for a lower level."
            )
        share = rank / n_groups - 1e-12
        return np.quantile(self.ratios, share, axis=0, weights=training.evidence, method="inverted_cdf")


def _surroundings(
    space: Space, queries: np.ndarray, training: Training, errors: np.ndarray, exclusion: Exclusion | None
) -> tuple[np.ndarray, np.ndarray]:
    sizes = Sizes(n_neighbors=[min(max(15, int(len(space) ** 0.5)), 100, len(space))])
    count = min(_NEAREST, training.holdout.fewest_left)
    columns = mean_columns(training.weights, errors)

    def look(found: Neighborhoods) -> np.ndarray:
        nearby = local_means(sizes.windows(found), columns, errors.shape[1])[:, 0]
        return np.column_stack([nearby, np.sqrt(found.nearest_squared(count)).mean(axis=1)])

    seen = np.concatenate(search(space, queries, sizes.reach, look, exclusion))
    overall = np.average(errors, axis=0, weights=training.evidence)
    return np.maximum((seen[:, :-1] + overall) / 2, np.finfo(float).tiny), seen[:, -1]
