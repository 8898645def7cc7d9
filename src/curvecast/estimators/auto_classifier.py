"""The classifier that tries the automatic regressor's pool on class indicators."""

from dataclasses import dataclass
from typing import Any

from .._state import saveable
from ..models import AutoMethod, Fit, KernelMean, Method, Neighborhood, SmootherMethod, Training
from ..models.probabilities import ProbabilityMethod
from ..models.views import checked_ranges
from ..selection import BrierLoss
from .classifier import CurveClassifier


@dataclass(frozen=True)
class _UnlessOneClass:
    """With one class there is nothing to tell apart, and any mean gives the probability 1."""

    shares_fit = True

    method: Method

    def fit(self, training: Training) -> Fit:
        if training.responses.shape[1] > 1:
            return self.method.fit(training)
        return SmootherMethod(Neighborhood("l2", n_neighbors=1), KernelMean(), BrierLoss()).fit(training)


@saveable
class AutoCurveClassifier(CurveClassifier):
    """A classifier with nothing to choose.

    It fits `AutoCurveRegressor`'s pool to the class indicators, and turns the average's scores into
    probabilities that held-out rows bear out. `summary()` gives the accuracy to expect, beside that of PLS-DA.

    Parameters
    ----------
    ranges, group_duplicates, grid
        As in `AutoCurveRegressor`.

    Attributes
    ----------
    classes_, cv_results_
    """

    def __init__(self, ranges: Any = None, *, group_duplicates: bool = True, grid: Any = None):
        self.ranges = ranges
        self.group_duplicates = group_duplicates
        self.grid = grid

    def _method(self) -> Method:
        return _UnlessOneClass(ProbabilityMethod(AutoMethod(checked_ranges(self.ranges), jointly=True)))
