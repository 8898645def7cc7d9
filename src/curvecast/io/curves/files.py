"""The curves in one file, of whatever format and layout."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.columns import from_columns
from curvecast.io.curves.formats import format_of, read_format, refuse_other_formats
from curvecast.io.curves.layouts import guess_layout
from curvecast.io.curves.long import from_long
from curvecast.io.curves.preambles import with_names_from_preamble
from curvecast.io.curves.rows import from_rows
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.spectrum import Spectrum
from curvecast.io.curves.stacking import stacked, with_signal
from curvecast.io.names import check_choice, folded, option
from curvecast.io.tables.reading import TableOptions, parse_table


@dataclass(frozen=True)
class CurveOptions:
    """What the user has said of the curves. `read_curves` describes each."""

    table: TableOptions = field(default_factory=TableOptions)
    layout: str | None = None
    curve: str | None = None
    signal: str | None = None
    id_column: str | None = None
    is_id_optional: bool = False  # because the references have that column

    def __post_init__(self) -> None:
        check_choice("layout", self.layout, ["rows", "columns", "long"])


@dataclass
class Content:
    """What a file holds: curves on one grid, or spectra that may each have their own."""

    found: Curves | list[Spectrum]
    layout: str
    notes: list[str]

    def as_curves(self, source: str) -> Curves:
        if isinstance(self.found, Curves):
            return self.found
        spectra = with_ids(self.found, "" if len(self.found) > 1 else file_id(Path(source)))
        names = [f"{source}, sample {each.id!r}" if len(spectra) > 1 else source for each in spectra]
        return stacked(spectra, names, self.layout, source, self.notes, may_lie_apart=True)

    def as_spectra(self) -> list[Spectrum]:
        if not isinstance(curves := self.found, Curves):
            return curves
        ids = [""] * len(curves.ids) if isinstance(curves.ids, pd.RangeIndex) else curves.ids
        beside = {name: cells.tolist() for name, cells in curves.others.items()}
        return [
            Spectrum(
                curves.grid, row, curves.unit, id=ids[at], beside={name: beside[name][at] for name in beside}
            )
            for at, row in enumerate(curves.values if len(curves.grid) else [])
        ]


def read_file(raw: bytes, source: str, options: CurveOptions) -> Content:
    if module := format_of(raw):
        content = Content(read_format(module, raw, source), module.NAME, [])
    else:
        refuse_other_formats(raw, source)
        table = with_names_from_preamble(parse_table(raw, source, options.table))
        id_column = options.id_column
        if id_column and options.is_id_optional and folded(id_column) not in map(folded, table.names):
            id_column = None
        layout = options.layout or guess_layout(table, id_column, options.curve)
        if layout == "columns":
            content = Content(from_columns(table, options.curve), "one a column", table.notes)
        elif layout == "long":
            return Content(from_long(table, id_column, options.signal), "long form", table.notes)
        else:
            content = Content(from_rows(table, id_column, options.curve), "one a row", table.notes)
    if not isinstance(content.found, Curves):
        content.found = with_signal(content.found, options.signal, source, content.notes)
    elif options.signal is not None:
        raise CurvecastError(f"{source} has only one signal. Leave out {option('signal')}.")
    return content


def file_id(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem


def with_ids(spectra: list[Spectrum], name: str) -> list[Spectrum]:
    """Spectra without an id get the name, followed by their number if they are several."""
    return [
        spectrum
        if spectrum.id
        else replace(spectrum, id=f"{name} {at}".lstrip() if len(spectra) > 1 else name)
        for at, spectrum in enumerate(spectra, 1)
    ]
