"""Curves from a table, whether they run along its rows, down its columns, or in long form."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from curvecast.errors import CurvecastError, listing, warn
from curvecast.io.curves.wavelengths import Axis, choose_axis, find_axes, without_strays
from curvecast.io.names import ID_NAME, is_named, option, quoted
from curvecast.io.tables.numerals import MISSING
from curvecast.io.tables.scales import is_axis, is_counter
from curvecast.io.tables.table import Table

_AXIS_NAME = (
    r"wave ?(length|number)s?(\b.*|nm)|wave|wellen(länge|zahl)|longueur d.onde|longitud de onda"
    r"|raman ?shift.*|lambda|λ|wv?l|wn|nm|cm\^?-1|1/cm|m/z"
)
_LONG_AXIS_NAME = _AXIS_NAME + "|x|channel|band|frequency"
_VALUE_NAME = r"value|y|abs(orbance)?|reflectance|transmittance|%[tr]|intensity|signal|counts?"


@dataclass
class Curves:
    ids: pd.Index
    grid: np.ndarray
    values: np.ndarray  # one curve a row
    layout: str
    unit: str = ""
    others: dict[str, pd.Series] = field(default_factory=dict)  # the columns beside the curve
    problems: dict[str, str] = field(default_factory=dict)  # why a column is not numbers

    def add_columns(self, table: Table, columns: list[int], rows: np.ndarray | None = None) -> None:
        """Keep columns as floats or text. ``rows`` gives each curve's row in the table, or -1."""
        for column in columns:
            name = table.names[column]
            if name in self.others:
                raise CurvecastError(f"{table.source}: a column named {name!r} occurs twice. Rename one.")
            try:
                cells = pd.Series(table.numbers([column])[:, 0])
            except CurvecastError as error:
                self.problems[name] = str(error)
                if table.share(column) >= 0.2 or table.is_numeric(column):
                    table.notes.append(f"{name!r} kept as text")
                    warn(f"{error} Until then the column {name!r} is text.")
                cells = table.labels(column)
                # "none" and "missing" are fair names for a category.
                cells = cells.mask(cells.str.lower().isin(MISSING - {"none", "missing"}))
            self.others[name] = cells if rows is None else cells.reindex(rows)


def guess_layout(table: Table, id_column: str | None) -> str:
    for column in table.named(_LONG_AXIS_NAME):
        if len(table.columns) > 2 and len(table.factorized(column)[1]) < 0.7 * len(table):
            others = [table.header[at] for at in table.others([column])]
            if not find_axes(others) and (table.named(_AXIS_NAME) or table.named(_VALUE_NAME)):
                return "long"
    if id_column is not None:
        return "rows"
    across = find_axes(table.header)
    plainly_across = any(axis.is_plainly_a_curve for axis in across)
    # "wavelength" may also sit in the corner as the caption of the header, above the ids.
    if (scales := table.named(_AXIS_NAME)) and (not plainly_across or _axis_down(table, scales[0])):
        return "columns"
    if plainly_across and (table.header[0] or across[0].prefix or across[0].unit):
        return "rows"
    down = _axis_down(table, 0) and all(map(table.is_numeric, table.others([0])[:20]))
    if down and not plainly_across and is_named(table.header[0], "|x"):
        return "columns"
    if any(table.header) and (not down or (not across and is_named(table.header[0], ID_NAME))):
        return "rows"
    raise CurvecastError(
        f"{table.source} does not show which way its curves run. Give {option('layout', 'rows')} "
        f"if each row is a sample, or {option('layout', 'columns')} if each column is."
    )


def _axis_down(table: Table, column: int) -> bool:
    labels = [table.cell(row, column) for row in range(min(len(table), 200))]
    axes = [axis for axis in find_axes(labels, table.decimal) if axis.is_plainly_a_curve]
    return any(is_axis(axis.grid) and 2 * len(axis.grid) > len(labels) for axis in axes)


