"""Read curves, such as spectra, with their ids and reference values."""

from pathlib import Path

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.files import CurveOptions, read_file
from curvecast.io.curves.folders import from_folder
from curvecast.io.curves.grids import extent
from curvecast.io.curves.references import join_references
from curvecast.io.curves.samples import Curves
from curvecast.io.names import counted, find_name, folded, quoted
from curvecast.io.sources import read_bytes, source_name
from curvecast.io.tables.codes import Codes
from curvecast.io.tables.reading import TableOptions, read_table


def read_curves(
    path: str | Path,
    *,
    references: str | Path | None = None,
    id_column: str | None = None,
    layout: str | None = None,
    curve: str | None = None,
    signal: str | None = None,
    sheet: str | int | None = None,
    references_sheet: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    missing: Codes = None,
) -> pd.DataFrame:
    """Read a table of curves, an instrument's file, or a folder of such files.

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
    signal
        What to read where a file holds several signals of a sample, such as ``"Sample Signal"``.
        By default its absorbance, or else its reflectance.
    sheet, references_sheet
        A workbook's sheet, by name or counted from 1.
    separator, decimal
        The mark between cells, and the decimal mark.
    header_row
        The row of column names, counted from 1; 0 if there is none.
    missing
        A code, or a list of codes, that stands for a missing value, such as ``-999``.

    Returns
    -------
    One sample a row, indexed by id. The other columns come first, as floats or text; then the curve's,
    labelled by wavelength in ascending order. ``attrs["summary"]`` says in a line what was read.
    """
    source = source_name(path)
    lab, lab_id = None, None
    if references is not None:
        lab = read_table(references, TableOptions(references_sheet, decimal=decimal, missing=missing))
        lab_id = id_column if id_column and folded(id_column) in map(folded, lab.names) else None
    table_options = TableOptions(sheet, separator, decimal, header_row, missing)
    is_folder = str(path) != "-" and Path(path).expanduser().is_dir()
    own_id = None if is_folder and lab_id else id_column
    options = CurveOptions(table_options, layout, curve, signal, own_id, is_id_optional=lab_id is not None)
    notes: list[str] = []
    if is_folder:
        curves = from_folder(Path(path).expanduser(), references, options, notes)
    else:
        content = read_file(read_bytes(path), source, options)
        curves, notes = content.as_curves(source), content.notes
    if lab is not None:
        is_own = id_column is not None and folded(id_column) == folded(str(curves.ids.name))
        join_references(curves, lab, lab_id if is_own else id_column)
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
    grid, values = curves.grid, curves.values
    points = pd.DataFrame(values, columns=pd.Index(grid.tolist(), dtype=object), copy=False)
    others = pd.DataFrame({name: cells.array for name, cells in curves.others.items()}, index=points.index)
    frame = pd.concat([others, points], axis=1).set_axis(curves.ids)
    if len(grid):
        parts = [
            f"{counted(len(frame), 'curve')} of {extent(grid)} {curves.unit}".strip() + f", {curves.layout}"
        ]
        parts += [f"signal {curves.signal!r}"] if curves.signal else []
    else:
        parts = [f"{counted(len(frame), 'sample')} without a curve"]
    if gaps := int(np.isnan(values).sum()):
        parts.append(f"{counted(gaps, 'point')} missing")
    if not isinstance(curves.ids, pd.RangeIndex):
        repeats = int(curves.ids.duplicated().sum())
        parts.append(f"ids {curves.ids.name!r}" + (f" ({repeats:,} repeated)" if repeats else ""))
    if curves.others:
        parts.append(f"columns {quoted(curves.others)}")
    frame.attrs = {
        "summary": "; ".join(parts + notes),
        "source": source,
        "problems": curves.problems,
        "missing_words": curves.missing_words,
    }
    return frame
