"""The scikit-learn estimators."""

from ..estimators.distance import DistanceRegressor
from ..estimators.distribution import DistributionRegressor
from ..estimators.functional_linear import FunctionalLinearRegressor
from ..estimators.kernel import KernelRegressor
from ..estimators.local_linear import LocalLinearRegressor
from .auto import AutoCurveRegressor

__all__ = [
    "AutoCurveRegressor",
    "DistanceRegressor",
    "DistributionRegressor",
    "FunctionalLinearRegressor",
    "KernelRegressor",
    "LocalLinearRegressor",
]
