"""Curves on one grid, with their ids and the columns beside them."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError, warn
from curvecast.io.tables.numerals import FLAG, MISSING, NUMBER
from curvecast.io.tables.table import Table


@dataclass
class Curves:
    ids: pd.Index
    grid: np.ndarray
    values: np.ndarray  # one curve a row
    layout: str
    unit: str = ""
    signal: str = ""
    others: dict[str, pd.Series] = field(default_factory=dict)  # the columns beside the curve
    problems: dict[str, str] = field(default_factory=dict)  # why a column is not numbers
    missing_words: dict[str, list[str]] = field(default_factory=dict)  # such as NA, in a column of text
    aliases: list[list[str]] = field(default_factory=list)  # other lists of ids, such as the files' names

    def add_columns(self, table: Table, columns: list[int], rows: np.ndarray | None = None) -> None:
        """Keep columns as floats or text. ``rows`` gives each curve's row in the table, or -1."""
        for column in columns:
            name = table.names[column]
            if name in self.others:
                raise CurvecastError(f"{table.source}: a column named {name!r} occurs twice. Rename one.")
            # Where most numbers have a letter, as in 1(a) and 1(b), it is no flag but a part of a label.
            if table.share(column, f"{NUMBER}(?-i:{FLAG})") > 0.5:
                self.problems[name] = (
                    f"{table.source}: {name!r} holds labels such as {table.cell(0, column)!r}. Type plain numbers."
                )
                self.others[name] = (
                    table.labels(column) if rows is None else table.labels(column).reindex(rows)
                )
                continue
            try:
                cells = pd.Series(table.numbers([column])[:, 0])
            except CurvecastError as error:
                self.problems[name] = str(error)
                if table.share(column) >= 0.2 or table.is_numeric(column):
                    table.notes.append(f"{name!r} kept as text")
                    warn(f"{error} Until then the column {name!r} is text.")
                cells = table.labels(column)
                # "none" and "missing" are fair names for a category.
                is_missing = cells.str.lower().isin(MISSING - {"none", "missing"})
                self.missing_words[name] = [word for word in cells[is_missing].unique() if word]
                cells = cells.mask(is_missing)
            self.others[name] = cells if rows is None else cells.reindex(rows)
