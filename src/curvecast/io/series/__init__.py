"""One series, or a panel of them, from a table."""

from .reading import read_series

__all__ = ["read_series"]
