"""Spread one fit over threads, with the same numbers for any thread count.

Kernels release the GIL and run on plain threads, because numba's own pool is unsafe under other threads
and after a fork. The thread count follows the BLAS limit, so `threadpoolctl`, `OMP_NUM_THREADS` and
joblib's workers govern kcx as they govern NumPy.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_chosen_count: ContextVar[int | None] = ContextVar("chosen_count", default=None)


@cache
def _blas_libraries() -> list[Any]:
    import scipy.linalg  # noqa: F401  (loads NumPy's BLAS and its own)

    return ThreadpoolController().select(user_api="blas").lib_controllers


class _BlasHold:
    """Holds BLAS to one thread while anyone is inside, since it rounds differently on more.

    The limit belongs to the whole process, so the last to leave restores it.
    """

    def __init__(self) -> None:
        self._holders = 0
        self._limits: list[int] = []
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = threading.RLock()

    def users_limits(self) -> list[int]:
        with self._lock:
            return self._limits if self._holders else [each.num_threads for each in _blas_libraries()]

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limits = self.users_limits()
                self._apply(held=True)
            self._holders += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._apply(held=False)

    def _apply(self, *, held: bool) -> None:
        for library, limit in zip(_blas_libraries(), self._limits, strict=True):
            if limit > 1:
                # From 3.8 on, threadpoolctl heeds only the thread that last took control of OpenBLAS.
                release = getattr(library, "clear_controlling_thread", lambda force: None)
                release(force=True)
                library.set_num_threads(1 if held else limit)
                release(force=True)


one_blas_thread = _BlasHold()


def thread_count() -> int:
    """How many threads a fit may use here."""
    return (
        _chosen_count.get()
        or min(one_blas_thread.users_limits(), default=0)
        or int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)
    )


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Set the thread count for the calling thread; None leaves it as it is."""
    token = _chosen_count.set(count or _chosen_count.get())
    try:
        yield
    finally:
        _chosen_count.reset(token)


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
    with one_blas_thread:
        return list(_pool(threads).map(function, items))


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    # Work on a pool's thread does not spread further.
    return ThreadPoolExecutor(threads, "kcx", initializer=_chosen_count.set, initargs=(1,))


def _after_fork() -> None:
    """A forked child has none of its parent's threads."""
    _pool.cache_clear()
    one_blas_thread.renew_lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
