"""Why a new row's prediction is in doubt, in words."""

from typing import NamedTuple

import numpy as np

from ..errors import listing, warn
from ..trust.novelty import MEASURES
from .inputs import Rows


class Flags(NamedTuple):
    """Each row's `novelty`, and its `reasons`: empty for an ordinary row."""

    novelty: np.ndarray
    reasons: np.ndarray

    @classmethod
    def of_curves(cls, scores: np.ndarray) -> "Flags":
        novelty = scores.max(axis=1)
        return cls(novelty, np.where(novelty > 1, np.array(MEASURES, object)[scores.argmax(axis=1)], ""))

    def adding(self, rows: np.ndarray, reason: str) -> "Flags":
        reasons = self.reasons.copy()
        reasons[rows] = [f"{earlier}; {reason}" if earlier else reason for earlier in reasons[rows]]
        return self._replace(reasons=reasons)

    @property
    def unusual(self) -> np.ndarray:
        return self.reasons != ""

    def warn(self, rows: Rows) -> None:
        if self.unusual.any():
            worst_first = np.argsort(-self.novelty, kind="stable")
            flagged = worst_first[self.unusual[worst_first]]
            reasons = listing(
                dict.fromkeys(part for each in self.reasons[flagged] for part in each.split("; ")), 3
            )
            warn(
                f"{len(flagged):,} of {len(self.reasons):,} samples unlike the training set, where neither prediction "
                f"nor interval can be trusted: {rows.label(flagged)}. Why: {reasons}."
            )
