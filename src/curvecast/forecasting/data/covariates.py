"""Columns that may be known in advance, such as a temperature forecast or a day's type, as numbers."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError, listing

from .tables import KEY_COLUMNS, LongTable

MOST_CATEGORIES = 32
_TRUTHS = {"true": 1.0, "false": 0.0}


def folded(text: object) -> str:
    """A name or a day type without the differences that nobody means."""
    return " ".join(str(text).replace("_", " ").casefold().split())


def match_name(name: str, known: Iterable[str]) -> str | None:
    """The known name that is meant, whatever its case."""
    alike = [one for one in known if folded(one) == folded(name)]
    return name if name in alike else alike[0] if len(alike) == 1 else None


def other_columns(table: LongTable) -> list[str]:
    return [name for name in table.frame.columns if name not in KEY_COLUMNS and isinstance(name, str)]


def read_covariates(
    table: LongTable, named: Sequence[str] | None
) -> tuple[dict[str, np.ndarray], dict[str, list[str]], dict[str, str]]:
    """The columns named, or else all that could serve; the categories of text; and why others cannot serve."""
    others = other_columns(table)
    if absent := [name for name in named or () if match_name(name, others) is None]:
        raise CurvecastError(
            f"The covariates {listing(map(repr, absent))} are not among the data's other columns "
            f"({listing(others) or 'there are none'}). Add them, or change `covariates`."
        )
    meant = others if named is None else [match_name(name, others) for name in named]
    encoded, categories, unusable = {}, {}, {}
    for name in (name for name in others if name in meant):
        try:
            if _holds_numbers(table.frame[name]):
                encoded[name] = as_numbers(table, name)
            else:
                encoded[name], categories[name] = as_categories(table, name, known=[])
        except CurvecastError as error:
            if named is not None:
                raise
            unusable[name] = str(error).rstrip(".")
    return encoded, categories, unusable


def _holds_numbers(column: pd.Series) -> bool:
    """Mostly so: one "n/a" among temperatures is a fault to name, and does not make them day types."""
    if column.dtype.kind != "O":
        return True
    sample = column.dropna().iloc[:: max(len(column) // 1000, 1)].astype(str)
    is_number = pd.to_numeric(sample, errors="coerce").notna() | sample.map(folded).isin(_TRUTHS)
    # Day types may be written 0, a, b.
    return bool(is_number.all() or (is_number.mean() > 0.5 and sample[is_number].nunique() > 3))


def as_numbers(table: LongTable, name: str, is_flag: bool | None = None) -> np.ndarray:
    """One column. A flag that is only ever ticked, never 0, is off where it is blank.

    `is_flag` is what the past has shown, if this column is its future.
    """
    column = table.frame[name]
    if column.dtype.kind == "O":
        truths = column.astype(str).str.strip().str.lower().map(_TRUTHS)
        column = column.astype(object).mask(truths.notna(), truths)
        table = LongTable(column.to_frame(), table.stamps, table.stamp_format)
    numbers = table.numbers(name)
    known = np.isfinite(numbers)
    is_ticked = (numbers[known] == 1).all() and (known.any() if is_flag is None else is_flag)
    return np.where(known, numbers, 0.0 if is_ticked else np.nan)[:, None]


def as_categories(table: LongTable, name: str, known: list[str]) -> tuple[np.ndarray, list[str]]:
    """A column of 0 and 1 for each category, the `known` ones first; and the categories as first spelt."""
    column = table.frame[name]
    spelled = column.astype(str)
    if column.dtype.kind == "f":  # one blank turns the day type 0 into 0.0
        spelled = spelled.str.removesuffix(".0")
    codes, texts = pd.factorize(spelled.where(column.notna()))
    categories = list(known)
    places = {folded(category): place for place, category in enumerate(known)} | {"": -1}
    for text in texts:
        if places.setdefault(folded(text), len(categories)) == len(categories):
            categories.append(text.strip())
        if len(categories) > len(known) + MOST_CATEGORIES:
            raise CurvecastError(
                f"Column {name!r} is text with {len(texts):,} different values; at most {MOST_CATEGORIES} can "
                "be day types. Convert it to numbers, or merge its values."
            )
    place_of_code = np.array([places[folded(text)] for text in texts] + [-1])  # a blank has the code -1
    return (place_of_code[codes, None] == np.arange(len(categories))).astype(float), categories


def means_by_step(rows: np.ndarray, steps: np.ndarray, length: int) -> np.ndarray:
    """The mean of the rows at each step, or NaN where there is none."""
    means = np.empty((length, rows.shape[1]))
    for index, column in enumerate(rows.T):
        seen = ~np.isnan(column) & (steps >= 0) & (steps < length)
        counts = np.bincount(steps[seen], minlength=length)
        means[:, index] = np.bincount(steps[seen], column[seen], length) / np.where(counts, counts, np.nan)
    return means


def padded(rows: np.ndarray, length: int) -> np.ndarray:
    """A copy of exactly so many rows, with NaN in the new ones."""
    return np.vstack([rows[:length], np.full((max(length - len(rows), 0), rows.shape[1]), np.nan)])
