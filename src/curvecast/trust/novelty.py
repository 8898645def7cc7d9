"""How strange a curve is: several measures, on one scale."""

import numpy as np

from .._state import derived, record
from ..models import Embedding
from ..selection import Holdout
from .isolation import isolation
from .shapes import Shapes, learn_shapes

# What a high score means: for the isolation, and then for each measure of `Shapes.strangeness`.
MEASURES = (
    "far from every training curve",
    "a level beyond the training curves'",
    "far outside the training curves' variation",
    "a shape that the training curves lack",
    "a spike",
    "a shift along the axis",
)
_FALSE_ALARMS = 0.01
_TAIL = 0.2  # the share of the training rows from which a measure's tail is learned
_SLOWEST_DECAY = 0.02
_MOST_FOR_ISOLATION = 2000


class Tails:
    """A scale for measures of strangeness, on which about 1% of ordinary curves pass 1 in any measure.

    It is learned from the training rows' measures, each taken without its own sample. The logarithm of each
    measure gets an exponential tail, so that all can be compared by how far out they are. The limit is the
    conformal quantile of the farthest, continued along the tail in small samples.
    """

    def __init__(self, held_out: np.ndarray):
        n_rows, n_measures = held_out.shape
        start = np.quantile(held_out, 1 - _TAIL, axis=0)
        self.start = np.where(start > 0, start, np.maximum(held_out.max(axis=0), 1e-150))
        logs = self._logs(held_out)
        tail = np.sort(logs, axis=0)[-max(1, round(_TAIL * n_rows)) :]
        # Capped, so that gross outliers among the training rows do not hide others of their kind.
        self.decay = np.maximum(np.minimum(tail, 4 * np.median(tail, axis=0)).mean(axis=0), _SLOWEST_DECAY)
        farthest = np.sort((logs / self.decay).max(axis=1))
        expected_alarms = (n_rows + 1) * _FALSE_ALARMS
        limit = np.interp(n_rows - expected_alarms, np.arange(n_rows), farthest) - min(
            0, np.log(expected_alarms)
        )
        by_the_tails = np.log(_TAIL * n_measures / _FALSE_ALARMS)
        self.limit = np.clip(limit, 1, 1.5 * by_the_tails)

    def _logs(self, measures: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(measures / self.start, 1))

    def scores(self, measures: np.ndarray) -> np.ndarray:
        return self._logs(measures) / self.decay / self.limit


@record
class Novelty:
    """The measures are a curve's isolation and, if the rows are single curves, those of `shapes`.

    `shape_measures` holds every training row's. An isolation takes a search, so `isolations` holds only those
    of the `reference` rows: one of each sample, and of many samples a selection.
    """

    shapes: Shapes | None
    shape_measures: np.ndarray
    reference: np.ndarray
    isolations: np.ndarray

    @classmethod
    def of(cls, embedding: Embedding, holdout: Holdout) -> "Novelty":
        """Ordinary is what a group of `holdout` looks like to the other groups."""
        training, samples = embedding.training, embedding.training.samples
        training.require_holdout()
        is_many = samples.n_groups > _MOST_FOR_ISOLATION
        reference = samples.sample(_MOST_FOR_ISOLATION) if is_many else samples.firsts
        isolations = isolation(embedding, embedding.space.points[reference], holdout.exclusion()[reference])
        if training.kind != "curve":
            return cls(None, np.empty((len(training), 0)), reference, isolations)
        return cls(*learn_shapes(embedding.read(training.curves), samples, holdout), reference, isolations)

    @derived
    def _tails(self) -> Tails:
        return Tails(np.column_stack([self.isolations, self.shape_measures[self.reference]]))

    def scores(self, embedding: Embedding, X: np.ndarray, points: np.ndarray) -> np.ndarray:
        """New rows' scores as (rows, measures), from their curves and their points."""
        return self.scores_given(embedding.read(X), isolation(embedding, points))

    def scores_given(self, X: np.ndarray, isolations: np.ndarray) -> np.ndarray:
        """The same, where a search has found the rows' isolations already, and X is as the fit reads it."""
        of_shapes = [] if self.shapes is None else [self.shapes.strangeness(X)]
        return self._tails.scores(np.column_stack([isolations, *of_shapes]))

    def training_scores(self, embedding: Embedding) -> np.ndarray:
        isolations = isolation(embedding, embedding.space.points, embedding.training.samples.exclusion())
        return self._tails.scores(np.column_stack([isolations, self.shape_measures]))
