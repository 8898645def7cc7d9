"""Grids as files have them (descending, repeating, overlapping, differing) to one ascending grid."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from curvecast.errors import CurvecastError, listing
from curvecast.io.names import counted
from curvecast.io.tables.scales import is_smooth_scale

_MOST_DETECTORS = 12


def ascending(
    grid: np.ndarray, values: np.ndarray, source: str, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """The grid in ascending order with each point once, and the values (a curve a row) to match."""
    if not np.isfinite(grid).all():
        raise CurvecastError(f"{source} has a wavelength that is not a number. Export it again.")
    steps = np.diff(grid)
    if (steps > 0).all():
        return grid, values
    if (steps < 0).all():
        return grid[::-1], values[..., ::-1]
    if (steps == 0).any():
        starts = np.flatnonzero(np.r_[True, steps != 0])
        notes.append(f"took the mean at the repeated wavelength {_listed(np.unique(grid[1:][steps == 0]))}")
        known = ~np.isnan(values)
        sums, counts = (
            np.add.reduceat(each, starts, axis=-1) for each in (np.where(known, values, 0), 1.0 * known)
        )
        grid, values = grid[starts], sums / np.where(counts, counts, np.nan)
    kept = _without_overlaps(grid, source, notes)
    order = kept[np.argsort(grid[kept])]
    refuse_repeats(grid[order], source)
    return grid[order], values[..., order]


def refuse_repeats(ordered: np.ndarray, source: str) -> None:
    """Raise if two neighbours are equal."""
    if len(repeated := np.unique(ordered[1:][np.diff(ordered) == 0])):
        raise CurvecastError(
            f"{source} has the wavelength {_listed(repeated)} more than once. "
            "Remove the repeats, or export the wavelengths with more decimals."
        )


def _without_overlaps(grid: np.ndarray, source: str, notes: list[str]) -> np.ndarray:
    """The positions to keep. Where the grid runs back, the next detector counts from where the last ended."""
    positions, steps = np.arange(len(grid)), np.diff(grid)
    if len(grid) < 3:
        return positions
    runs = np.split(positions, np.flatnonzero(np.sign(steps) != np.sign(np.median(steps))) + 1)
    if len(runs) > _MOST_DETECTORS or not all(_is_detector(grid[run]) for run in runs):
        return positions
    keep = np.ones(len(grid), dtype=bool)
    for at, run in enumerate(runs):
        for earlier in runs[:at]:
            keep[run] &= (grid[run] < grid[earlier].min()) | (grid[run] > grid[earlier].max())
        if keep[run].mean() < 0.2:
            refuse_repeats(np.sort(grid), source)
            raise CurvecastError(
                f"{source}: the wavelengths start again at {grid[run[0]]:g}, as if for another curve. "
                "Give each curve its own file, column or id."
            )
    if not keep.all():
        turns = [grid[run[0] - 1] for run in runs if not keep[run].all()]
        notes.append(
            f"the wavelengths run back at {_listed(turns)}, so {counted(int((~keep).sum()), 'point')} "
            "of the overlap were cut"
        )
    return positions[keep]


def _is_detector(run: np.ndarray) -> bool:
    """Unlike a run that a mistyped wavelength starts or ends."""
    steps = np.abs(np.diff(run))
    return is_smooth_scale(run) and bool(steps[0] < 2.5 * steps[1] and steps[-1] < 2.5 * steps[-2])


def shared_grid(grids: Sequence[np.ndarray]) -> np.ndarray | None:
    """The commonest of several ascending grids, within the range of them all; None if there is no such range."""
    start, end = max(grid[0] for grid in grids), min(grid[-1] for grid in grids)
    cut = [
        grid[(grid >= start - tolerance(grid)) & (grid <= end + tolerance(grid))]
        for grid in _commonest(grids)
    ]
    usual_length = sorted(map(len, cut))[(len(cut) - 1) // 2]
    if usual_length < min(3, max(map(len, grids))):
        return None
    return next(grid for grid in cut if len(grid) == usual_length)


def spanning_grid(grids: Sequence[np.ndarray]) -> np.ndarray:
    """The commonest of several ascending grids, with the points of the others that lie beyond it."""
    whole = _commonest(grids)[0]
    for grid in sorted(grids, key=len, reverse=True):
        whole = np.concatenate([grid[grid < whole[0]], whole, grid[grid > whole[-1]]])
    return whole


def _commonest(grids: Sequence[np.ndarray]) -> list[np.ndarray]:
    counts = Counter(grid.tobytes() for grid in grids)
    most = max(counts.values())
    return [np.frombuffer(grid) for grid, count in counts.items() if count == most]


def tolerance(grid: np.ndarray) -> float:
    """For rounding: a hundredth of a step."""
    return float(grid[-1] - grid[0]) / len(grid) / 100


def extent(grid: np.ndarray) -> str:
    return f"{counted(len(grid), 'point')} from {grid[0]:g} to {grid[-1]:g}"


def _listed(wavelengths: Sequence[float] | np.ndarray) -> str:
    return listing(f"{wavelength:g}" for wavelength in wavelengths)
