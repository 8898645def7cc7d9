"""Read the future of covariates: a table with times and maybe ids, but no values."""

from pathlib import Path

import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.names import folded, quoted
from curvecast.io.series.roles import guess_id, named_columns, read_covariate, read_ids
from curvecast.io.series.time_columns import TimeOptions, find_time, read_time
from curvecast.io.tables.codes import Codes
from curvecast.io.tables.reading import TableOptions, read_table
from curvecast.io.tables.table import Table


def read_future(
    path: str | Path,
    *,
    time: str | None = None,
    id_column: str | None = None,
    day_first: bool | None = None,
    timezone: str | None = None,
    missing: Codes = None,
    decimal: str | None = None,
) -> pd.DataFrame:
    """The columns ds, unique_id if there are ids, and all others.

    `time` and `id_column` are the names in the data's file. Where this one lacks them, they are guessed.
    """
    table = read_table(path, TableOptions(decimal=decimal, missing=missing))
    ids = _if_present(table, id_column)
    times = _if_present(table, time) or find_time(table, ids)
    if not times:
        raise CurvecastError(
            f"{table.source} has no column of times among {quoted(table.names)}. Give each row its date."
        )
    stamps = read_time(table, times, TimeOptions(day_first, timezone))
    ids = ids or guess_id(table, times, stamps) or _telling_repeats_apart(table, times, stamps)
    frame = pd.DataFrame({"ds": stamps.array} | ({"unique_id": read_ids(table, ids).array} if ids else {}))
    for column in table.others(times + ids):
        frame[table.names[column]] = read_covariate(table, column)
    return frame


def _if_present(table: Table, names: str | None) -> list[int]:
    known = set(map(folded, table.names))
    if names is None or not (folded(names) in known or known.issuperset(map(folded, names.split(",")))):
        return []
    return named_columns(table, names)


def _telling_repeats_apart(table: Table, used: list[int], stamps: pd.Series) -> list[int]:
    """With one step ahead, each id has a single row, which is too few to guess from in a file of values."""
    if stamps.nunique() > 1 or len(table) == 1:
        return []
    return [at for at in table.others(used) if len(table.factorized(at)[1]) == len(table)][:1]
