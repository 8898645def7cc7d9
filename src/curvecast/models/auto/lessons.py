"""The training rows in the form that the members learn from."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...selection.holdout import first_copies
from ...semimetrics.evidence import Scans
from ...semimetrics.pretreatments import Axis
from ..training import Training


class Lessons(NamedTuple):
    """What members learn from: curves on the views' axis, and responses that are about 0 and of size 1.

    Rows with equal `samples` are scans with one reference value. Samples are numbered in the order of those.
    """

    curves: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    samples: np.ndarray

    @classmethod
    def of(cls, training: Training, axis: Axis) -> tuple["Lessons", np.ndarray, float]:
        """The lessons, and the level and the unit of their responses."""
        responses, weights = training.responses, training.weights / np.median(training.weights)
        samples = _numbered(training.samples.groups, responses)
        shares = Scans.weights_of(samples, weights)
        level, span = np.average(responses, axis=0, weights=shares), np.ptp(responses, axis=0).max()
        y = (responses - level) / (span or np.inf)  # in two steps, so that squares cannot overflow
        size = np.sqrt(np.average(np.square(y).mean(axis=1), weights=shares)) or 1.0
        return cls(axis.take(training.curves), y / size, weights, samples), level, float(span * size)

    @property
    def shared_weights(self) -> np.ndarray:
        return Scans.weights_of(self.samples, self.weights)

    def take(self, rows: np.ndarray) -> "Lessons":
        return Lessons(*(each[rows] for each in self))

    def spread_rows(self, most: int) -> np.ndarray:
        """Up to `most` rows, of samples spread over the responses. A sample keeps a few of its scans."""
        if len(self.samples) <= most:
            return np.arange(len(self.samples))
        _, samples, sizes = np.unique(self.samples, return_inverse=True, return_counts=True)
        turns = np.argsort(np.argsort(samples, kind="stable")) - (np.cumsum(sizes) - sizes)[samples]
        is_early = turns < max(2, most // len(sizes))
        count = min(len(sizes), len(sizes) * most // is_early.sum())
        return np.flatnonzero(is_early & np.isin(samples, np.linspace(0, len(sizes) - 1, count).astype(int)))


def without_copies(training: Training) -> tuple[Training, np.ndarray, np.ndarray]:
    """A row that is repeated exactly becomes one row with the summed weight.

    Also gives the rows that remain, and for every row the place of the one that stands for it.
    """
    groups = training.samples.groups, training.holdout.groups
    places = _numbered(first_copies(training.curves), *groups, training.responses)
    firsts = np.unique(places, return_index=True)[1]
    return replace(training.take(firsts), weights=np.bincount(places, training.weights)), firsts, places


def _numbered(*columns: np.ndarray) -> np.ndarray:
    """Equal numbers for rows that agree in all columns, in the order of the first."""
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()
