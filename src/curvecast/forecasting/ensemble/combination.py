"""Weigh the members of the ensemble by their errors at earlier origins, and take their middle.

Forecasts are arrays of (members, origins, steps). Origin 0 is the present, and NaN marks an absent member.
"""

from typing import NamedTuple

import numpy as np

from curvecast._runtime import compiled

_SHARPNESS = 2.4
_PEER_ORIGINS = 5.0  # the peers' verdict counts as much as this many origins of the series itself
_BAND_SHARE = 0.4  # of a score that comes from nearby steps, and not from the whole horizon
_MIDDLE = 0.4  # the share of the weight, around the median, that is averaged
_NEGLIGIBLE = 1e-9


def band_starts(horizon: int) -> np.ndarray:
    """The steps ahead are judged in bands, since a member that is good at first may be poor later."""
    starts = np.unique([0, 2, 6, max(horizon // 2, 6)])
    return starts[starts < horizon]


class Record(NamedTuple):
    """How each member did, as (members, bands, origins). Each origin's entry leaves that origin out."""

    scores: np.ndarray  # the log of its absolute error over the median member's
    evidence: np.ndarray  # how many origins that rests on

    @classmethod
    def of(cls, forecasts: np.ndarray, actual: np.ndarray) -> "Record":
        scored, present = ~np.isnan(actual), ~np.isnan(forecasts[:, None, :, 0])
        starts = band_starts(actual.shape[1])
        # Band 0 is the whole horizon.
        steps = np.arange(actual.shape[1])
        bands = np.vstack([steps >= 0, np.searchsorted(starts, steps, "right") - 1 == np.c_[: len(starts)]])
        bands = bands / bands.sum(axis=1, keepdims=True)
        errors = bands @ np.fmax(np.abs(forecasts - actual), 0).swapaxes(1, 2)
        coverage = bands @ scored.T
        evidence = present * coverage / np.maximum(coverage.max(axis=1, keepdims=True), _NEGLIGIBLE)
        middle = np.maximum(present.sum(axis=0, keepdims=True) - 1, 0) // 2
        usual = np.take_along_axis(np.sort(np.where(present, errors, np.inf), axis=0), middle, axis=0)
        others = 1 - np.eye(len(actual))
        floor = _NEGLIGIBLE * (np.abs(actual[scored]).max(initial=0.0) or 1.0)
        ratios = (errors @ others + floor) / (np.where(present, usual, 0.0) @ others + floor)
        return cls(np.log(ratios).clip(-8, 3), evidence @ others)

    @property
    def tally(self) -> np.ndarray:
        """What the series adds to its peers' verdict."""
        return np.array([self.scores * self.evidence, self.evidence])[..., 0]

    def weights(self, peers: np.ndarray) -> np.ndarray:
        """As (members, bands, origins), given the peers' summed tallies. More evidence gives sharper weights."""
        verdict = peers[0] / (peers[1] + _PEER_ORIGINS)
        total = self.evidence * self.scores + _PEER_ORIGINS * verdict[:, :, None]
        z = total / np.sqrt(self.evidence + _PEER_ORIGINS)
        return np.exp(-_SHARPNESS * ((1 - _BAND_SHARE) * z[:, :1] + _BAND_SHARE * z[:, 1:]))


def weighted_middle(forecasts: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each origin and step, the members' trimmed weighted mean and their mean distance from it."""
    values = np.ascontiguousarray(forecasts.transpose(1, 2, 0))
    n_steps = values.shape[1]
    bands = np.searchsorted(band_starts(n_steps), np.arange(n_steps), "right") - 1
    return _middle(values, values.argsort(axis=2), np.ascontiguousarray(weights.transpose(2, 1, 0)), bands)


@compiled
def _middle(
    values: np.ndarray, order: np.ndarray, weights: np.ndarray, bands: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    middles, distances = np.empty(values.shape[:2]), np.empty(values.shape[:2])
    for origin in range(values.shape[0]):
        for step in range(values.shape[1]):
            value, weight, total = values[origin, step], weights[origin, bands[step]], 0.0
            for member in range(len(value)):
                total += 0.0 if np.isnan(value[member]) else weight[member]
            low, high = (1 - _MIDDLE) / 2 * total, (1 + _MIDDLE) / 2 * total
            reached, middle = 0.0, 0.0
            for member in order[origin, step]:
                if not np.isnan(value[member]):
                    share = min(reached + weight[member], high) - max(reached, low)
                    middle += max(share, 0.0) * value[member]
                    reached += weight[member]
            middle /= high - low
            distance = 0.0
            for member in range(len(value)):
                distance += 0.0 if np.isnan(value[member]) else weight[member] * abs(value[member] - middle)
            middles[origin, step], distances[origin, step] = middle, distance / total
    return middles, distances
