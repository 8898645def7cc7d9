"""Curves from a folder of files."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from curvecast.errors import CurvecastError, warn
from curvecast.io.curves.files import CurveOptions, file_id, read_file, with_ids
from curvecast.io.curves.formats import format_of
from curvecast.io.curves.samples import Curves
from curvecast.io.curves.spectrum import Spectrum
from curvecast.io.curves.stacking import differing, signal_of, stacked
from curvecast.io.names import counted, option, quoted
from curvecast.io.sources import LIMITS, read_bytes
from curvecast.io.tables.workbooks import is_workbook


def from_folder(
    folder: Path, references: str | Path | None, options: CurveOptions, notes: list[str]
) -> Curves:
    files: dict[Path, list[Spectrum]] = {}
    left_out: dict[Path, str] = {}  # with the reason
    for entry in _entries(folder, references):
        if not entry.is_file() or not 0 < entry.stat().st_size <= LIMITS["bytes"]:
            left_out[entry] = f"{entry} is empty, too large, or not a file."
            continue
        raw = read_bytes(entry)
        try:
            content = read_file(raw, str(entry), options)
        except CurvecastError as error:
            if _looks_like_spectra(raw):
                raise
            left_out[entry] = str(error)
            continue
        if found := content.as_spectra():
            notes += [f"{entry.name}: {note}" for note in content.notes if not files]
            files[entry] = found
        else:
            left_out[entry] = (
                f"{entry} has no curve. If it holds reference values, give {option('references')}."
            )
    if not files:
        raise CurvecastError(f"{folder} holds no spectra. {next(iter(left_out.values()), 'It is empty.')}")
    if left_out:
        notes.append(f"left out {quoted(entry.name for entry in left_out)}")
        suffixes = {entry.suffix.lower() for entry in files}
        if alike := [entry for entry in left_out if entry.suffix.lower() in suffixes and entry.is_file()]:
            warn(f"Left out {quoted(entry.name for entry in alike)}. {left_out[alike[0]]}")
    paths = [path for path, found in files.items() for _ in found]
    spectra = _named(files)
    if mixed := differing(spectra, signal_of):
        one, other = (f"{paths[at]} is in {spectra[at].signal!r}" for at in mixed[:2])
        raise CurvecastError(
            f"{one}, but {other}. Export all spectra in the same units, or name one that all hold "
            f"with {option('signal')}."
        )
    curves = stacked(
        spectra, list(map(str, paths)), f"from {counted(len(files), 'file')}", str(folder), notes
    )
    own_ids = [spectrum.id for found in files.values() for spectrum in found]
    curves.aliases = [[path.name for path in paths], [file_id(path) for path in paths], own_ids]
    return curves


def holds_spectra(path: Path) -> bool:
    """Whether reading its folder would take spectra from a file, or stop at a fault in it."""
    raw = b""
    try:
        raw = read_bytes(path)
        # A workbook may hold them on any sheet. Its ending tells it from a model file, also a ZIP archive.
        if is_workbook(raw) and path.suffix.lower().startswith((".xls", ".ods")):
            return True
        return bool(read_file(raw, str(path), CurveOptions()).as_spectra())
    except CurvecastError:
        return _looks_like_spectra(raw)


def _looks_like_spectra(raw: bytes) -> bool:
    """Whether a file is an instrument's, or mostly numbers. Such a file is never passed over for a fault."""
    start = raw[:65536].replace(b"\0", b"")
    return (
        format_of(raw) is not None
        or 2 * len(start.translate(None, b"0123456789.,;+- \t\r\n")) < len(start) > 40
    )


def _entries(folder: Path, references: str | Path | None) -> list[Path]:
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith((".", "~$"))]
    except OSError as error:
        raise CurvecastError(f"Cannot list {folder}: {error.strerror}. Check its permissions.") from None
    if references is not None:
        lab = Path(references).expanduser().resolve()
        entries = [entry for entry in entries if entry.resolve() != lab]
    return sorted(entries, key=_natural_order)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    """s2 before s10."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def _named(files: dict[Path, list[Spectrum]]) -> list[Spectrum]:
    """A file's name is the id of its only spectrum. The ending counts where it numbers scans: a.0, a.1."""
    stems = Counter(map(file_id, files))
    has_scans = any(stems[file_id(path)] > 1 and path.suffix[1:].isdecimal() for path in files)
    owners: dict[str, Path] = {}
    spectra = []
    for path, found in files.items():
        name = path.name if has_scans and path.suffix[1:].isdecimal() else file_id(path)
        if owners.setdefault(name, path) != path:
            raise CurvecastError(f"{owners[name]} and {path} both give the id {name!r}. Rename or move one.")
        spectra += with_ids(found, name) if len(found) > 1 else [replace(found[0], id=name)]
    return spectra