def from_rows(table: Table, id_column: str | None, curve: str | None) -> Curves:
    chosen = None if id_column is None else table.find(id_column)
    if any(table.header):
        labels = ["" if at == chosen else name for at, name in enumerate(table.header)]
        axis = choose_axis(labels, curve, table.source, table.decimal)
        if axis and curve is None and not (axis.prefix or axis.unit):
            numbered, axis = set(axis.positions), without_strays(axis)
            if strays := [table.names[at] for at in sorted(numbered - set(axis.positions))]:
                table.caution(
                    f"{quoted(strays)} lies far from the wavelengths beside it, so it is not part of the curve; "
                    f"{option('curve', 'numbers')} includes it"
                )
    else:
        axis = _numbered_axis(table, chosen)
    points = axis.positions if axis else []
    others = table.others(points)
    chosen = guess_id(table, others) if chosen is None else chosen
    if chosen is None:
        ids = pd.RangeIndex(1, len(table) + 1, name="row")
    else:
        ids = pd.Index(table.text(chosen), dtype="str", name=table.header[chosen] or "id")
        others.remove(chosen)
    if axis is None:
        curves = Curves(ids, np.empty(0), np.empty((len(table), 0)), "one a row")
    else:
        if inside := [table.names[at] for at in others if points[0] < at < points[-1]]:
            table.caution(f"{quoted(inside)} stands among the curve's columns but is not part of the curve")
        curves = Curves(ids, axis.grid, table.numbers(points), "one a row", axis.unit)
        if axis.prefix:
            table.notes.append(f"curve from {table.names[points[0]]!r} to {table.names[points[-1]]!r}")
    curves.add_columns(table, others)
    return curves


def _numbered_axis(table: Table, id_column: int | None) -> Axis:
    points = [at for at in table.others([id_column]) if table.is_numeric(at)]
    if len(points) > 1 and len(table) > 2 and is_counter(table.numbers(points[:1])[:, 0]):
        del points[0]
    if not points:
        raise CurvecastError(f"{table.source} has no numbers. Check {option('separator')}.")
    table.caution("without a header, every column of numbers was taken as a point of the curve")
    return Axis("", "", points, np.arange(1.0, len(points) + 1))


def guess_id(table: Table, columns: list[int]) -> int | None:
    """A column named like an id, else one of distinct texts, else an unnamed first column."""
    filled = [at for at in columns[:50] + columns[50:][-50:] if table.share(at, "(?s).*")]
    named = [at for at in filled if is_named(table.header[at], ID_NAME)]
    distinct = [at for at in filled if len(table.factorized(at)[1]) == len(table)]
    texts = [at for at in distinct if table.share(at) < 0.2 and not table.is_numeric(at)]
    corner = [at for at in filled if at == 0 and not table.header[0]]
    # A lone text far to the right is a remark or a category rather than an id.
    texts = [at for at in texts if at <= 1 or len(table) > 10]
    return next(iter([at for at in named if at in distinct] + named + texts + corner), None)


