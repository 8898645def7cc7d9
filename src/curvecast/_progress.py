"""Long loops say how far they are. Nobody hears it unless the command line, or a caller, listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Have ``listener(description, done, total)`` called by the work that this thread starts in the block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report(description: str, done: int, total: int) -> None:
    listener = _listener.get()
    if listener is not None:
        listener(description, done, total)
