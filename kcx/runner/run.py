"""One run of a config: plan it, see what is stored, compute the rest."""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from kcx.common.errors import InputError
from kcx.common.files import relative_path
from kcx.common.names import file_stem
from kcx.data.supply import Progress
from kcx.runner.config import Config
from kcx.runner.datasets import open_datasets
from kcx.runner.overrides import Overrides, apply_overrides
from kcx.runner.plan import make_plan, require_bounded
from kcx.runner.pool import Pool, Workload
from kcx.runner.store import ResultsFolder, Snapshot
from kcx.runner.vetting import vet


@dataclass(frozen=True)
class Shard:
    """Part `index` of `count`, from 1."""

    index: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", text.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--shard {text}: write i/n with i from 1 to n, such as 2/4")
        return cls(int(found[1]), int(found[2]))


@dataclass(frozen=True)
class Execution:
    """How to run. None of it changes a trial's numbers."""

    jobs: int | None = None  # all cores
    scheduler: str | None = None
    shard: Shard = Shard()
    offline: bool = False
    force: bool = False
    fail_fast: bool = False
    time_limit: float | None = None


class _StopEarly(Exception):
    pass


class Run:
    """Making one checks the config and its data, and writes nothing into the results folder."""

    def __init__(
        self,
        config: Config,
        overrides: Overrides,
        execution: Execution,
        out: Path | None = None,
        command: str = "",
        progress: Progress | None = None,
    ) -> None:
        apply_overrides(config, overrides)
        require_bounded(config)
        self.execution = execution
        self.folder = ResultsFolder(out or Path("results", file_stem(config.name)))
        self.folder.require_room_for(config.paper.name)
        self.plan = make_plan(config, open_datasets(config, offline=execution.offline, progress=progress))
        self.manifest = self.plan.manifest(self.folder.path, command, asdict(overrides))
        self.before = self.folder.snapshot(self.manifest)
        self.wanted = self._wanted_seeds()
        self.pending = self._pending_seeds()
        self.computed = self.failed = 0
        if self.pending:
            vet([self.plan.jobs[index] for index in self.pending], config.folder)

    @property
    def n_wanted(self) -> int:
        return sum(map(len, self.wanted.values()))

    @property
    def n_pending(self) -> int:
        return sum(map(len, self.pending.values()))

    def execute(self, on_trial: Callable[[], None] = lambda: None) -> Snapshot:
        """Compute and store the pending trials, and return the folder as it then stands."""
        self.folder.write_manifest(self.manifest)
        if not self.pending:
            return self.before
        config = self.plan.config
        asked_by = relative_path(config.folder / config.file, self.folder.path)

        def store(index: int, seed: int, result: dict[str, Any]) -> None:
            job = self.plan.jobs[index]
            self.folder.write_trial(
                {"key": job.cell.key, "seed": seed, "config": asked_by} | job.identity | result
            )
            self.computed += 1
            self.failed += result["status"] == "failed"
            on_trial()
            if self.failed and self.execution.fail_fast:
                raise _StopEarly

        try:
            if self.execution.scheduler:
                from kcx.runner.cluster import run_on_cluster

                limit = self.execution.time_limit
                run_on_cluster(self.execution.scheduler, self._workloads(), config.folder, limit, store)
            else:
                with Pool(self.execution.jobs or _cores(), self.execution.time_limit) as pool:
                    pool.run(self._workloads(), store)
        except _StopEarly:
            pass
        return self.folder.snapshot(self.manifest)

    def _wanted_seeds(self) -> dict[int, list[int]]:
        """The seeds that this shard owes each requested job whose data is at hand.

        Shards are dealt (dataset, seed) pairs in turn, which keeps together the trials that share work.
        The deal ignores what is stored or at hand, so every machine makes the same one.
        """
        shard = self.execution.shard
        requested = {index: job for index, job in enumerate(self.plan.jobs) if job.cell.requested}
        pairs = sorted({(job.cell.dataset, seed) for job in requested.values() for seed in job.cell.seeds})
        dealt = set(pairs[shard.index - 1 :: shard.count])
        return {
            index: [seed for seed in job.cell.seeds if (job.cell.dataset, seed) in dealt]
            for index, job in requested.items()
            if job.dataset is not None
        }

    def _pending_seeds(self) -> dict[int, list[int]]:
        pending = {}
        for index, seeds in self.wanted.items():
            done = (
                set() if self.execution.force else {t.seed for t in self.before.results.cells[index].finished}
            )
            if missing := [seed for seed in seeds if seed not in done]:
                pending[index] = missing
        return pending

    def _workloads(self) -> list[Workload]:
        """One for each dataset, largest first, so that the run does not end on one long batch."""
        by_dataset: dict[int, list[int]] = {}
        for index in self.pending:
            by_dataset.setdefault(id(self.plan.jobs[index].dataset), []).append(index)
        workloads = []
        for indices in by_dataset.values():
            batches: dict[int, list[int]] = {}
            for index in indices:
                for seed in self.pending[index]:
                    batches.setdefault(seed, []).append(index)
            dataset = self.plan.jobs[indices[0]].dataset
            assert dataset is not None
            recipes = {index: self.plan.jobs[index].recipe for index in indices}
            workloads.append(Workload(dataset, recipes, deque(sorted(batches.items()))))
        return sorted(workloads, key=lambda workload: -workload.dataset.features.size)


def _cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows a container's or a batch job's share

    return cpu_count()
