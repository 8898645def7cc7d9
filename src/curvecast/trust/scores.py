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


def class_summary(indicators: np.ndarray, probabilities: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """Accuracy; its mean over the classes; and the mean of -log(the true class's probability)."""
    is_right = probabilities.argmax(axis=1) == indicators.argmax(axis=1)
    class_weights = weights @ indicators
    recalls = ((weights * is_right) @ indicators)[class_weights > 0] / class_weights[class_weights > 0]
    surprises = -np.log(np.clip((probabilities * indicators).sum(axis=1), 1e-15, 1))
    return {
        "accuracy": float(np.average(is_right, weights=weights)),
        "balanced_accuracy": float(recalls.mean()),
        "log_loss": float(np.average(surprises, weights=weights)),
    }
