"""Which series of a panel may learn from which."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..data.series import GriddedSeries

_BLOCK_SIZE = 1_000_000  # in values; a step ahead takes as much memory as twenty of them
_MOST_COHORTS = 12


class Cohort(NamedTuple):
    """The series numbered `targets` may learn from the first `n_peers`, none of which ends after them."""

    targets: range
    n_peers: int


def split_into_blocks(panel: Sequence[GriddedSeries], horizon: int) -> list[list[int]]:
    """Series of one frequency, in order of their ends, in blocks of bounded size.

    Blocks share nothing, so time grows linearly with the number of series and memory does not grow.
    """
    alike = defaultdict(list)
    for number, series in enumerate(panel):
        alike[series.calendar.frequency, series.season].append(number)
    blocks = []
    for numbers in alike.values():
        numbers.sort(key=lambda number: _end(panel[number]))
        sizes = np.array([len(panel[number]) + 20 * horizon for number in numbers])
        count = -(-sizes.sum() // _BLOCK_SIZE)
        block_of = (np.cumsum(sizes) - sizes) * count // sizes.sum()
        blocks += [
            part.tolist() for part in np.split(np.array(numbers), np.flatnonzero(np.diff(block_of)) + 1)
        ]
    return blocks


def cohorts_of(block: Sequence[GriddedSeries]) -> list[Cohort]:
    """One cohort if the series end together; else several, so that nothing learns from its own future."""
    ends = np.array([_end(series) for series in block])
    cutoffs = np.unique(ends[:: -(-len(ends) // _MOST_COHORTS)])
    firsts = [*np.searchsorted(ends, cutoffs), len(ends)]
    peers = np.searchsorted(ends, cutoffs, side="right")
    return [Cohort(range(firsts[i], firsts[i + 1]), int(peers[i])) for i in range(len(cutoffs))]


def _end(series: GriddedSeries) -> int:
    return int(series.moments(np.array([len(series) - 1]))[0])
