"""Checks of where results go, made before the work starts."""

import os
import stat
import sys
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from ..errors import CurvecastError


def check_destinations(inputs: list[str | None], outputs: dict[str, Path | None]) -> None:
    """Refuse an output, given by its flag, that cannot be written or would replace an input or another output."""
    if inputs.count("-") > 1:
        raise CurvecastError("Only one input can be standard input (-): give the other as a file.")
    taken = {
        _identity(sys.stdin if given == "-" else Path(given).expanduser()): _input_name(given)
        for given in inputs
        if given
    }
    destinations = {"Standard output": _identity(sys.stdout)}
    for flag, path in outputs.items():
        if path is not None:
            _check_writable(flag, path)
            destinations[f"{flag} {path}"] = _identity(path) if path.exists() else _full_name(path)
    for folder in filter(None, inputs):
        for entry in _spectra_among(set(destinations.values()), Path(folder).expanduser()):
            taken[_identity(entry)] = f"the input {entry}"
    for name, identity in destinations.items():
        if identity is not None and identity in taken:
            raise CurvecastError(f"{name} is the same file as {taken[identity]}: give it another name.")
        taken[identity] = name[0].lower() + name[1:]


def _input_name(given: str) -> str:
    return f"the input {'on standard input' if given == '-' else given}"


def _spectra_among(identities: set[Hashable], folder: Path) -> Iterator[Path]:
    """The files with these identities that reading the folder would take for spectra."""
    from ..io.curves.folders import holds_spectra

    with suppress(OSError):  # a file has no entries, and the reader explains an unreadable folder
        yield from (
            entry for entry in folder.iterdir() if _identity(entry) in identities and holds_spectra(entry)
        )


def _identity(file: Path | IO[str]) -> Hashable:
    """What all names and links of a regular file share. None for a pipe or a device, which loses nothing."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    # Some network drives of Windows give every file the inode 0.
    return _full_name(file) if isinstance(file, Path) else None


def _full_name(path: Path) -> str:
    return os.path.normcase(os.path.realpath(path))


def _check_writable(flag: str, path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if str(path) == "-":
        problem = "takes a file's name, and - is none"
    elif path.is_dir():
        problem = "is a folder: add a file's name"
    elif path.exists() and not os.access(path, os.W_OK):
        problem = "is read-only: give another name"
    elif path.exists() and not path.is_file():
        return
    elif path.exists() and _is_locked(path):
        problem = "is open in another program, such as Excel: close it there, or give another name"
    elif not folder.is_dir():
        problem = f"lies in the folder {folder}, which does not exist: make it first"
    elif not os.access(folder, os.W_OK | os.X_OK):
        problem = f"lies in the folder {folder}, which is read-only: choose another"
    else:
        return
    raise CurvecastError(f"{flag} {path} {problem}.")


def _is_locked(path: Path) -> bool:
    """Windows calls a file writable while Excel holds it, and refuses only when it is opened."""
    try:
        path.open("r+b").close()
    except PermissionError:
        return True
    return False
