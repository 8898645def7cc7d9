"""Tell whether a table's curves run along its rows, down its columns, or in long form."""

import numpy as np

from curvecast.errors import CurvecastError
from curvecast.io.curves.columns import scale_in
from curvecast.io.curves.long import is_long
from curvecast.io.curves.wavelengths import find_axes
from curvecast.io.names import AXIS_NAME, ID_NAME, folded, is_named, option
from curvecast.io.tables.scales import is_axis, is_counter, is_smooth_scale
from curvecast.io.tables.table import Table

_MANY_POINTS = 100


def guess_layout(table: Table, id_column: str | None, curve: str | None) -> str:
    if len(table.columns) > 2 and is_long(table):
        return "long"
    if id_column is not None or folded(curve or "") == "none":
        return "rows"
    across = find_axes(table.header)
    plainly_across = any(axis.is_plainly_a_curve for axis in across)
    # "wavelength" may also sit in the corner as the caption of the header, above the ids.
    if (scales := table.named(AXIS_NAME)) and (not plainly_across or _axis_down(table, scales[0])):
        return "columns"
    # No one names so many samples by numbers with decimals.
    is_fine = any(len(axis.grid) >= _MANY_POINTS and (axis.grid % 1).any() for axis in across)
    if plainly_across and (table.header[0] or across[0].prefix or across[0].unit or is_fine):
        return "rows"
    are_numbers = all(map(table.is_numeric, table.others([0])[:20]))
    is_id = is_named(table.header[0], ID_NAME)
    if are_numbers and not is_id and not across and _is_scale_beside_values(table):
        return "columns"
    down = are_numbers and _axis_down(table, 0)
    if down and not plainly_across and is_named(table.header[0], "|x"):
        return "columns"
    if any(table.header) and (not down or (not across and is_id)):
        return "rows"
    raise CurvecastError(
        f"{table.source} does not show which way its curves run. Give {option('layout', 'rows')} "
        f"if each row is a sample, or {option('layout', 'columns')} if each column is."
    )


def _axis_down(table: Table, column: int) -> bool:
    labels = [table.cell(row, column) for row in range(min(len(table), 200))]
    axes = [axis for axis in find_axes(labels, table.decimal) if axis.is_plainly_a_curve]
    return any(is_axis(axis.grid) and 2 * len(axis.grid) > len(labels) for axis in axes)


def _is_scale_beside_values(table: Table) -> bool:
    """Whether the first column is an instrument's scale, though it has no name that says so."""
    if len(table.columns) < 2 or (scale := scale_in(table, 0)) is None or len(scale) < 3:
        return False
    if len(table.columns) > 2:  # a counter beside several columns numbers the samples
        return is_named(table.header[0], "|x") and is_smooth_scale(scale) and not is_counter(scale)
    steps = np.diff(scale)
    is_monotone = bool((steps >= 0).all() or (steps <= 0).all())
    # Under names of their own, the two may be a predictor, in order, and a response.
    return is_smooth_scale(scale) or (is_monotone and not any(table.header) and bool(steps.any()))
