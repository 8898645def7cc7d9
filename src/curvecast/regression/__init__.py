"""The scikit-learn estimators."""

from .auto import AutoCurveRegressor
from .distance import DistanceRegressor
from .distribution import DistributionRegressor
from .functional_linear import FunctionalLinearRegressor
from .kernel import KernelRegressor
from .local_linear import LocalLinearRegressor

__all__ = [
    "AutoCurveRegressor",
    "DistanceRegressor",
    "DistributionRegressor",
    "FunctionalLinearRegressor",
    "KernelRegressor",
    "LocalLinearRegressor",
]
