"""Spectra from JCAMP-DX files."""

import re
from contextlib import redirect_stdout
from io import StringIO
from typing import NamedTuple

import numpy as np

from curvecast.errors import CurvecastError
from curvecast.io.sources import as_utf8, check_limit


class Spectrum(NamedTuple):
    id: str
    source: str
    grid: np.ndarray
    values: np.ndarray
    units: tuple[str, str] = ("", "")  # of the grid and of the values


def is_jcamp(raw: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*(\$\$.*\s+)*##\s*TITLE\s*=", raw[:2000], re.I) is not None


def read_jcamp(raw: bytes, source: str, file_id: str) -> list[Spectrum]:
    """A file's spectra. A single one is named after the file, and several after their titles."""
    import jcamp

    text = re.sub(r"\$\$.*", "", as_utf8(raw, source).decode())
    for count in re.findall(r"(?i)##NPOINTS\s*=\s*(\d+)", text):
        check_limit(source, "columns", int(count))
    # The library prints its failed integrity checks and carries on, and raises plain Exception.
    printed = StringIO()
    try:
        with redirect_stdout(printed):
            content = jcamp.read([line.strip() for line in text.splitlines()])
    except Exception as error:
        raise _unreadable(source, f"{type(error).__name__}: {error}") from None
    if failure := re.search("Y-Check failed|Mismatch of array lengths", printed.getvalue()):
        raise _unreadable(source, failure[0])
    blocks = [block for block in content.get("children", [content]) if len(block["y"])]
    if not blocks or len(blocks) != len(re.findall(r"(?i)##XY(?:DATA|POINTS)\s*=", text)):
        raise _unreadable(source, "each spectrum needs XYDATA or XYPOINTS, and several need a LINK block")
    spectra = []
    for block in blocks:
        if not len(block["x"]) == np.isfinite(block["y"]).sum() == block.get("npoints", len(block["x"])):
            raise _unreadable(source, "the number of values is not NPOINTS")
        units = str(block.get("xunits", "")).lower(), str(block.get("yunits", "")).lower()
        spectra.append(Spectrum(file_id, source, block["x"], block["y"], units))
    if len(spectra) > 1:
        # From the text, because the library turns a title such as 007 into a number.
        titles = re.findall(r"(?i)##TITLE\s*=(.*)", text)[1:]
        named = [
            title.strip()
            for title, block in zip(titles, content["children"], strict=False)
            if len(block["y"])
        ]
        return [spectrum._replace(id=title) for spectrum, title in zip(spectra, named, strict=True)]
    return spectra


def _unreadable(source: str, cause: str) -> CurvecastError:
    return CurvecastError(
        f"{source} cannot be read as JCAMP-DX ({cause}). Export it again, uncompressed (AFFN), or as CSV."
    )
