"""A first look at curves that have no reference values yet."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ..errors import CurvecastError, listing
from ..estimators.flags import Flags
from ..estimators.inputs import as_table
from ..selection import Holdout
from ..semimetrics.grids import Columns, column_names, unfillable
from ..semimetrics.projections import principal_axes
from ..trust.novelty import Tails
from ..trust.shapes import learn_shapes
from ..trust.suspects import odd_clusters
from .arguments import read_alone, scans_of
from .model_facts import ModelFacts

_FEWEST_TO_JUDGE = 8  # samples
_FEWEST_CURVES = 3
_MOST_COMPONENTS = 10
_MAIN_SHARE = 0.99
_MOST_FOR_AXES = 2000
_LONG_STEP = 2.5
# For each measure of `Shapes.strangeness`.
_REASONS = (
    "an extreme level",
    "an extreme mix of the usual shapes",
    "a shape that the others lack",
    "a spike",
    "a shift along the axis",
)
_SHAPE, _SPIKE = 2, 3
_SPIKE_SHARE = 0.5
_IN_A_CLUSTER = "one of a few that lie far from all the others"
_BROKEN = "too many missing points"


@dataclass(frozen=True, repr=False)
class Inspection:
    """`samples` has a row a curve; `curves` holds them with their gaps filled, and NaN where that was hopeless.

    `explained` is each main component's share of the variance of the ordinary curves, and `grid_gaps` lists the
    stretches of the axis that no curve has.
    """

    samples: pd.DataFrame
    curves: pd.DataFrame
    explained: np.ndarray
    grid_gaps: list[tuple[float, float]]
    findings: list[str]

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def inspect(X: Any, *, grid: Any = None) -> Inspection | ModelFacts:
    """Look at curves, one a row: their main components, odd curves, replicates and gaps.

    Given a fitted model instead, say what it is and what it was fitted on.
    """
    if isinstance(X, str | Path):
        raise CurvecastError(
            "inspect takes curves or a model, not a path: open the file with read_curves or load."
        )
    if isinstance(X, BaseEstimator):
        if not hasattr(X, "fit_"):
            raise CurvecastError(f"inspect takes curves or a fitted curvecast model, and {X!r} is neither.")
        return ModelFacts.of(X)
    return inspect_curves(X, grid)


def inspect_curves(X: Any, grid: Any = None) -> Inspection:
    table = pd.DataFrame(as_table(X))
    is_broken = _is_broken(table, grid)
    if (~is_broken).sum() < _FEWEST_CURVES:
        raise CurvecastError(
            f"inspect compares curves with each other, so it needs at least {_FEWEST_CURVES} that have most of "
            f"their points; X has {(~is_broken).sum()}. To check a curve against a model, use predict."
        )
    schema, rows = read_alone(table[~is_broken] if is_broken.any() else table, grid)
    scans = scans_of(schema, rows)
    flags = oddness(rows.values, scans.labels)
    distances, explained = _components(rows.values, flags.unusual)

    places = np.flatnonzero(~is_broken)
    found = {"odd": flags.unusual, "reason": flags.reasons, "novelty": flags.novelty}
    found |= {"sample": scans.labels} | distances
    samples = pd.DataFrame(found, index=places).reindex(range(len(table)))
    samples = samples.assign(
        odd=samples["odd"].ne(False),
        reason=samples["reason"].fillna(_BROKEN),
        sample=samples["sample"].astype("Int64"),
    )
    samples.insert(3, "missing", table.isna().sum(axis=1).to_numpy())
    axis = schema.columns.curve_grid()
    curves = pd.DataFrame(rows.values, places, axis).reindex(range(len(table)))
    samples.index = curves.index = table.index
    grid_gaps = _grid_gaps(np.sort(axis))
    return Inspection(
        samples, curves, explained, grid_gaps, _findings(samples, explained, grid_gaps, scans.evidence)
    )


def oddness(curves: np.ndarray, scans: np.ndarray) -> Flags:
    """Each curve is judged by shapes that were learned without its sample."""
    holdout = Holdout.of(curves, curves[:, :1], scans)
    if holdout.n_groups < _FEWEST_TO_JUDGE or not np.ptp(curves, axis=0).any():
        return Flags(np.full(len(curves), np.nan), np.full(len(curves), "", object))
    measures = learn_shapes(curves, holdout, holdout)[1]
    scores = Tails(measures[holdout.firsts]).scores(measures)
    novelty = scores.max(axis=1)
    # A large spike is extreme by every measure.
    is_spike = (scores[:, _SPIKE] > 1) & (measures[:, _SPIKE] > _SPIKE_SHARE * measures[:, _SHAPE])
    causes = np.where(is_spike, _SPIKE, scores.argmax(axis=1))
    flags = Flags(novelty, np.where(novelty > 1, np.array(_REASONS, object)[causes], ""))
    return flags.adding(odd_clusters(curves) & ~flags.unusual, _IN_A_CLUSTER)


def _is_broken(table: pd.DataFrame, grid: Any) -> np.ndarray:
    missing = table.isna().to_numpy()
    if not missing.any():
        return np.zeros(len(table), bool)
    columns = Columns.of(np.zeros(table.shape[1], bool), column_names(table), grid)
    return unfillable(missing, columns.curve_grid()) | missing.all(axis=1)


def _components(curves: np.ndarray, is_odd: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """Scores and distances by the ordinary curves' main components, which odd curves would pull their way."""
    ordinary = curves[~is_odd]
    ordinary = ordinary[:: 1 + len(ordinary) // _MOST_FOR_AXES]
    mean = ordinary.mean(axis=0)
    spreads, axes = principal_axes(ordinary - mean)
    shares = spreads**2 / (spreads @ spreads)
    count = min(
        max(2, 1 + int(np.searchsorted(np.cumsum(shares), _MAIN_SHARE))), _MOST_COMPONENTS, len(shares)
    )
    axes = axes[:, :count] * np.where(axes[:, :count].sum(axis=0) < 0, -1, 1)  # a higher curve scores higher
    residuals = curves - mean
    scores = residuals @ axes
    residuals -= scores @ axes.T
    columns = {
        "score_distance": np.linalg.norm(scores / spreads[:count], axis=1) * np.sqrt(len(ordinary) - 1),
        "residual_distance": np.linalg.norm(residuals, axis=1),
    }
    return columns | {f"pc{place + 1}": scores[:, place] for place in range(count)}, shares[:count]


def _grid_gaps(grid: np.ndarray) -> list[tuple[float, float]]:
    """Steps far longer than those around them, as where a water band or a detector's edge was cut out."""
    steps = np.diff(grid)
    usual = pd.Series(steps).rolling(7, center=True, min_periods=1).median().to_numpy()
    return [(float(grid[at]), float(grid[at + 1])) for at in np.flatnonzero(steps > _LONG_STEP * usual)]


def _findings(
    samples: pd.DataFrame, explained: np.ndarray, grid_gaps: list[tuple[float, float]], evidence: list[str]
) -> list[str]:
    def named(rows: pd.Series) -> str:
        return f"{rows.sum():,} of {len(rows):,} ({listing(samples.index[rows.to_numpy()])})"

    findings = ["The ordinary curves are all the same."]
    if len(explained):
        shares = ", ".join(f"{share:.1%}" for share in explained)
        findings = [f"Main components: {len(explained)}, with {shares} of the variance."]
    if samples["odd"].any():
        findings.append(f"Odd curves: {named(samples['odd'])}.")
    elif samples["sample"].nunique() < _FEWEST_TO_JUDGE:
        findings.append(f"Odd curves: it takes {_FEWEST_TO_JUDGE} samples to tell.")
    else:
        findings.append("Odd curves: none.")
    sizes = samples["sample"].value_counts()
    if evidence:
        findings.append(
            f"Replicates: {sizes[sizes > 1].sum():,} curves are scans of {(sizes > 1).sum():,} samples, by "
            f"{' and '.join(evidence)}. In all there are {len(sizes):,} samples."
        )
    else:
        findings.append("Replicates: none found.")
    if samples["missing"].any():
        findings.append(f"Curves with missing points: {named(samples['missing'] > 0)}.")
    if grid_gaps:
        findings.append(f"Gaps in the axis: {listing(f'{low:g} to {high:g}' for low, high in grid_gaps)}.")
    return findings if samples["missing"].any() or grid_gaps else [*findings, "Gaps: none."]
