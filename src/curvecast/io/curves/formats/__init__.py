"""Instruments' file formats, one a module."""
