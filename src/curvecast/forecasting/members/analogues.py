"""Members that forecast from what followed similar windows, of the series itself or of its peers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from curvecast.fits import FEWEST_FOR_LINEAR, Shrinkage, local_linear, local_means, mean_columns
from curvecast.neighbors import EuclideanSpace, Exclusion, Neighborhoods, Sizes, search

from ..data.seasons import Season, repeat_to
from .base import Block, Forecasts, Kind, Matches
from .context import context_points
from .cycles import Cycles, shortest_window
from .peers import Cohort
from .views import Examples, View, describe

FEWEST_POOLED = 40


@dataclass(frozen=True)
class OwnAnalogues:
    view: View
    adjusted: bool = False  # for the covariates' effect
    name = "own analogues"
    kind: Kind = "analogues"
    prior = 1.0

    def serves(self, block: Block) -> bool:
        return not self.adjusted or any(series.covariates for series in block.series)

    def forecast(self, block: Block) -> list[Forecasts]:
        found = []
        for number, series in enumerate(block.series):
            cycles = block.cycles(number, log=self.view.log, adjusted=self.adjusted)
            context = context_points(cycles, direct_reach(len(series), series.season, block.horizon))
            found.append(own_members(cycles, number, self.view, context, block.origins, block.horizon))
        return found


@dataclass(frozen=True)
class PooledAnalogues:
    view: View
    name = "pooled analogues"
    kind: Kind = "analogues"
    prior = 1.0

    def serves(self, block: Block) -> bool:
        return len(block.series) > 1

    def forecast(self, block: Block) -> list[Forecasts]:
        panel = [block.cycles(number, log=self.view.log) for number in range(len(block.series))]
        return pooled_members(panel, block.cohorts, self.view, block.origins, block.horizon)


def fewest_values(period: int) -> int:
    """How long a series must be to have analogues of its own."""
    return shortest_window(period) + FEWEST_FOR_LINEAR * period


def direct_reach(length: int, season: Season, horizon: int) -> int:
    """How far ahead windows are asked about. Further out too few know the answer, and the forecast repeats."""
    cycles = length // season.period
    spare = cycles - fewest_values(season.period) // season.period + 1
    return min(horizon, max(min(cycles // 2, spare), 1) * season.period)


def own_members(
    cycles: Cycles, number: int, view: View, context: np.ndarray, origins: np.ndarray, horizon: int
) -> Forecasts:
    """Forecasts from the ends numbered `origins`, each using only windows whose future was known by then."""
    reach = direct_reach(len(cycles.values), cycles.season, horizon)
    library = cycles.examples(reach)
    known_at = cycles.ends[library] + reach
    rows = origins[origins < cycles.n_windows]
    available = np.count_nonzero(known_at <= cycles.ends[rows, None], axis=1)
    rows, available = rows[available >= FEWEST_FOR_LINEAR], available[available >= FEWEST_FOR_LINEAR]
    if not len(rows):
        return Forecasts.absent(view.n_members, origins, horizon)

    examples = describe(cycles, view, reach)
    points = examples.points - examples.points.mean(axis=0)
    if view.context and context.shape[1]:
        spread = np.sqrt(np.square(points).sum() / len(points)) or 1.0
        points = np.hstack([points, view.context * spread * context])
    departures, index, weights = _fit(
        view,
        points[library],
        examples.departures[library],
        known_at,
        points[rows],
        cycles.ends[rows],
        available,
    )
    matches = Matches(np.full(index.shape[1], number), cycles.ends[library[index[0]]], weights[0])
    return Forecasts(_forecasts(cycles, examples, departures, rows, len(origins), horizon), matches)


def pooled_members(
    panel: Sequence[Cycles], cohorts: Sequence[Cohort], view: View, origins: np.ndarray, horizon: int
) -> list[Forecasts]:
    """The same for each series of a panel, from the windows of all its peers."""
    members = [Forecasts.absent(view.n_members, origins, horizon)] * len(panel)
    reach = direct_reach(max(len(cycles.values) for cycles in panel), panel[0].season, horizon)
    # Without rescaling, only logarithms make the windows of different series comparable.
    described = {
        number: describe(cycles, view, reach)
        for number, cycles in enumerate(panel)
        if cycles.n_windows and (view.rescale or cycles.is_log)
    }
    parts = {number: _library(panel[number], number, described[number], reach) for number in described}
    for cohort in cohorts:
        peers = [parts[number] for number in described if number < cohort.n_peers]
        targets = [number for number in cohort.targets if number in described]
        if len(peers) < 2 or not targets:
            continue
        points, responses, known_at, sources, steps = map(np.concatenate, zip(*peers, strict=True))
        in_time_order = np.sort(known_at)
        asked = {}
        for number in targets:
            cycles = panel[number]
            rows = origins[origins < cycles.n_windows]
            moments = cycles.series.moments(cycles.ends[rows] - 1)
            available = np.searchsorted(in_time_order, moments, side="right")
            if (enough := available >= FEWEST_POOLED).any():
                asked[number] = (
                    rows[enough],
                    described[number].points[rows[enough]],
                    moments[enough],
                    available[enough],
                )
        if not asked:
            continue
        _, queries, moments, available = map(np.concatenate, zip(*asked.values(), strict=True))
        departures, index, weights = _fit(view, points, responses, known_at, queries, moments, available)
        first = 0
        for number, (rows, *_) in asked.items():
            own = departures[first : first + len(rows)]
            members[number] = Forecasts(
                _forecasts(panel[number], described[number], own, rows, len(origins), horizon),
                Matches(sources[index[first]], steps[index[first]], weights[first].copy()),
            )
            first += len(rows)
    return members


def _library(cycles: Cycles, number: int, examples: Examples, reach: int) -> tuple[np.ndarray, ...]:
    rows = cycles.examples(reach)
    rows = rows[examples.spreads[rows] > 0]
    ends = cycles.ends[rows]
    known_at = cycles.series.moments(ends + reach - 1)
    return examples.points[rows], examples.departures[rows], known_at, np.full(len(rows), number), ends


def _fit(
    view: View,
    points: np.ndarray,
    responses: np.ndarray,
    known_at: np.ndarray,
    queries: np.ndarray,
    asked_at: np.ndarray,
    available: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All fits of a view from one search, as (queries, fits, responses); and the first mean's neighbours."""
    wanted = [np.rint(available**size) if size < 1 else np.minimum(size, available) for size in view.means]
    counts = np.column_stack([*wanted, np.minimum(view.neighbors if view.ridges else 1, available)])
    values, choice = np.unique(counts, return_inverse=True)
    sizes, choice = Sizes(n_neighbors=values), choice.reshape(counts.shape)
    space, equal = EuclideanSpace(points), np.ones(len(points))
    shrinkage = Shrinkage(np.full(len(view.ridges), np.inf), np.array(view.ridges))
    columns, shown = mean_columns(equal, responses), int(counts[:, 0].max())

    def fit_tile(found: Neighborhoods) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        narrow = sizes.windows(found, choice[found.rows, :-1])
        fits = [local_means(narrow, columns, responses.shape[1])]
        if view.ridges:
            wide = sizes.windows(found, choice[found.rows, -1:])
            fits.append(local_linear(wide, space, queries[found.rows], equal, responses, shrinkage)[:, 0])
        weights = narrow.weights()
        heaviest = np.arange(len(weights))[:, None], np.argsort(-weights, axis=1, kind="stable")[:, :shown]
        return np.concatenate(fits, axis=1), found.index[heaviest], weights[heaviest]

    future = Exclusion.between(known_at, asked_at + 1, np.full(len(asked_at), known_at.max()))
    fits, index, weights = map(
        np.concatenate, zip(*search(space, queries, sizes.reach, fit_tile, future), strict=True)
    )
    return fits, index, weights / weights.sum(axis=1, keepdims=True)


def _forecasts(
    cycles: Cycles, examples: Examples, departures: np.ndarray, rows: np.ndarray, n_origins: int, horizon: int
) -> np.ndarray:
    anchors = examples.anchors[rows, None]
    departures = (
        departures.reshape(len(rows), -1, *anchors.shape[2:]) * examples.spreads[rows, None, None, None]
    )
    direct = (anchors + departures).reshape(len(rows), -1, anchors.shape[-1]).swapaxes(0, 1)
    forecasts = np.full((len(direct), n_origins, horizon), np.nan)
    forecasts[:, : len(rows)] = cycles.restore(repeat_to(direct, cycles.season, horizon), rows)
    return forecasts
