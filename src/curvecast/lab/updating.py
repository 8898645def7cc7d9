"""Adding samples with reference values to a model."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from .._progress import report
from ..errors import CurvecastError, CurvecastWarning, listing, warn
from ..estimators.fitted import FittedModel
from ..estimators.inputs import Rows
from ..estimators.samples import Samples
from ..estimators.targets import Classes
from .arguments import measured_values, refittable_state, scans_of, seen_in_training, some_rows
from .model_facts import stated_errors
from .revisions import in_words, revised
from .verdicts import Errors, figure

_FOLDS = 3
_STILL_HARDER = 1.75


def update(model: Any, X: Any, y: Any, *, groups: Any = None, censored: Any = None, grid: Any = None) -> Any:
    """A new model, fitted on the old one's samples and these. The last of its `history_` says how the error changed.

    `groups` and `censored` are as in `fit`, and describe the new rows. If the model was fitted in batches, the
    new rows are one more batch, unless `groups` names several.
    """
    old = refittable_state(model, "update")
    rows = model.prepare(X, grid)
    _check_categories(old, rows)
    measured = measured_values(y, rows, model)
    target, earlier_responses, responses = _common_target(old, measured)
    given = Samples.of(rows, responses, groups=groups, censored=censored)
    kept = _new_rows(old, rows, pd.notna(measured).any(axis=1))
    added, rows, measured = given.take(np.flatnonzero(kept)), some_rows(rows, kept), measured[kept]
    scans = scans_of(old.schema, rows, measured).labels
    earlier = replace(old.samples, responses=earlier_responses)
    samples = _joined(earlier, added, _joined_groups(old, added, scans), scans)
    fitted = model.fitted_on(old.schema, target, samples)

    updated, errors = model.holding(fitted), []
    before, after = _quiet_predictions(model, rows.values), _held_out(updated, scans)
    stated_before, stated_after = stated_errors(model), stated_errors(updated)
    for column, name in enumerate(model.response_names_):
        part = fitted.parts[column if len(fitted.parts) > 1 else 0]
        is_set_aside = np.isin(len(earlier) + np.arange(len(added)), part.set_aside)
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
    for row in errors:
        if model.kind == "regressor" and row["after"] > _STILL_HARDER * row["stated_after"] and row["n"] > 1:
            warn(
                f"The new samples remain harder to predict than the old ones. On their kind, expect an error in "
                f"{row['response']} nearer {figure(row['after'])} than the stated {figure(row['stated_after'])}, and "
                "intervals that are too narrow: add more of them."
            )
    return revised(model, fitted, "update", _description(model, len(np.unique(scans)), errors), errors)


def _check_categories(old: FittedModel, rows: Rows) -> None:
    for place in old.schema.levels:
        if (is_new := rows.values[:, place] < 0).any():
            raise CurvecastError(
                f"Column {old.schema.columns.label([place])} has a category that the model lacks in "
                f"{rows.label(is_new)}: mend its spelling, or fit all samples again."
            )


def _common_target(old: FittedModel, measured: np.ndarray) -> tuple[Any, np.ndarray, np.ndarray]:
    """The target with any new classes, and under it the old rows' responses and the new rows'."""
    target, earlier = old.target, old.samples.responses
    if not isinstance(target, Classes):
        return target, earlier, measured
    known, given = target.labels.tolist(), pd.unique(measured[pd.notna(measured)])
    new = [label for label in given if label not in known]
    if new:
        if isinstance(new[0], str) != isinstance(known[0], str):
            raise CurvecastError(
                f"y has the class {listing(new)}, where the model has {listing(known)}: use those."
            )
        warn(
            f"Added the new class {listing(map(repr, new))}. If that is a slip of spelling, mend it and update again."
        )
    labels = pd.Index([*known, *new]).sort_values()
    indicators = np.eye(len(labels))
    responses = np.where(pd.isna(measured), np.nan, indicators[labels.get_indexer(measured[:, 0])])
    return Classes(target.name, labels.to_numpy()), earlier @ indicators[labels.get_indexer(known)], responses


def _new_rows(old: FittedModel, rows: Rows, is_known: np.ndarray) -> np.ndarray:
    repeats = seen_in_training(old, rows) & is_known
    if not is_known.any():
        raise CurvecastError(
            "None of these samples has a reference value, so there is nothing to learn. For another instrument "
            "without reference values, use transfer."
        )
    if not (is_known & ~repeats).any():
        raise CurvecastError(
            "The model was already fitted on all these curves: give new samples. To correct a reference value, "
            "fit all samples again."
        )
    if repeats.any():
        warn(f"Left out {rows.label(repeats)}: the model already has these very curves.")
    if not is_known.all():
        warn(f"Left out {rows.label(~is_known)}: no reference value.")
    return is_known & ~repeats


def _joined_groups(old: FittedModel, added: Samples, scans: np.ndarray) -> np.ndarray | None:
    """Groups are batches on both sides or on neither. A side that has no groups gets those that were found."""
    earlier = old.samples
    if earlier.groups is None and added.groups is None:
        return None
    if earlier.has_batches:
        own = added.groups if added.has_batches else np.zeros(len(added), int)
    elif added.has_batches:
        raise CurvecastError(
            "These groups are batches, but the model was not fitted in batches: leave the groups out, or fit all "
            "samples again with them."
        )
    else:
        own = scans if added.groups is None else added.groups
    theirs = earlier.groups
    if theirs is None:
        theirs = earlier.replicates(old.schema).labels
        theirs = theirs if earlier.originals is None else theirs[earlier.originals]
    return np.concatenate([theirs, theirs.max() + 1 + own])


def _joined(earlier: Samples, added: Samples, groups: np.ndarray | None, scans: np.ndarray) -> Samples:
    assert earlier.curves is not None and added.curves is not None
    both, places = (earlier, added), len(earlier) + np.arange(len(added))
    ids = None
    if earlier.ids is not None or added.ids is not None:
        named = [earlier.index, places if added.ids is None else added.ids]
        ids = np.concatenate(
            named if all(each.dtype.kind in "iu" for each in named) else [each.astype(str) for each in named]
        )
    censored = None
    if earlier.censored is not None or added.censored is not None:
        censored = np.concatenate(
            [np.zeros(len(each), bool) if each.censored is None else each.censored for each in both]
        )
    usual_weight = np.median(earlier.weights[earlier.weights > 0])
    return Samples(
        np.vstack([earlier.curves, added.curves]),
        ids,
        np.concatenate([earlier.gaps, added.gaps]),
        np.vstack([earlier.responses, added.responses]),
        np.concatenate([earlier.weights, np.full(len(added), usual_weight)]),
        groups,
        censored,
        None if earlier.originals is None else np.concatenate([earlier.originals, places]),
        None
        if earlier.blocks is None
        else np.concatenate([earlier.blocks, scans % (earlier.blocks.max() + 1)]),
    )


def _quiet_predictions(model: Any, curves: np.ndarray) -> np.ndarray:
    """As (rows, responses). That a model finds the new rows unusual is the reason for the update, and no news."""
    with warnings.catch_warnings(action="ignore", category=CurvecastWarning):
        return model.predict(curves).reshape(len(curves), -1)


def _held_out(updated: Any, scans: np.ndarray) -> np.ndarray:
    """The added rows, which come last, each as predicted without its own sample but with other added ones."""
    fitted, samples = updated.fit_, updated.fit_.samples
    added = np.arange(len(samples) - len(scans), len(samples))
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


def _description(model: Any, n_samples: int, errors: list[dict[str, Any]]) -> str:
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
