"""One series, or a panel of them, from a table."""

from .future import read_future
from .reading import read_series

__all__ = ["read_future", "read_series"]
