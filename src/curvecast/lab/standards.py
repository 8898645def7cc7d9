"""The standards of a transfer: their two scans, paired and on one grid."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..errors import CurvecastError, listing, warn
from ..estimators.inputs import Rows, Schema, as_table
from ..semimetrics.grids import column_names, number_in, resample
from .arguments import read_alone, scans_of

FEWEST_STANDARDS = 3
_ENOUGH_STANDARDS = 8
_LEAST_SHARED = 0.5  # of the model's axis
_GROSS = 15  # times the usual distance of a standard's difference from the median one
_FAR_BETTER = 0.25  # another pairing's squared differences, over those of the given one


class Standards(NamedTuple):
    """A row a standard, on the grid of `schema`: the new instrument's, as far as the model's reaches."""

    schema: Schema
    ids: np.ndarray
    old: np.ndarray
    new: np.ndarray

    @classmethod
    def of(cls, model: Any, old: Any, new: Any, old_grid: Any, new_grid: Any) -> "Standards":
        old_rows = model.prepare(old, old_grid)
        schema, new_rows = _on_own_grid(model, new, new_grid)
        ids, first, second = _paired(old_rows, new_rows)
        ids, first, second = _one_a_sample(model.fit_.schema, ids, first, second)
        standards = cls(schema, ids, regridded(first, model.fit_.schema, schema), second)
        _check_roles(model, old_rows, standards)
        _check_pairs(standards)
        standards = _without_bad_scans(standards)
        if len(standards.ids) < _ENOUGH_STANDARDS:
            warn(
                f"{len(standards.ids)} standards show little of how the instruments differ: about ten do better."
            )
        return standards


def regridded(curves: np.ndarray, schema: Schema, onto: Schema) -> np.ndarray:
    grid, wanted = schema.columns.curve_grid(), onto.columns.curve_grid()
    return curves if np.array_equal(grid, wanted) else resample(curves, grid, wanted)


def _on_own_grid(model: Any, X: Any, grid: Any) -> tuple[Schema, Rows]:
    """Routine scans will come on the new instrument's grid, so the new model takes that one."""
    earlier, table = model.fit_.schema, as_table(X)
    if grid is None:
        is_point = ~np.isnan([number_in(name) for name in column_names(table) or [""]])
        if not (earlier.has_known_grid and is_point.any()):
            return earlier, model.prepare(X)
        table = table.loc[:, is_point]
    schema, rows = read_alone(table, grid)
    own, known = schema.columns.curve_grid(), earlier.columns.curve_grid()
    if np.array_equal(own, known):
        return earlier, rows
    shared = np.flatnonzero((own >= known.min()) & (own <= known.max()))
    if len(shared) < 2 or np.ptp(own[shared]) < _LEAST_SHARED * np.ptp(known):
        raise CurvecastError(
            f"The new instrument covers {own.min():g} to {own.max():g}, which is under half of the model's "
            f"{known.min():g} to {known.max():g}: check that both are in one unit, or fit a model on the shared part."
        )
    if np.ptp(own[shared]) < 0.95 * np.ptp(known):
        warn(
            f"The new model reads only {own[shared].min():g} to {own[shared].max():g}, which both instruments cover; "
            f"the old one read {known.min():g} to {known.max():g}."
        )
    schema = replace(schema, columns=schema.columns.take(shared), curves=[np.arange(len(shared))])
    return schema, rows._replace(values=rows.values[:, shared])


