"""Members that forecast from what followed similar curves, of the series itself or of its peers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from curvecast.fits import FEWEST_FOR_LINEAR, Shrinkage, local_linear, local_means, mean_columns
from curvecast.neighbors import EuclideanSpace, Exclusion, Neighborhoods, Sizes, search

from ..data.seasons import Season, repeat_to
from .base import Block, Forecasts, Kind, Matches
from .context import context_points
from .cycles import Cycles, shortest_curve
from .views import Examples, View, describe

_FEWEST_POOLED = 40
_MANY_CYCLES, _MANY_PEERS = 26, 50
_LONGEST_REACH = 2000  # steps, unless a week has more


class _Library(NamedTuple):
    """The curves to learn from, a row each."""

    points: np.ndarray
    departures: np.ndarray
    known_at: np.ndarray  # when the last of its departures was known
    series: np.ndarray
    ends: np.ndarray


class _Queries(NamedTuple):
    """The curves to forecast from, a row each."""

    points: np.ndarray
    asked_at: np.ndarray
    available: np.ndarray  # how many curves of the library were known by then


@dataclass(frozen=True)
class OwnAnalogues:
    view: View
    prior: float
    kind: Kind = "analogues"

    @property
    def name(self) -> str:
        return f"own analogues: {self.view.name}"

    def forecast(self, block: Block) -> list[Forecasts]:
        panel = block.cycles[self.view.log]
        fewest = _MANY_CYCLES if self.view.needs_length and len(panel) >= _MANY_PEERS else 0
        return [
            self._of_series(cycles, number, block.horizon)
            if len(cycles) >= fewest
            else _absent(self.view, cycles, block.horizon)
            for number, cycles in enumerate(panel)
        ]

    def _of_series(self, cycles: Cycles, number: int, horizon: int) -> Forecasts:
        view, reach = self.view, _direct_reach(len(cycles.values), cycles.season, horizon)
        known = cycles.examples(reach)
        known_at, asked_at = cycles.ends[known] + reach, cycles.ends[cycles.rows]
        available = np.count_nonzero(known_at <= asked_at[:, None], axis=1)
        n_asked = np.count_nonzero(available >= FEWEST_FOR_LINEAR)
        if not n_asked:
            return _absent(view, cycles, horizon)
        rows, examples = cycles.rows[:n_asked], describe(cycles, view, reach)
        # The curves from before the oldest origin set the centre, and the weight of the context.
        points = examples.points - examples.points[rows[-1] :].mean(axis=0)
        context = context_points(cycles, reach)
        if context.shape[1]:
            spread = np.sqrt(np.square(points[rows[-1] :]).sum(axis=1).mean()) or 1.0
            points = np.hstack([points, view.context * spread * context])
        library = _Library(
            points[known],
            examples.departures[known],
            known_at,
            np.full(len(known), number),
            cycles.ends[known],
        )
        queries = _Queries(points[rows], asked_at[:n_asked], available[:n_asked])
        departures, index, weights = _fit(view, library, queries)
        matches = Matches(library.series[index[0]], library.ends[index[0]], weights[0])
        return Forecasts(_paths(cycles, examples, departures, horizon), matches)


@dataclass(frozen=True)
class PooledAnalogues:
    view: View
    prior: float
    kind: Kind = "analogues"

    @property
    def name(self) -> str:
        return f"pooled analogues: {self.view.name}"

    def forecast(self, block: Block) -> list[Forecasts]:
        if len(block.series) == 1:
            return []
        view, panel, horizon = self.view, block.cycles[self.view.log], block.horizon
        reach = _direct_reach(max(map(len, block.series)), block.season, horizon)
        # Without rescaling, only logarithms make the curves of different series comparable.
        described = {
            number: describe(cycles, view, reach)
            for number, cycles in enumerate(panel)
            if len(cycles) and (view.rescale or cycles.is_log)
        }
        parts = {number: _library(panel[number], number, described[number], reach) for number in described}
        found = {}
        for cohort in block.cohorts:
            peers = [parts[number] for number in described if number < cohort.n_peers]
            if len(peers) < 2:
                continue
            library = _Library(*map(np.concatenate, zip(*peers, strict=True)))
            in_time_order = np.sort(library.known_at)
            asked = {
                n: _queries(panel[n], described[n], in_time_order) for n in cohort.targets if n in described
            }
            asked = {number: queries for number, queries in asked.items() if len(queries.points)}
            if not asked:
                continue
            together = _Queries(*map(np.concatenate, zip(*asked.values(), strict=True)))
            departures, index, weights = _fit(view, library, together)
            first = 0
            for number, queries in asked.items():
                own = departures[first : first + len(queries.points)]
                matches = Matches(
                    library.series[index[first]], library.ends[index[first]], weights[first].copy()
                )
                found[number] = Forecasts(_paths(panel[number], described[number], own, horizon), matches)
                first += len(own)
        return [found.get(number) or _absent(view, cycles, horizon) for number, cycles in enumerate(panel)]


def _direct_reach(length: int, season: Season, horizon: int) -> int:
    """How far ahead curves are asked about. Further out, too few of them know the answer."""
    period = season.period
    cycles = length // period
    spare = cycles - shortest_curve(period) // period - FEWEST_FOR_LINEAR + 1
    return min(horizon, max(min(cycles // 2, spare), 1) * period, max(_LONGEST_REACH, season.week, period))


def _library(cycles: Cycles, number: int, examples: Examples, reach: int) -> _Library:
    rows = cycles.examples(reach)
    rows = rows[examples.spreads[rows] > 0]
    ends = cycles.ends[rows]
    known_at = cycles.series.moments(ends + reach - 1)
    return _Library(
        examples.points[rows], examples.departures[rows], known_at, np.full(len(rows), number), ends
    )


def _queries(cycles: Cycles, examples: Examples, in_time_order: np.ndarray) -> _Queries:
    asked_at = cycles.series.moments(cycles.ends[cycles.rows] - 1)
    available = np.searchsorted(in_time_order, asked_at, side="right")
    enough = available >= _FEWEST_POOLED
    return _Queries(examples.points[cycles.rows[enough]], asked_at[enough], available[enough])


def _fit(view: View, library: _Library, asked: _Queries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All fits of a view from one search, as (queries, fits, responses); and the first mean's neighbours."""
    points, responses, known_at = library.points, library.departures, library.known_at
    queries, asked_at, available = asked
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
        heaviest = np.argsort(-weights, axis=1, kind="stable")[:, :shown]
        rows = np.arange(len(weights))[:, None]
        return np.concatenate(fits, axis=1), found.index[rows, heaviest], weights[rows, heaviest]

    future = Exclusion.between(known_at, asked_at + 1, np.full(len(asked_at), known_at.max()))
    fits, index, weights = map(
        np.concatenate, zip(*search(space, queries, sizes.reach, fit_tile, future), strict=True)
    )
    return fits, index, weights / weights.sum(axis=1, keepdims=True)


def _absent(view: View, cycles: Cycles, horizon: int) -> Forecasts:
    return Forecasts(np.broadcast_to(np.nan, (view.n_variants, cycles.n_origins, horizon)))


def _paths(cycles: Cycles, examples: Examples, departures: np.ndarray, horizon: int) -> np.ndarray:
    """From the fitted departures at the latest origins to forecasts, as (variants, origins, steps)."""
    n_asked, season = len(departures), cycles.season
    rows, places = cycles.rows[:n_asked], cycles.places[:n_asked]
    _, n_anchors, reach = examples.anchors.shape
    departures = departures.reshape(n_asked, -1, n_anchors, reach) * examples.spreads[rows, None, None, None]
    paths = (examples.anchors[rows, None] + departures).reshape(n_asked, -1, reach).swapaxes(0, 1)
    # Past their reach the paths repeat, unless that would hide a year or a week that other members know.
    if not 0 < season.year <= len(cycles.values) and reach >= season.week:
        paths = repeat_to(paths, season, horizon)
    forecasts = np.full((len(paths), cycles.n_origins, horizon), np.nan)
    forecasts[:, places, : paths.shape[2]] = cycles.restore(paths, rows)
    return forecasts
