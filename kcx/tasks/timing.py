"""Time a call without the time it spends compiling."""

import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import TypeVar

Value = TypeVar("Value")


def timed(call: Callable[[], Value]) -> tuple[Value, float]:
    """Return the call's value and its seconds, less those that numba took to compile or load kernels."""
    compiling: list[float] = []
    events = sys.modules.get("numba.core.event")
    start = time.perf_counter()
    with events.install_timer("numba:compiler_lock", compiling.append) if events else nullcontext():
        value = call()
    return value, max(time.perf_counter() - start - sum(compiling), 0.0)
