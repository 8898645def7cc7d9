"""Classical decomposition and exponential smoothing of the values before each origin."""

import numpy as np

from curvecast._runtime import compiled

from ..data.seasons import Season

_LEVEL_GAINS = np.array([0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 1.0])
_TREND_GAINS = np.array([0.01, 0.1, 0.3])
_SHAPE_MEMORY = 0.8  # each cycle counts this much of the next
_CYCLES_SMOOTHED = 20
_FEWEST_SMOOTHED = 60
_UNCONFIRMED_SHAPE = 0.95  # is kept of a shape whose noise cannot be measured
DAMPING = 0.95


def smoothed_span(period: int) -> int:
    """How many values before an origin are worth smoothing."""
    return max(_CYCLES_SMOOTHED * period, _FEWEST_SMOOTHED)


def seasonal_shapes(past: np.ndarray, counts: np.ndarray, season: Season) -> np.ndarray:
    """For each row, the mean departure from the trend at each phase, shrunk by its share of noise.

    A row ends with `counts` values, and phase 0 is the step after it. Under one cycle, the shape is flat.
    """
    span, period = past.shape[1], season.period
    if period == 1:
        return np.zeros((len(past), 1))
    recency = _SHAPE_MEMORY ** (np.arange(span)[::-1] // period)
    shapes, noise = _mean_departures(past, counts, season.phases(np.arange(-span, 0)), recency, period)
    shapes -= shapes.mean(axis=1, keepdims=True)
    signal = np.square(shapes).mean(axis=1)
    kept = np.maximum(1 - noise / np.where(signal > 0, signal, np.inf), 0)
    return shapes * np.nan_to_num(kept, nan=_UNCONFIRMED_SHAPE)[:, None]


@compiled
def _mean_departures(
    past: np.ndarray, counts: np.ndarray, phases: np.ndarray, recency: np.ndarray, period: int
) -> tuple[np.ndarray, np.ndarray]:
    """The weighted mean at each phase, and its variance: NaN if too few phases were seen twice."""
    span, half = past.shape[1], period // 2
    shapes, noise = np.zeros((len(past), period)), np.zeros(len(past))
    sums, trend = np.zeros(span + 1), np.zeros(span)
    for row in range(len(past)):
        values, shape, first = past[row], shapes[row], span - counts[row]
        if counts[row] < period:
            continue
        sums[first] = 0.0
        for step in range(first, span):
            sums[step + 1] = sums[step] + values[step] - values[span - 1]
        # The trend is a centred moving average, which runs on straight for half a cycle at each end.
        reach = min(counts[row] - period, period)
        opening = (sums[first + period] - sums[first]) / period
        closing = (sums[span] - sums[span - period]) / period
        after_opening = (sums[first + period + reach] - sums[first + reach]) / period
        before_closing = (sums[span - reach] - sums[span - period - reach]) / period
        for step in range(first, span):
            if step < first + half:
                offset = step - first - (period - 1) / 2
                trend[step] = opening + (after_opening - opening) / max(reach, 1) * offset
            elif step >= span - half:
                offset = step - span + (period + 1) / 2
                trend[step] = closing + (closing - before_closing) / max(reach, 1) * offset
            else:
                earlier = sums[step - half + period] - sums[step - half]
                later = sums[step + half + 1] - sums[step + half + 1 - period]
                trend[step] = (earlier + later) / (2 * period)

        mass, squared_mass, squares = np.zeros(period), np.zeros(period), 0.0
        for step in range(first, span):
            departure, weight = values[step] - values[span - 1] - trend[step], recency[step]
            shape[phases[step]] += weight * departure
            mass[phases[step]] += weight
            squared_mass[phases[step]] += weight * weight
            squares += weight * departure * departure
        freedom, uncertainty = -1.0, 0.0  # the trend's slope has used up one repeat
        for phase in range(period):
            if mass[phase] > 0:
                shape[phase] /= mass[phase]
                squares -= mass[phase] * shape[phase] * shape[phase]
                freedom += mass[phase] - squared_mass[phase] / mass[phase]
                uncertainty += squared_mass[phase] / (mass[phase] * mass[phase] * period)
        noise[row] = squares / freedom * uncertainty if freedom > 0.5 else np.nan
    return shapes, noise


def smooth(past: np.ndarray, counts: np.ndarray, *, trend: bool) -> np.ndarray:
    """The level, the damped trend and the least-squares slope at the end of each row, as (3, rows).

    Of a grid of gains, those with the least one-step error are used.
    """
    trend_gains = _TREND_GAINS if trend else np.zeros(1)
    level_gains, trend_gains = (grid.ravel() for grid in np.meshgrid(_LEVEL_GAINS, trend_gains))
    return _smooth(np.ascontiguousarray(past), counts, level_gains, trend_gains).T


@compiled
def _smooth(
    past: np.ndarray, counts: np.ndarray, level_gains: np.ndarray, trend_gains: np.ndarray
) -> np.ndarray:
    states, grid = np.empty((len(past), 3)), len(level_gains)
    levels, trends, errors = np.empty(grid), np.empty(grid), np.empty(grid)
    for row in range(len(past)):
        count = counts[row]
        values = past[row, past.shape[1] - count :]
        moment = 0.0
        for step in range(count):
            moment += (step - (count - 1) / 2) * values[step]
        slope = 12 * moment / max(count * (count * count - 1), 1)
        for gain in range(grid):
            first, total = min(count, int(1 / level_gains[gain])), 0.0
            for step in range(first):
                total += values[step]
            trends[gain] = slope if trend_gains[gain] > 0 else 0.0
            levels[gain], errors[gain] = total / first - trends[gain] * (first + 1) / 2, 0.0
        for step in range(count):
            for gain in range(grid):
                expected = levels[gain] + DAMPING * trends[gain]
                error = values[step] - expected
                errors[gain] += error * error
                levels[gain] = expected + level_gains[gain] * error
                trends[gain] = DAMPING * trends[gain] + level_gains[gain] * trend_gains[gain] * error
        best = 0
        for gain in range(grid):
            if errors[gain] < errors[best]:
                best = gain
        states[row, 0], states[row, 1], states[row, 2] = levels[best], trends[best], slope
    return states
