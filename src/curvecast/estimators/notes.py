"""What a user must hear about a fit."""

import numpy as np

from ..errors import listing
from .fitted import FittedModel
from .targets import Classes


def gross_error_notes(fitted: FittedModel) -> list[str]:
    notes = []
    for part in fitted.parts:
        for response, is_gross in zip(part.columns, part.gross_errors().T, strict=True):
            name = fitted.target.names[response]
            if len(part.set_aside):
                notes.append(
                    f"Set aside {_values(fitted, part.set_aside, response)} as gross errors for {name}: the "
                    "reference value or the curve is far from what the other rows allow. Check both."
                )
            elif is_gross.any():
                notes.append(
                    f"The fit misses {name} by far in {_values(fitted, part.training.positions[is_gross], response)}, "
                    "which may steer it: check the reference values and the curves, and set wrong values to NaN."
                )
    return notes


def constant_notes(fitted: FittedModel) -> list[str]:
    target = fitted.target
    names = [name for name, part, _ in fitted.by_response() if part.fit.is_constant]
    if not names:
        return []
    predicted = target.name if isinstance(target, Classes) else listing(names)
    return [
        f"The model found nothing in the curves that predicts {predicted}, and gives every sample the same answer."
    ]


def _values(fitted: FittedModel, positions: np.ndarray, response: int) -> str:
    if fitted.samples.originals is not None:
        positions = np.unique(fitted.samples.originals[positions])
    values = listing(f"{value:g}" for value in fitted.samples.responses[positions, response])
    return f"{fitted.samples.label(positions)} (measured {values})"
