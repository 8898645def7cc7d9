"""Weigh the members of the ensemble by their errors at earlier origins, and take their middle."""

from typing import NamedTuple

import numpy as np

_SHARPNESS = 10.0  # a member's weight is its relative error to the power of minus this
_PEER_ORIGINS = 12.0  # the peers' verdict counts as much as this many origins of the series itself
_MIDDLE = 0.4  # the share of the weight, around the median, that is averaged
_NEGLIGIBLE = 1e-9


class Record(NamedTuple):
    """Each member's mean absolute error at each origin, beside that of the median member."""

    errors: np.ndarray  # (members, origins)
    usual: np.ndarray
    evidence: np.ndarray  # the share of an origin's steps that could be scored; 0 where the member is absent

    @classmethod
    def of(cls, forecasts: np.ndarray, actual: np.ndarray) -> "Record":
        scored = ~np.isnan(actual)
        present = ~np.isnan(forecasts[:, :, 0])
        evidence = present * scored.mean(axis=1)
        errors = np.where(scored, np.abs(forecasts - actual), 0.0).mean(axis=2)
        ordered, counts = np.sort(np.where(present, errors, np.inf), axis=0), present.sum(axis=0)
        usual = ordered[np.maximum(counts - 1, 0) // 2, np.arange(len(counts))]
        floor = _NEGLIGIBLE * (np.abs(actual[scored]).max(initial=0.0) or 1.0) * evidence
        return cls(np.where(present, errors, 0.0) + floor, np.where(present, usual, 0.0) + floor, evidence)

    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Log relative errors and their evidence, as (members, origins), each leaving its own origin out.

        Origin 0 is the present and has no errors, so it leaves out nothing.
        """
        others = 1 - np.eye(self.errors.shape[1])
        errors, usual, evidence = (part @ others for part in self)
        ratios = np.divide(errors, usual, out=np.ones_like(errors), where=evidence > 0)
        return np.log(ratios).clip(-3, 3), evidence


def member_weights(
    scores: np.ndarray, evidence: np.ndarray, peer_sum: np.ndarray, peer_evidence: np.ndarray
) -> np.ndarray:
    """Weights (members, origins) from a series' own scores, shrunk to the mean score among its peers."""
    peers = peer_sum / (peer_evidence + _PEER_ORIGINS)
    blended = (evidence * scores + _PEER_ORIGINS * peers[:, None]) / (evidence + _PEER_ORIGINS)
    return np.exp(-_SHARPNESS * blended)


def weighted_middle(forecasts: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each origin and step, the members' trimmed weighted mean and their mean distance from it."""
    present = ~np.isnan(forecasts[:, :, 0])
    weights = (weights * present).T
    totals = weights.sum(axis=1, keepdims=True)
    weights = weights / np.where(totals > 0, totals, np.nan)
    values = np.ascontiguousarray(np.where(present[:, :, None], forecasts, 0.0).transpose(1, 2, 0))
    order = values.argsort(axis=2)
    values = np.take_along_axis(values, order, axis=2)
    weights = weights[np.arange(len(weights))[:, None, None], order]
    reached = weights.cumsum(axis=2).clip(0.5 - _MIDDLE / 2, 0.5 + _MIDDLE / 2)
    shares = np.diff(reached, axis=2, prepend=0.5 - _MIDDLE / 2) / _MIDDLE
    middle = np.einsum("ijk,ijk->ij", shares, values)
    return middle, np.einsum("ijk,ijk->ij", weights, np.abs(values - middle[:, :, None]))
