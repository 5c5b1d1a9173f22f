"""Merge results folders of one paper, such as shards."""

import json

from kcx.common.errors import InputError
from kcx.common.files import relative_path
from kcx.data.description import Description
from kcx.runner.manifest import Manifest, PlannedCell
from kcx.runner.store import ResultsFolder


def merge(sources: list[ResultsFolder], into: ResultsFolder) -> None:
    """Copy the sources' current trials into one folder, which then shows all their cells."""
    manifests = [source.manifest() for source in sources]
    first = manifests[0]
    for source, manifest in zip(sources, manifests, strict=True):
        if manifest.paper != first.paper:
            raise InputError(
                f"{source.path} holds {manifest.paper}, but {sources[0].path} holds {first.paper}"
            )
    into.require_room_for(first.paper)
    datasets, cells = _merge_datasets(sources, manifests), _merge_cells(sources, manifests)
    config_folder = relative_path(sources[0].path / first.config_folder, into.path)
    merged = first.model_copy(update={"datasets": datasets, "cells": cells, "config_folder": config_folder})
    into.write_manifest(merged)

    keys = {cell.key for cell in cells}
    held = {
        (cell.key, trial.seed): trial.status
        for cell, stored in zip(cells, into.snapshot(merged).results, strict=True)
        for trial in stored.trials
    }
    for source in sources:
        for file in source.trial_files():
            status = held.get((file.key, file.seed))
            record = source.read(file) if file.key in keys and status != "ok" else None
            if record and record.status != status:
                into.write_trial(record.model_dump())
                held[file.key, file.seed] = record.status


def _merge_datasets(sources: list[ResultsFolder], manifests: list[Manifest]) -> dict[str, Description]:
    datasets: dict[str, Description] = {}
    for source, manifest in zip(sources, manifests, strict=True):
        for name, description in manifest.datasets.items():
            known = datasets.get(name)
            if (
                known is None
                or known.absence == "not asked for"
                or (known.absence and not description.absence)
            ):
                datasets[name] = description
            elif not description.absence and description.content_hash != known.content_hash:
                raise InputError(f"cannot merge {source.path}: its dataset {name!r} has other content")
    return datasets


def _merge_cells(sources: list[ResultsFolder], manifests: list[Manifest]) -> list[PlannedCell]:
    cells: dict[tuple[object, ...], PlannedCell] = {}
    for source, manifest in zip(sources, manifests, strict=True):
        for cell in manifest.cells:
            row = (*cell.place, json.dumps(cell.params, sort_keys=True))
            known = cells.get(row, cell)
            if known.key and cell.key and known.key != cell.key:
                raise InputError(
                    f"cannot merge {source.path}: it ran {cell.method} on {cell.dataset} with other code, "
                    "options or library versions. `kcx status` on each folder says which is stale."
                )
            seeds = {seed for each in (known, cell) if each.requested for seed in each.seeds}
            cells[row] = known.model_copy(
                update={
                    "key": known.key or cell.key,
                    "requested": known.requested or cell.requested,
                    "seeds": sorted(seeds) or known.seeds,
                }
            )
    return list(cells.values())
