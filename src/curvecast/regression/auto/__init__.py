"""The automatic model."""

from .regressor import AutoCurveRegressor

__all__ = ["AutoCurveRegressor"]
