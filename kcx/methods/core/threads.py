"""Spread one fit over threads, with the same numbers for any thread count.

Kernels release the GIL and run on plain threads, because numba's own pool is unsafe under other threads
and after a fork. The thread count follows the BLAS limit, so `threadpoolctl`, `OMP_NUM_THREADS` and
joblib's workers govern kcx as they govern NumPy.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy  # noqa: F401  (loads the BLAS whose limit is read)
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREAD_NAME = "kcx-worker"


@cache
def blas() -> ThreadpoolController:
    """The loaded BLAS libraries; `with blas().limit(limits=1)` holds them to one thread."""
    import scipy.linalg  # noqa: F401  (brings a BLAS of its own)

    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """How many threads a fit may use here."""
    if threading.current_thread().name.startswith(_THREAD_NAME):
        return 1
    limits = [library.num_threads for library in blas().lib_controllers]
    return min(limits) if limits else int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def spans(n_rows: int, size: int) -> list[tuple[int, int]]:
    """Cut rows into (start, stop) spans. They ignore the thread count, so sums over them do too.

    >>> spans(5, 2)
    [(0, 2), (2, 4), (4, 5)]
    """
    return [(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def thread_map(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply `function` to each item, on several threads where allowed, and keep the order."""
    threads = thread_count() if len(items) > 1 else 1
    if threads == 1:
        return [function(item) for item in items]
    with blas().limit(limits=1):
        return list(_pool(os.getpid(), threads).map(function, items))


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child has none of its parent's threads.
    return ThreadPoolExecutor(threads, thread_name_prefix=_THREAD_NAME)
