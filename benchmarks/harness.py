"""What a benchmark is made of. Peers' environments import this too, so it needs only NumPy."""

import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Inputs = Mapping[str, Any]


@dataclass(frozen=True)
class Measured:
    seconds: float
    loss: float | None = None  # how good the answer is; lower is better
    megabytes: float | None = None


@dataclass(frozen=True)
class Contender:
    """A module-level function from the inputs to a `Measured`, run in a process of its own.

    `environment` names a file in `benchmarks/peers/`; None is kcx's own environment.
    """

    name: str
    run: Callable[[Inputs], Measured]
    environment: str | None = None


@dataclass(frozen=True)
class Case:
    name: str
    inputs: Callable[[], Inputs]  # arrays and numbers, made once in kcx's environment
    ours: Callable[[Inputs], Measured]
    peers: list[Contender] = field(default_factory=list)
    target: float | None = 2.0  # times faster than the fastest peer
    loss: str = ""  # what the loss measures
    slack: float = 0.01  # our loss counts as equally good up to this share above a peer's
    threads: int = 1


def measure(
    call: Callable[[], Any], loss: Callable[[Any], float] | None = None, *, per: int = 1, budget: float = 0.7
) -> Measured:
    """The best time of repeated calls, divided by `per`, and the peak memory that one call allocates.

    The first call may compile, so it counts only if it is the fastest.
    """
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 200):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    megabytes = None
    # Tracing slows a Python-heavy call many times over, so the slowest go without.
    if min(times) < 5:
        tracemalloc.start()
        call()
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return Measured(min(times) / per, float(loss(result)) if loss else None, megabytes)
