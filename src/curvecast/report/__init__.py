"""Plots that take and return Matplotlib axes, and self-contained HTML pages of them."""

import lazy_loader

# The command line shares `tables` and `wording`, and must not wait for Matplotlib to load.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
