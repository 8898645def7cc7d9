"""Which rows are held out together: the user's groups, the replicates that were found, or both."""

from typing import NamedTuple

import numpy as np

from ..errors import CurvecastError
from ..selection.holdout import homes_of
from .inputs import Schema
from .samples import Samples


class Grouping(NamedTuple):
    """`scans` labels the scans of each sample, and `batches`, if any, what the stated error holds out."""

    scans: np.ndarray
    batches: np.ndarray | None
    notes: list[str]

    @classmethod
    def of(cls, samples: Samples, schema: Schema, finds_replicates: bool) -> "Grouping":
        if samples.groups is not None and not samples.has_batches:
            return cls(samples.groups, samples.blocks, [])
        scans, notes = np.arange(len(samples)), []
        if finds_replicates:
            replicates = samples.replicates(schema)
            scans, notes = replicates.labels, [replicates.note(samples.index)] if replicates.evidence else []
        if samples.originals is not None:
            scans = scans[samples.originals]
        if samples.groups is None:
            return cls(scans, samples.blocks, notes)

        # A sample that was scanned in several batches leaves with one of them, or it would predict itself.
        batches = samples.groups[homes_of(scans, samples.groups)]
        obstacle = None
        if np.isin(scans, scans[batches != samples.groups]).mean() > 0.5:
            obstacle = "most samples stand in several of them"
        elif samples.has_classes and (_batches_of_each_class(samples, batches) == 1).any():
            obstacle = "a class lies in one of them alone"
        elif len(np.unique(batches)) < 3:
            raise CurvecastError(
                f"The groups are {len(np.unique(batches))} batches, and holding out one at a time needs at least 3: "
                "leave out the groups, or fit on one batch and validate on the other."
            )
        if obstacle is None:
            return cls(scans, batches, notes)
        note = (
            f"The groups cannot be held out whole, since {obstacle}. The stated error is that of a new "
            "sample from these batches."
        )
        return cls(scans, samples.blocks, [*notes, note])


def _batches_of_each_class(samples: Samples, batches: np.ndarray) -> np.ndarray:
    return np.array([len(np.unique(batches[is_member])) for is_member in samples.responses.T == 1])
