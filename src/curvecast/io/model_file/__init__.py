"""Model files: a ZIP archive of one JSON manifest and NumPy arrays. Loading one runs none of its content."""

from .archive import FORMAT_VERSION, load, save

__all__ = ["FORMAT_VERSION", "load", "save"]
