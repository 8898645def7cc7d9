"""The ways in which the automatic forecaster compares curves, and what it predicts from each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .cycles import Cycles

_MOST_POINTS_A_CYCLE = 48


@dataclass(frozen=True, kw_only=True)
class View:
    """One search. Each of its fits, with each of its anchors, is a variant of one member.

    An anchor is a simple forecast; the fits predict how far the truth will depart from it.
    """

    name: str
    log: bool
    cycles: int  # of look-back
    remove: str  # from a curve before it is compared: "nothing", "level", "shape" or "season"
    anchors: tuple[str, ...]
    means: tuple[float, ...]  # kernel means of this many curves, or (below 1) of this power of their number
    ridges: tuple[float, ...]
    neighbors: int = 100  # of the local ridge
    context: float = 0.0  # weight of the calendar and the covariates, against 1 for the past values
    rescale: bool = False  # divide each curve by its own spread
    needs_length: bool = False  # it adds nothing to what many peers tell of a series with few cycles

    @property
    def n_variants(self) -> int:
        return (len(self.means) + len(self.ridges)) * len(self.anchors)


OWN_VIEWS = (
    View(name="one cycle", log=True, cycles=1, remove="nothing", anchors=("zero", "cycle"),
         means=(0.5,), ridges=(0.0003, 0.005), neighbors=300, context=1.0),
    View(name="two cycles", log=True, cycles=2, remove="nothing", anchors=("zero",),
         means=(0.5, 0.9), ridges=(0.001, 0.02), context=1.0, needs_length=True),
    View(name="changes", log=False, cycles=2, remove="level", anchors=("cycle", "season"),
         means=(0.75,), ridges=(0.003,), neighbors=200, context=0.4, needs_length=True),
    View(name="departures", log=False, cycles=7, remove="season", anchors=("season", "smooth"),
         means=(0.75,), ridges=(0.01, 0.2), neighbors=50, context=2.0),
)  # fmt: skip
ADJUSTED_VIEWS = (
    View(name="one cycle", log=False, cycles=1, remove="nothing", anchors=("zero", "cycle"),
         means=(0.5,), ridges=(0.0003, 0.005), neighbors=300, context=1.0),
    OWN_VIEWS[2],
)  # fmt: skip
POOLED_VIEWS = (
    View(name="long departures", log=False, cycles=14, remove="shape", anchors=("season", "smooth", "shape"),
         means=(12,), ridges=(0.025,), neighbors=64, rescale=True),
    View(name="changes", log=False, cycles=7, remove="level", anchors=("season", "cycle"),
         means=(5,), ridges=(0.003,), neighbors=64, rescale=True),
    View(name="relative changes", log=True, cycles=7, remove="level", anchors=("season", "cycle"),
         means=(5,), ridges=(0.003,), neighbors=64),
    View(name="departures", log=True, cycles=2, remove="season", anchors=("season", "smooth"),
         means=(30, 200), ridges=(0.12,)),
)  # fmt: skip


class Examples(NamedTuple):
    """A row a curve: where it lies, and the anchors and the spread that turn departures into forecasts."""

    points: np.ndarray
    departures: np.ndarray  # (curves, anchors × steps), NaN where the future is not known yet
    anchors: np.ndarray  # (curves, anchors, steps)
    spreads: np.ndarray


def describe(cycles: Cycles, view: View, horizon: int) -> Examples:
    past = cycles.past(view.cycles if cycles.period > 1 else 2 * view.cycles)
    count, period = len(past), cycles.period
    phases = cycles.season.phases(np.arange(horizon))
    cycle_means = past.mean(axis=2, keepdims=True)
    level = cycle_means[:, -1]
    shape = (past - cycle_means).mean(axis=1)
    anchor_of = {
        "zero": lambda: np.zeros((count, period)),
        "cycle": lambda: past[:, -1],
        "shape": lambda: level + shape,
        "season": lambda: level + cycles.decomposition[1],
        "smooth": lambda: cycles.decomposition[0][:, None] + cycles.decomposition[1],
    }
    anchors = np.stack([anchor_of[name]() for name in view.anchors], axis=1)[:, :, phases]
    if view.remove == "level":
        past = past - level[:, None]
    elif view.remove != "nothing":
        past = past - anchor_of[view.remove]()[:, None]

    points = _weighted_by_recency(past)
    spreads = _spreads(points) if view.rescale else np.ones(count)
    divisors = np.where(spreads > 0, spreads, np.inf)[:, None]
    departures = (cycles.future(horizon)[:, None] - anchors).reshape(count, -1)
    return Examples(points / divisors, departures / divisors, anchors, spreads)


def block_means(rows: np.ndarray, most: int) -> np.ndarray:
    """The last axis, averaged down to at most so many points."""
    size = rows.shape[-1]
    if size <= most:
        return rows
    edges = np.arange(most + 1) * size // most
    return np.add.reduceat(rows, edges[:-1], axis=-1) / np.diff(edges)


def _weighted_by_recency(past: np.ndarray) -> np.ndarray:
    """Coordinates whose Euclidean distance is L2 with lag u weighted by 1 / (1 + 8u / period)."""
    past = block_means(past, _MOST_POINTS_A_CYCLE)
    lags = np.arange(past.shape[1] * past.shape[2])[::-1]
    weights = 1 / (1 + 8 * lags / max(past.shape[2], 8))
    return past.reshape(len(past), -1) * np.sqrt(weights / weights.sum())


def _spreads(points: np.ndarray) -> np.ndarray:
    """Each curve's size, plus a share of the mean size until then, so that a calm spell is not magnified."""
    sizes = np.sqrt(np.einsum("ij,ij->i", points, points))[::-1]
    spreads = (sizes + 0.2 * np.cumsum(sizes) / np.arange(1, len(sizes) + 1))[::-1]
    return np.where(spreads > 1e-9, spreads, 0.0)
