"""Bytes from a file or standard input, and the limits on their size."""

import gzip
import re
import sys
import zlib
from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path

from charset_normalizer import from_bytes

from curvecast.errors import CurvecastError

LIMITS = {
    "bytes": 2_000_000_000,
    "rows": 50_000_000,
    "columns": 200_000,
    "cells": 500_000_000,
    "spreadsheet cells": 100_000_000,
}


def check_limit(source: str, what: str, count: int) -> None:
    if count > LIMITS[what]:
        raise CurvecastError(
            f"{source} holds more than the limit of {LIMITS[what]:,} {what}. Split it into smaller files."
        )


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_bytes(path: str | Path) -> bytes:
    """The content of a file, unpacked if it is gzip. ``-`` is standard input."""
    source, most = source_name(path), LIMITS["bytes"] + 1
    try:
        if str(path) == "-":
            raw = sys.stdin.buffer.read(most)
        else:
            file = Path(path).expanduser()
            check_limit(source, "bytes", file.stat().st_size)
            with file.open("rb") as stream:
                raw = stream.read(-1 if file.is_file() else most)
        if raw.startswith(b"\x1f\x8b"):
            raw = gzip.GzipFile(fileobj=BytesIO(raw)).read(most)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CurvecastError(f"{source} is a damaged gzip file ({error}). Copy or export it again.") from None
    except OSError as error:
        raise CurvecastError(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    check_limit(source, "bytes", len(raw))
    if not raw:
        raise CurvecastError(f"{source} is empty. Export it again.")
    return raw


def as_utf8(raw: bytes, source: str) -> bytes:
    matches = from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, enable_fallback=False
    )
    # In a short file the library may rank "â‚¬" above "€".
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None or _is_binary(str(match)):
        raise CurvecastError(
            f"{source} is not text in UTF-8, UTF-16 or Windows-1252, nor of another format that curvecast reads. "
            "Export it as CSV (UTF-8)."
        )
    text = raw.removeprefix(BOM_UTF8) if match.encoding == "utf_8" else str(match).encode()
    return text.removesuffix(b"\x1a")  # the end-of-file mark of DOS


def _is_binary(text: str) -> bool:
    start = text[:65536]
    return 50 * len(re.findall("[\0-\b]", start)) > len(start)
