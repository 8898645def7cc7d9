"""The automatic forecaster's recipe, for one block of series that may learn from each other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, partial

import numpy as np

from ..data.series import GriddedSeries
from ..members.analogues import Members, direct_reach, fewest_values, own_members, pooled_members
from ..members.classical import classical_members
from ..members.context import context_points, covariate_effect
from ..members.cycles import Cycles
from ..members.peers import Cohort, cohorts_of
from ..members.views import OWN_VIEWS, POOLED_VIEWS, View
from ..results import SeriesForecast
from .combination import Record, weighted_middle
from .intervals import Rehearsal, offsets
from .parallel import run_tasks

_FEWEST_ORIGINS, _MOST_ORIGINS = 10, 56
_ORIGINS_A_BLOCK = 1000
_MOST_REHEARSED_STEPS = 20_000
_SERIES_A_TASK = 32
_CLASSICAL_PRIOR = 2.0


class _Scales:
    """The cuts of one series, made when first needed, so that the tasks of one process share them."""

    def __init__(self, series: GriddedSeries):
        self.series = series

    @cached_property
    def plain(self) -> tuple[Cycles, Cycles]:
        """On the raw and the log scale."""
        return Cycles(self.series, log=False), Cycles(self.series, log=True)

    def without_covariate_effects(self) -> tuple[Cycles, Cycles]:
        raw, log = (Cycles(self.series, cut.is_log, covariate_effect(cut)) for cut in self.plain)
        return raw, log


def forecast_block(
    block: Sequence[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int, n_jobs: int | None
) -> list[SeriesForecast]:
    cohorts, origins = cohorts_of(block), _origins(block, horizon)
    groups = gather_members(block, cohorts, origins, horizon, n_jobs)
    ends = [np.maximum(len(one) - one.season.lags(origins), 0) for one in block]
    actual = [one.ahead_of(own, horizon) for one, own in zip(block, ends, strict=True)]
    records = [Record.of(_stacked(parts), truth) for parts, truth in zip(groups, actual, strict=True)]
    tallies = np.array([record.tally for record in records])
    prior = np.concatenate(
        [np.full(len(part.forecasts), _CLASSICAL_PRIOR if part.classical else 1.0) for part in groups[0]]
    )
    results, rehearsals = [], []
    for cohort in cohorts:
        shared = tallies[: cohort.n_peers].sum(axis=0)
        for number in cohort.targets:
            series, parts = block[number], groups[number]
            # Counted twice, a series' own record would make its errors seem smaller than they will be.
            peers = shared - tallies[number] if number < cohort.n_peers else shared
            weights = records[number].weights(peers) * prior[:, None, None]
            middle, disagreement = weighted_middle(_stacked(parts), weights)
            if np.ptp(series.filled) == 0:
                middle[:], disagreement[:] = series.filled[0], 0
            middle = np.maximum(middle, series.lowest)
            rehearsals.append(Rehearsal.of(series, ends[number], actual[number] - middle, disagreement))
            analogues = _heaviest_matches(block, parts, weights[:, :, 0].mean(axis=1), top) if top else []
            results.append(
                SeriesForecast(middle[0], np.empty((0, horizon)), _notes(series, parts), analogues)
            )
    if len(probabilities):
        for result, widths in zip(results, offsets(block, rehearsals, cohorts, probabilities), strict=True):
            result.offsets = widths
    return results


def gather_members(
    block: Sequence[GriddedSeries],
    cohorts: Sequence[Cohort],
    origins: np.ndarray,
    horizon: int,
    n_jobs: int | None,
) -> list[list[Members]]:
    """For each series, the forecasts of every group of members from every origin."""
    scales = [_Scales(series) for series in block]
    adjust = any(series.covariates for series in block)
    pooled_views = POOLED_VIEWS if len(block) > 1 else ()
    tasks: list[Callable[[], list]] = [
        partial(_pooled, scales, cohorts, view, origins, horizon) for view in pooled_views
    ]
    tasks += [
        partial(_own, scales[first : first + _SERIES_A_TASK], first, adjust, origins, horizon)
        for first in range(0, len(block), _SERIES_A_TASK)
    ]
    done = run_tasks("Matching past windows", tasks, n_jobs)
    own = [parts for task in done[len(pooled_views) :] for parts in task]
    return [[*parts, *pooled] for parts, *pooled in zip(own, *done[: len(pooled_views)], strict=True)]


def _origins(block: Sequence[GriddedSeries], horizon: int) -> np.ndarray:
    """How many cycles back each origin lies. Few series need more origins each, and can afford them."""
    count = min(_ORIGINS_A_BLOCK // len(block), _MOST_ORIGINS, _MOST_REHEARSED_STEPS // horizon)
    count, period = max(count, _FEWEST_ORIGINS), block[0].season.period
    spacing = max(min(horizon // (3 * period), max(map(len, block)) // (2 * period * count)), 1)
    return np.arange(count + 1) * spacing


def _own(
    scales: Sequence[_Scales], first: int, adjust: bool, origins: np.ndarray, horizon: int
) -> list[list[Members]]:
    groups = []
    for number, one in enumerate(scales, first):
        context = context_points(one.plain[0], direct_reach(len(one.series), one.series.season, horizon))
        parts = []
        for cuts in (one.plain, one.without_covariate_effects()) if adjust else (one.plain,):
            parts.append(classical_members(*cuts, origins, horizon))
            parts += [
                own_members(cuts[view.log], number, view, context, origins, horizon) for view in OWN_VIEWS
            ]
        groups.append(parts)
    return groups


def _pooled(
    scales: Sequence[_Scales], cohorts: Sequence[Cohort], view: View, origins: np.ndarray, horizon: int
) -> list[Members]:
    return pooled_members([one.plain[view.log] for one in scales], cohorts, view, origins, horizon)


def _stacked(parts: Sequence[Members]) -> np.ndarray:
    return np.concatenate([part.forecasts for part in parts])


def _notes(series: GriddedSeries, parts: Sequence[Members]) -> list[str]:
    if any(part.matches is not None for part in parts):
        return []
    period, observed = series.season.period, np.count_nonzero(~np.isnan(series.values))
    method = "seasonal naive" if period <= len(series) < 2 * period else "smoothing"
    return [
        f"simple forecast ({method}): analogues need {fewest_values(period)} values with few gaps at period "
        f"{period}, and there are {observed}"
    ]


def _heaviest_matches(
    block: Sequence[GriddedSeries], parts: Sequence[Members], weights: np.ndarray, top: int
) -> list[tuple[Hashable, int, float]]:
    """Each window's kernel weight in each search, times the weight of that search's members."""
    totals: dict[tuple[int, int], float] = defaultdict(float)
    shares = np.add.reduceat(weights, np.cumsum([0, *(len(part.forecasts) for part in parts[:-1])]))
    for part, share in zip(parts, shares, strict=True):
        if part.matches is not None:
            for number, step, weight in zip(*(column.tolist() for column in part.matches), strict=True):
                totals[number, step] += share * weight
    whole = sum(totals.values())
    heaviest = sorted(totals.items(), key=lambda item: -item[1])[:top]
    return [(block[number].name, step, weight / whole) for (number, step), weight in heaviest if weight > 0]
