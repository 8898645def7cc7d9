"""What a person sees: lines, tables, progress, warnings and errors. None of it is read as markup."""

import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from .._progress import reporting_to
from ..errors import CurvecastError, CurvecastWarning
from ..report.wording import printable

if TYPE_CHECKING:
    from ..report.tables import TextTable

BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141
_SECONDS_BEFORE_PROGRESS = 0.7
_MOST_NOTES = 10


def tell(line: str) -> None:
    """A line beside the result, on stderr."""
    print(printable(line), file=sys.stderr)


def tell_warnings(lines: Sequence[str]) -> None:
    for line in lines[:_MOST_NOTES]:
        tell(f"Warning: {line}")
    if len(lines) > _MOST_NOTES:
        tell(f"Warning: and {len(lines) - _MOST_NOTES:,} more such notes; --json lists them all.")


def show(line: str = "") -> None:
    """A line of the result, on stdout, in whatever encoding the terminal has."""
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(line).encode(encoding, "backslashreplace").decode(encoding))


def show_table(table: "TextTable") -> None:
    from rich.cells import cell_len

    rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pads = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = zip(row, pads, table.is_numeric, strict=True)
        show("  ".join(pad + cell if is_numeric else cell + pad for cell, pad, is_numeric in cells).rstrip())


@contextmanager
def progress(description: str) -> Iterator[None]:
    """On a terminal, once the work proves long: a spinner, and a bar whenever the library says how far it is."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}"), BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(description, total=None)

    def advance(step: str, done: int, total: int) -> None:
        # Rich stops the spinner and the clock of a full bar, but another step may follow.
        bar.update(task, description=step, completed=min(done / max(total, 1), 0.999), total=1)

    delay = threading.Timer(_SECONDS_BEFORE_PROGRESS, bar.start)
    delay.start()
    try:
        with reporting_to(advance):
            yield
    finally:
        delay.cancel()
        delay.join()
        if bar.live.is_started:
            bar.stop()


@contextmanager
def heard_warnings() -> Iterator[list[str]]:
    """Tell each of the library's warnings once, as a plain line, and keep them for the page and for JSON."""
    heard: list[str] = []
    with warnings.catch_warnings(action="always", category=CurvecastWarning):
        show_other = warnings.showwarning

        def hear(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
            if not issubclass(category, CurvecastWarning):
                show_other(message, category, *place, **more)
            elif str(message) not in heard:
                heard.append(str(message))
                tell(f"Warning: {message}")

        warnings.showwarning = hear
        yield heard


def with_plain_messages(command: Callable[..., None]) -> Callable[..., None]:
    """End a command that cannot go on with one line and an exit status, and no traceback."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
            sys.stdout.flush()
        except CurvecastError as error:
            tell(f"Error: {error}")
            raise typer.Exit(BAD_INPUT) from None
        except KeyboardInterrupt:
            tell("Interrupted. No file was left half written.")
            raise typer.Exit(INTERRUPTED) from None
        except MemoryError:
            tell("Error: out of memory. Use fewer rows, or a machine with more memory.")
            raise typer.Exit(1) from None
        except OSError as error:
            _abandon_stdout()
            if isinstance(error, BrokenPipeError):
                raise typer.Exit(CLOSED_PIPE) from None
            tell(f"Error: {error}")
            raise typer.Exit(1) from None

    return run


def _abandon_stdout() -> None:
    """Python flushes stdout as it exits, and would complain there of the same closed pipe or full disk."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
