"""Methods, which take checked arrays, and the frozen fits that they give."""

from .auto import AutoMethod
from .average import Average
from .distribution import DistributionFit, DistributionMethod
from .fit import Baseline, Embedding, Fit, Method, Prediction
from .linear import LinearFit, LinearMethod
from .local_fits import KernelMean, LocalFit, LocalLine
from .pls import PLSFit, PLSMethod
from .size_search import Neighborhood
from .smoother import SmootherFit, SmootherMethod
from .smoother_bootstrap import Bootstrap
from .spline import SplineFit, SplineMethod
from .training import Training
from .validation import Validation

__all__ = [
    "AutoMethod",
    "Average",
    "Baseline",
    "Bootstrap",
    "DistributionFit",
    "DistributionMethod",
    "Embedding",
    "Fit",
    "KernelMean",
    "LinearFit",
    "LinearMethod",
    "LocalFit",
    "LocalLine",
    "Method",
    "Neighborhood",
    "PLSFit",
    "PLSMethod",
    "Prediction",
    "SmootherFit",
    "SmootherMethod",
    "SplineFit",
    "SplineMethod",
    "Training",
    "Validation",
]
