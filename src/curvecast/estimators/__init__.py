"""The scikit-learn estimators."""

from .distance import DistanceRegressor
from .distribution import DistributionRegressor
from .functional_linear import FunctionalLinearRegressor
from .kernel import KernelRegressor
from .local_linear import LocalLinearRegressor
from .auto import AutoCurveRegressor
from .auto_classifier import AutoCurveClassifier
from .kernel_classifier import KernelClassifier

__all__ = [
    "AutoCurveClassifier",
    "AutoCurveRegressor",
    "DistanceRegressor",
    "DistributionRegressor",
    "FunctionalLinearRegressor",
    "KernelClassifier",
    "KernelRegressor",
    "LocalLinearRegressor",
]