def _paired(old: Rows, new: Rows) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By id, with repeated scans averaged; where the two share no id, by position."""
    first, second = (pd.DataFrame(rows.values, rows.index.astype(str)) for rows in (old, new))
    shared = first.index.unique().intersection(second.index.unique(), sort=False)
    if old.ids is not None and new.ids is not None and len(shared):
        if len(alone := first.index.symmetric_difference(second.index)):
            warn(f"Left out the standard {listing(alone)}, which only one instrument has scanned.")
        first, second = (scans.groupby(level=0).mean().loc[shared] for scans in (first, second))
    elif len(first) != len(second):
        raise CurvecastError(
            f"There are {len(first)} old scans and {len(second)} new ones, and no id pairs them: give each "
            "standard the same id in both, or the same row."
        )
    elif old.ids is not None and new.ids is not None:
        warn("The old and the new scans share no id, so they were paired in their order.")
    return first.index.to_numpy(), first.to_numpy(), second.to_numpy()


def _one_a_sample(
    schema: Schema, ids: np.ndarray, old: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Replicates such as S1_1 and S1_2 are averaged: as separate standards, they would vouch for each other."""
    samples = scans_of(schema, Rows(old, ids.astype(str), np.zeros(len(old), int), {})).labels
    firsts = np.unique(samples, return_index=True)[1]
    if len(firsts) < FEWEST_STANDARDS:
        raise CurvecastError(
            f"A transfer needs at least {FEWEST_STANDARDS} standards scanned on both instruments, and about ten "
            f"do well; there are {len(firsts)}."
        )
    old, new = (pd.DataFrame(scans).groupby(samples).mean().to_numpy() for scans in (old, new))
    return ids[firsts], old, new


def _check_roles(model: Any, old_rows: Rows, standards: Standards) -> None:
    """The old scans must be like the training curves, or their difference from the new ones says nothing of those."""
    if np.array_equal(standards.old, standards.new):
        raise CurvecastError("The old and the new scans are the same: give each instrument's own.")
    is_unusual = model.diagnose(old_rows)["novelty"].to_numpy() > 1
    if is_unusual.mean() <= 0.5:
        return
    earlier = model.fit_
    centre = regridded(
        earlier.samples.curves[earlier.fullest_part.training.positions], earlier.schema, standards.schema
    ).mean(axis=0)
    old_gap, new_gap = (
        np.linalg.norm(np.diff(scans.mean(axis=0) - centre)) for scans in (standards.old, standards.new)
    )
    if new_gap < old_gap and _seem_ordinary(model, standards):
        raise CurvecastError(
            "The new scans are like the model's training curves, and the old ones are not: swap them. The old "
            "instrument is the one that the model works on now."
        )
    warn(
        f"{is_unusual.sum()} of the {len(is_unusual)} old scans are unlike the training curves. A transfer needs "
        "standards like the samples, scanned on the instrument that the model works on now: validate the result."
    )


def _seem_ordinary(model: Any, standards: Standards) -> bool:
    try:
        novelty = model.diagnose(regridded(standards.new, standards.schema, model.fit_.schema))["novelty"]
    except CurvecastError:  # they do not cover the model's grid, so they are not from its instrument
        return False
    return bool((novelty > 1).mean() <= 0.5)


def _check_pairs(standards: Standards) -> None:
    """Refuse pairs that another order fits far better, by the curves' slopes, which an offset leaves alone."""
    old, new = (np.diff(scans - scans.mean(axis=0)) for scans in (standards.old, standards.new))
    costs = cdist(old / (np.linalg.norm(old) or 1), new / (np.linalg.norm(new) or 1), "sqeuclidean")
    rows, partners = linear_sum_assignment(costs)
    moved = rows[rows != partners]
    if len(moved) and costs[moved, partners[moved]].sum() < _FAR_BETTER * costs[moved, moved].sum():
        raise CurvecastError(
            f"The scans of the standards {listing(standards.ids[moved])} seem to be mixed up: each old scan is far "
            "more like another's new scan than like its own. Check their ids or their order, or leave them out."
        )


def _without_bad_scans(standards: Standards) -> Standards:
    """One spike or one wrong sample would be learned as a trait of the instrument."""
    differences = standards.new - standards.old
    distances = np.linalg.norm(differences - np.median(differences, axis=0), axis=1)
    rounding = 1e-6 * np.linalg.norm(np.median(standards.old, axis=0))
    is_good = distances <= max(_GROSS * np.median(distances), rounding)
    if is_good.all():
        return standards
    problem = f"The two scans of the standard {listing(standards.ids[~is_good])} differ far more than the others' do"
    if is_good.sum() < FEWEST_STANDARDS:
        raise CurvecastError(f"{problem}, and too few remain without it: scan it again, or add standards.")
    warn(f"{problem}, so it was left out. Scan it again.")
    return Standards(standards.schema, standards.ids[is_good], standards.old[is_good], standards.new[is_good])
