"""The forms in which a user may give a semi-metric."""

from importlib import import_module
from typing import Any

from sklearn.base import clone

from ..errors import CurvecastError
from .base import Semimetric
from .plain import Function

# By class name, because some of these classes take semi-metrics themselves and so import this module.
NAMED = {
    "l2": "L2",
    "derivative": "Derivative",
    "pca": "PCA",
    "pls": "PLS",
    "relevance": "Relevance",
    "fourier": "Fourier",
    "shift": "Shift",
    "band": "Band",
    "saturated": "Saturated",
    "euclidean": "Euclidean",
    "manhattan": "Manhattan",
    "gower": "Gower",
    "precomputed": "Precomputed",
}


def as_semimetric(given: Any) -> Semimetric:
    """A fresh, unfitted semi-metric from an instance, a name, or a function of two arrays."""
    if isinstance(given, Semimetric):
        return clone(given)
    if isinstance(given, str) and given.lower() in NAMED:
        return getattr(import_module(__package__), NAMED[given.lower()])()
    if callable(given) and not isinstance(given, type):
        return Function(given)
    raise CurvecastError(
        f"A semi-metric is an instance such as Derivative(order=2), a function f(A, B), or one of "
        f"{', '.join(map(repr, NAMED))}; got {given!r}."
    )
