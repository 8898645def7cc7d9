"""Which rows are scans of one sample, when nobody has said so."""

import re
from typing import NamedTuple

import numpy as np

from ..errors import listing
from ..selection.holdout import joined
from ..selection.replicates import FEWEST_SAMPLES, replicate_labels, views

# S1_1, S1-rep2, S1.0, S1 (2), S1_b and S1b, with or without a file's ending.
_SCAN_NUMBER = re.compile(
    r"(?:[_\-. #]+(?:(?:replicate|rep|scan|run|r)[_\- ]?)?\d{1,5}"
    r"|\s*\(\d+\)|[_\-. ][a-z]|(?<=\d)(?:[a-h]|(?:rep|r)\d+))"
    r"(?:\.[a-z]{2,4})?$",
    re.IGNORECASE,
)
_AGREEMENT = 0.1  # the variance within samples, as a share of that among all rows


class Replicates(NamedTuple):
    """A label for each row, equal for scans of one sample, and in words what showed it."""

    labels: np.ndarray
    evidence: list[str]

    def note(self, ids: np.ndarray) -> str:
        sizes = np.bincount(self.labels)
        example = ids[self.labels == self.labels[np.argmax(sizes[self.labels] > 1)]]
        return (
            f"Took {sizes[sizes > 1].sum():,} rows for replicate scans of {np.count_nonzero(sizes > 1):,} samples "
            f"(such as {listing(example, most=4)}), by {' and '.join(self.evidence)}. They are held out "
            "together, and count once in errors and intervals. If that is wrong, name the groups."
        )


def find_replicates(curves: np.ndarray | None, responses: np.ndarray, ids: np.ndarray | None) -> Replicates:
    """`responses` is (rows, any number), and may have no columns. Without `curves`, only ids can tell."""
    every = np.arange(len(responses))
    known = np.where(np.isnan(responses), np.fmin.reduce(responses, initial=0.0) - 1, responses)
    labels, evidence = every, []
    for kind, named in _by_name(ids):
        if _agree(named, known) or (
            curves is not None and any(_agree(named, view) for view in views(curves))
        ):
            labels, evidence = named, [kind]
    if curves is not None and np.mean(np.bincount(labels)[labels] > 1) < 0.5:
        united = joined(labels, replicate_labels(curves, known))
        if len(np.unique(united)) < len(np.unique(labels)):
            close = "equal reference values on close curves" if responses.size else "close curves"
            labels, evidence = united, [*evidence, close]
    return Replicates(labels, evidence)


def _by_name(ids: np.ndarray | None) -> list[tuple[str, np.ndarray]]:
    """The groupings that the ids suggest, the coarser last."""
    if ids is None:
        return []
    suggested = []
    names, labels = np.unique(ids, return_inverse=True)
    if 3 <= len(names) < len(ids):
        suggested.append(("their repeated ids", labels))
    stems, stem_labels = np.unique([_SCAN_NUMBER.sub("", str(name)) for name in names], return_inverse=True)
    if FEWEST_SAMPLES <= len(stems) < len(names):
        suggested.append(("ids that differ only in a scan number", stem_labels[labels]))
    return suggested


def _agree(labels: np.ndarray, values: np.ndarray) -> bool:
    """Ids also repeat by accident, as when two frames are joined; so the rows must bear them out."""
    sizes = np.bincount(labels)
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, labels, values)
    within = np.square(values - (sums / sizes[:, None])[labels]).sum() / (len(labels) - len(sizes))
    return bool(within < _AGREEMENT * values.var(axis=0, ddof=1).sum())
