"""Compiled loops and the threads that run them."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from threadpoolctl import ThreadpoolController

from ._progress import report

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_pool_in_use = threading.Lock()


def compiled(function: _Function) -> _Function:
    """Compile a serial loop that releases the GIL. Sums may be reordered; NaN and infinity are honoured."""
    loop = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})(function)
    # With no writable cache folder anywhere, each process compiles afresh.
    with suppress(RuntimeError):
        loop.enable_caching()
    return cast(_Function, loop)


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (compiled loops use SciPy's BLAS, which must be loaded to be found)

    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """As many threads as BLAS may use, so OMP_NUM_THREADS, threadpoolctl and joblib all limit us too."""
    if libraries := _blas().lib_controllers:
        return min(library.num_threads for library in libraries)
    # threadpoolctl cannot see Apple's Accelerate. joblib limits its workers through these variables too.
    limits = (
        os.environ.get(name, "").partition(",")[0] for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
    )
    return min([os.cpu_count() or 1, *(int(limit) for limit in limits if limit.isdecimal() and int(limit))])


def map_in_threads(
    work: Callable[[_Item], _Result], items: Sequence[_Item], description: str = "Comparing curves"
) -> list[_Result]:
    """Apply `work` to each item on all cores, with BLAS on one thread inside. Nested calls run serially."""
    if not _pool_in_use.acquire(blocking=False):
        return [work(item) for item in items]
    with ExitStack() as stack:
        stack.callback(_pool_in_use.release)
        threads = min(thread_count(), len(items))
        stack.enter_context(_blas().limit(limits=1))
        apply: Callable[..., Iterator[_Result]] = map
        if threads > 1:
            pool = ThreadPoolExecutor(threads)
            stack.callback(pool.shutdown, cancel_futures=True)  # Ctrl-C waits for the running items only
            apply = pool.map
        results = []
        for result in apply(work, items):
            results.append(result)
            report(description, len(results), len(items))
        return results
