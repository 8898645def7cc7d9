"""Run independent tasks through joblib: in this process, in worker processes, or on a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config

from curvecast._progress import report
from curvecast.errors import CurvecastError

_Result = TypeVar("_Result")
_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60


def run_tasks(description: str, tasks: Sequence[Callable[[], _Result]], n_jobs: int | None) -> list[_Result]:
    results = []
    for result in Parallel(n_jobs=n_jobs, return_as="generator")(delayed(task)() for task in tasks):
        results.append(result)
        report(description, len(results), len(tasks))
    return results


@contextmanager
def workers(n_jobs: int | None, scheduler: str | None) -> Iterator[int | None]:
    """Send the tasks run inside to the Dask scheduler at this address, if any. Yields the n_jobs to use."""
    if scheduler is None:
        yield n_jobs
        return
    with (
        _connect(scheduler) as client,
        client.as_current(),
        parallel_config(backend="dask", client=client, wait_for_workers_timeout=_SECONDS_FOR_A_WORKER),
    ):
        yield -1


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise CurvecastError("A scheduler needs Dask. Run: pip install 'curvecast[dask]'") from None
    try:
        return Client(scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CurvecastError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Give the address that `dask scheduler` "
            "prints, such as tcp://127.0.0.1:8786."
        ) from None
