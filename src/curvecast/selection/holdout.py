"""Which training rows leave together, and folds and samples that do not depend on row order."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .._runtime import map_in_threads
from .._state import derived, record
from ..neighbors import Exclusion

_MOST_IN_A_SAMPLE = 4


@record
class Holdout:
    """Row i leaves with every row whose group number is within `gap` of its own.

    Without a gap, groups are numbered in the order of their responses, so that anything drawn by group
    number is the same for any order of the rows. With a gap, they are numbered in the rows' (time) order.
    """

    groups: np.ndarray
    gap: int = 0

    @classmethod
    def of(
        cls,
        X: np.ndarray,
        responses: np.ndarray,
        groups: np.ndarray | None = None,
        join_duplicates: bool = True,
        gap: int = 0,
    ) -> "Holdout":
        """`groups` are integer codes. Identical rows of X join one group, unless told otherwise."""
        labels = np.arange(len(X)) if groups is None else groups
        order = np.arange(len(X)) if gap else _content_order(X, responses)
        if join_duplicates:
            labels = _with_copies_together(_numbered(labels, order), first_copies(X))
        return cls(_numbered(labels, order), gap)

    def take(self, rows: np.ndarray) -> "Holdout":
        return Holdout(np.unique(self.groups[rows], return_inverse=True)[1], self.gap)

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def is_possible(self) -> bool:
        """Whether two groups remain when any one leaves."""
        return self.n_groups >= 3 + 2 * self.gap

    @property
    def firsts(self) -> np.ndarray:
        """One row of each group."""
        return np.unique(self.groups, return_index=True)[1]

    @property
    def suits_closed_form(self) -> bool:
        """Whether solving for each group's own block beats refitting, in time and in accuracy."""
        return self.n_groups > 10 and np.bincount(self.groups).max() <= 500

    def exclusion(self) -> Exclusion:
        return Exclusion.between(self.groups, self.groups - self.gap, self.groups + self.gap)

    @derived
    def fewest_left(self) -> int:
        """The smallest number of rows that remain when one leaves."""
        exclusion = self.exclusion()
        return len(self.groups) - int((exclusion.stop - exclusion.start).max())

    def fold_numbers(self, n_folds: int) -> np.ndarray:
        """Each row's fold: groups dealt out in turn, which spreads the responses; or stretches of time."""
        n_folds = min(n_folds, self.n_groups)
        return self.groups * n_folds // self.n_groups if self.gap else self.groups % n_folds

    def folds(self, n_folds: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """(kept, held out) rows for each fold."""
        numbers, folds = self.fold_numbers(n_folds), []
        for fold in range(numbers.max() + 1):
            held = numbers == fold
            first, last = self.groups[held].min() - self.gap, self.groups[held].max() + self.gap
            barred = (self.groups >= first) & (self.groups <= last) if self.gap else held
            folds.append((np.flatnonzero(~barred), np.flatnonzero(held)))
        return folds

    def cross_fit(self, n_folds: int, predict: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> np.ndarray:
        """What `predict(kept, held)` gives for each fold's held rows, joined in the rows' order."""
        folds = self.folds(n_folds)
        results = np.concatenate(map_in_threads(lambda fold: predict(*fold), folds, "Cross-validating"))
        return results[np.argsort(np.concatenate([held for _, held in folds]))]

    def sample(self, most: int) -> np.ndarray:
        """All rows if there are at most `most`; else one row of each of up to `most` evenly spread groups."""
        if len(self.groups) <= most:
            return np.arange(len(self.groups))
        return self.firsts[np.unique(np.linspace(0, self.n_groups - 1, most).astype(int))]


def first_copies(X: np.ndarray) -> np.ndarray:
    """For each row, the first row that equals it."""
    copies = np.arange(len(X))
    # Only rows that share one cell with another need comparing in full.
    _, same_cell, counts = np.unique(X[:, X.shape[1] // 2], return_inverse=True, return_counts=True)
    seen: dict[bytes, int] = {}
    for row in np.flatnonzero(counts[same_cell] > 1):
        copies[row] = seen.setdefault((X[row] + 0.0).tobytes(), int(row))  # adding 0 turns -0 into 0
    return copies


def _numbered(labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The labels as 0, 1, 2, ..., by where each first comes in `order`."""
    _, firsts, labels_in_order = np.unique(labels[order], return_index=True, return_inverse=True)
    numbers = np.empty(len(labels), np.int64)
    numbers[order] = np.argsort(np.argsort(firsts))[labels_in_order]
    return numbers


def _with_copies_together(labels: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Small groups that share a curve are one sample, and join. Between large ones only the copy moves, or
    a few repeated curves would chain all batches into one."""
    if np.array_equal(labels, labels[copies]):
        return labels
    sizes = np.bincount(labels)[labels]
    homes = homes_of(copies, labels)
    labels = joined(labels, np.where(sizes <= _MOST_IN_A_SAMPLE, homes, np.arange(len(labels))))
    return labels[homes]


def homes_of(kinds: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each row, the row of its kind that lies in the largest group."""
    by_claim = np.lexsort((labels, -np.bincount(labels)[labels], kinds))
    return by_claim[np.searchsorted(kinds[by_claim], kinds)]


def joined(labels: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """The labels, with that of each row i made one with that of row ``partners[i]``."""
    if np.array_equal(labels, labels[partners]):
        return labels
    size = int(labels.max()) + 1
    links = coo_array((np.ones(len(labels)), (labels, labels[partners])), shape=(size, size))
    return connected_components(links, directed=False)[1][labels]


def _content_order(X: np.ndarray, responses: np.ndarray) -> np.ndarray:
    """Rows by response, and equal responses by a summary of X that keeps its order under any units."""
    order = np.argsort(responses[:, 0])
    if np.diff(responses[order, 0]).all():
        return order
    middle = (np.fmin.reduce(X) + 2 * np.fmax.reduce(X)) / 3  # off centre, so that mirror images differ
    blocks = np.array_split(X, 1 + X.size // 1_000_000)
    spread = np.concatenate([np.nansum(np.abs(block - middle), axis=1) for block in blocks])
    return np.lexsort((spread, *responses.T[::-1]))
