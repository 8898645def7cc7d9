"""A Parquet file to a table, whose numbers and times keep their types."""

from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa

from curvecast._dates import as_clock
from curvecast.errors import CurvecastError
from curvecast.io.names import quoted
from curvecast.io.sources import check_limit
from curvecast.io.tables.table import Table


def is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1")


def parquet_table(raw: bytes, source: str) -> Table:
    from pyarrow import parquet

    try:
        size = parquet.read_metadata(pa.BufferReader(raw))
        check_limit(source, "rows", size.num_rows)
        check_limit(source, "columns", size.num_columns)
        stored = sum(size.row_group(at).total_byte_size for at in range(size.num_row_groups))
        check_limit(source, "bytes", max(stored, 8 * size.num_rows * size.num_columns))
        frame = pd.read_parquet(BytesIO(raw))  # pandas restores its periods and its index
    except (pa.ArrowException, OSError) as error:
        raise CurvecastError(
            f"{source} cannot be read as a Parquet table ({error}). Write it again."
        ) from None
    index, named = frame.index, list(frame.items())
    if index.name is not None or not index.equals(pd.RangeIndex(len(frame))):
        named[:0] = [(name, index.get_level_values(at).to_series()) for at, name in enumerate(index.names)]
    header = ["" if name is None else str(name).strip() for name, _ in named]
    columns = [_plain(cells) for _, cells in named]
    kept = [at for at, column in enumerate(columns) if column is not None]
    if not len(frame) or not kept:
        raise CurvecastError(f"{source} has no rows of data. Export it again, with one value a cell.")
    rows, numbers = np.arange(1, len(frame) + 1), [at + 1 for at in kept]
    table = Table(
        source, [header[at] for at in kept], [columns[at] for at in kept], rows, numbers, decimal="."
    )
    if nested := [name for name, column in zip(header, columns, strict=True) if column is None]:
        table.notes.append(f"left out {quoted(nested)} for not holding one value a cell")
    return table


def _plain(cells: pd.Series) -> pa.ChunkedArray | None:
    """Numbers, timestamps or text; None for lists and the like."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    elif cells.dtype.kind == "m":  # a time of day
        cells = cells.map(lambda length: as_clock(length.to_pytimedelta()), na_action="ignore")
    column = pa.table([pa.array(cells)], ["cells"])["cells"]
    if any(
        is_kind(column.type) for is_kind in (pa.types.is_integer, pa.types.is_floating, pa.types.is_timestamp)
    ):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return None
