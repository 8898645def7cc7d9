"""What the binary formats share."""

import numpy as np

from curvecast.io.sources import check_limit


def numbers_at(raw: bytes, offset: int, dtype: str, count: int) -> np.ndarray:
    if offset + count * np.dtype(dtype).itemsize > len(raw):
        raise ValueError("it ends early")
    return np.frombuffer(raw, dtype, count, offset).astype(float)


def even_grid(first: float, last: float, count: int) -> np.ndarray:
    check_limit("it", "columns", count)
    if not np.isfinite(last - first) or (first == last and count > 1):
        raise ValueError(f"its axis runs from {first:g} to {last:g}")
    return np.linspace(first, last, count)


def text_of(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("latin-1").strip()
