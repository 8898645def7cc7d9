"""From the user's y to columns of numbers, and back."""

from typing import Any

import numpy as np

from .._state import record
from .arguments import as_responses
from .inputs import Rows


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


def _names(y: Any, n_responses: int) -> list[str]:
    given = getattr(y, "columns", [getattr(y, "name", None)] * n_responses)
    stand_ins = ["y"] if n_responses == 1 else [f"y{column}" for column in range(n_responses)]
    return [
        name if isinstance(name, str) and name else other
        for name, other in zip(given, stand_ins, strict=True)
    ]
