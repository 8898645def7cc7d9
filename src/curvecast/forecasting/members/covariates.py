"""Members that forecast the series less what its covariates add, and add that back for the steps ahead."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..data.seasons import Season
from ..data.series import GriddedSeries
from .analogues import OwnAnalogues
from .base import Block, Forecasts, Kind
from .context import covariate_terms
from .histories import Histories, before, from_histories
from .smoothing import seasonal_shapes, smoothed_span
from .trends import lines, lines_around
from .views import View

_PENALTIES = np.logspace(-3, 4, 15)
_ROWS_A_TERM = 20
_MOST_ROWS = 20_000
_MOST_TERMS = 120
_CLOSED, _TRUST_WHEN_CLOSED = 0.25, 1e6  # a share of the usual level, and a factor on the prior weight
_REFIT_AFTER = 0.05  # of the values: an origin nearer than this to the last fit reuses it


@dataclass(frozen=True)
class CovariateEffects:
    prior: float
    name = "covariate effects"
    kind: Kind = "classical"

    def forecast(self, block: Block) -> list[Forecasts]:
        if not any(series.covariates for series in block.series):
            return []
        found = from_histories(block, smoothed_span(block.season.period), partial(_forecasts, block))
        return [
            forecasts._replace(emphasis=_emphasis(series, block.horizon))
            for forecasts, series in zip(found, block.series, strict=True)
        ]


@dataclass(frozen=True)
class AdjustedAnalogues:
    """The effects are those known at the oldest origin, so that one search serves all origins."""

    view: View
    prior: float
    kind: Kind = "analogues"

    @property
    def name(self) -> str:
        return f"adjusted analogues: {self.view.name}"

    def forecast(self, block: Block) -> list[Forecasts]:
        if not any(series.covariates for series in block.series):
            return []
        effects, adjusted = [], []
        for series, origins in zip(block.series, block.origins, strict=True):
            oldest = origins[-1]
            (effect,) = _effects(series, origins[-1:], False, oldest, len(series) - oldest + block.horizon)
            effects.append(effect)
            adjusted.append(replace(series, values=series.values - np.nan_to_num(effect[: len(series)])))
        found = OwnAnalogues(self.view, self.prior).forecast(Block(adjusted, block.origins, block.horizon))
        return [
            part._replace(values=part.values + effect[origins[:, None] + np.arange(block.horizon)])
            for part, effect, origins in zip(found, effects, block.origins, strict=True)
        ]


def _emphasis(series: GriddedSeries, horizon: int) -> np.ndarray | None:
    """Few rehearsals hold a rare closure, so they cannot show that only this member knows of the next one."""
    is_closed, usual = np.zeros(horizon, bool), np.median(series.filled)
    for columns in series.covariates.values():
        for column in columns.T:
            states, counts = np.unique(column[: len(series)], return_counts=True)
            if len(states) == 2 and counts.min() >= 2:
                is_rare = column == states[counts.argmin()]
                if usual > 0 and np.abs(series.filled[is_rare[: len(series)]]).max() < _CLOSED * usual:
                    is_closed |= is_rare[len(series) : len(series) + horizon]
    return np.where(is_closed, _TRUST_WHEN_CLOSED, 1.0) if is_closed.any() else None


def _forecasts(block: Block, past: Histories) -> np.ndarray:
    """On the raw and the log scale: without a season, with one, and as a repetition of the last cycle."""
    season, horizon, span = block.season, block.horizon, past.values.shape[1]
    cycle = Season(season.week, season.week) if 0 < 2 * season.week <= span else season
    variants = []
    for is_log in (False, True):
        effects = np.vstack(
            [_effects(block.series[n], block.origins[n], is_log, span, horizon) for n in past.numbers]
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            values = np.log(past.values) if is_log else past.values
            rest = Histories(past.numbers, values - effects[:, :span], past.counts)
        shapes = seasonal_shapes(rest.values, rest.counts, cycle)[:, cycle.phases(np.arange(-span, horizon))]
        repeated = rest.at(cycle.period - cycle.phases(np.arange(horizon)))
        paths = np.array(
            [lines(rest, horizon, 1)[0], *lines_around(rest, shapes, season.period)[:2], repeated]
        )
        paths += effects[:, span:]
        variants.append(np.exp(np.minimum(paths, 300)) if is_log else paths)
    return np.concatenate(variants)


def _effects(series: GriddedSeries, origins: np.ndarray, is_log: bool, span: int, horizon: int) -> np.ndarray:
    """What the covariates add around each origin, by a ridge regression of the changes before it on theirs.

    Curves seldom repeat a whole pattern of promotions or holidays; this learns from each step alone.
    """
    effects = np.full((len(origins), span + horizon), np.nan)
    if not series.covariates:
        return effects
    season, values = series.season, series.values
    if is_log:
        values = np.log(np.where(values > 0, values, np.nan))
    terms = np.hstack([covariate_terms(columns, len(series)) for columns in series.covariates.values()])
    if not terms.shape[1]:
        return effects
    harmonics = min(
        season.period // 6, 3, (min(len(series) // _ROWS_A_TERM, _MOST_TERMS) // terms.shape[1] - 1) // 2
    )
    harmonics *= len(series) >= 6 * season.period
    angles = 2 * np.pi * np.arange(len(terms))[:, None] * np.arange(1, harmonics + 1) / season.length
    waves = np.hstack([np.ones((len(terms), 1)), 0.5 * np.cos(angles), 0.5 * np.sin(angles)])
    design = (terms[:, :, None] * waves[:, None]).reshape(len(terms), -1)
    lag = next(lag for lag in (season.week, season.period, 1) if 0 < 4 * lag <= len(series) or lag == 1)
    steps = np.arange(max(lag, len(series) - _MOST_ROWS), len(series))
    steps = steps[~np.isnan(values[steps] - values[steps - lag])]
    causes, changes = design[steps] - design[steps - lag], values[steps] - values[steps - lag]
    fitted_at, effect = 0, None
    for row in reversed(range(len(origins))):
        origin, count = origins[row], np.searchsorted(steps, origins[row])
        if count < 5 or (is_log and series.filled[max(origin - span, 0) : origin].min() <= 0):
            continue
        if effect is None or row == 0 or origin > (1 + _REFIT_AFTER) * fitted_at:
            fitted_at, effect = origin, design @ _ridge(causes[:count], changes[:count])
        effects[row] = before(effect, origins[row : row + 1] + horizon, span + horizon)
    return effects


def _ridge(causes: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """With the penalty that generalised cross-validation prefers."""
    powers, axes = np.linalg.eigh(causes.T @ causes)
    projected = changes @ causes @ axes
    coefficients = projected / (powers + _PENALTIES[:, None])
    squares = changes @ changes - (coefficients * (2 * projected - powers * coefficients)).sum(axis=1)
    freedom = len(changes) - (powers / (powers + _PENALTIES[:, None])).sum(axis=1)
    return axes @ coefficients[np.argmin(np.where(freedom >= 2, squares / freedom**2, np.inf))]
