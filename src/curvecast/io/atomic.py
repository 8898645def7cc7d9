"""Writing a file whole or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..errors import CurvecastError


@contextmanager
def written_atomically(path: str | Path) -> Iterator[BinaryIO]:
    """A stream that takes the place of `path` once the block has ended well. Until then an old file stays."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        if Path(path).exists() and not Path(path).is_file():  # a pipe or device must not be replaced
            with Path(path).open("wb") as stream:
                yield stream
            return
        with draft.open("xb") as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    except OSError as error:
        if isinstance(error, PermissionError):
            remedy = "Close the file if it is open in Excel or another program, or write somewhere else"
        else:
            remedy = "Give a file name in a folder that exists and has room"
        raise CurvecastError(f"Cannot write {path}: {error.strerror}. {remedy}.") from error
    finally:
        with suppress(OSError):
            draft.unlink()
