"""Run batches of trials on local worker processes."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from queue import Empty, SimpleQueue
from typing import Any

from kcx.data.dataset import Dataset
from kcx.runner.compute import Recipe, failure
from kcx.runner.process import Inbox, WorkerProcess

# Quick batches travel together, about this many seconds' worth at a time.
_HANDFUL_SECONDS = 0.05

# Receives a recipe's index, a seed and the result.
Deliver = Callable[[int, int, dict[str, Any]], None]


@dataclass(eq=False)
class Workload:
    """The trials on one dataset. A batch is a seed with the recipes to run for it: they share work."""

    dataset: Dataset
    recipes: dict[int, Recipe]
    batches: deque[tuple[int, list[int]]]
    seconds_per_batch: float = float("inf")


@dataclass
class _Assignment:
    """What one worker is doing."""

    workload: Workload
    trials: deque[tuple[int, int]] = field(default_factory=deque)  # (seed, recipe), the running one first
    n_batches: int = 0
    since: float = 0.0
    seconds_used: float = 0.0  # by the running trial, up to `clock_started`
    clock_started: float | None = None

    def seconds(self) -> float:
        return self.seconds_used + (
            0.0 if self.clock_started is None else time.monotonic() - self.clock_started
        )


class Pool:
    """Up to `size` workers. A trial that kills its worker, or passes `time_limit` seconds, fails alone."""

    def __init__(self, size: int, time_limit: float | None = None) -> None:
        self._size = size
        self._time_limit = time_limit
        self._inbox: Inbox = SimpleQueue()
        self._workers: dict[WorkerProcess, _Assignment] = {}

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for worker in self._workers:
            worker.kill()
        self._workers.clear()

    def run(self, workloads: Iterable[Workload], deliver: Deliver) -> None:
        """Empty the workloads, in order, delivering each result as it arrives."""
        workloads = list(workloads)
        try:
            while self._assign(workloads):
                self._receive(deliver)
        except KeyboardInterrupt:
            self._salvage(deliver)
            raise

    def _assign(self, workloads: list[Workload]) -> bool:
        """Give every free worker something to do, and say whether any is busy."""
        idle = [worker for worker, assignment in self._workers.items() if not assignment.trials]
        while idle or len(self._workers) < self._size:
            workload = next((each for each in workloads if each.batches), None)
            if workload is None:
                break
            self._hand_over(idle.pop() if idle else WorkerProcess(self._inbox), workload)
        return len(idle) < len(self._workers)

    def _hand_over(self, worker: WorkerProcess, workload: Workload) -> None:
        held = self._workers[worker].workload if worker in self._workers else None
        handful = min(
            int(_HANDFUL_SECONDS / workload.seconds_per_batch), len(workload.batches) // (2 * self._size)
        )
        batches = [workload.batches.popleft() for _ in range(max(handful, 1))]
        trials = deque((seed, index) for seed, indices in batches for index in indices)
        self._workers[worker] = _Assignment(workload, trials, len(batches), time.monotonic())
        if held is None or held.recipes is not workload.recipes:
            worker.send("hold", workload.dataset, workload.recipes)
        worker.send("run", batches, self._time_limit is not None)

    def _receive(self, deliver: Deliver) -> None:
        wait = None
        if self._time_limit is not None:
            worker, slowest = max(self._workers.items(), key=lambda item: item[1].seconds())
            wait = self._time_limit - slowest.seconds()
            if wait <= 0 and self._inbox.empty():
                self._replace(worker, f"it passed the time limit of {self._time_limit:g} s", deliver)
                return
        try:
            message = self._inbox.get(timeout=None if wait is None else max(wait, 0))
        except Empty:
            return
        self._handle(*message, deliver)

    def _handle(self, worker: WorkerProcess, kind: str, content: Any, deliver: Deliver) -> None:
        assignment = self._workers.get(worker)
        if assignment is None:
            return
        if kind == "ended":
            self._replace(worker, content, deliver)
        elif kind == "clock":
            assignment.seconds_used = assignment.seconds()
            assignment.clock_started = time.monotonic() if content else None
        else:
            deliver(*content)
            assignment.trials.popleft()
            assignment.seconds_used, assignment.clock_started = 0.0, None
            if not assignment.trials:
                elapsed = max(time.monotonic() - assignment.since, 1e-6)
                assignment.workload.seconds_per_batch = elapsed / assignment.n_batches

    def _replace(self, worker: WorkerProcess, reason: str, deliver: Deliver) -> None:
        """Fail the worker's running trial, and put its other trials back."""
        worker.kill()
        assignment = self._workers.pop(worker)
        if assignment.trials:
            seed, index = assignment.trials.popleft()
            by_seed = groupby(assignment.trials, key=lambda trial: trial[0])
            batches = [(seed, [index for _, index in trials]) for seed, trials in by_seed]
            assignment.workload.batches.extendleft(reversed(batches))
            deliver(index, seed, failure(reason, assignment.seconds()))

    def _salvage(self, deliver: Deliver) -> None:
        """Stop the workers, and keep the results that were on their way."""
        for worker in self._workers:
            worker.kill()
        while not self._inbox.empty():
            _, kind, content = self._inbox.get()
            if kind == "result":
                deliver(*content)
