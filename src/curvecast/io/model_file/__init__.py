"""Model files: a ZIP archive of one JSON manifest and NumPy arrays. Loading one runs none of its content."""

from .archive import FORMAT_VERSION, is_model_file, load, save

__all__ = ["FORMAT_VERSION", "is_model_file", "load", "save"]
