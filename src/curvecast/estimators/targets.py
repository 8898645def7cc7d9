"""From the user's y to columns of numbers, and back."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from .._state import record
from ..errors import CurvecastError, listing, warn
from .arguments import as_cells, as_responses
from .inputs import Rows

_LONGEST_CODE = 2


@record
class Numbers:
    """Measured responses. `is_flat` says that y was one-dimensional."""

    names: list[str]
    is_flat: bool

    @classmethod
    def read(cls, y: Any, rows: Rows) -> tuple["Numbers", np.ndarray]:
        responses = as_responses(y, rows)
        columns = responses.reshape(len(responses), -1)
        return cls(_names(y, columns.shape[1]), responses.ndim == 1), columns

    def shaped(self, by_response: np.ndarray) -> np.ndarray:
        """An array with the responses on axis 1, without that axis if y had none."""
        return by_response[:, 0] if self.is_flat else by_response


@record
class Classes:
    """One column of labels, as an indicator for each class."""

    name: str
    labels: np.ndarray

    @classmethod
    def read(cls, y: Any, rows: Rows) -> tuple["Classes", np.ndarray]:
        given = as_cells("y", y, rows, most_axes=2)
        if given.ndim == 2 and given.shape[1] > 1:
            raise CurvecastError(
                f"y should be a 1d array, but has {given.shape[1]} columns: fit each on its own."
            )
        cells = pd.Series(column_or_1d(given, warn=True)).dropna().infer_objects()
        if cells.dtype.kind == "f" and ((cells % 1 != 0).any() or cells.empty):
            raise CurvecastError(
                "Unknown label type: y holds continuous values, infinity or only NaN, which are no classes. Use a "
                "regressor, or give words or whole numbers."
            )
        if cells.dtype.kind not in "fiub":
            cells = _spelled_alike(cells).dropna()
        if cells.empty:
            raise CurvecastError("No row has a class: give each curve's class in y.")
        codes, labels = pd.factorize(cells, sort=True)
        indicators = np.full((len(given), len(labels)), np.nan)
        indicators[cells.index] = codes[:, None] == np.arange(len(labels))
        return cls(_names(y, 1)[0], labels.to_numpy()), indicators

    @property
    def names(self) -> list[str]:
        return [str(label) for label in self.labels]

    is_flat = False

    def shaped(self, by_class: np.ndarray) -> np.ndarray:
        return by_class


def _spelled_alike(cells: pd.Series) -> pd.Series:
    """Labels that differ only in case or spaces, as typed ones do, take their commonest spelling."""
    words = cells.astype(object).map(str, na_action="ignore").astype(object)
    keys = words.map(lambda word: " ".join(word.casefold().split()) or None, na_action="ignore")
    # Codes such as AA, Aa and aa do differ by case alone.
    if keys.dropna().map(len).max() <= _LONGEST_CODE:
        keys = words.map(lambda word: word.strip() or None, na_action="ignore")
    usual = keys.map(words.groupby(keys).agg(lambda spellings: spellings.mode().iloc[0])).astype(object)
    respelled = usual.notna() & (usual != words)
    if respelled.any():
        pairs = dict.fromkeys(
            f"{old!r} as {new!r}" for old, new in zip(words[respelled], usual[respelled], strict=True)
        )
        warn(f"Read the class {listing(pairs)}.")
    return usual


def _names(y: Any, n_responses: int) -> list[str]:
    given = getattr(y, "columns", [getattr(y, "name", None)] * n_responses)
    stand_ins = ["y"] if n_responses == 1 else [f"y{column}" for column in range(n_responses)]
    return [
        name if isinstance(name, str) and name else other
        for name, other in zip(given, stand_ins, strict=True)
    ]
