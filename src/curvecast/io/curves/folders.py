"""Curves from one file a sample."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.formats.jcamp_dx import Spectrum, is_jcamp, read_jcamp
from curvecast.io.curves.layouts import Curves, file_id
from curvecast.io.names import counted, option, quoted
from curvecast.io.sources import read_bytes
from curvecast.io.tables.table import Table

SUFFIXES = [".csv", ".tsv", ".txt", ".dat", ".dpt", ".prn", ".asc", ".xy", ".jdx", ".dx", ".jcm", ".jcamp"]


def is_spectrum_name(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in SUFFIXES


def from_folder(
    folder: Path, references: str | Path | None, read_table: Callable[..., Table], notes: list[str]
) -> Curves:
    try:
        entries = sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$")))
    except OSError as error:
        raise CurvecastError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from None
    if references is not None:
        entries = [entry for entry in entries if entry.resolve() != Path(references).expanduser().resolve()]
    spectra, skipped = [], []
    for entry in entries:
        if not entry.is_file() or not is_spectrum_name(entry):
            skipped.append(entry.name)
        elif is_jcamp(raw := read_bytes(entry)):
            spectra += read_jcamp(raw, str(entry), file_id(entry))
        else:
            table = read_table(entry, content=raw)
            spectra.append(_two_columns(table, file_id(entry)))
            notes += [f"{entry.name}: {note}" for note in table.notes if len(spectra) == 1]
    if not spectra:
        raise CurvecastError(f"{folder} holds no spectra. Their names must end in {', '.join(SUFFIXES)}.")
    if skipped:
        notes.append(f"left out {quoted(skipped)}")
    return stacked(spectra, f"from {counted(len(entries) - len(skipped), 'file')}")


def _two_columns(table: Table, name: str) -> Spectrum:
    if len(table.columns) != 2 or not (table.is_numeric(0) and table.is_numeric(1)):
        raise CurvecastError(
            f"{table.source} is not two columns of wavelength and value. Move it out of the folder, "
            f"or name it with {option('references')} if it holds the reference values."
        )
    grid, values = table.numbers([0], "each value needs its wavelength")[:, 0], table.numbers([1])[:, 0]
    return Spectrum(name, table.source, grid, values)


def stacked(spectra: list[Spectrum], layout: str) -> Curves:
    """Spectra as one matrix, provided that they share their grid and units."""
    first, rows = spectra[0], []
    grid = np.sort(first.grid)
    tolerance = np.ptp(grid) / len(grid) / 100  # for rounding: a hundredth of a step
    with_units = next((spectrum for spectrum in spectra if any(spectrum.units)), first)
    sources: dict[str, str] = {}
    for spectrum in spectra:
        order = np.argsort(spectrum.grid)
        if len(order) != len(grid) or np.abs(spectrum.grid[order] - grid).max() > tolerance:
            raise CurvecastError(
                f"The wavelengths of {_extent(spectrum)} differ from those of {_extent(first)}. "
                "Export all spectra on one grid."
            )
        if any(spectrum.units) and spectrum.units != with_units.units:
            raise CurvecastError(
                f"{spectrum.source} is in {quoted(spectrum.units)}, but {with_units.source} is in "
                f"{quoted(with_units.units)}. Export all spectra in the same units."
            )
        if spectrum.id in sources:
            raise CurvecastError(
                f"{sources[spectrum.id]} and {spectrum.source} both give the id {spectrum.id!r}. Rename one."
            )
        sources[spectrum.id] = spectrum.source
        rows.append(spectrum.values[order])
    ids = pd.Index(list(sources), dtype="str", name="sample").str.normalize("NFC")
    return Curves(ids, grid, np.array(rows), layout, with_units.units[0])


def _extent(spectrum: Spectrum) -> str:
    grid = spectrum.grid
    return f"{spectrum.source} ({counted(len(grid), 'point')} from {grid.min():g} to {grid.max():g})"
