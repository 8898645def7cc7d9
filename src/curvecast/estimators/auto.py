"""The regressor that tries a pool of models and averages the good ones."""

from typing import Any

from .._state import saveable
from ..models import AutoMethod
from .regressor import CurveRegressor


@saveable
class AutoCurveRegressor(CurveRegressor):
    """A regressor with nothing to choose.

    It looks at the curves raw and differentiated, with and without scatter correction, whole and in bands.
    On these views it tunes PLS, linear, local linear and kernel ridge fits, under plain and whitened
    distances, and it averages those that predict held-out rows well. If they do not clearly beat the mean
    response, it predicts the mean. Beyond 700 rows, a sample picks the members that are then fitted on all.

    `summary()` gives the error to expect, with all these choices paid for, beside that of tuned PLS.

    Parameters
    ----------
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    cv_results_
        Each member's `view`, `fit`, `setting`, held-out mean squared error (`score`) and `weight`.
    """

    def __init__(self, *, group_duplicates: bool = True, grid: Any = None):
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> AutoMethod:
        return AutoMethod()
