"""Open a set of the catalog."""

import io
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from kcx.common.errors import DataUnavailableError
from kcx.data.catalog import Copy, Entry
from kcx.data.dataset import Dataset
from kcx.data.supply import Search, data_folder, download_files, files_at_hand


def open_entry(entry: Entry, search: Search) -> Dataset:
    """A catalog set, as its entry declares it."""
    if entry.generator:
        blank = Dataset(entry.name, pd.DataFrame(), None, entry.origin, entry.credit)
        return replace(blank, generator=entry.generator, generator_params=entry.params).for_seed(0)
    for find in (files_at_hand,) if search.offline else (files_at_hand, download_files):
        for copy in entry.copies:
            files = find(entry, copy, search)
            if len(files) == len(copy.files):
                return _conform(entry, _parse(entry, copy, files))
    raise DataUnavailableError(search.advice(f"save it in {data_folder() / entry.folder}"))


def _parse(entry: Entry, copy: Copy, files: Mapping[str, bytes]) -> pd.DataFrame:
    names = entry.columns[:-1] if copy.labels else entry.columns
    parts = [name for name in copy.files if not copy.labels or name != copy.labels.file]
    frame = pd.read_csv(
        io.BytesIO(b"\n".join(files[name] for name in parts)),
        sep=r"\s+" if copy.separator == "whitespace" else copy.separator,
        decimal=copy.decimal,
        skiprows=copy.skip,
        names=names,
        usecols=range(len(names)),
        dtype=dict.fromkeys([*entry.levels, *([entry.target] if entry.classes else [])], object),
        na_values=["?", ""],
        keep_default_na=False,
    )
    if copy.labels:
        frame[entry.columns[-1]] = files[copy.labels.file].decode().splitlines()[copy.labels.skip :]
    return frame


def _conform(entry: Entry, frame: pd.DataFrame) -> Dataset:
    columns = {}
    for name in entry.columns:
        if name in entry.levels:
            columns[name] = pd.Categorical(frame[name], entry.levels[name])
        elif name == entry.target and entry.classes:
            columns[name] = pd.Categorical(frame[name].map(entry.classes), list(entry.classes.values()))
        elif name not in entry.drop:
            values = frame[name].to_numpy(np.float64)
            columns[name] = np.where(values == entry.missing, np.nan, values) if entry.missing else values
    frame = pd.DataFrame(columns)
    if entry.complete_rows:
        frame = frame.dropna(ignore_index=True)
    if entry.sort:
        frame = frame.sort_values(list(columns), ignore_index=True)
    target = frame.pop(entry.target)
    return Dataset(entry.name, frame, target, entry.origin, entry.credit)
