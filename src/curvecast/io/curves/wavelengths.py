"""Which labels are points of a curve, and at which wavelengths."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from curvecast.errors import CurvecastError
from curvecast.io.names import find_name, folded, option, quoted
from curvecast.io.tables.scales import is_counter

_LABEL = re.compile(
    r"(?P<prefix>[^\W\d_]\D*?)??[ .:(\[-]*?(?P<number>(?:^-)?\d+(?:[.,]\d+){0,2}(?:e[-+]?\d+)?)[ .(\[]*"
    r"(?P<unit>nm|[μu]m|cm ?\^?[-−.]?1|1/cm|/cm|[km]?hz|k?ev|ppm|m/z|m?s|min|°c?)?[)\]]?"
)
_GROUPING = re.compile(r"(?:(?<=^\d)|(?<=^\d\d))[ '’](?=\d{3}(?!\d))")  # 1 025
_USUAL_PREFIX = re.compile(
    r"x|w[ln]?|nm|wave.*|[nmf]?t?ir|vis|uv|raman|abs.*|refl.*|spec(tr.*)?|spc|band|ch(annel)?"
)


@dataclass
class Axis:
    """Labels of one form, such as ``nir_850``, ``nir_852``."""

    prefix: str
    unit: str
    positions: list[int]
    grid: np.ndarray

    @property
    def name(self) -> str:
        return " ".join(filter(None, [self.prefix, self.unit])) or "numbers"

    @property
    def is_counter(self) -> bool:
        return not self.unit and is_counter(np.sort(self.grid))

    @property
    def is_plainly_a_curve(self) -> bool:
        """Unlike ``M001``, ``M002`` or ``1``, ``2``, which may be samples."""
        if self.prefix:
            return bool(self.unit or _USUAL_PREFIX.fullmatch(self.prefix))
        return not self.is_counter


def without_strays(axis: Axis) -> Axis:
    """Less the one or two labels at an end that lie far from their neighbours, such as a 0 in the corner."""
    steps = np.abs(np.diff(axis.grid))
    if len(steps) < 20:
        return axis
    cuts = np.flatnonzero(steps > 10 * steps[2:-2].max()) + 1
    start, end = max(cuts[cuts <= 2], default=0), min(cuts[cuts > 2], default=None)
    return replace(axis, positions=axis.positions[start:end], grid=axis.grid[start:end])


def find_axes(labels: Sequence[str], decimal: str | None = None, fewest: int | None = None) -> list[Axis]:
    """Each form of label that occurs often enough for a curve, the longest first."""
    forms = defaultdict(list)
    for position, label in enumerate(labels):
        if found := _LABEL.fullmatch(_GROUPING.sub("", folded(label))):
            forms[found["prefix"] or "", found["unit"] or ""].append((position, found["number"]))
    axes = []
    for (prefix, unit), members in forms.items():
        # x1, x2, x3 are more likely separate predictors.
        if len(members) >= (fewest or (5 if prefix and not unit else 3)):
            grid = _as_grid([number for _, number in members], decimal)
            if grid is not None:
                axes.append(Axis(prefix, unit, [position for position, _ in members], grid))
    return sorted(axes, key=lambda axis: -len(axis.grid))


def _as_grid(numbers: list[str], decimal: str | None) -> np.ndarray | None:
    """Labels are many and close together, which settles what one cell such as 1,002 cannot."""
    readings = []
    for mark, other in (",.", ".,") if decimal == "," else (".,", ",."):
        form = rf"-?(\d+|[1-9]\d?[{other}]\d{{3}})([{mark}]\d+)?(e[-+]?\d+)?"
        if all(re.fullmatch(form, number) for number in numbers):
            readings.append(np.array([float(text.replace(other, "").replace(mark, ".")) for text in numbers]))
    if len(readings) == 2 and np.ptp(readings[0]) > 0 and not all(map(str.isdecimal, numbers)):
        largest_gaps = [np.diff(np.sort(grid)).max() / np.ptp(grid) for grid in readings]
        if largest_gaps[1] < largest_gaps[0] - 1e-9:  # 998, 1.000, 1.002
            return readings[1]
    return readings[0] if readings else None


def choose_axis(labels: Sequence[str], curve: str | None, source: str, decimal: str | None) -> Axis | None:
    if curve is not None and folded(curve) == "none":
        return None
    axes = find_axes(labels, decimal, fewest=None if curve is None else 2)
    if curve is not None:
        return axes[find_name([axis.name for axis in axes], curve, source, "curve")]
    # y1 to y6 beside a spectrum are responses, not a rival to it.
    rivals = [axis for axis in axes if not (axis.is_counter and len(axis.grid) <= 20)] or axes
    if len(rivals) > 1 or (rivals and len(rivals[0].grid) < len(axes[0].grid)):
        raise CurvecastError(
            f"{source} has several curves: {quoted(axis.name for axis in axes)}. "
            f"Choose one, as with {option('curve', axes[0].name)}."
        )
    return rivals[0] if rivals else None
