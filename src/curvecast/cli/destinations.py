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
        identity: f"the input {name}" for given in inputs if given for name, identity in _files_of(given)
    }
    destinations = {"Standard output": _identity(sys.stdout)}
    for flag, path in outputs.items():
        if path is not None:
            _check_writable(flag, path)
            destinations[f"{flag} {path}"] = _identity(path) if path.exists() else os.path.realpath(path)
    for name, identity in destinations.items():
        if identity is not None and identity in taken:
            raise CurvecastError(f"{name} is the same file as {taken[identity]}: give it another name.")
        taken[identity] = name[0].lower() + name[1:]


def _files_of(given: str) -> Iterator[tuple[str, Hashable]]:
    from ..io.curves.folders import is_spectrum_name

    if given == "-":
        yield "on standard input", _identity(sys.stdin)
        return
    path = Path(given).expanduser()
    yield given, _identity(path)
    with suppress(OSError):  # a file has no entries, and the reader explains an unreadable folder
        for entry in path.iterdir():
            if is_spectrum_name(entry):
                yield str(entry), _identity(entry)


def _identity(file: Path | IO[str]) -> Hashable:
    """What all names and links of a regular file share. None for a pipe or a device, which loses nothing."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError, AttributeError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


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
    elif not folder.is_dir():
        problem = f"lies in the folder {folder}, which does not exist: make it first"
    elif not os.access(folder, os.W_OK | os.X_OK):
        problem = f"lies in the folder {folder}, which is read-only: choose another"
    else:
        return
    raise CurvecastError(f"{flag} {path} {problem}.")
