"""What is known about a window besides its values: the day of the week, the time of year and covariates."""

import numpy as np
from sklearn.linear_model import RidgeCV

from .cycles import Cycles
from .views import block_means

_TIME_OF_YEAR_WEIGHT = 1.0
_COVARIATE_WEIGHT = 1.0
_POINTS_AHEAD, _POINTS_BEHIND = 12, 6
_ROWS_A_TERM = 20
_MOST_ROWS = 40_000


def context_points(cycles: Cycles, horizon: int) -> np.ndarray:
    """Coordinates for each window, in groups whose variance is about 1 each."""
    season, rows = cycles.season, np.arange(cycles.n_windows)
    groups = [np.empty((len(rows), 0))]
    if not len(rows):
        return groups[0]
    if season.cycles_a_week:
        groups.append(np.eye(season.cycles_a_week)[rows % season.cycles_a_week] * 0.7)
    if 0 < 1.1 * season.cycles_a_year < len(rows):
        angles = 2 * np.pi * rows / season.cycles_a_year
        groups.append(_TIME_OF_YEAR_WEIGHT * np.column_stack([np.cos(angles), np.sin(angles)]))
    ends = cycles.ends[rows, None]
    for columns in cycles.series.covariates.values():
        terms = _terms(columns, len(cycles.values)).T
        ahead = block_means(terms[:, ends + np.arange(horizon)], _POINTS_AHEAD)
        behind = block_means(terms[:, ends + np.arange(-cycles.period, 0)], _POINTS_BEHIND)
        points = np.hstack([*ahead, *behind])
        if (spread := np.sqrt(points.var(axis=0).sum())) > 0:
            groups.append(_COVARIATE_WEIGHT * points / spread)
    return np.hstack(groups)


def covariate_effect(cycles: Cycles) -> np.ndarray | None:
    """What the covariates add at each step, past and future, by ridge regression of changes on changes.

    Windows seldom repeat a whole pattern of promotions or holidays; this learns from each step alone.
    """
    series, period = cycles.series, cycles.period
    if not series.covariates:
        return None
    terms = np.hstack([_terms(columns, len(series)) for columns in series.covariates.values()])
    lag = period * (cycles.season.cycles_a_week if len(series) >= 6 * 7 * period else 1) or period
    later = np.arange(max(lag, len(series) - _MOST_ROWS), len(series))
    later = later[~np.isnan(series.values[later] - series.values[later - lag])]
    if len(later) < 2 * terms.shape[1] + 4:
        return None
    harmonics = min(period // 6, 3, (len(later) // (_ROWS_A_TERM * terms.shape[1]) - 1) // 2)
    angles = 2 * np.pi * np.arange(len(terms))[:, None] * np.arange(1, harmonics + 1) / cycles.season.length
    waves = np.hstack([np.ones((len(terms), 1)), 0.5 * np.cos(angles), 0.5 * np.sin(angles)])
    design = (terms[:, :, None] * waves[:, None]).reshape(len(terms), -1)
    model = RidgeCV(alphas=np.logspace(-3, 4, 8))
    model.fit(design[later] - design[later - lag], cycles.values[later] - cycles.values[later - lag])
    return design @ model.coef_


def _terms(columns: np.ndarray, n_past: int) -> np.ndarray:
    """Standardised columns. One with many values also gets hinges: demand rises in both heat and cold."""
    terms = [np.empty((len(columns), 0))]
    for column in columns.T:
        past = column[:n_past]
        if (span := np.ptp(past)) > 0:
            standard = (column - past.mean()) / span / (past / span).std()  # squares of any unit stay finite
            knots = np.quantile(standard[:n_past], [0.4, 0.75]) if len(np.unique(past)) > 50 else np.empty(0)
            terms += [standard, *(np.maximum(standard - knot, 0) for knot in knots)]
    return np.column_stack(terms)
