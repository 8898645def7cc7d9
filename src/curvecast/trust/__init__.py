"""How far to trust a fit: its error, intervals, unusual curves and suspect rows."""

from .assessed import AssessedFit
from .scores import error_summary

__all__ = ["AssessedFit", "error_summary"]
