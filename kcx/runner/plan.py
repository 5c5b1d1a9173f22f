"""From a config to its cells, each with the key that its trials are stored under."""

import platform
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kcx
from kcx.common.errors import InputError
from kcx.common.files import relative_path
from kcx.data.dataset import Dataset
from kcx.runner.compute import Recipe
from kcx.runner.config import Config, MethodChoice, Study
from kcx.runner.datasets import OpenedData
from kcx.runner.fingerprint import CodeReader, digest
from kcx.runner.manifest import Manifest, PlannedCell
from kcx.runner.seeds import MOST_TRIALS

MOST_CELLS = 100_000


@dataclass(frozen=True)
class Job:
    """A cell, with what it takes to compute and store its trials."""

    cell: PlannedCell
    identity: dict[str, Any]  # what the key hashes
    recipe: Recipe
    dataset: Dataset | None
    study: Study
    method: MethodChoice


@dataclass(frozen=True)
class Plan:
    config: Config
    data: OpenedData
    jobs: list[Job]

    def manifest(self, out: Path, command: str, overrides: Mapping[str, Any]) -> Manifest:
        libraries = {
            name: version for job in self.jobs for name, version in job.identity["libraries"].items()
        }
        return Manifest(
            paper=self.config.paper.name,
            name=self.config.name,
            command=command,
            config=self.config.resolved(),
            config_folder=relative_path(self.config.folder, out),
            config_file=self.config.file,
            overrides={name: value for name, value in overrides.items() if value},
            versions={"kcx": kcx.__version__, "python": platform.python_version(), **libraries},
            platform=f"{platform.system()} {platform.machine()}",
            datasets=self.data.descriptions,
            cells=[job.cell for job in self.jobs],
        )


def require_bounded(config: Config) -> None:
    """Refuse a grid that is too large, before anything is built from it."""
    cells = [len(s.datasets) * len(s.protocols) * sum(m.size for m in s.methods) for s in config.studies]
    trials = sum(count * len(study.seeds) for count, study in zip(cells, config.studies, strict=True))
    if trials > MOST_TRIALS:
        raise InputError(f"{config.place}: {trials:,} trials pass the limit of {MOST_TRIALS:,} in a run")
    if sum(cells) > MOST_CELLS:
        raise InputError(
            f"{config.place}: {sum(cells):,} grid points pass the limit of {MOST_CELLS:,} in a run"
        )


def make_plan(config: Config, data: OpenedData) -> Plan:
    reader = CodeReader(config.folder)
    jobs: dict[str, Job] = {}
    for study in config.studies:
        for job in _jobs(study, data, reader, str(config.folder.resolve())):
            row = digest(job.identity)
            if row not in jobs or job.cell.requested > jobs[row].cell.requested:
                jobs[row] = job
    return Plan(config, data, list(jobs.values()))


def _jobs(study: Study, data: OpenedData, reader: CodeReader, folder: str) -> Iterator[Job]:
    task, seeds = study.experiment.task, list(study.seeds)
    points = [(method, params) for method in study.methods for params in method.points()]
    varying = _varying_parameters(points)
    for choice in study.datasets:
        name, dataset, content_hash = data.find(choice.source, task.target)
        generator = [dataset.generator] if dataset and dataset.generator else []
        for method, params in points:
            fingerprint = reader.fingerprint([task.run, method.estimator, Recipe.__module__, *generator])
            variant = {
                key: value
                for key, value in params.items()
                if key in varying[method.name] or key not in method.preset or value != method.preset[key]
            }
            for protocol in study.protocols:
                shown: dict[str, Any] = {
                    "experiment": study.experiment.name,
                    "dataset": name,
                    "method": method.name,
                    "estimator": method.estimator,
                    "params": params,
                    "options": study.options,
                    "protocol": protocol,
                }
                code = digest([task.run, fingerprint.code])
                identity = shown | {"data": content_hash, "code": code, "libraries": fingerprint.libraries}
                cell = PlannedCell.model_construct(
                    key=digest(identity) if content_hash else "",
                    label=method.label,
                    variant=variant,
                    requested=study.requested and choice.requested and method.requested,
                    seeds=seeds,
                    **shown,
                )
                plugin_folder = folder if fingerprint.local_files else None
                recipe = Recipe(task.run, method.estimator, params, study.options, protocol, plugin_folder)
                yield Job(cell, identity, recipe, dataset, study, method)


def _varying_parameters(points: list[tuple[MethodChoice, dict[str, Any]]]) -> dict[str, set[str]]:
    """For each method's name, the parameters that take several values under it."""
    first: dict[str, dict[str, Any]] = {}
    varying: dict[str, set[str]] = {}
    for method, params in points:
        known = first.setdefault(method.name, params)
        varying.setdefault(method.name, set()).update(k for k in params if known.get(k) != params[k])
    return varying
