"""How an update changed the error: on the added samples, and as the model states it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._progress import report
from ..errors import warn
from .model_facts import stated_errors
from .revisions import in_words
from .verdicts import Errors, figure

_FOLDS = 3
_STILL_HARDER = 1.75


def error_changes(model: Any, updated: Any, measured: np.ndarray, scans: np.ndarray) -> list[dict[str, Any]]:
    """A row a response. `measured` and `scans` describe the added rows, which are the updated model's last."""
    fitted, errors = updated.fit_, []
    added = np.arange(len(fitted.samples) - len(scans), len(fitted.samples))
    before, after = _quiet_predictions(model, fitted.samples.curves[added]), _held_out(updated, added, scans)
    stated_before, stated_after = stated_errors(model), stated_errors(updated)
    for column, name in enumerate(model.response_names_):
        part = fitted.parts[column if len(fitted.parts) > 1 else 0]
        is_set_aside = np.isin(added, part.set_aside)
        if (known := pd.notna(measured[:, column]) & ~is_set_aside).any():
            values, own_scans = measured[known, column], scans[known]
            errors.append(
                {
                    "response": name,
                    "n": len(np.unique(own_scans)),
                    "before": _error(values, before[known, column], own_scans),
                    "after": _error(values, after[known, column], own_scans),
                    "stated_before": stated_before[name].error,
                    "stated_after": stated_after[name].error,
                }
            )
    return errors


def warn_if_still_harder(errors: list[dict[str, Any]]) -> None:
    """The stated error is that of all samples, and most are old ones."""
    for row in errors:
        if row["after"] > _STILL_HARDER * row["stated_after"] and row["n"] > 1:
            warn(
                f"The new samples remain harder to predict than the old ones. On their kind, expect an error in "
                f"{row['response']} nearer {figure(row['after'])} than the stated {figure(row['stated_after'])}, and "
                "intervals that are too narrow: add more of them."
            )


def _quiet_predictions(model: Any, curves: np.ndarray) -> np.ndarray:
    """As (rows, responses). That a model finds the new rows unusual is the reason for the update, and no news."""
    values = np.hstack([part.fit.predict(curves).values for part in model.fit_.parts])
    return model.classes_[values.argmax(axis=1), None] if model.kind == "classifier" else values


def _held_out(updated: Any, added: np.ndarray, scans: np.ndarray) -> np.ndarray:
    """Each added row as predicted without its own sample but with other added ones."""
    fitted, samples = updated.fit_, updated.fit_.samples
    predicted = _quiet_predictions(updated, samples.curves[added])  # right for rows that no fit used
    if not samples.has_batches:
        rows = updated.held_out()
        rows = rows[rows["position"] >= added[0]]
        columns = pd.Index(updated.response_names_).get_indexer(rows["response"])
        predicted[rows["position"].to_numpy() - added[0], columns] = rows["predicted"]
        return predicted
    # The model's own validation holds out the whole new batch, and so cannot show what that taught.
    folds = scans % _FOLDS
    for fold in range(folds.max() + 1):
        report("Measuring the gain", fold, folds.max() + 1)
        held, weights = added[folds == fold], samples.weights.copy()
        weights[held] = 0
        blind = updated.fitted_on(
            fitted.schema, fitted.target, replace(samples, weights=weights, groups=None, blocks=None)
        )
        predicted[folds == fold] = _quiet_predictions(updated.holding(blind), samples.curves[held])
    return predicted


def _error(measured: np.ndarray, predicted: np.ndarray, scans: np.ndarray) -> float:
    """The RMSE; of classes, the share that is wrong."""
    weights = 1 / np.bincount(scans)[scans]
    if measured.dtype == object:
        return float(np.average(measured != predicted.astype(object), weights=weights))
    return Errors(predicted - measured, weights).rmse


def gain_in_words(model: Any, n_samples: int, errors: list[dict[str, Any]]) -> str:
    sentences = [f"Updated with {n_samples:,} sample{'' if n_samples == 1 else 's'}."]
    for row in errors:
        before, after, stated_before, stated_after = (
            in_words(row[key], model) for key in ("before", "after", "stated_before", "stated_after")
        )
        sentences.append(
            f"For {row['response']}, the held-out error on them went from {before} to {after}, and the stated "
            f"error from {stated_before} to {stated_after}."
        )
    return " ".join(sentences)
