"""Conformal prediction intervals."""

import numpy as np

from .._checks import check_level
from .._state import record
from ..errors import CurvecastError
from ..fits import local_means, mean_columns
from ..models import Embedding, Training
from ..neighbors import Exclusion, Neighborhoods, Sizes, search
from .isolation import isolation_of


@record
class ErrorScale:
    """Held-out errors, each divided by the error to expect at its curve.

    The error to expect is the mean of two: that of the nearby training rows, and that of all. It grows with
    the curve's isolation, by the power that the held-out errors show.
    """

    errors: np.ndarray
    expected: np.ndarray
    usual_isolation: float
    power: np.ndarray

    @classmethod
    def of(cls, embedding: Embedding, held_out: np.ndarray) -> "ErrorScale":
        training = embedding.training
        errors = np.abs(training.responses - held_out)
        nearby, isolation = _surroundings(
            embedding, embedding.space.points, errors, training.holdout.exclusion()
        )
        usual = float(np.median(isolation)) or float(isolation.max()) or 1.0
        remoteness = _remoteness(isolation, usual)
        logs = np.log(remoteness[:, 0])
        logs -= logs.mean()
        power = np.clip(logs @ np.log(0.1 + errors / nearby) / (logs @ logs + 1e-9), 0.25, 1)
        return cls(errors, nearby * remoteness**power, usual, power)

    @property
    def ratios(self) -> np.ndarray:
        return self.errors / self.expected

    def expected_at(self, embedding: Embedding, points: np.ndarray) -> np.ndarray:
        """The error to expect of new rows, as (rows, responses)."""
        nearby, isolation = _surroundings(embedding, points, self.errors, None)
        return nearby * _remoteness(isolation, self.usual_isolation) ** self.power

    def factor(self, level: float, training: Training) -> np.ndarray:
        """An interval's half-width, over the error to expect."""
        return conformal_quantile(self.ratios, level, training)


def conformal_quantile(scores: np.ndarray, level: float, training: Training) -> np.ndarray:
    """Of the training rows' scores. Replicates are not new evidence, so it counts independent rows."""
    check_level(level)
    n_samples = training.n_independent
    rank = np.ceil((n_samples + 1) * level / 100 - 1e-9)
    if rank > n_samples:
        raise CurvecastError(
            f"A level of {level:g}% needs at least {np.ceil(level / (100 - level) - 1e-9):.0f} independent "
            f"training rows, but the model has {n_samples}: add samples, or ask for a lower level."
        )
    return np.quantile(
        scores, rank / n_samples - 1e-12, axis=0, weights=training.evidence, method="inverted_cdf"
    )


def _remoteness(isolation: np.ndarray, usual: float) -> np.ndarray:
    return 0.5 + 0.5 * isolation[:, None] / usual


def _surroundings(
    embedding: Embedding, queries: np.ndarray, errors: np.ndarray, exclusion: Exclusion | None
) -> tuple[np.ndarray, np.ndarray]:
    space, training = embedding.space, embedding.training
    sizes = Sizes(n_neighbors=[min(max(15, int(len(space) ** 0.5)), 100, len(space))])
    columns = mean_columns(training.weights, errors)

    def look(found: Neighborhoods) -> np.ndarray:
        nearby = local_means(sizes.windows(found), columns, errors.shape[1])[:, 0]
        return np.column_stack([nearby, isolation_of(found, training.holdout)])

    seen = np.concatenate(search(space, queries, sizes.reach, look, exclusion))
    overall = np.average(errors, axis=0, weights=training.evidence)
    return np.maximum((seen[:, :-1] + overall) / 2, np.finfo(float).tiny), seen[:, -1]
