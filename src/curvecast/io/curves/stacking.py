"""Spectra, each on its own grid and in its own units, to one matrix."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError, warn
from curvecast.io.curves.grids import ascending, extent, shared_grid, spanning_grid, tolerance
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.spectrum import Spectrum, grid_unit, signal_kind
from curvecast.io.names import counted, find_name, folded, option, quoted


def with_signal(
    spectra: Sequence[Spectrum], wanted: str | None, source: str, notes: list[str]
) -> list[Spectrum]:
    """A file's spectra of the wanted signal, or else those that are not spare."""
    offered = list(dict.fromkeys(spectrum.signal for spectrum in spectra))
    if wanted is None:
        chosen = [spectrum for spectrum in spectra if not spectrum.is_spare]
    else:
        alike = [name for name in offered if signal_kind(name) == folded(wanted)]
        name = alike[0] if len(alike) == 1 else offered[find_name(offered, wanted, source, "signal")]
        chosen = [spectrum for spectrum in spectra if spectrum.signal == name]
    taken = dict.fromkeys(spectrum.signal for spectrum in chosen)
    if others := [name for name in offered if name not in taken]:
        notes.append(f"took {quoted(taken)}, not {quoted(others)}; {option('signal')} chooses")
    return chosen


def differing(spectra: Sequence[Spectrum], meaning: Callable[[Spectrum], str]) -> list[int]:
    """The position of the first spectrum of each meaning, if there are several. An empty one is unknown."""
    firsts = {meaning(spectrum): at for at, spectrum in reversed(list(enumerate(spectra)))}
    firsts.pop("", None)
    return sorted(firsts.values()) if len(firsts) > 1 else []


def unit_of(spectrum: Spectrum) -> str:
    return grid_unit(spectrum.unit) or spectrum.unit.lower()


def signal_of(spectrum: Spectrum) -> str:
    is_percent = "%" in spectrum.signal or "percent" in spectrum.signal.lower()
    return (signal_kind(spectrum.signal) or folded(spectrum.signal)) + " %" * is_percent


def stacked(
    spectra: Sequence[Spectrum],
    names: Sequence[str],
    layout: str,
    source: str,
    notes: list[str],
    may_lie_apart: bool = False,
) -> Curves:
    """``names`` say, for messages, where each spectrum came from.

    ``may_lie_apart`` lets spectra share no range, as the scans of one session do, which cannot be read apart.
    """

    def caution(note: str) -> None:
        notes.append(note)
        warn(f"{source}: {note}.")

    if mixed := differing(spectra, unit_of):
        one, other = (f"{names[at]} is in {spectra[at].unit!r}" for at in mixed[:2])
        raise CurvecastError(f"{one}, but {other}. Export all spectra in the same units.")
    if mixed := differing(spectra, signal_of):
        signals = quoted(spectra[at].signal for at in mixed)
        caution(f"the curves are in different units, {signals}; {option('signal')} takes one kind")
    mended: list[str] = []
    tidy = [
        ascending(each.grid, each.values, name, mended) for each, name in zip(spectra, names, strict=True)
    ]
    notes += list(dict.fromkeys(mended))[:3]
    grids = [grid for grid, _ in tidy]
    if (grid := shared_grid(grids)) is None:
        if not may_lie_apart:
            raise _no_shared_range(grids, names)
        grid = spanning_grid(grids)
        caution("the curves share no range, so each is missing outside its own")
    ranges = [np.ptp(each) for each in grids]
    if np.ptp(grid) + 2 * np.diff(grid).max(initial=0) < 0.9 * np.median(ranges):
        shortest = int(np.argmin(ranges))
        caution(
            f"all curves were cut short; the shortest is {names[shortest]}, with {extent(grids[shortest])}"
        )
    values = _resampled(tidy, grid, notes)
    if (is_infinite := np.isinf(values).any(axis=1)).any():
        raise CurvecastError(f"{names[is_infinite.argmax()]} holds an infinite value. Leave it out.")
    ids = pd.Index([spectrum.id for spectrum in spectra], dtype="str", name="sample").str.normalize("NFC")
    beside = pd.DataFrame([spectrum.beside for spectrum in spectra])
    unit = next(filter(None, map(unit_of, spectra)), "")
    signal = "" if mixed else next((spectrum.signal for spectrum in spectra if spectrum.signal), "")
    return Curves(ids, grid, values, layout, unit, signal, dict(beside.items()))


def _resampled(
    curves: Sequence[tuple[np.ndarray, np.ndarray]], grid: np.ndarray, notes: list[str]
) -> np.ndarray:
    values, rounding, moved = np.empty((len(curves), len(grid))), tolerance(grid), 0
    for row, (own_grid, own_values) in zip(values, curves, strict=True):
        if len(own_grid) == len(grid) and np.abs(own_grid - grid).max() <= rounding:
            row[:] = own_values
        else:
            row[:] = np.interp(grid, own_grid, own_values)
            row[_is_unmeasured(grid, own_grid, 2 * rounding)] = np.nan
            moved += 1
    if moved:
        notes.append(f"resampled {counted(moved, 'curve')} on one grid")
    return values


def _is_unmeasured(grid: np.ndarray, own_grid: np.ndarray, rounding: float) -> np.ndarray:
    """The points outside a curve's own range, or in a stretch that it skips, such as a water band."""
    is_outside = (grid < own_grid[0] - rounding) | (grid > own_grid[-1] + rounding)
    steps = np.diff(own_grid)
    if len(steps) < 3:
        return is_outside
    is_skip = np.r_[False, steps[1:-1] > 5 * np.maximum(steps[:-2], steps[2:]), False]
    step_at = np.clip(np.searchsorted(own_grid, grid) - 1, 0, len(steps) - 1)
    is_within = (grid > own_grid[step_at] + rounding) & (grid < own_grid[step_at + 1] - rounding)
    return is_outside | (is_skip[step_at] & is_within)


def _no_shared_range(grids: Sequence[np.ndarray], names: Sequence[str]) -> CurvecastError:
    highest = int(np.argmax([grid[0] for grid in grids]))
    lowest = min((at for at in range(len(grids)) if at != highest), key=lambda at: grids[at][-1])
    return CurvecastError(
        f"The wavelengths of {names[lowest]} ({extent(grids[lowest])}) differ from those of {names[highest]} "
        f"({extent(grids[highest])}), and they share no range. Leave one of them out."
    )
