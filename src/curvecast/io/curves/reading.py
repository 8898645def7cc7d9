"""Read curves, such as spectra, with their ids and reference values."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError, listing
from curvecast.io.curves.folders import from_folder, stacked
from curvecast.io.curves.formats.jcamp_dx import is_jcamp, read_jcamp
from curvecast.io.curves.layouts import Curves, file_id, from_columns, from_long, from_rows, guess_layout
from curvecast.io.curves.references import join_references
from curvecast.io.names import check_choice, counted, find_name, folded, quoted
from curvecast.io.sources import read_bytes, source_name
from curvecast.io.tables.reading import read_table


def read_curves(
    path: str | Path,
    *,
    references: str | Path | None = None,
    id_column: str | None = None,
    layout: str | None = None,
    curve: str | None = None,
    sheet: str | int | None = None,
    references_sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
) -> pd.DataFrame:
    """Read a table of curves, a JCAMP-DX file, or a folder with one file a sample.

    Parameters
    ----------
    path
        A file, a folder, or ``"-"`` for standard input.
    references
        A table of reference values, joined to the curves by id.
    id_column
        The column of ids, in the curves' table, the references or both.
    layout
        ``"rows"`` or ``"columns"`` for one sample each, or ``"long"`` for id, wavelength and value.
    curve
        The prefix or unit of the curve's labels where there are several curves; ``"none"`` for no curve.
    sheet, references_sheet
        A workbook's sheet, by name or counted from 1.
    separator, decimal
        The mark between cells, and the decimal mark.
    header_row
        The row of column names, counted from 1; 0 if there is none.

    Returns
    -------
    One sample a row, indexed by id. The other columns come first, as floats or text; then the curve's,
    labelled by wavelength in ascending order. ``attrs["summary"]`` says in a line what was read.
    """
    check_choice("layout", layout, ["rows", "columns", "long"])
    read = partial(read_table, sheet=sheet, separator=separator, decimal=decimal, header_row=header_row)
    source = source_name(path)
    notes: list[str] = []
    lab = None if references is None else read_table(references, sheet=references_sheet, decimal=decimal)
    lab_id = id_column if lab and id_column and folded(id_column) in map(folded, lab.names) else None
    own_id = None
    if str(path) != "-" and Path(path).expanduser().is_dir():
        curves = from_folder(Path(path).expanduser(), references, read, notes)
    elif is_jcamp(raw := read_bytes(path)):
        curves = stacked(read_jcamp(raw, source, file_id(Path(source))), "JCAMP-DX")
    else:
        table = read(path, content=raw)
        del raw
        if id_column and (lab_id is None or folded(id_column) in map(folded, table.names)):
            own_id = id_column
        layout, notes = layout or guess_layout(table, own_id), table.notes
        if layout == "columns":
            curves = from_columns(table, curve)
        else:
            curves = from_long(table, own_id) if layout == "long" else from_rows(table, own_id, curve)
    if lab is not None:
        join_references(curves, lab, lab_id if own_id else id_column)
        notes = notes + lab.notes
    return _as_frame(curves, source, notes)


def curve_columns(frame: pd.DataFrame) -> list[float]:
    """The labels of the curve in a frame from `read_curves`: ``X = data[curve_columns(data)]``."""
    return [label for label in frame.columns if isinstance(label, float)]


def find_column(frame: pd.DataFrame, name: str) -> str:
    """The label of a column beside the curve, whatever its case and spaces."""
    names = [label for label in frame.columns if isinstance(label, str)]
    return names[find_name(names, name, frame.attrs.get("source", "The table"))]


def numeric_column(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column beside the curve as floats. A bad cell is an error with its place in the file."""
    label = find_column(frame, name)
    if not pd.api.types.is_numeric_dtype(frame[label]):
        problems = frame.attrs.get("problems", {})
        raise CurvecastError(problems.get(label, f"Column {label!r} holds text. Choose a column of numbers."))
    return frame[label].astype(float)


def _as_frame(curves: Curves, source: str, notes: list[str]) -> pd.DataFrame:
    order = np.argsort(curves.grid)
    grid = curves.grid[order]
    if len(repeated := np.unique(grid[1:][np.diff(grid) == 0])):
        raise CurvecastError(
            f"{source} has the wavelength {listing(f'{x:g}' for x in repeated)} more than once. "
            "Remove the repeats, or export the wavelengths with more decimals."
        )
    values = curves.values if np.array_equal(grid, curves.grid) else curves.values[:, order]
    points = pd.DataFrame(values, columns=pd.Index(grid.tolist(), dtype=object), copy=False)
    others = pd.DataFrame({name: cells.array for name, cells in curves.others.items()}, index=points.index)
    frame = pd.concat([others, points], axis=1).set_axis(curves.ids)
    if len(grid):
        extent = f"{counted(len(grid), 'point')} from {grid[0]:g} to {grid[-1]:g} {curves.unit}".strip()
        parts = [f"{counted(len(frame), 'curve')} of {extent}, {curves.layout}"]
    else:
        parts = [f"{counted(len(frame), 'sample')} without a curve"]
    if gaps := int(np.isnan(values).sum()):
        parts.append(f"{counted(gaps, 'point')} missing")
    if not isinstance(curves.ids, pd.RangeIndex):
        repeats = int(curves.ids.duplicated().sum())
        parts.append(f"ids {curves.ids.name!r}" + (f" ({repeats:,} repeated)" if repeats else ""))
    if curves.others:
        parts.append(f"columns {quoted(curves.others)}")
    frame.attrs = {"summary": "; ".join(parts + notes), "source": source, "problems": curves.problems}
    return frame
