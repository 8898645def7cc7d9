"""Weighted fits: arrays in, arrays out."""

from .local_linear import FEWEST_FOR_LINEAR, local_linear
from .mean import local_means, mean_columns
from .shrinkage import Shrinkage

__all__ = ["FEWEST_FOR_LINEAR", "Shrinkage", "local_linear", "local_means", "mean_columns"]
