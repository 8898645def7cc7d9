"""Curves, such as spectra, from a table, an instrument's file or a folder."""

from .reading import curve_columns, find_column, numeric_column, read_curves

__all__ = ["curve_columns", "find_column", "numeric_column", "read_curves"]
