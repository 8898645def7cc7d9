"""Weigh the members' variants by their errors at earlier origins, and take their middle.

Forecasts are arrays of (variants, origins, steps). Origin 0 is the present, and NaN marks an absent variant.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from curvecast._runtime import compiled

_SHARPNESS = 3.8
_PEER_ORIGINS = 5.0  # the peers' verdict counts as much as this many origins of the series itself
_NEXT_BAND = 0.6  # a band's errors count this much in judging the next band
_MEMORY = 0.98  # an origin counts this much of the next nearer one
_MIDDLE = 0.5  # the share of the weight, around the median, that is averaged
_NEGLIGIBLE = 1e-9
_SHARPENING = 0.35  # the power of the evidence with which the weights sharpen


@cache
def bands_of(horizon: int) -> np.ndarray:
    """The band of each step ahead. Bands are judged apart, since what is good at first may be poor later."""
    starts = np.concatenate([[0, 1], 3 * 2 ** np.arange(16)])
    return np.searchsorted(starts, np.arange(horizon), "right") - 1


def overlaps(origins: np.ndarray, horizon: int) -> np.ndarray:
    """For each pair of origins, the share of the steps ahead that they have in common."""
    return np.maximum(1 - np.abs(origins[:, None] - origins) / horizon, 0)


class Record(NamedTuple):
    """How each variant did, as (variants, bands, origins). Each origin's entry leaves that origin out."""

    scores: np.ndarray  # the log of its absolute error over the median variant's
    evidence: np.ndarray  # how many origins that rests on

    @classmethod
    def of(cls, forecasts: np.ndarray, actual: np.ndarray, origins: np.ndarray) -> "Record":
        bands, scored = bands_of(actual.shape[1]), ~np.isnan(actual)
        numbers = np.arange(bands[-1] + 1)
        in_band = bands == numbers[:, None]
        last_steps = np.searchsorted(bands, numbers, "right") - 1
        present = ~np.isnan(forecasts[:, :, last_steps]).swapaxes(1, 2)
        errors = present * (in_band @ np.fmax(np.abs(forecasts - actual), 0).swapaxes(1, 2))
        middle = np.maximum(present.sum(axis=0, keepdims=True) - 1, 0) // 2
        usual = np.take_along_axis(np.sort(np.where(present, errors, np.inf), axis=0), middle, axis=0)

        shared = overlaps(origins, actual.shape[1])
        shared[0], shared[:, 0] = 0, 0
        # Origins that share their steps ahead are partly the same evidence.
        worth = _MEMORY ** np.arange(len(origins)) / np.sqrt(np.maximum(shared.sum(axis=1), 1))
        others = worth[:, None] * (1 - shared)
        floor = _NEGLIGIBLE * (np.abs(actual[scored]).max(initial=0.0) or 1.0)
        ratios = (errors @ others + floor) / (np.where(present, usual, 0.0) @ others + floor)
        coverage = (in_band / in_band.sum(axis=1, keepdims=True)) @ scored.T
        evidence = (present * coverage) @ others

        nearness = _NEXT_BAND ** np.abs(numbers[:, None] - numbers) * np.sqrt(in_band.sum(axis=1))
        nearness *= coverage.any(
            axis=1
        )  # steps that no rehearsal reached are judged by the nearest that one did
        nearness /= np.maximum(nearness.sum(axis=1, keepdims=True), _NEGLIGIBLE)
        totals, evidence = nearness @ (np.log(ratios).clip(-8, 3) * evidence), nearness @ evidence
        return cls(totals / np.maximum(evidence, _NEGLIGIBLE), evidence)

    @property
    def tally(self) -> np.ndarray:
        """What the series adds to its peers' verdict."""
        return np.array([self.scores * self.evidence, self.evidence])[..., 0]

    def weights(self, peers: np.ndarray) -> np.ndarray:
        """As (variants, bands, origins), given the peers' summed tallies. More evidence gives sharper weights."""
        peer_totals, peer_evidence = peers[..., None]
        verdict = peer_totals / (peer_evidence + _PEER_ORIGINS)
        evidence = self.evidence + _PEER_ORIGINS
        scores = (self.evidence * self.scores + _PEER_ORIGINS * verdict) / evidence
        return np.exp(-_SHARPNESS * scores * evidence**_SHARPENING)


class Middle(NamedTuple):
    points: np.ndarray  # (origins, steps): the trimmed weighted mean
    disagreement: np.ndarray  # (origins, steps): the variants' mean distance from it
    shares: np.ndarray  # of each variant in the present forecast


def weighted_middle(forecasts: np.ndarray, weights: np.ndarray) -> Middle:
    values = np.ascontiguousarray(forecasts.transpose(1, 2, 0))
    weights = np.ascontiguousarray(weights.transpose(2, 1, 0))
    return Middle(*_middle(values, values.argsort(axis=2), weights, bands_of(values.shape[1]), _MIDDLE))


@compiled
def _middle(
    values: np.ndarray, order: np.ndarray, weights: np.ndarray, bands: np.ndarray, kept: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_origins, n_steps, n_variants = values.shape
    middles, distances = np.empty((n_origins, n_steps)), np.empty((n_origins, n_steps))
    shares = np.zeros(n_variants)
    for origin in range(n_origins):
        for step in range(n_steps):
            value, weight, total = values[origin, step], weights[origin, bands[step]], 0.0
            for variant in range(n_variants):
                total += 0.0 if np.isnan(value[variant]) else weight[variant]
            low, high = (1 - kept) / 2 * total, (1 + kept) / 2 * total
            reached, middle = 0.0, 0.0
            for variant in order[origin, step]:
                if not np.isnan(value[variant]):
                    share = max(min(reached + weight[variant], high) - max(reached, low), 0.0) / (high - low)
                    middle += share * value[variant]
                    reached += weight[variant]
                    if origin == 0:
                        shares[variant] += share / n_steps
            distance = 0.0
            for variant in range(n_variants):
                if not np.isnan(value[variant]):
                    distance += weight[variant] * abs(value[variant] - middle)
            middles[origin, step], distances[origin, step] = middle, distance / total
    return middles, distances, shares
