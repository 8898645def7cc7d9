"""Any file to a table. The content tells the container, whatever the file is called."""

from dataclasses import dataclass
from pathlib import Path

from curvecast.errors import CurvecastError
from curvecast.io.names import check_choice, option
from curvecast.io.sources import as_utf8, read_bytes, source_name
from curvecast.io.tables.codes import Codes, with_codes
from curvecast.io.tables.delimited import parse_delimited
from curvecast.io.tables.parquet import is_parquet, parquet_table
from curvecast.io.tables.table import Table
from curvecast.io.tables.workbooks import is_workbook, sheet_as_text


@dataclass(frozen=True)
class TableOptions:
    """What the user has said of a table. `read_curves` describes each."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    missing: Codes = None

    def __post_init__(self) -> None:
        check_choice("decimal", self.decimal, [".", ","])


def read_table(path: str | Path, options: TableOptions) -> Table:
    return parse_table(read_bytes(path), source_name(path), options)


def parse_table(raw: bytes, source: str, options: TableOptions) -> Table:
    if is_workbook(raw):
        text, note = sheet_as_text(raw, source, options.sheet, options.decimal or ".")
        table = parse_delimited(text, source, "\t", options.decimal, options.header_row)
        if note:
            table.caution(note)
    elif options.sheet is not None:
        raise CurvecastError(f"{source} is not a workbook. Leave out {option('sheet')}.")
    elif is_parquet(raw):
        table = parquet_table(raw, source)
    else:
        text = as_utf8(raw, source)
        table = parse_delimited(text, source, options.separator, options.decimal, options.header_row)
    return with_codes(table, options.missing)
