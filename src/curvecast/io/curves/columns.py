"""Curves from a table whose wavelengths run down a column: samples side by side, or one sample's signals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from curvecast.errors import CurvecastError
from curvecast.io.curves.grids import ascending
from curvecast.io.curves.preambles import declared_unit
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.spectrum import Spectrum, grid_unit, preferring_one, signal_kind
from curvecast.io.curves.wavelengths import Axis, choose_axis
from curvecast.io.names import AXIS_NAME, is_named, option
from curvecast.io.tables.table import Table

_MOST_SIGNALS = 12
_BESIDE_A_SIGNAL = r"(dark|ref|sample|white|background).*"
_ANY_SIGNAL = r"|y|y.?axis|values?|signal|data"


def from_columns(table: Table, curve: str | None) -> Curves | list[Spectrum]:
    scale, *more_scales = table.named(AXIS_NAME) or _unnamed_scales(table)
    if before := list(range(scale)) if scale < len(table.columns) - 1 else []:
        table.note_unused(before)
    samples = table.others([scale, *more_scales, *before])
    if more_scales and [at + 1 for at in (scale, *more_scales)] == samples:
        return [_from_pair(table, column) for column in samples]
    if more_scales and len({table.header[at] for at in (scale, *more_scales)}) > 1:  # such as nm and cm-1
        table.note_unused(more_scales)
        more_scales = []
    axis = _axis(table, scale, curve)
    if axis is None or not samples:
        raise CurvecastError(
            f"{table.source} has no column of wavelengths with samples beside it. Check {option('layout')}."
        )
    for column in more_scales:
        differs = table.text(column) != table.text(scale)
        table.refuse(differs, column, "the first sample's wavelength", "Use one grid")
    beside = np.delete(np.arange(len(table)), axis.positions)
    if len(beside):
        inside = beside[(beside > axis.positions[0]) & (beside < axis.positions[-1])]
        table.refuse(
            np.isin(np.arange(len(table)), inside) | (table.text(scale) == ""), scale, "a wavelength"
        )
    points = table.take(np.array(axis.positions)) if len(beside) else table
    unit = axis.unit or grid_unit(table.header[scale]) or grid_unit(declared_unit(table, "x")) or ""
    if not len(beside) and (spectra := _as_spectra(points, samples, axis.grid, unit)):
        return spectra
    grid, values = ascending(axis.grid, points.numbers(samples).T, table.source, table.notes)
    ids = pd.Index([table.names[at] for at in samples], dtype="str", name="sample")
    curves = Curves(ids, grid, values, "one a column", unit)
    turned = replace(
        table,
        header=[table.cell(row, scale) for row in beside.tolist()],
        columns=[pa.chunked_array([[table.cell(row, at) for at in samples]]) for row in beside.tolist()],
        row_numbers=np.array(table.column_numbers)[samples],
        column_numbers=list(table.row_numbers[beside]),
        transposed=True,
    )
    curves.add_columns(turned, list(range(len(beside))))
    return curves


def _unnamed_scales(table: Table) -> list[int]:
    """The first column; or every other column, if each repeats it as in x, y, x, y."""
    every_other = list(range(0, len(table.columns), 2))
    are_pairs = len(table.columns) % 2 == 0 and not any(table.header)
    if are_pairs and all((table.text(at) == table.text(0)).all() for at in every_other[1:]):
        return every_other
    return [0]


def scale_in(table: Table, column: int) -> np.ndarray | None:
    """A column's numbers, if it holds nothing else."""
    try:
        return table.numbers([column], "each value needs its wavelength")[:, 0]
    except CurvecastError:
        return None


def _axis(table: Table, scale: int, curve: str | None) -> Axis | None:
    grid = scale_in(table, scale) if curve is None else None
    # Read as labels, 998 and 1.000 are seen to be neighbours.
    if grid is not None and len(grid) > 1 and np.abs(np.diff(grid)).max() < np.ptp(grid) / 2:
        return Axis("", "", list(range(len(grid))), grid)
    return choose_axis(list(table.text(scale)), curve, table.source, table.decimal)


def _are_signals(names: list[str]) -> bool:
    """Whether the columns are one sample's signals. A sample, too, may be called "trans", "KM" or "dark"."""
    kinds = list(filter(None, (signal_kind(name.rstrip("0123456789 ._#")) for name in names)))
    if len(set(kinds[:2])) < len(kinds[:2]):  # Abs, Abs.1, Abs.2 are samples
        return False
    signals = [name for name in names if signal_kind(name)]
    has_unmistakable = any(not is_named(name, "[a-z]{1,2}|trans") or "%" in name for name in signals)
    n_known = len(signals) + sum(is_named(name, _BESIDE_A_SIGNAL) for name in names if name not in signals)
    has_dark = any(is_named(name, "dark") for name in names)
    return has_unmistakable or (bool(signals) and n_known == len(names)) or (has_dark and n_known > 1)


def _as_spectra(table: Table, columns: list[int], grid: np.ndarray, unit: str) -> list[Spectrum]:
    """The columns as spectra without ids, unless their names are those of samples."""
    names = [table.header[at] for at in columns]
    if _are_signals(names) and len(columns) <= _MOST_SIGNALS:
        columns = [at for at in columns if signal_kind(table.header[at]) or table.is_numeric(at)]
        values = table.numbers(columns).T
        return preferring_one(
            [Spectrum(grid, row, unit, table.names[at]) for at, row in zip(columns, values, strict=True)]
        )
    signal = declared_unit(table, "y")
    if len(columns) == 1:
        if unit == "cm-1" and names[0] == "A":  # as PerkinElmer writes it
            return [Spectrum(grid, table.numbers(columns)[:, 0], unit, "absorbance")]
        name = "" if is_named(names[0], _ANY_SIGNAL) else names[0]
        return [Spectrum(grid, table.numbers(columns)[:, 0], unit, signal, name)]
    if any(names):
        return []
    if table.preamble:
        table.caution(f"the {len(columns)} columns of values have no names, so each was taken as a curve")
    return [Spectrum(grid, row, unit, signal) for row in table.numbers(columns).T]


def _from_pair(table: Table, column: int) -> Spectrum:
    """One of several pairs of wavelength and value, which may differ in length and have an id above."""
    scale, name = column - 1, table.header[column]
    pair = replace(table, columns=table.columns[scale : column + 1], header=table.header[scale : column + 1])
    pair.column_numbers = table.column_numbers[scale : column + 1]
    pair = pair.take(np.flatnonzero((pair.text(0) != "") | (pair.text(1) != "")))
    if not len(pair):
        raise CurvecastError(f"{table.place(0, column)}: the column is empty. Remove it and its wavelengths.")
    above = table.preamble[-1] if table.preamble else []
    title = next(filter(None, above[pair.column_numbers[0] - 1 : pair.column_numbers[1]]), "")
    if sum(map(bool, above)) != len(table.columns) // 2:
        title = ""
    is_signal = title or signal_kind(name) or is_named(name, _ANY_SIGNAL)
    grid, values = pair.numbers([0], "each value needs its wavelength")[:, 0], pair.numbers([1])[:, 0]
    unit = grid_unit(table.header[scale]) or ""
    return Spectrum(grid, values, unit, name if is_signal else "", title if is_signal else name)
