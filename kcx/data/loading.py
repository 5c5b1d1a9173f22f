"""Open any dataset that a config or a command can name."""

from pathlib import Path

import pandas as pd

from kcx.common.errors import InputError
from kcx.data.assembly import assemble
from kcx.data.catalog import catalog_entry
from kcx.data.catalog_sets import open_entry
from kcx.data.dataset import Dataset
from kcx.data.numerals import is_number
from kcx.data.readers import open_table, refuse_options
from kcx.data.readers.table import Table, frame_block
from kcx.data.source import Source, TargetKind
from kcx.data.summary import describe
from kcx.data.supply import Progress, Search

__all__ = ["describe", "open_dataset"]


def open_dataset(
    source: Source, target_kind: TargetKind, *, offline: bool = False, progress: Progress | None = None
) -> Dataset:
    """Read a dataset, downloading it if need be.

    Raises `InputError` for a bad file or option, and `DataUnavailableError` for a set that cannot be had.
    """
    if sum(place is not None for place in (source.path, source.uci, source.openml)) > 1:
        raise InputError(f"{source.label}: give only one of `path`, `uci` and `openml`")
    if source.path is not None:
        named = [name for name in (source.target, *source.drop, *source.categorical) if name]
        expected = [name for name in named if not is_number(name)]
        return assemble(open_table(Path(source.path), source, expected), source, target_kind)
    search = Search(source.label, offline, progress)
    if source.in_catalog:
        return _open_catalog_set(source, target_kind, search)
    from kcx.data.repositories import open_repository_set

    return open_repository_set(source, target_kind, search)


def _open_catalog_set(source: Source, target_kind: TargetKind, search: Search) -> Dataset:
    entry = catalog_entry(source.name or "")
    refuse_options(source, entry.name, "a catalog set", "separator", "header", "sheet")
    if entry.generator:
        refuse_options(source, entry.name, "a generated set", "target", "drop", "categorical")
    if source.target in (None, entry.target):
        _require_kind(entry.name, entry.target_kind, target_kind)
    dataset = open_entry(entry, search)
    if source.target not in (None, entry.target) or source.drop or source.categorical:
        options = source.model_copy(update={"target": source.target or entry.target})
        return assemble(_as_table(dataset), options, target_kind, entry.credit)
    if dataset.target is not None:
        labels = isinstance(dataset.target.dtype, pd.CategoricalDtype)
        _require_kind(entry.name, "labels" if labels else "numbers", target_kind)
    return dataset


def _require_kind(name: str, found: TargetKind | None, needed: TargetKind) -> None:
    if found not in (None, needed):
        words = {"labels": "classes", "numbers": "numbers"}
        raise InputError(f"the target of {name} holds {words[found]}, but this task needs {words[needed]}")


def _as_table(dataset: Dataset) -> Table:
    frame = pd.concat([dataset.features, dataset.target], axis=1)
    levels = {name: tuple(column.cat.categories) for name, column in frame.select_dtypes("category").items()}
    return Table(
        dataset.name,
        list(frame.columns),
        lambda numeric: iter([frame_block(frame, numeric)]),
        set(frame.columns) - set(levels),
        levels=levels,
        line_word="row",
    )
