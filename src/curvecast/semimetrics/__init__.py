"""Semi-metrics: they turn curves into coordinates, or into blocks of distances."""

from .base import Semimetric
from .curves import L2, Derivative, Fourier, Shift
from .mixed import Combined, Gower
from .names import NAMED, as_semimetric
from .plain import Euclidean, Function, Manhattan, Precomputed
from .projections import PCA, PLS
from .saturated import Saturated
from .scatter import ScatterCorrection

__all__ = [
    "L2",
    "NAMED",
    "PCA",
    "PLS",
    "Combined",
    "Derivative",
    "Euclidean",
    "Fourier",
    "Function",
    "Gower",
    "Manhattan",
    "Precomputed",
    "Saturated",
    "ScatterCorrection",
    "Semimetric",
    "Shift",
    "as_semimetric",
]
