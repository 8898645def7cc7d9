"""Curves from a table with one point a row: a sample's id, a wavelength and a value."""

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.spectrum import Spectrum, grid_unit, preferring_one, signal_kind
from curvecast.io.curves.stacking import stacked, with_signal
from curvecast.io.curves.wavelengths import find_axes
from curvecast.io.names import AXIS_NAME, ID_NAME, is_named, option, quoted
from curvecast.io.tables.scales import is_smooth_scale
from curvecast.io.tables.table import Table

_SCALE_NAME = AXIS_NAME + "|x|channel|band|frequency"


def is_long(table: Table) -> bool:
    if not any(table.header):
        return _has_blocks(table)
    if len(table.named(AXIS_NAME)) > 1 and len(table.named(AXIS_NAME)) * 2 == len(table.columns):
        return False  # pairs of wavelength and value
    is_evident = table.named(AXIS_NAME) or any(map(_is_value_name, table.header[:50]))
    for column in table.named(_SCALE_NAME) if is_evident else []:
        if not find_axes([table.header[at] for at in table.others([column])]):
            repeats = len(table.factorized(column)[1]) < 0.7 * len(table)
            ids = [
                at
                for at in table.others([column])[:20]
                if is_named(table.header[at], ID_NAME) or not table.is_numeric(at)
            ]
            if repeats or any(
                1 < len(table.factorized(at)[1]) <= len(table) / 3 for at in ids if at < column
            ):
                return True
    return False


def _has_blocks(table: Table) -> bool:
    """Whether unnamed columns are a time or a position that stays the same along a scale, the scale and a value."""
    if len(table.columns) > 5 or not all(map(table.is_numeric, range(len(table.columns))[1:])):
        return False
    *keys, scale, _ = range(len(table.columns))
    is_first = np.all([table.factorized(key)[0] == 0 for key in keys], axis=0)
    return 3 <= is_first.sum() < len(table) and is_smooth_scale(table.numbers([scale])[is_first, 0])


def _is_value_name(name: str) -> bool:
    return is_named(name, "value|y|signal") or signal_kind(name) is not None


def from_long(table: Table, id_column: str | None, signal: str | None) -> Curves:
    keys, scale, value = _roles(table, id_column, signal)
    labels = table.joined_labels(keys)
    table.refuse(labels == "", keys[0], "an id")
    rows, ids = pd.factorize(labels)
    wavelengths, measured = (
        table.numbers([scale], "each value needs its wavelength")[:, 0],
        table.numbers([value])[:, 0],
    )
    points, grid = pd.factorize(wavelengths, sort=True)
    repeated = pd.Index(rows * len(grid) + points).duplicated()
    table.refuse(repeated, scale, "a new wavelength for its sample", "Give each replicate its own id")
    layout = f"long form, {table.names[value]!r} by {table.names[scale]!r}"
    order = np.argsort(rows, kind="stable")
    samples = np.split(order, np.cumsum(np.bincount(rows))[:-1])
    # A few absent rows are gaps; more mean that the samples have grids of their own.
    counts = np.bincount(rows)
    if (
        counts.max() >= 0.8 * len(grid)
        and 2 * counts.min() >= len(grid)
        and not _runs_back(wavelengths[samples[0]])
    ):
        values = np.full((len(ids), len(grid)), np.nan)
        values[rows, points] = measured
        curves = Curves(ids, grid, values, layout)
    else:
        spectra = [Spectrum(wavelengths[sample], measured[sample]) for sample in samples]
        curves = stacked(
            spectra, [f"{table.source}, sample {name!r}" for name in ids], layout, table.source, table.notes
        )
    curves.ids = pd.Index(ids, dtype="str", name="/".join(table.names[key] for key in keys))
    curves.unit = grid_unit(table.header[scale]) or ""
    others = table.others([*keys, scale, value])
    varying = [at for at in others if not _is_constant_within(table, at, rows)]
    if unexpected := [table.names[at] for at in varying if not signal_kind(table.header[at])]:
        table.caution(f"left out {quoted(unexpected)} for changing within a sample")
    first_rows = np.array([sample[0] for sample in samples])
    curves.add_columns(table.take(first_rows), [at for at in others if at not in varying])
    return curves


def _runs_back(scale: np.ndarray) -> bool:
    """As where detectors overlap."""
    steps = np.diff(scale)
    return is_smooth_scale(scale) and bool((steps > 0).any() and (steps < 0).any())


def _is_constant_within(table: Table, column: int, groups: np.ndarray) -> bool:
    return bool(pd.Series(table.factorized(column)[0]).groupby(groups).nunique().max() == 1)


def _roles(table: Table, id_column: str | None, signal: str | None) -> tuple[list[int], int, int]:
    """The columns of the id, the wavelength and the value: by name, else in that order."""
    columns = list(range(len(table.columns)))
    scales = table.named(AXIS_NAME) or table.named(_SCALE_NAME)
    keys = [table.find(id_column)] if id_column else table.named(ID_NAME)[:1]
    keys = keys or [at for at in table.others(scales) if not table.is_numeric(at)][:1]
    if not keys and signal is None and len(columns) > 2 and scales in ([], columns[-2:-1]):
        return columns[:-2], columns[-2], columns[-1]  # a time, or a map's coordinates, for an id
    keys = keys or table.others(scales)[:1]
    scales = scales or table.others(keys)
    if keys and scales:
        values = [at for at in table.others([*keys, scales[0]]) if table.is_numeric(at)]
        if len(values) > 1:
            groups = table.factorized(keys[0])[0]
            values = [at for at in values if not _is_constant_within(table, at, groups)]
        if signal is None:
            values = [at for at in values if _is_value_name(table.header[at])] or values
        if len(values) == 1 and signal is None:
            return keys, scales[0], values[0]
        if values and (signal or signal_kind(table.header[values[0]])):
            offered = preferring_one(
                [Spectrum(np.empty(0), np.empty(0), signal=table.names[at]) for at in values]
            )
            return (
                keys,
                scales[0],
                table.find(with_signal(offered, signal, table.source, table.notes)[0].signal),
            )
    raise CurvecastError(
        f"{table.source}: cannot tell the id, the wavelength and the value among {quoted(table.names)}. "
        f"Name them 'id', 'wavelength' and 'value', or give another {option('layout')}."
    )
