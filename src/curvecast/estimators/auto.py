"""The regressor that tries a pool of models and averages the good ones."""

from typing import Any

from .._state import saveable
from ..models import AutoMethod
from ..models.views import checked_ranges
from .regressor import CurveRegressor


@saveable
class AutoCurveRegressor(CurveRegressor):
    """A regressor with nothing to choose.

    It looks at the curves raw, smoothed and differentiated, with and without scatter correction. In each view it
    learns which wavelengths matter, and fits linear and kernel regressions on the curves so weighted. It averages
    those that predict held-out rows well, and shrinks towards the mean response where the evidence is weak.
    Reference values that the curves flatly contradict are set aside.

    `summary()` gives the error to expect, with all these choices paid for, beside that of tuned PLS.

    Parameters
    ----------
    ranges : list of (low, high), optional
        Read only these wavelengths, in the units of the columns' names or of `grid`.
    group_duplicates, grid
        As in `KernelRegressor`.

    Attributes
    ----------
    cv_results_
        Each member's `view`, `fit`, `setting`, held-out mean squared error (`score`) and `weight`.
    """

    def __init__(self, ranges: Any = None, *, group_duplicates: bool = True, grid: Any = None):
        self.ranges = ranges
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> AutoMethod:
        return AutoMethod(checked_ranges(self.ranges))
