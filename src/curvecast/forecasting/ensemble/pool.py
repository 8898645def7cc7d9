"""The automatic forecaster's recipe, for one block of series that may learn from each other."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..data.series import GriddedSeries
from ..members.base import Block, Forecasts, Member
from ..members.roster import MEMBERS
from ..results import KINDS, SeriesForecast
from .calendar_effects import CalendarEffect, calendar_effect
from .combination import Record, bands_of, weighted_middle
from .intervals import Distribution, distributions
from .launches import since_launch
from .level_shifts import at_the_present_level
from .lone_peaks import cover_both_readings, lone_peaks
from .origins import actual_after, origins_of
from .parallel import run_tasks
from .rehearsal import Rehearsal


def forecast_block(
    panel: Sequence[GriddedSeries], horizon: int, probabilities: np.ndarray, top: int, n_jobs: int | None
) -> list[SeriesForecast]:
    starts = {series.name: series.start for series in panel}
    panel = [since_launch(series) for series in panel]
    effects = [calendar_effect(at_the_present_level(series), horizon) for series in panel]
    peaks = lone_peaks([effect.ordinary for effect in effects])
    ordinary = [
        series if heights is None else replace(series, values=series.values - heights)
        for (series, _, _), heights in zip(effects, peaks, strict=True)
    ]
    block = Block(ordinary, origins_of(panel, horizon), horizon, given=panel)
    done = run_tasks(
        "Rehearsing the members", [partial(member.forecast, block) for member in MEMBERS], n_jobs
    )
    members = [member for member, forecasts in zip(MEMBERS, done, strict=True) if forecasts]
    by_series = list(zip(*filter(None, done), strict=True))
    results, rehearsals = combine(block, members, by_series, top)
    spreads = distributions(block.series, rehearsals, block.cohorts, probabilities)
    for series, result, effect, spread in zip(panel, results, effects, spreads, strict=True):
        _complete(result, effect, spread, series.lowest)
    dropped = {series.name: series.start - starts[series.name] for series in panel}
    for series, result, heights in zip(panel, results, peaks, strict=True):
        result.analogues = [(name, step + dropped[name], weight) for name, step, weight in result.analogues]
        if heights is not None:
            cover_both_readings(result, heights, series.season, probabilities)
    return results


def combine(
    block: Block, members: Sequence[Member], by_series: Sequence[Sequence[Forecasts]], top: int
) -> tuple[list[SeriesForecast], list[Rehearsal]]:
    """The weighted middle of the members, for the present and for each rehearsed origin."""
    counts = [len(part.values) for part in by_series[0]]
    member_of = np.repeat(np.arange(len(members)), counts)
    priors = np.array([member.prior for member in members])[member_of, None, None]
    kinds = np.array([member.kind for member in members])[member_of]
    records = [
        Record.of(_stacked(parts), actual_after(series, origins, block.horizon), origins)
        for series, origins, parts in zip(block.series, block.origins, by_series, strict=True)
    ]
    tallies = np.array([record.tally for record in records])
    results, rehearsals = [], []
    for cohort in block.cohorts:
        shared = tallies[: cohort.n_peers].sum(axis=0)
        for number in cohort.targets:
            series, parts = block.series[number], by_series[number]
            # Counted twice, a series' own record would make its errors seem smaller than they will be.
            peers = shared - tallies[number] if number < cohort.n_peers else shared
            weights = priors * records[number].weights(peers) * _emphases(parts, block.horizon)[member_of]
            points, disagreement, shares = weighted_middle(_stacked(parts), weights)
            if np.ptp(series.filled) == 0:
                points[:], disagreement[:] = series.filled[0], 0
            points = np.maximum(points, series.lowest)
            spreads = next((part.spreads for part in parts if part.spreads is not None), None)
            rehearsals.append(Rehearsal.of(series, block.origins[number], points, disagreement, spreads))
            by_member = np.bincount(member_of, weights[:, :, 0].mean(axis=1))
            result = SeriesForecast(points[0], np.empty((0, block.horizon)), _notes(series))
            result.analogues = _heaviest_matches(block, parts, by_member, top)
            result.shares = {kind: float(shares[kinds == kind].sum()) for kind in KINDS}
            results.append(result)
    return results, rehearsals


def _complete(result: SeriesForecast, effect: CalendarEffect, spread: Distribution, lowest: float) -> None:
    """Add the distribution, and put the calendar's effect back."""
    _, factors, terms = effect
    beyond_point = np.cumsum(spread.mean - result.point)
    result.point = np.maximum(result.point * factors + terms, lowest)
    result.mean = np.maximum(spread.mean * factors + terms, lowest)
    # A special day is no easier to forecast for being quiet.
    result.offsets = spread.offsets * np.maximum(factors, 1)
    mean_factors = factors.cumsum() / np.arange(1, len(factors) + 1)
    result.total_offsets = (spread.total_offsets - beyond_point) * np.maximum(mean_factors, 1)


def _emphases(parts: Sequence[Forecasts], horizon: int) -> np.ndarray:
    """As (members, bands, 1), each taken in the middle of its band."""
    bands = bands_of(horizon)
    middles = (np.bincount(bands, np.arange(horizon)) / np.bincount(bands)).astype(int)
    factors = np.ones((len(parts), len(middles), 1))
    for row, part in zip(factors, parts, strict=True):
        if part.emphasis is not None:
            row[:, 0] = part.emphasis[middles]
    return factors


def _stacked(parts: Sequence[Forecasts]) -> np.ndarray:
    return np.concatenate([part.values for part in parts])


def _notes(series: GriddedSeries) -> list[str]:
    period = series.season.period
    if len(series) >= period:
        return []
    return [
        f"its {len(series)} values are under one cycle of {period}, so any season can only come from its peers"
    ]


def _heaviest_matches(
    block: Block, parts: Sequence[Forecasts], weights: np.ndarray, top: int
) -> list[tuple[Hashable, int, float]]:
    """Each curve's kernel weight in each search, times the weight of that search's member."""
    found = [(part.matches, weight) for part, weight in zip(parts, weights, strict=True) if part.matches]
    if not found:
        return []
    numbers = np.concatenate([matches.series for matches, _ in found])
    steps = np.concatenate([matches.steps for matches, _ in found])
    curves, curve_of = np.unique(steps * len(block.series) + numbers, return_inverse=True)
    totals = np.bincount(curve_of, np.concatenate([weight * matches.weights for matches, weight in found]))
    heaviest = np.argsort(-totals, kind="stable")[: min(top, np.count_nonzero(totals > 0))]
    steps, numbers = np.divmod(curves[heaviest], len(block.series))
    shares = totals[heaviest] / totals.sum()
    return [
        (block.series[n].name, int(step), float(share))
        for n, step, share in zip(numbers, steps, shares, strict=True)
    ]
