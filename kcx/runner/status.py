"""Compare a results folder with what its config would compute now."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcx.common.files import relative_path
from kcx.runner.config import Config, load_config, resolve, shipped_configs
from kcx.runner.datasets import open_datasets
from kcx.runner.document import Document
from kcx.runner.manifest import Manifest, PlannedCell
from kcx.runner.overrides import Overrides, apply_overrides
from kcx.runner.plan import Job, make_plan, require_bounded
from kcx.runner.store import ResultsFolder, TrialRecord


@dataclass
class CellStatus:
    cell: PlannedCell
    done: set[int] = field(default_factory=set)
    failed: dict[int, str] = field(default_factory=dict)  # with the error
    outdated: dict[int, str] = field(default_factory=dict)  # seeds with a stale trial, and why it is

    @property
    def stale(self) -> dict[int, str]:
        """Seeds that have only a stale trial."""
        return {
            seed: why
            for seed, why in self.outdated.items()
            if seed not in self.done and seed not in self.failed
        }

    @property
    def missing(self) -> set[int]:
        wanted = set(self.cell.seeds) if self.cell.requested else set()
        return wanted - self.done - self.failed.keys() - self.outdated.keys()


@dataclass
class Status:
    cells: list[CellStatus]
    stale_files: list[Path] = field(default_factory=list)
    reasons: Counter[str] = field(default_factory=Counter)  # of the stale files
    damaged_files: list[Path] = field(default_factory=list)
    n_others: int = 0  # trials of other configs, or of parts that the config no longer has


def survey(folder: ResultsFolder) -> Status:
    """Sort every stored trial. This reads the config, its data and its code, and runs none of it."""
    manifest = folder.manifest()
    config = _current_config(folder, manifest)
    data = open_datasets(config, offline=True, lenient=True)
    for (name, kind), (dataset, _) in data.opened.items():
        if dataset is None and name in manifest.datasets:  # not at hand, so taken to be unchanged
            data.opened[name, kind] = None, manifest.datasets[name].content_hash
    jobs = make_plan(config, data).jobs
    status = Status([CellStatus(job.cell) for job in jobs])
    by_key = {each.cell.key: each for each in status.cells}
    by_place: dict[tuple[str, ...], list[tuple[Job, CellStatus]]] = {}
    for job, each in zip(jobs, status.cells, strict=True):
        if job.cell.key:
            by_place.setdefault(job.cell.place, []).append((job, each))

    own_config = relative_path(config.folder / manifest.config_file, folder.path)
    nearest: dict[str, tuple[str, CellStatus]] = {}
    for file in folder.trial_files():
        record = folder.read(file)
        if record is None:
            status.damaged_files.append(Path(file.path))
        elif record.key in by_key and record.status == "ok":
            by_key[record.key].done.add(record.seed)
        elif record.key in by_key:
            by_key[record.key].failed[record.seed] = record.error
        elif record.config == own_config and (
            rivals := by_place.get((record.experiment, record.dataset, record.method, record.protocol))
        ):
            if record.key not in nearest:
                changes, each = min(
                    ((_changes(record, job), each) for job, each in rivals), key=lambda c: len(c[0])
                )
                nearest[record.key] = "; ".join(changes), each
            why, each = nearest[record.key]
            each.outdated[record.seed] = why
            status.reasons[why] += 1
            status.stale_files.append(Path(file.path))
        else:
            status.n_others += 1
    return status


def _current_config(folder: ResultsFolder, manifest: Manifest) -> Config:
    """The config's file as it is now, or the stored copy if the file is gone."""
    home = folder.path / manifest.config_folder
    if manifest.config_file and (
        (home / manifest.config_file).is_file() or manifest.config_file in shipped_configs()
    ):
        config = load_config(manifest.config_file, home)
        apply_overrides(config, Overrides(**manifest.overrides), parameter_names=manifest.parameter_names())
    else:
        config = resolve(Document(str(folder.path / "run.json"), manifest.config), manifest.name, "", home)
    require_bounded(config)
    return config


def _changes(record: TrialRecord, job: Job) -> list[str]:
    """Why a trial's key is not this job's."""
    now = job.identity
    changes = [
        *_differences("parameter ", record.params, now["params"]),
        *_differences("option ", record.options, now["options"]),
        *_differences("", record.libraries, now["libraries"]),
    ]
    changes += ["the data's content changed"] * (record.data != now["data"])
    changes += ["the code changed"] * ((record.code, record.estimator) != (now["code"], now["estimator"]))
    return changes


def _differences(kind: str, old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    def spelled(values: dict[str, Any], name: str) -> str:
        return json.dumps(values[name], ensure_ascii=False).strip('"') if name in values else "unset"

    pairs = {name: (spelled(old, name), spelled(new, name)) for name in old | new}
    return [
        f"{kind}{name} was {before}, is {after}" for name, (before, after) in pairs.items() if before != after
    ]
