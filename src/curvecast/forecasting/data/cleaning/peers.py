"""What a series' peers say of it. Only series that end together are compared, so none shows another its future."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from ..series import GriddedSeries
from .last_values import FEWEST_SURPRISES, LOG_OFFSET, doubt_of, steps_examined

_FEWEST_PEERS = 3
_SHARE_THAT_FELL = 0.75


def ending_together(panel: Sequence[GriddedSeries]) -> list[list[GriddedSeries]]:
    """Groups of non-negative series that are large enough to tell what is usual."""
    groups = defaultdict(list)
    for series in panel:
        if series.lowest == 0 and np.nansum(series.values) > 0:
            groups[series.calendar, series.season, series.start + len(series)].append(series)
    return [group for group in groups.values() if len(group) >= _FEWEST_PEERS]


def usual_leap(group: Sequence[GriddedSeries]) -> float:
    """The factor by which the typical series has once risen in one step, as by a promotion or at Christmas."""
    leaps = []
    for series in group:
        values = series.values[~np.isnan(series.values)]
        values = values + LOG_OFFSET * values.mean()
        leaps.append((values[1:] / values[:-1]).max(initial=1))
    return float(np.median(leaps))


def cut_short_together(group: Sequence[GriddedSeries]) -> set[Hashable]:
    """The group's ids, if its sum ends in a doubtful fall. Each series alone may be too noisy to show it."""
    length = min(int(np.median([len(series) for series in group])), steps_examined(group[0]))
    rows = np.array([series.filled[-length:] for series in group if len(series) >= length])
    rows = rows[rows.any(axis=1)]
    if len(rows) < _FEWEST_PEERS or length <= FEWEST_SURPRISES:
        return set()
    rows = rows / rows.mean(axis=1, keepdims=True)
    total = replace(group[0], start=group[0].start + len(group[0]) - length, values=rows.mean(axis=0))
    doubt = doubt_of(total)
    if doubt is None or doubt.given > doubt.expected or doubt.count > 1 or not total.values[-4:-1].any():
        return set()
    expected = rows[:, -4:-1].mean(axis=1) * doubt.expected / total.values[-4:-1].mean()
    most_fell = np.mean(rows[:, -1] <= expected) >= _SHARE_THAT_FELL
    return {series.name for series in group} if most_fell else set()
