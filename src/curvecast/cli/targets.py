"""Whether the target of `fit` holds numbers or classes."""

import re

import pandas as pd

from ..errors import CurvecastError, warn
from ..io.curves import numeric_column
from ..io.names import quoted

# 12.5, 12,5 %, <0.1 and ca. 3 are measurements, however badly typed.
_MEASUREMENT = r"(?i)\s*(?:[<>≤≥~≈=(]+|ca\.?|approx\.?)?\s*[-+−]?[.,]?\d"
_UNDETERMINED = r"(?i)n\. ?d\.?|n/d|not determined"
_MOST_CLASSES_A_ROW = 0.5


def read_target(
    samples: pd.DataFrame, names: list[str], classify: bool
) -> tuple[pd.Series | pd.DataFrame, bool]:
    """y, and whether it holds classes: it does if it is all words, or if the user says so."""
    worded = [name for name in names if classify or _is_words(samples[name])]
    if not worded:
        y = pd.concat([_numbers(samples, name) for name in names], axis=1)
        return y.iloc[:, 0] if len(names) == 1 else y, False
    if len(names) > 1:
        raise CurvecastError(
            f"{quoted(worded)} holds classes, which need a model of their own: give one --target."
        )
    labels, unread = class_column(samples, names[0]), _unread_words(samples, names[0])
    if unread and labels.nunique() == 1:
        raise CurvecastError(
            f"Column {names[0]!r} has only one class beside {quoted(unread)}, which stands for a missing value: "
            "if that is a class, give it another name; if not, empty those cells."
        )
    if labels.nunique() > max(2, _MOST_CLASSES_A_ROW * labels.count()):
        raise CurvecastError(
            f"Column {names[0]!r} has {labels.nunique():,} different values in {labels.count():,} rows, too many "
            "for classes: choose a column of numbers, or one whose words repeat."
        )
    if labels.dtype.kind == "f" and (labels.dropna() % 1 == 0).all():
        labels = labels.map("{:.0f}".format, na_action="ignore")  # a gap in the column has made 2.0 of 2
    return labels, True


def class_column(samples: pd.DataFrame, name: str) -> pd.Series:
    """With a warning if words were read as missing, since NA may also be North America."""
    unread = _unread_words(samples, name)
    if unread:
        warn(
            f"In column {name!r}, read {quoted(unread)} as missing. If that is a class, give it another name."
        )
    return samples[name].mask(samples[name].isin(unread))


def _unread_words(samples: pd.DataFrame, name: str) -> list[str]:
    undetermined = [
        word for word in samples[name].dropna().unique() if re.fullmatch(_UNDETERMINED, str(word))
    ]
    return [*samples.attrs.get("missing_words", {}).get(name, []), *undetermined]


def _is_words(cells: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(cells):
        return pd.api.types.is_bool_dtype(cells)
    return not cells.dropna().astype("str").str.match(_MEASUREMENT).any()


def _numbers(samples: pd.DataFrame, name: str) -> pd.Series:
    try:
        return numeric_column(samples, name)
    except CurvecastError as error:
        if samples[name].nunique() > _MOST_CLASSES_A_ROW * samples[name].count():
            raise
        raise CurvecastError(f"{error} If these are classes, give --classify.") from None
