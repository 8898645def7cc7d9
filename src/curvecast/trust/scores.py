"""Predictions against measured values."""

import numpy as np


def error_summary(measured: np.ndarray, predicted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """RMSE, R², bias (predicted minus measured) and RPD (the standard deviation of y over the RMSE)."""
    errors = predicted - measured
    squared = np.average(errors**2, weights=weights)
    variance = np.average((measured - np.average(measured, weights=weights)) ** 2, weights=weights)
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "rmse": float(np.sqrt(squared)),
            "r2": float(1 - squared / variance) if variance else np.nan,
            "bias": float(np.average(errors, weights=weights)),
            "rpd": float(np.sqrt(variance * len(errors) / (len(errors) - 1) / squared)),
        }
