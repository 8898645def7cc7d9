"""The parameters that the kernel and the local linear regressor share."""

from typing import Any

import numpy as np
from sklearn.utils import Tags

from .._checks import check_choice, check_count, check_positive
from ..errors import CurvecastError
from ..models import Bootstrap, LocalFit, Neighborhood, SmootherMethod
from ..selection import Loss, RelativeLoss, SquaredLoss
from ..trust import AssessedFit
from .inputs import Schema
from .regressor import CurveRegressor, chosen
from .samples import Samples


class SmoothingRegressor(CurveRegressor):
    semimetric: Any
    kernel: str
    bandwidth: Any
    n_neighbors: Any
    loss: str
    shift: float
    selector: str
    n_replicates: int
    pilot: Any
    random_state: Any

    bandwidth_ = chosen("bandwidth_")
    n_neighbors_ = chosen("n_neighbors_")

    def _smoother(self, local_fit: LocalFit, **options: Any) -> SmootherMethod:
        neighborhood = Neighborhood(self.semimetric, self.kernel, self.bandwidth, self.n_neighbors)
        return SmootherMethod(neighborhood, local_fit, self._loss(), bootstrap=self._bootstrap(), **options)

    def _loss(self) -> Loss:
        check_choice("loss", self.loss, ("squared", "relative"))
        if not (isinstance(self.shift, int | float | np.number) and np.isfinite(self.shift)):
            raise CurvecastError(f"shift must be a finite number; got {self.shift!r}.")
        return RelativeLoss(float(self.shift)) if self.loss == "relative" else SquaredLoss()

    def _bootstrap(self) -> Bootstrap | None:
        check_choice("selector", self.selector, ("loo", "bootstrap", "mixed"))
        check_count("n_replicates", self.n_replicates)
        if not isinstance(self.random_state, np.random.RandomState | None):
            check_count("random_state", self.random_state, least=0)
        if self.pilot is not None:
            check = check_count if self.bandwidth is None else check_positive
            check("pilot", self.pilot)
        if self.selector == "loo":
            return None
        return Bootstrap(self.selector == "mixed", self.pilot, self.n_replicates, self.random_state)

    def _parts(self, schema: Schema, target: Any, samples: Samples) -> tuple[list[AssessedFit], list[str]]:
        is_weighed = samples.weights > 0
        wrong = is_weighed & (samples.responses <= self._loss().lowest).any(axis=1)
        if wrong.any():
            raise CurvecastError(
                f"Relative loss needs positive responses, but y{' + shift' if self.shift else ''} is 0 or less in "
                f"{samples.label(wrong)}: leave such rows out, use loss='squared', or set shift above "
                f"{0.0 - np.nanmin(samples.responses[is_weighed]):g} to fit y + shift."
            )
        return super()._parts(schema, target, samples)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.loss == "relative"
        return tags
