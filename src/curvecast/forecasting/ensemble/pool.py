"""The automatic forecaster's recipe, for one block of series that may learn from each other."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from ..data.series import GriddedSeries
from ..members.analogues import fewest_values
from ..members.base import Block, Forecasts
from ..members.roster import MEMBERS
from ..results import SeriesForecast
from .combination import Record, weighted_middle
from .intervals import Rehearsal, offsets
from .parallel import run_tasks

_FEWEST_ORIGINS, _MOST_ORIGINS = 10, 56
_ORIGINS_A_BLOCK = 1000
_MOST_REHEARSED_STEPS = 20_000


def forecast_block(
    block: Sequence[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int, n_jobs: int | None
) -> list[SeriesForecast]:
    origins = _origins(block, horizon)
    given = Block(block, origins, horizon)
    cohorts, members = given.cohorts, [member for member in MEMBERS if member.serves(given)]
    tasks = [partial(member.forecast, given) for member in members]
    groups = list(zip(*run_tasks("Rehearsing the members", tasks, n_jobs), strict=True))
    ends = [np.maximum(len(one) - one.season.lags(origins), 0) for one in block]
    actual = [one.ahead_of(own, horizon) for one, own in zip(block, ends, strict=True)]
    records = [Record.of(_stacked(parts), truth) for parts, truth in zip(groups, actual, strict=True)]
    tallies = np.array([record.tally for record in records])
    prior = np.concatenate(
        [np.full(len(part.values), member.prior) for member, part in zip(members, groups[0], strict=True)]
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


def _origins(block: Sequence[GriddedSeries], horizon: int) -> np.ndarray:
    """How many cycles back each origin lies. Few series need more origins each, and can afford them."""
    count = min(_ORIGINS_A_BLOCK // len(block), _MOST_ORIGINS, _MOST_REHEARSED_STEPS // horizon)
    count, period = max(count, _FEWEST_ORIGINS), block[0].season.period
    spacing = max(min(horizon // (3 * period), max(map(len, block)) // (2 * period * count)), 1)
    return np.arange(count + 1) * spacing


def _stacked(parts: Sequence[Forecasts]) -> np.ndarray:
    return np.concatenate([part.values for part in parts])


def _notes(series: GriddedSeries, parts: Sequence[Forecasts]) -> list[str]:
    if any(part.matches is not None for part in parts):
        return []
    period, observed = series.season.period, np.count_nonzero(~np.isnan(series.values))
    method = "seasonal naive" if period <= len(series) < 2 * period else "smoothing"
    return [
        f"simple forecast ({method}): analogues need {fewest_values(period)} values with few gaps at period "
        f"{period}, and there are {observed}"
    ]


def _heaviest_matches(
    block: Sequence[GriddedSeries], parts: Sequence[Forecasts], weights: np.ndarray, top: int
) -> list[tuple[Hashable, int, float]]:
    """Each window's kernel weight in each search, times the weight of that search's members."""
    totals: dict[tuple[int, int], float] = defaultdict(float)
    shares = np.add.reduceat(weights, np.cumsum([0, *(len(part.values) for part in parts[:-1])]))
    for part, share in zip(parts, shares, strict=True):
        if part.matches is not None:
            for number, step, weight in zip(*(column.tolist() for column in part.matches), strict=True):
                totals[number, step] += share * weight
    whole = sum(totals.values())
    heaviest = sorted(totals.items(), key=lambda item: -item[1])[:top]
    return [(block[number].name, step, weight / whole) for (number, step), weight in heaviest if weight > 0]
