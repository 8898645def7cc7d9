"""The automatic model."""

from .method import AutoMethod

__all__ = ["AutoMethod"]
