"""Adding samples with reference values to a model."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import CurvecastError, listing, warn
from ..estimators.fitted import FittedModel
from ..estimators.inputs import Rows
from ..estimators.samples import Samples
from ..estimators.targets import Classes
from .arguments import measured_values, refittable_state, scans_of, seen_in_training, some_rows
from .gains import error_changes, gain_in_words, warn_if_still_harder
from .revisions import revised


def update(model: Any, X: Any, y: Any, *, groups: Any = None, censored: Any = None, grid: Any = None) -> Any:
    """A new model, fitted on the old one's samples and these. The last of its `history_` says how the error changed.

    `groups` and `censored` are as in `fit`, and describe the new rows. If the model was fitted in batches, the
    new rows are one more batch, unless `groups` names several. It fits with the model's parameters as they are
    now, so `set_params` since the last fit takes effect.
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

    errors = error_changes(model, model.holding(fitted), measured, scans)
    if model.kind == "regressor":
        warn_if_still_harder(errors)
    return revised(model, fitted, "update", gain_in_words(model, len(np.unique(scans)), errors), errors)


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
    blocks = earlier.blocks
    if blocks is not None:
        blocks = np.concatenate([blocks, scans % (blocks.max() + 1)])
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
        blocks,
    )
