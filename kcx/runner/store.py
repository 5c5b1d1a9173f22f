"""A results folder: `run.json`, and one file in `trials/` for each trial."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from kcx.common.errors import InputError
from kcx.common.files import write_atomically
from kcx.papers.registry import find_paper
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.runner.manifest import FORMAT, Manifest

_TRIAL_NAME = re.compile(r"([0-9a-f]{24})-(0|[1-9][0-9]*)\.json")
_OUTPUTS = ("trials.csv", "claims.json", "report.html")


class TrialRecord(BaseModel):
    """The content of a trial's file."""

    format: int = FORMAT
    key: str
    seed: int
    config: str  # the file that asked for it, relative to the results folder
    experiment: str
    dataset: str
    method: str
    estimator: str
    params: dict[str, Any]
    options: dict[str, Any]
    protocol: str
    data: str
    code: str
    libraries: dict[str, str]
    status: Literal["ok", "failed"]
    seconds: float
    metrics: dict[str, int | float]
    traces: dict[str, Any]
    error: str
    warnings: list[str]

    def stored(self) -> StoredTrial:
        return StoredTrial(
            self.seed, self.status, self.seconds, self.metrics, self.traces, self.error, tuple(self.warnings)
        )


class TrialFile(NamedTuple):
    key: str
    seed: int
    path: str
    version: tuple[int, int, int]  # changes when the file does


@dataclass(frozen=True)
class Snapshot:
    """A folder's current trials at one moment."""

    manifest: Manifest
    results: Results
    stamp: str
    damaged: tuple[Path, ...] = ()

    def asked(self) -> Results:
        """Only the cells and seeds that the run asked for."""
        cells = []
        for planned, cell in zip(self.manifest.cells, self.results.cells, strict=True):
            if planned.requested:
                seeds = set(planned.seeds)
                cells.append(replace(cell, trials=tuple(t for t in cell.trials if t.seed in seeds)))
        return replace(self.results, cells=tuple(cells))


class ResultsFolder:
    """Any number of processes may read and write one folder: every file appears by a rename."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._manifest_path = path / "run.json"
        self._trials = path / "trials"
        self._parsed: dict[TrialFile, StoredTrial | None] = {}

    def manifest(self) -> Manifest:
        return self._parse_manifest(self._manifest_bytes())

    def require_room_for(self, paper: str) -> None:
        """Refuse a folder that holds another paper's results, or someone else's files under kcx's names."""
        advice = "Choose another folder with --out."
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder. {advice}")
        outputs = [name for name in _OUTPUTS if (self.path / name).exists()]
        if not self._manifest_path.exists():
            if outputs and not self._trials.is_dir():
                raise InputError(f"{self.path} holds a {outputs[0]} that a run would overwrite. {advice}")
            return
        try:
            owner = self.manifest().paper
        except _DamagedManifestError as error:
            if self._trials.is_dir():
                return
            raise InputError(f"{self._manifest_path} is not a file of kcx's. {advice}") from error
        if owner != paper:
            raise InputError(f"{self.path} holds results of the paper {owner}, not {paper}. {advice}")

    def write_manifest(self, manifest: Manifest) -> None:
        content = _serialise(manifest)
        if not self._manifest_path.exists() or self._manifest_bytes() != content:
            write_atomically(self._manifest_path, content)

    def write_trial(self, record: Mapping[str, Any]) -> None:
        """Store the fields of a `TrialRecord`."""
        text = json.dumps({"format": FORMAT, **record}, separators=(",", ":"))
        write_atomically(self._trials / f"{record['key']}-{record['seed']}.json", text)

    def trial_files(self) -> list[TrialFile]:
        """Every trial's file, current or not."""
        return sorted(self._scan()) if self._trials.is_dir() else []

    def read(self, file: TrialFile) -> TrialRecord | None:
        """A trial's record, or None if its file is damaged."""
        try:
            with open(file.path, "rb", buffering=0) as stream:  # noqa: PTH123  (a Path costs more than the read)
                record = TrialRecord.model_validate_json(stream.read())
        except (ValidationError, FileNotFoundError):
            return None
        return record if (record.key, record.seed) == (file.key, file.seed) else None

    def stamp(self) -> str:
        """A hash that changes whenever `run.json` or a trial's file does."""
        return _stamp(self._manifest_bytes(), self.trial_files())

    def snapshot(self, manifest: Manifest | None = None) -> Snapshot:
        """The trials of the manifest's cells; by default, of the folder's own manifest."""
        content = self._manifest_bytes() if manifest is None else _serialise(manifest)
        manifest = manifest or self._parse_manifest(content)
        files = self.trial_files()
        trials: dict[str, list[StoredTrial]] = {cell.key: [] for cell in manifest.cells}
        damaged = []
        for file in files:
            if file.key not in trials:
                continue
            if file not in self._parsed:
                record = self.read(file)
                self._parsed[file] = record.stored() if record else None
            if trial := self._parsed[file]:
                trials[file.key].append(trial)
            else:
                damaged.append(Path(file.path))
        cells = tuple(
            Cell(**cell.model_dump(exclude={"key", "seeds"}), trials=tuple(trials[cell.key]))
            for cell in manifest.cells
        )
        results = Results(find_paper(manifest.paper), cells, manifest.datasets)
        return Snapshot(manifest, results, _stamp(content, files), tuple(damaged))

    def _scan(self) -> Iterator[TrialFile]:
        with os.scandir(self._trials) as entries:
            for entry in entries:
                if named := _TRIAL_NAME.fullmatch(entry.name):
                    try:
                        stat = entry.stat()
                    except FileNotFoundError:  # pruned by another process
                        continue
                    version = (stat.st_mtime_ns, stat.st_size, stat.st_ino)
                    yield TrialFile(named[1], int(named[2]), entry.path, version)

    def _manifest_bytes(self) -> bytes:
        try:
            return self._manifest_path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            problem = (
                "has no run.json, so it is not a results folder" if self.path.exists() else "does not exist"
            )
            raise InputError(f"{self.path} {problem}") from None

    def _parse_manifest(self, content: bytes) -> Manifest:
        try:
            fields = json.loads(content)
            newer = fields["format"] > FORMAT
            if not newer:
                return Manifest.model_validate(fields)
        except (ValueError, TypeError, KeyError) as error:
            message = f"{self._manifest_path} is damaged. Run the config again: stored trials are reused."
            raise _DamagedManifestError(message) from error
        raise InputError(
            f"{self.path} has format {fields['format']}; this kcx reads up to {FORMAT}. Upgrade kcx."
        )


class _DamagedManifestError(InputError):
    pass


def _serialise(manifest: Manifest) -> bytes:
    text = json.dumps(manifest.model_dump(), indent=1)
    # One line for a list of seeds, however long.
    return re.sub(r"\[(?:\n +\d+,?)+\n *\]", lambda seeds: "".join(seeds[0].split()), text).encode() + b"\n"


def _stamp(manifest: bytes, files: Iterable[TrialFile]) -> str:
    listing = "".join(f"{file.key}{file.seed}{file.version}" for file in files)
    return hashlib.sha256(manifest + listing.encode()).hexdigest()
