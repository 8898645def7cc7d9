"""Semi-metrics: they turn curves into coordinates, or into blocks of distances."""

from .band import Band
from .base import Semimetric
from .curves import L2, Derivative, Fourier, Shift
from .mixed import Combined, Gower
from .names import NAMED, as_semimetric
from .plain import Euclidean, Function, Manhattan, Precomputed
from .projections import PCA, PLS
from .relevance import Relevance
from .saturated import Saturated
from .scatter import ScatterCorrection

__all__ = [
    "L2",
    "NAMED",
    "PCA",
    "PLS",
    "Band",
    "Combined",
    "Derivative",
    "Euclidean",
    "Fourier",
    "Function",
    "Gower",
    "Manhattan",
    "Precomputed",
    "Relevance",
    "Saturated",
    "ScatterCorrection",
    "Semimetric",
    "Shift",
    "as_semimetric",
]
