"""Sample past origins from the whole panel, learn from them in the order of time, and forecast on the way."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...data.series import GriddedSeries
from ..base import Block, Forecasts, Kind
from .boosting import Booster
from .features import describe
from .linear import linear_estimates
from .tracks import Rows, Tracks

_MOST_EXAMPLES = 24_000
_FEWEST_EXAMPLES = 200
_STEPS_AN_ORIGIN = 8  # more examples from one origin would say little more
_FEWEST_CYCLES_TO_ALIGN = 100
_MOST_RUNS = 3  # for a panel whose series end at different times
_STAGES = 5
_FIRST_SHARE = 0.3  # of the examples must be known at the first stage
_FIRST_TREES, _LATER_TREES = 80, 80
_LINEAR_HEAD_START = 0.7  # the trees start from this share of the linear fit
_RECENT, _NEAR = 3.0, 1.3  # powers of uniform draws: the higher, the more recent targets and near steps


@dataclass(frozen=True)
class Learned:
    """Two variants: a linear fit, and boosted trees that also tell the spread on each side."""

    prior: float
    name = "learned"
    kind: Kind = "learned"

    def forecast(self, block: Block) -> list[Forecasts]:
        places = np.linspace(len(block.cohorts) - 1, 0, _MOST_RUNS).round().astype(int)
        cohorts = [block.cohorts[place] for place in np.unique(places)]
        stops = [cohort.targets.start for cohort in cohorts[1:]] + [len(block.series)]
        forecasts = []
        for cohort, stop in zip(cohorts, stops, strict=True):
            targets = range(cohort.targets.start, stop)
            paths = _run(block, block.teachers(cohort), cohort.n_peers, targets)
            for linear_and_trees, bounds in zip(
                block.by_series(paths[:2], targets), block.by_series(paths[1:], targets), strict=True
            ):
                median, low, high = bounds
                forecasts.append(Forecasts(linear_and_trees, spreads=np.array([median - low, high - median])))
        return forecasts


def _run(block: Block, teachers: list[GriddedSeries], n_whole: int, targets: range) -> np.ndarray:
    """The linear fit, and the trees' median, 10% and 90% quantile, as (4, the targets' origins, steps)."""
    horizon, origins = block.horizon, [block.origins[number] for number in targets]
    n_asked = sum(map(len, origins))
    examples, known_at = _examples(teachers, horizon)
    asked_at = np.concatenate([block.series[n].moments(block.origins[n] - 1) for n in targets])
    n_known = np.searchsorted(known_at, asked_at, "right")
    stages = _stages(n_known, len(known_at))
    if not len(stages):
        return np.full((4, n_asked, horizon), np.nan)

    # The first teachers are whole. A target that teaches only in part needs a track of its own.
    tracks = Tracks([*teachers, *block.series[n_whole : targets.stop]], horizon)
    numbers = np.array(
        [number if number < n_whole else number - n_whole + len(teachers) for number in targets]
    )
    queries = Rows(
        numbers.repeat([len(own) * horizon for own in origins]),
        np.concatenate(origins).repeat(horizon),
        np.tile(np.arange(horizon), n_asked),
    )
    rows = Rows(*map(np.concatenate, zip(examples, queries, strict=True)))
    features, first = describe(tracks, rows), len(known_at)
    answers = (tracks.values[tracks.places(examples)] - features.anchors[:first]) / features.scales[:first]
    stage_of = (np.searchsorted(stages, n_known, "right") - 1).repeat(horizon)
    estimates = _learn(
        features.linear, features.other, rows.ahead, answers, stages, stage_of, queries.series < n_whole
    )
    paths = tracks.restore(features.anchors[first:] + features.scales[first:] * estimates, queries.series)
    return paths.reshape(4, n_asked, horizon)


def _stages(n_known: np.ndarray, n_examples: int) -> np.ndarray:
    """How many examples each refit knows. Each falls on an origin, and they are closer near the present."""
    usable = np.unique(n_known[n_known >= max(_FEWEST_EXAMPLES, _FIRST_SHARE * n_examples)])
    places = np.rint((1 - np.linspace(0, 1, _STAGES) ** 1.5) * (len(usable) - 1)).astype(int)
    return np.unique(usable[places]) if len(usable) else usable


def _learn(
    linear: np.ndarray,
    other: np.ndarray,
    ahead: np.ndarray,
    answers: np.ndarray,
    stages: np.ndarray,
    stage_of: np.ndarray,
    is_whole: np.ndarray,
) -> np.ndarray:
    """Four estimates for each query, from its stage. The rows are the examples, then the queries.

    `is_whole` marks the queries of series that end no later than any other target, and so can leak nothing.
    """
    design = np.vstack([linear, np.ones(len(ahead), dtype=np.float32)]).T.copy()
    bands = np.log2(ahead + 1).astype(int)
    estimates, booster, yardstick = np.full((4, len(stage_of)), np.nan), None, np.arange(0)
    for stage, count in enumerate(stages):
        known = np.flatnonzero(np.isfinite(answers[:count]))
        if len(known) < _FEWEST_EXAMPLES / 2:
            continue
        line = linear_estimates(design, bands, known, answers[known])
        rest = answers[known] - _LINEAR_HEAD_START * line[known]
        if booster is None:
            booster = Booster(np.vstack([linear, other, line.astype(np.float32)]), known, rest)
            booster.learn(known, rest, _FIRST_TREES + (_LATER_TREES if len(stages) == 1 else 0))
        else:
            booster.learn(known, rest, _LATER_TREES // (len(stages) - 1))
        now = len(answers) + np.flatnonzero(stage_of == stage)
        # More trees fit closer and so shrink every spread, though the errors ahead are no smaller for it.
        # The first queries are a yardstick to undo that.
        if not len(yardstick):
            yardstick = now[is_whole[now - len(answers)]]
            first_spreads = booster.spreads[:, yardstick]
        shrinkage = np.log(first_spreads / booster.spreads[:, yardstick]).mean() if len(yardstick) else 0.0
        below, above = booster.spreads[:, now] * np.exp(shrinkage)
        median = _LINEAR_HEAD_START * line[now] + booster.medians[now]
        estimates[:, stage_of == stage] = line[now], median, median - below, median + above
    return estimates


def _examples(panel: Sequence[GriddedSeries], horizon: int) -> tuple[Rows, np.ndarray]:
    """Random origins and steps ahead, more of them recent and near; and when each answer became known, in order."""
    random, season = np.random.default_rng(0), panel[0].season
    lengths = np.array(list(map(len, panel)))
    usable = np.maximum(lengths - 3, 0)
    count = min(_MOST_EXAMPLES, usable.sum() * min(horizon, _STEPS_AN_ORIGIN))
    if not count:
        return Rows(*np.empty((3, 0), dtype=int)), np.empty(0)
    numbers = random.choice(len(panel), count, p=np.sqrt(usable) / np.sqrt(usable).sum())
    ends = lengths[numbers]
    targets = ends - 1 - (usable[numbers] * random.random(count) ** _RECENT).astype(int)
    ahead = (np.minimum(horizon, targets - 2) * random.random(count) ** _NEAR).astype(int)
    origins = targets - ahead
    # With many cycles to choose from, half of the origins move to the phase that will be asked about.
    aligned = ends - season.lags(np.ceil((ends - origins) / season.length))
    moves = (random.random(count) < 0.5) & (aligned >= 3) & (ends > _FEWEST_CYCLES_TO_ALIGN * season.period)
    origins = np.where(moves, aligned, origins)
    _, distinct = np.unique((numbers * lengths.max() + origins) * horizon + ahead, return_index=True)
    numbers, origins, ahead = numbers[distinct], origins[distinct], ahead[distinct]
    steps = np.split(origins + ahead, np.searchsorted(numbers, np.arange(1, len(panel))))
    known_at = np.concatenate([series.moments(own) for series, own in zip(panel, steps, strict=True)])
    order = np.argsort(known_at, kind="stable")
    return Rows(numbers[order], origins[order], ahead[order]), known_at[order]
