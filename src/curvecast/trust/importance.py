"""Which stretches of the curve a fit's predictions rest on.

A stretch is taken out by bridging it: each curve gets the mean curve's shape there, joined to its own values at
both ends, so that no step or change of baseline is added. What counts is how much of the predictions' variation
goes with it. A stretch that only moves them about at random does not count.
"""

import numpy as np

from ..models import Fit

_MOST_CURVES = 48
_STRETCHES = (48, 16)  # so many to the whole axis, for narrow and for broad bands


def importance(fit: Fit) -> np.ndarray:
    """As (points, responses). Each column sums to 1, unless nothing matters."""
    training = fit.training
    curves, grid = training.curves[training.samples.sample(_MOST_CURVES)], training.columns.curve_grid()
    read = fit.embedding.read(np.arange(len(grid))[None])[0]
    order = read[np.argsort(grid[read])]
    deviations = (curves - curves.mean(axis=0))[:, order]
    predicted = fit.predict(curves).values
    variation, n_points = predicted - predicted.mean(axis=0), len(order)
    shares = np.zeros((n_points, predicted.shape[1]))
    for count in _STRETCHES:
        reach = max(1, round(n_points / count))
        # Triangles that overlap by half, and so cover the axis evenly.
        for centre in range(0, n_points - 1 + reach, reach):
            places = np.arange(max(centre - reach, 0), min(centre + reach, n_points - 1) + 1)
            bridged = curves.copy()
            bridged[:, order[places]] -= _off_the_bridge(deviations[:, places])
            lost = np.mean((predicted - fit.predict(bridged).values) * variation, axis=0)
            shares[places] += np.outer(1 - np.abs(places - centre) / reach, np.maximum(lost, 0) / reach)
    totals = shares.sum(axis=0)
    by_column = np.zeros((len(grid), len(totals)))
    by_column[order] = shares / np.where(totals > 0, totals, 1.0)
    return by_column


def _off_the_bridge(stretch: np.ndarray) -> np.ndarray:
    if stretch.shape[1] < 3:  # no room for a bridge
        return stretch
    return stretch - np.linspace(stretch[:, 0], stretch[:, -1], stretch.shape[1], axis=1)
