"""Which columns of a table hold the ids, the values and the covariates of its series."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.names import folded, is_named, option, quoted
from curvecast.io.series.time_columns import PARTS, is_decimal_year
from curvecast.io.tables.numerals import MISSING, TRUTHS
from curvecast.io.tables.scales import is_counter
from curvecast.io.tables.table import Table

Names = str | Sequence[str] | None

_ID_NAME = r"(.* )?id|series( name)?"
# What agencies call the measurement, beside its spread, its trend or its forecast.
_EVIDENT_VALUE = r"((daily|weekly|monthly|annual) )?(mean|average)|actual( .*)?|obs value"


def named_columns(table: Table, names: Names) -> list[int]:
    if isinstance(names, str):
        names = [names] if folded(names) in map(folded, table.names) else names.split(",")
    return [table.find(name) for name in names or ()]


def listed(table: Table, columns: list[int]) -> str:
    return quoted(table.names[column] for column in columns)


def guess_id(table: Table, used: list[int], stamps: pd.Series | None) -> list[int]:
    """A column named as an id, or the text that accounts for times that repeat."""
    free = table.others(used)
    if exact := [at for at in table.named("unique id") if at in free]:
        return exact[:1]
    named = [at for at in table.named(_ID_NAME) if at in free]
    repeats = 0 if stamps is None else int(stamps.duplicated().sum())
    # A few repeats come from daylight saving or a pasted row, not from a panel.
    if repeats > len(table) / 20:
        texts = [at for at in free if at not in named and not table.is_numeric(at)]
        for columns in [[at] for at in named + texts] + [named + texts]:
            keys = pd.DataFrame({at: table.factorized(at)[0] for at in columns})
            has_groups = columns and 2 * len(keys.drop_duplicates()) <= len(table)
            if has_groups and keys.assign(ds=stamps).duplicated().sum() < repeats / 10:
                return columns
        if free and repeats > 4:
            table.caution(f"{repeats:,} times repeat; for a panel, give {option('id_column')}")
    return [at for at in named if 1 < len(table.factorized(at)[1]) <= len(table) / 2][:1]


def guess_values(table: Table, used: list[int], layout: str | None, has_time: bool) -> list[int]:
    free = table.others(used)
    numeric = [at for at in free if table.is_numeric(at)]
    if len(numeric) > 1:
        beside = "|".join([_ID_NAME, *(name for part, name in PARTS.items() if part != "minute")])
        numeric = [
            at for at in numeric if not is_named(table.header[at], beside) and not _is_label(table, at)
        ]
    if layout != "wide":
        # A column named y is the value even if it is empty or spoilt; its neighbour must not stand in.
        numeric = [at for at in table.named("y") or table.named("value") if at in free] or numeric
        if len(evident := [at for at in table.named(_EVIDENT_VALUE) if at in numeric]) == 1:
            # Spreads and counts follow an agency's mean; what stands before one may be the value that it smooths.
            if others := [at for at in numeric if at < evident[0]]:
                taken = table.names[evident[0]]
                table.caution(
                    f"took {taken!r} as the value, and not {listed(table, others)}; {option('value')} chooses"
                )
            numeric = evident
    if not numeric and len(free) == 1:
        return free
    if not numeric:
        raise CurvecastError(
            f"{table.source} has no column of numbers to forecast among {quoted(table.names)}. "
            f"Name it with {option('value')}, or check {option('separator')}."
        )
    if len(numeric) > 1 and layout != "wide":
        raise CurvecastError(
            f"{table.source} has several columns of numbers: {listed(table, numeric)}. Choose one, as with "
            f"{option('value', table.names[numeric[0]])}, "
            f"or give {option('layout', 'wide')} if each is a series."
        )
    texts = [at for at in free if at not in numeric and not table.is_numeric(at)]
    if not has_time and (dated := [at for at in texts if table.share(at, r".*\d.*") >= 0.5]):
        table.caution(f"{listed(table, dated)} was not read as time, so the rows are taken as evenly spaced")
    return numeric


def _is_label(table: Table, column: int) -> bool:
    """Whether a column of numbers counts the rows, repeats the time, or is a serial number such as a meter's."""
    if is_decimal_year(table, column) and column <= 4:
        return True
    if table.share(column, r"\d{6,}") == 1 and len(table.factorized(column)[1]) == 1 < len(table):
        return True
    is_whole = column == 0 and len(table) > 2 and table.share(column, r"\d+") == 1
    return is_whole and is_counter(table.numbers([column])[:, 0])


def read_ids(table: Table, columns: list[int]) -> pd.Series:
    ids = table.joined_labels(columns)
    for column in columns:
        is_empty = ids == "" if len(columns) == 1 else table.text(column) == ""
        table.refuse(is_empty, column, "the id of a series", "Fill it in on every row")
    return ids


def read_covariate(table: Table, column: int) -> np.ndarray:
    if table.share(column, "|".join(TRUTHS)) == 1:
        texts = pd.Series(table.text(column)).str.lower()
        table.refuse(~texts.isin([*TRUTHS, *MISSING]).to_numpy(), column, "true or false")
        return texts.map(TRUTHS).to_numpy(float)
    if table.share(column, "(?s).*") and not table.is_numeric(column):
        texts = pd.Series(table.text(column))
        return texts.mask(texts.str.lower().isin(MISSING)).to_numpy(object)
    return table.numbers([column])[:, 0]
