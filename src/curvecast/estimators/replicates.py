"""Which rows are scans of one sample, when nobody has said so."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import listing
from ..selection.coarse import coarse_views
from ..selection.holdout import joined
from ..selection.replicates import FEWEST_SAMPLES, USUAL_SCANS, replicate_labels

# S1_1, S1-rep2, S1.0, S1 (2), S1_b and S1b, with or without a file's ending.
_SCAN_NUMBER = re.compile(
    r"(?:[_\-. #]+(?:(?:replicate|rep|scan|run|r)[_\- ]?)?\d{1,5}"
    r"|\s*\(\d+\)|[_\-. ][a-z]|(?<=\d)(?:[a-h]|(?:rep|r)\d+))"
    r"(?:\.[a-z]{2,4})?$",
    re.IGNORECASE,
)
_SEPARATOR, _ENDING = re.compile(r"[_\-. /:#]+"), re.compile(r"\.[a-zA-Z]{2,4}$")
_FEW_SCANS = 4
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
    labels, evidence = np.arange(len(responses)), []
    for kind, named in _by_name(ids):
        if named.max() < labels.max() and (_values_agree(named, responses) or curves_agree(named, curves)):
            labels, evidence = named, [kind]
    if curves is None or np.mean(np.bincount(labels)[labels] > 1) >= 0.5:
        return Replicates(labels, evidence)
    united = labels
    # Each target by itself, since another may be missing or measured anew for some scans.
    for target in [responses] if are_classes(responses) else np.hsplit(responses, responses.shape[1]):
        known, partners = np.flatnonzero(~np.isnan(target).any(axis=1)), np.arange(len(labels))
        partners[known] = known[
            replicate_labels(curves if len(known) == len(curves) else curves[known], target[known])
        ]
        united = joined(united, partners)
    if len(np.unique(united)) < len(np.unique(labels)):
        evidence.append("close curves with like reference values" if responses.size else "close curves")
    return Replicates(united, evidence)


def are_classes(responses: np.ndarray) -> bool:
    """Whether the columns are class indicators, or there are none."""
    known = responses[~np.isnan(responses).any(axis=1)]
    return not responses.size or bool(
        known.size and np.isin(known, (0, 1)).all() and (known.sum(axis=1) == 1).all()
    )


def curves_agree(labels: np.ndarray, curves: np.ndarray | None, share: float = _AGREEMENT) -> bool:
    if curves is None or not curves.size:
        return False
    return any(_agree(labels, view, share) for view in coarse_views(curves))


def _values_agree(labels: np.ndarray, responses: np.ndarray) -> bool:
    return any(_agree(labels[~np.isnan(y)], y[~np.isnan(y), None]) for y in responses.T)


def _by_name(ids: np.ndarray | None) -> Iterator[tuple[str, np.ndarray]]:
    """The groupings that the ids suggest."""
    if ids is None:
        return
    names, labels = np.unique(ids, return_inverse=True)
    if 3 <= len(names) < len(ids):
        yield "their repeated ids", labels
    if names.dtype.kind in "iu":
        return
    texts = [str(name) for name in names]
    words = [_SEPARATOR.split(_ENDING.sub("", text)) for text in texts]
    stemmings = [
        [_SCAN_NUMBER.sub("", text) for text in texts],
        *([" ".join(each[part]) for each in words] for part in (slice(1), slice(2), slice(1, None))),
    ]
    for place, stemming in enumerate(stemmings):
        stems, stem_labels = np.unique(stemming, return_inverse=True)
        n_scans = len(ids) / len(stems)
        # Many rows under each of a few stems are levels or kinds; the curves may still show them to be samples.
        is_plausible = (
            n_scans <= _FEW_SCANS if len(stems) < USUAL_SCANS else place == 0 or n_scans <= USUAL_SCANS
        )
        if FEWEST_SAMPLES <= len(stems) < len(names) and is_plausible:
            yield "ids that differ only in a scan's mark", stem_labels[labels]


def _agree(labels: np.ndarray, values: np.ndarray, share: float = _AGREEMENT) -> bool:
    """Ids also repeat by accident, as when two frames are joined; so the rows must bear them out."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if len(sizes) == len(labels):
        return False
    sums = np.zeros((len(sizes), values.shape[1]))
    np.add.at(sums, labels, values)
    within = np.square(values - (sums / sizes[:, None])[labels]).sum() / (len(labels) - len(sizes))
    return bool(within < share * values.var(axis=0, ddof=1).sum())
