"""Open any dataset that a config or a command can name."""

from dataclasses import replace

import pandas as pd

from kcx.common.errors import InputError
from kcx.data.catalog import catalog_entry
from kcx.data.catalog_sets import open_entry
from kcx.data.dataset import Dataset
from kcx.data.source import Source, TargetKind
from kcx.data.summary import describe
from kcx.data.supply import Progress, Search

__all__ = ["describe", "open_dataset"]


def open_dataset(
    source: Source, target_kind: TargetKind, *, offline: bool = False, progress: Progress | None = None
) -> Dataset:
    """Read a dataset, downloading it if need be."""
    if not source.in_catalog:
        raise InputError(f"{source.label}: only catalog sets can be opened")
    dataset = open_entry(catalog_entry(source.label), Search(source.label, offline, progress))
    if dataset.target is not None:
        kind = "labels" if isinstance(dataset.target.dtype, pd.CategoricalDtype) else "numbers"
        if kind != target_kind:
            raise InputError(f"the target of {source.label} holds {kind}, but this task needs {target_kind}")
    return replace(dataset, name=source.label)
