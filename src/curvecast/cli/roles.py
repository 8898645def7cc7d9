"""The options of `fit` that give a role to columns beside the curve."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

from ..errors import CurvecastError
from .option_groups import given
from .options import flag, option

_rows = partial(option, panel="Rows")
_mixed = partial(option, panel="Predictors beside the curve (none is used unless named)")


@dataclass
class Roles:
    group: Annotated[str | None, _rows("COLUMN", "Hold rows with one value here out together.")] = None
    weight: Annotated[str | None, _rows("COLUMN", "Sample weights; 0 leaves a row out.")] = None
    censored: Annotated[str | None, _rows("COLUMN", "1 or true where the target is a lower bound.")] = None
    predictor: Annotated[list[str] | None, _mixed("COLUMNS", "Columns of numbers or of text.")] = None
    category: Annotated[list[str] | None, _mixed("COLUMNS", "Columns whose numbers are categories.")] = None
    predictor_semimetric: Annotated[str | None, _mixed("SPEC", "Their semi-metric; gower by default.")] = None
    predictor_weight: Annotated[float | None, _mixed("NUMBER", "Their weight; the curve has 1.")] = None
    second_curve: Annotated[str | None, _mixed("PREFIX", "Another curve, beside that of --curve.")] = None
    second_semimetric: Annotated[str | None, _mixed("SPEC", "Its semi-metric; l2 by default.")] = None
    second_weight: Annotated[float | None, _mixed("NUMBER", "Its weight; the first curve has 1.")] = None

    @property
    def mixing(self) -> list[str]:
        """The given options that add predictors."""
        return [name for name in given(self) if name not in ("group", "weight", "censored")]

    def check(self) -> None:
        for name in self.mixing:
            if name.startswith("predictor_") and not (self.predictor or self.category):
                raise CurvecastError(f"{flag(name)} has no effect without --predictor or --category.")
            if name.startswith("second_") and self.second_curve is None:
                raise CurvecastError(f"{flag(name)} has no effect without --second-curve.")
