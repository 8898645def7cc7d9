"""The fitted automatic model."""

import numpy as np

from ..._runtime import map_in_threads
from ..._state import derived, record
from ..fit import Baseline, Embedding, Fit, Prediction
from ..validation import Validation
from .blending import Blend
from .members import Committee, Frame, Lens


@record
class AutoFit(Fit):
    """level + unit × the blend of the lenses' members. Without lenses, it predicts a constant.

    `anchors` are the training rows that the members' duals belong to.
    """

    embedding: Embedding
    level: np.ndarray
    unit: float
    anchors: np.ndarray
    lenses: list[Lens]
    blend: Blend
    description: str
    validation: Validation
    baseline: Baseline | None

    @property
    def is_constant(self) -> bool:
        return not self.lenses

    @derived
    def _committee(self) -> Committee:
        curves = self.lenses[0].view.axis.take(self.training.curves[self.anchors])
        frames = map_in_threads(lambda lens: Frame(lens.view(curves), lens.scales), self.lenses, "Preparing")
        return Committee(list(zip(self.lenses, frames, strict=True)))

    def predict(self, X: np.ndarray) -> Prediction:
        if self.is_constant:
            return Prediction.plain(np.tile(self.level, (len(X), 1)))
        committee, axis = self._committee, self.lenses[0].view.axis

        def blended(first: int) -> np.ndarray:
            return self.blend(committee(axis.take(X[first : first + committee.block_rows])))

        firsts = range(0, len(X), committee.block_rows)
        values = (
            blended(0) if len(firsts) == 1 else np.concatenate(map_in_threads(blended, firsts, "Predicting"))
        )
        return Prediction.plain(self.level + self.unit * values)

    def describe(self, response: int) -> str:
        return self.description
