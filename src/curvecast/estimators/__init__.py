"""The scikit-learn estimators."""

from .auto import AutoCurveRegressor
from .auto_classifier import AutoCurveClassifier
from .distance import DistanceRegressor
from .distribution import DistributionRegressor
from .functional_linear import FunctionalLinearRegressor
from .kernel import KernelRegressor
from .kernel_classifier import KernelClassifier
from .local_linear import LocalLinearRegressor
from .pls import PLSRegressor

__all__ = [
    "AutoCurveClassifier",
    "AutoCurveRegressor",
    "DistanceRegressor",
    "DistributionRegressor",
    "FunctionalLinearRegressor",
    "KernelClassifier",
    "KernelRegressor",
    "LocalLinearRegressor",
    "PLSRegressor",
]
