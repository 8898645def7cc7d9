"""What is known about a curve besides its values: the day of the week, the time of year and covariates."""

import numpy as np

from .cycles import Cycles
from .views import block_means

_POINTS_AHEAD, _POINTS_BEHIND = 12, 6


def context_points(cycles: Cycles, horizon: int) -> np.ndarray:
    """Coordinates for each curve, in groups whose variance is about 1 each."""
    season, rows = cycles.season, np.arange(len(cycles))
    groups = [np.empty((len(rows), 0))]
    if not len(rows):
        return groups[0]
    if season.cycles_a_week:
        groups.append(np.eye(season.cycles_a_week)[rows % season.cycles_a_week] * 0.7)
    if 0 < 1.1 * season.cycles_a_year < len(rows):
        angles = 2 * np.pi * rows / season.cycles_a_year
        groups.append(np.column_stack([np.cos(angles), np.sin(angles)]))
    ends = cycles.ends[rows, None]
    for columns in cycles.series.covariates.values():
        terms = covariate_terms(columns, len(cycles.values)).T
        if not len(terms):
            continue
        ahead = block_means(terms[:, ends + np.arange(horizon)], _POINTS_AHEAD)
        behind = block_means(terms[:, ends + np.arange(-cycles.period, 0)], _POINTS_BEHIND)
        points = np.hstack([*ahead, *behind])
        if (spread := np.sqrt(points.var(axis=0).sum())) > 0:
            groups.append(points / spread)
    return np.hstack(groups)


def covariate_terms(columns: np.ndarray, n_past: int) -> np.ndarray:
    """Standardised columns. One with many values also gets hinges: demand rises in both heat and cold."""
    terms = [np.empty((len(columns), 0))]
    for column in columns.T:
        past = column[:n_past]
        if (span := np.ptp(past)) > 0:
            standard = (column - past.mean()) / span / (past / span).std()  # squares of any unit stay finite
            knots = np.quantile(standard[:n_past], [0.4, 0.75]) if len(np.unique(past)) > 50 else np.empty(0)
            terms += [standard, *(np.maximum(standard - knot, 0) for knot in knots)]
    return np.column_stack(terms)
