"""Results as CSV and JSON, in UTF-8."""

import json
import math
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..io.atomic import written_atomically
from ..io.sources import source_name
from .terminal import tell

# What a spreadsheet would run. An id such as -12 is a number to it, and harmless.
_FORMULA = r"^(?!-\d+(?:\.\d+)?$)(?=[\t\r]|\s*[=+\-@])"


def as_csv(table: pd.DataFrame) -> str:
    table = table.copy()
    for name, cells in table.items():
        if cells.dtype.kind == "O":
            table[name] = _as_text(cells)
    header = _as_text(pd.Series(table.columns)).tolist()
    return table.to_csv(index=False, header=header, float_format="%.12g", lineterminator="\n")


def _as_text(cells: pd.Series) -> pd.Series:
    return cells.astype("str").astype(object).str.replace(_FORMULA, "'", regex=True).where(cells.notna())


def as_json(result: dict[str, Any]) -> str:
    return json.dumps(_plain(result), allow_nan=False, indent=2) + "\n"


def _plain(value: Any) -> Any:
    """Tables become lists of rows, times ISO 8601, and what is missing or infinite null."""
    match value:
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case np.generic() | np.ndarray():
            return _plain(value.tolist())
        case float():
            return value if math.isfinite(value) else None
        case _ if pd.isna(value):
            return None
        case datetime():
            return value.isoformat()
    return value


def write(text: str, path: Path | None = None) -> None:
    """To a file, whole or not at all; with no path, to stdout."""
    content = text.encode(errors="backslashreplace")
    if path is None:
        sys.stdout.flush()
        unwritten = memoryview(content)
        while unwritten:  # an unbuffered stdout may take only a part
            unwritten = unwritten[sys.stdout.buffer.write(unwritten) :]
        return
    with written_atomically(path) as stream:
        stream.write(content)


def about(path: str, data: pd.DataFrame) -> str:
    """What was read, for a page. Pages get passed on, so the file's folder is left out."""
    return f"{Path(source_name(path)).name or path}: {data.attrs['summary']}."


def facts(model_facts: Any) -> dict[str, Any]:
    """What a model is, without the parts that have their own keys in JSON."""
    return {name: value for name, value in vars(model_facts).items() if name not in ("summary", "notes")}


def write_page(page: str, path: Path) -> None:
    write(page, path)
    tell(f"Wrote the report {path}.")
