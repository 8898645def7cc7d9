"""Curves from a table with one sample a row, and the wavelengths in its header."""

import numpy as np
import pandas as pd

from curvecast.errors import CurvecastError
from curvecast.io.curves.grids import ascending, refuse_repeats
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.wavelengths import Axis, choose_axis, without_strays
from curvecast.io.names import ID_NAME, is_named, option, quoted
from curvecast.io.tables.scales import is_counter
from curvecast.io.tables.table import Table


def from_rows(table: Table, id_column: str | None, curve: str | None) -> Curves:
    chosen = None if id_column is None else table.find(id_column)
    if any(table.header):
        labels = ["" if at == chosen else name for at, name in enumerate(table.header)]
        axis = choose_axis(labels, curve, table.source, table.decimal)
        if axis and curve is None and not (axis.prefix or axis.unit):
            numbered, axis = set(axis.positions), without_strays(axis)
            if strays := [table.names[at] for at in sorted(numbered - set(axis.positions))]:
                table.caution(
                    f"{quoted(strays)} lies far from the wavelengths beside it, so it is not part of the curve; "
                    f"{option('curve', 'numbers')} includes it"
                )
    else:
        axis = _numbered_axis(table, chosen)
    points = axis.positions if axis else []
    others = table.others(points)
    chosen = guess_id(table, others) if chosen is None else chosen
    corner = list(range(points[0])) if points and not any(table.header[: points[0]]) else []
    if len(corner) > 1 and id_column is None and all(map(table.is_numeric, corner)):  # a map's coordinates
        ids = pd.Index(table.joined_labels(corner), name="position")
    elif chosen is None:
        ids = pd.RangeIndex(1, len(table) + 1, name="row")
    else:
        ids = pd.Index(table.text(chosen), dtype="str", name=table.header[chosen] or "id")
        others.remove(chosen)
    if axis is None:
        curves = Curves(ids, np.empty(0), np.empty((len(table), 0)), "one a row")
    else:
        if inside := [table.names[at] for at in others if points[0] < at < points[-1]]:
            table.caution(f"{quoted(inside)} stands among the curve's columns but is not part of the curve")
        refuse_repeats(axis.grid, table.source)  # side by side, as a slip leaves them
        grid, values = ascending(axis.grid, table.numbers(points), table.source, table.notes)
        curves = Curves(ids, grid, values, "one a row", axis.unit)
        if axis.prefix:
            table.notes.append(f"curve from {table.names[points[0]]!r} to {table.names[points[-1]]!r}")
    curves.add_columns(table, others)
    return curves


def _numbered_axis(table: Table, id_column: int | None) -> Axis:
    points = [at for at in table.others([id_column]) if table.is_numeric(at)]
    if len(points) > 1 and len(table) > 2 and is_counter(table.numbers(points[:1])[:, 0]):
        del points[0]
    if not points:
        raise CurvecastError(f"{table.source} has no numbers. Check {option('separator')}.")
    table.caution("without a header, every column of numbers was taken as a point of the curve")
    return Axis("", "", points, np.arange(1.0, len(points) + 1))


def guess_id(table: Table, columns: list[int]) -> int | None:
    """A column named like an id, else one of distinct texts, else an unnamed first column."""
    filled = [at for at in columns[:50] + columns[50:][-50:] if table.share(at, "(?s).*")]
    named = [at for at in filled if is_named(table.header[at], ID_NAME)]
    distinct = [at for at in filled if len(table.factorized(at)[1]) == len(table)]
    texts = [at for at in distinct if table.share(at) < 0.2 and not table.is_numeric(at)]
    corner = [at for at in filled if at == 0 and not table.header[0]]
    # A lone text far to the right is a remark or a category rather than an id.
    texts = [at for at in texts if at <= 1 or len(table) > 10]
    return next(iter([at for at in named if at in distinct] + named + texts + corner), None)
