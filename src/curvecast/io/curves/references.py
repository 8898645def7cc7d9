"""Join a table of reference values to curves by id."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.samples import Curves
from curvecast.io.names import ID_NAME, counted, folded, option, quoted
from curvecast.io.tables.table import Table

_FILE_ENDING = r"\.(csv|tsv|txt|dat|dpt|prn|asc|xy|j?dx|jcm|jcamp|sp[ac]?|asd|sed|sig)(\.gz)?$"


def join_references(curves: Curves, table: Table, id_column: str | None) -> None:
    """Add the table's columns. Every curve is kept; those without a reference get missing values."""
    if isinstance(curves.ids, pd.RangeIndex):
        raise CurvecastError(
            f"The curves have no ids by which to join {table.source}. "
            f"Name their column with {option('id_column')}."
        )
    if id_column is not None:
        candidates = [table.find(id_column)]
    else:
        # Measurements can match ids such as 1, 2, 3 by chance, so only these columns are tried.
        candidates = table.named(f"{ID_NAME}|{re.escape(folded(str(curves.ids.name)))}")
        candidates += [at for at in table.others(candidates) if not table.is_numeric(at)]
        candidates = candidates or [0]
    pairings = [(at, ids) for ids in (curves.ids, *curves.aliases) for at in candidates]
    column, ids = max(pairings, key=lambda pair: pd.Index.isin(*_keys(pair[1], table.text(pair[0]))).sum())
    typed = table.text(column)
    wanted, offered = _keys(ids, typed)
    table.refuse(typed == "", column, "an id")
    table.refuse(offered.duplicated(), column, "a new id", "Keep one row for each sample")
    rows = offered.get_indexer(wanted)
    if (rows < 0).all():
        raise CurvecastError(
            f"No id in column {table.names[column]!r} of {table.source} ({quoted(typed[:3])}) "
            f"is that of a curve ({quoted(curves.ids[:3])}). "
            f"Spell them alike, or name the column with {option('id_column')}."
        )
    table.notes.insert(0, f"references joined by {table.names[column]!r}")
    if len(alone := curves.ids[rows < 0]):
        table.caution(f"no reference for {counted(len(alone), 'curve')}: {quoted(alone)}")
    if len(spare := typed[~offered.isin(wanted)]):
        table.caution(f"no curve for {counted(len(spare), 'reference')}: {quoted(spare)}")
    curves.add_columns(table, table.others([column]), rows)


def _keys(ids: Sequence[str], typed: np.ndarray) -> tuple[pd.Index, pd.Index]:
    """Both lists of ids without case or a file's ending, unless that would make two ids one."""
    exact = pd.Index(ids, dtype="str"), pd.Index(typed, dtype="str")
    wanted, offered = (side.map(_loosely) for side in exact)
    return (
        (wanted, offered)
        if (wanted.nunique(), offered.nunique()) == tuple(map(pd.Index.nunique, exact))
        else exact
    )


def _loosely(name: str) -> str:
    return re.sub(_FILE_ENDING, "", folded(name))
