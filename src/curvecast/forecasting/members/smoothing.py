"""Classical decomposition and exponential smoothing, refitted at many origins on the values before each."""

import numpy as np

from curvecast._runtime import compiled

_LEVEL_GAINS = np.array([0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 1.0])
_TREND_GAINS = np.array([0.01, 0.1, 0.3])
DAMPING = 0.95


@compiled
def seasonal_shapes(
    values: np.ndarray, ends: np.ndarray, phases: np.ndarray, period: int, memory: float
) -> np.ndarray:
    """The mean departure from a centred moving average at each phase, shrunk by its share of noise.

    `phases` belongs to the steps before an end, oldest first, and its length limits how many are used.
    Each cycle counts `memory` times as much as the next.
    """
    shapes = np.zeros((len(ends), period))
    half, span = period // 2, len(phases)
    departures, sums = np.zeros(len(values)), np.zeros(len(values) + 1)
    for step in range(len(values)):
        sums[step + 1] = sums[step] + values[step]
    for step in range(half, len(values) - half):
        total = sums[step + half + 1] - sums[step - half]
        if period % 2 == 0:
            total -= 0.5 * (values[step - half] + values[step + half])
        departures[step] = values[step] - total / period
    recency = np.empty(span)
    for place in range(span):
        recency[place] = memory ** float((span - 1 - place) // period)

    for row in range(len(ends)):
        end, shape = ends[row], shapes[row]
        if period == 1 or end < 2 * period:
            continue
        mass, squared_mass, squares = np.zeros(period), np.zeros(period), 0.0
        for step in range(max(half, end - span), end - half):
            phase, weight = phases[span - end + step], recency[span - end + step]
            shape[phase] += weight * departures[step]
            mass[phase] += weight
            squared_mass[phase] += weight * weight
            squares += weight * departures[step] * departures[step]
        freedom, uncertainty, centre = 0.0, 0.0, 0.0
        for phase in range(period):
            if mass[phase] > 0:
                shape[phase] /= mass[phase]
                squares -= mass[phase] * shape[phase] * shape[phase]
                freedom += mass[phase] - squared_mass[phase] / mass[phase]
                uncertainty += squared_mass[phase] / (mass[phase] * mass[phase])
                centre += shape[phase] / period
        signal = 0.0
        for phase in range(period):
            shape[phase] -= centre
            signal += shape[phase] * shape[phase]
        kept = 0.75  # with one departure a phase, the noise cannot be measured
        if freedom > 0.5 and signal > 0:
            kept = max(0.0, 1 - squares / freedom * uncertainty / signal)
        for phase in range(period):
            shape[phase] *= kept
    return shapes


def smooth(
    values: np.ndarray,
    ends: np.ndarray,
    phases: np.ndarray,
    shapes: np.ndarray,
    *,
    factors: bool,
    trend: bool,
) -> np.ndarray:
    """Rows of level, damped trend and least-squares slope at each end, once the season is taken out.

    The shapes are `factors` or terms. Of a grid of gains, those with the least one-step error are used.
    """
    trend_gains = _TREND_GAINS if trend else np.zeros(1)
    level_gains, trend_gains = (grid.ravel() for grid in np.meshgrid(_LEVEL_GAINS, trend_gains))
    return _smooth(values, ends, phases, shapes, factors, level_gains, trend_gains).T


@compiled
def _smooth(
    values: np.ndarray,
    ends: np.ndarray,
    phases: np.ndarray,
    shapes: np.ndarray,
    factors: bool,
    level_gains: np.ndarray,
    trend_gains: np.ndarray,
) -> np.ndarray:
    states, span, grid = np.empty((len(ends), 3)), len(phases), len(level_gains)
    adjusted, levels, trends, errors = np.empty(span), np.empty(grid), np.empty(grid), np.empty(grid)
    for row in range(len(ends)):
        count = min(ends[row], span)
        moment = 0.0
        for step in range(count):
            value, usual = values[ends[row] - count + step], shapes[row, phases[span - count + step]]
            adjusted[step] = value / usual if factors else value - usual
            moment += (step - (count - 1) / 2) * adjusted[step]
        slope = 12 * moment / max(count * (count * count - 1), 1)
        for gain in range(grid):
            first, total = min(count, int(1 / level_gains[gain])), 0.0
            for step in range(first):
                total += adjusted[step]
            trends[gain] = slope if trend_gains[gain] > 0 else 0.0
            levels[gain], errors[gain] = total / first - trends[gain] * (first + 1) / 2, 0.0
        for step in range(count):
            for gain in range(grid):
                expected = levels[gain] + DAMPING * trends[gain]
                error = adjusted[step] - expected
                errors[gain] += error * error
                levels[gain] = expected + level_gains[gain] * error
                trends[gain] = DAMPING * trends[gain] + level_gains[gain] * trend_gains[gain] * error
        best = 0
        for gain in range(grid):
            if errors[gain] < errors[best]:
                best = gain
        states[row, 0], states[row, 1], states[row, 2] = levels[best], trends[best], slope
    return states