def from_columns(table: Table, curve: str | None) -> Curves:
    scale = next(iter(table.named(_AXIS_NAME)), 0)
    if before := list(range(scale)) if scale < len(table.columns) - 1 else []:
        table.note_unused(before)
    samples = table.others([scale, *before])
    labels = table.text(scale)
    axis = choose_axis(list(labels), curve, table.source, table.decimal)
    if axis is None or not samples:
        raise CurvecastError(
            f"{table.source} has no column of wavelengths with samples beside it. Check {option('layout')}."
        )
    if repeats := [at for at in table.named(_AXIS_NAME) if at in samples]:  # x, y, x, y
        for column in repeats:
            table.refuse(
                table.text(column) != labels, column, "the first sample's wavelength", "Use one grid"
            )
        samples = [at for at in samples if at not in repeats]
    beside = np.setdiff1d(np.arange(len(table)), axis.positions)
    inside = np.isin(
        np.arange(len(table)), beside[(beside > axis.positions[0]) & (beside < axis.positions[-1])]
    )
    table.refuse(inside | (labels == ""), scale, "a wavelength")
    names = [table.names[at] for at in samples]
    if len(samples) == 1 and is_named(table.header[samples[0]], f"|{_VALUE_NAME}"):
        names = [file_id(Path(table.source))]
    values = (table.take(np.array(axis.positions)) if len(beside) else table).numbers(samples)
    curves = Curves(
        pd.Index(names, dtype="str", name="sample"), axis.grid, values.T, "one a column", axis.unit
    )
    turned = replace(
        table,
        header=list(labels[beside]),
        columns=[pa.chunked_array([[table.cell(row, at) for at in samples]]) for row in beside],
        row_numbers=np.array(table.column_numbers)[samples],
        column_numbers=list(table.row_numbers[beside]),
        transposed=True,
    )
    curves.add_columns(turned, list(range(len(beside))))
    return curves


def file_id(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def from_long(table: Table, id_column: str | None) -> Curves:
    sample, scale, value = _long_columns(table, id_column)
    labels = table.labels(sample)
    table.refuse(labels == "", sample, "an id")
    rows, ids = pd.factorize(labels)
    points, grid = pd.factorize(table.numbers([scale], "each value needs its wavelength")[:, 0])
    repeated = pd.Index(rows * len(grid) + points).duplicated()
    table.refuse(repeated, scale, "a new wavelength for its sample", "Give each replicate its own id")
    short = int(np.bincount(rows).argmin())
    if 2 * np.count_nonzero(rows == short) < len(grid):  # a few absent rows are gaps; this is another grid
        lacking = listing(f"{x:g}" for x in np.setdiff1d(grid, grid[points[rows == short]]))
        raise CurvecastError(
            f"{table.source}: sample {ids[short]!r} has no value at {lacking}. Put all curves on one grid."
        )
    values = np.full((len(ids), len(grid)), np.nan)
    values[rows, points] = table.numbers([value])[:, 0]
    layout = f"long form, {table.names[value]!r} by {table.names[scale]!r}"
    curves = Curves(pd.Index(ids, dtype="str", name=table.names[sample]), grid, values, layout)
    others = table.others([sample, scale, value])
    varying = [at for at in others if not _is_constant_within(table, at, rows)]
    if varying:
        table.caution(f"left out {quoted(table.names[at] for at in varying)} for changing within a sample")
    first_rows = np.unique(rows, return_index=True)[1]
    curves.add_columns(table.take(first_rows), [at for at in others if at not in varying])
    return curves


def _is_constant_within(table: Table, column: int, groups: np.ndarray) -> bool:
    return bool(pd.Series(table.factorized(column)[0]).groupby(groups).nunique().max() == 1)


def _long_columns(table: Table, id_column: str | None) -> tuple[int, int, int]:
    """The columns of the id, the wavelength and the value: by name, else in that order."""
    scales = table.named(_AXIS_NAME) or table.named(_LONG_AXIS_NAME)
    samples = [table.find(id_column)] if id_column else table.named(ID_NAME)
    samples = (
        samples or [at for at in table.others(scales) if not table.is_numeric(at)] or table.others(scales)
    )
    scales = scales or table.others(samples[:1])
    if samples and scales:
        values = [at for at in table.others([samples[0], scales[0]]) if table.is_numeric(at)]
        if len(values) > 1:
            groups = table.factorized(samples[0])[0]
            values = [at for at in values if not _is_constant_within(table, at, groups)]
        values = [at for at in values if is_named(table.header[at], _VALUE_NAME)] or values
        if len(values) == 1:
            return samples[0], scales[0], values[0]
    raise CurvecastError(
        f"{table.source}: cannot tell the id, the wavelength and the value among {quoted(table.names)}. "
        f"Name them 'id', 'wavelength' and 'value', or give another {option('layout')}."
    )
