"""Peaks and dips in a part of the cycle that a series has been through only once. They may return, or not."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..data.seasons import Season
from ..data.series import GriddedSeries
from ..members.peers import cohorts_of
from ..results import SeriesForecast

_SHORTEST_PERIOD = 12  # in a shorter cycle, a step has too few neighbours to stand out from
_STANDS_OUT = 5.0  # times the median change from step to step
_CONFIRMING_SHARE = 0.25  # of the peers


def lone_peaks(panel: Sequence[GriddedSeries]) -> list[np.ndarray | None]:
    """For each series, the height of such a peak at each step, or None. One that its peers share is a season."""
    season = panel[0].season
    # With covariates or holidays, a peak may well have a known cause.
    young = [
        season.period <= len(series) < 2 * season.period and not series.covariates and series.holidays is None
        for series in panel
    ]
    if season.period < _SHORTEST_PERIOD or not any(young):
        return [None] * len(panel)
    heights = [_heights(series.filled) for series in panel]
    found: list[np.ndarray | None] = []
    votes: Counter[tuple[int, bool]] = Counter()
    n_voters = 0
    for cohort in cohorts_of(panel):
        for number in range(n_voters, cohort.n_peers):
            votes.update(_places(panel[number], heights[number]))
        n_voters = cohort.n_peers
        for number in cohort.targets:
            series, lone, is_voter = panel[number], heights[number].copy(), number < n_voters
            others = np.array([votes[place] - is_voter for place in _places(series, lone)])
            lone[np.flatnonzero(lone)[others > _CONFIRMING_SHARE * (n_voters - is_voter)]] = 0
            lone[: max(len(series) - season.period, 0)] = lone[season.period :] = (
                0  # these phases were seen twice
            )
            found.append(lone if young[number] and lone.any() else None)
    return found


def _places(series: GriddedSeries, heights: np.ndarray) -> list[tuple[int, bool]]:
    return [(series.start + step, heights[step] > 0) for step in np.flatnonzero(heights).tolist()]


def cover_both_readings(
    result: SeriesForecast, heights: np.ndarray, season: Season, probabilities: np.ndarray
) -> None:
    """The median stays ordinary, as most such peaks never return. One tail has all of each, and the mean half."""
    peaks = heights[-season.period :][season.phases(np.arange(len(result.point)))]
    sides = np.clip(4 * (probabilities[:, None] - 0.5), -1, 1)
    rises, falls = np.maximum(peaks, 0), np.maximum(-peaks, 0)
    result.offsets = result.offsets + sides * np.where(sides > 0, rises, falls)
    if result.mean is not None and result.total_offsets is not None:
        result.mean = result.mean + peaks / 2
        tails = sides * np.where(sides > 0, rises.cumsum(), falls.cumsum())
        result.total_offsets = result.total_offsets + tails - peaks.cumsum() / 2
    if peaks.any():
        result.notes.append(
            "a peak or dip was seen only once, so only the intervals and the mean allow for it"
        )


def _heights(values: np.ndarray) -> np.ndarray:
    """How far each value lies beyond both of its neighbours, where that is very far."""
    heights = np.zeros(len(values))
    if len(values) > 2:
        before, middle, after = values[:-2], values[1:-1], values[2:]
        heights[1:-1] = middle - middle.clip(np.minimum(before, after), np.maximum(before, after))
        usual = np.median(np.abs(np.diff(values)))
        is_sparse = usual == 0 and np.count_nonzero(heights) > 2
        heights[(np.abs(heights) <= _STANDS_OUT * usual) | is_sparse] = 0
    return heights
