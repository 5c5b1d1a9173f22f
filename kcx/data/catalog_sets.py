"""Open a set of the catalog."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from kcx.common.errors import DataUnavailableError, InputError
from kcx.data.catalog import Copy, Entry
from kcx.data.dataset import Dataset
from kcx.data.summary import content_hash
from kcx.data.supply import Search, data_folder, download_files, files_at_hand, mirror


def open_entry(entry: Entry, search: Search) -> Dataset:
    """A catalog set, as its entry declares it. Whatever is at hand comes before any download."""
    if entry.generator:
        blank = Dataset(entry.name, pd.DataFrame(), None, entry.origin, entry.credit)
        return replace(blank, generator=entry.generator, generator_params=entry.params).for_seed(0)
    for find in (files_at_hand,) if search.offline else (files_at_hand, download_files):
        for copy in entry.copies:
            files = find(entry, copy, search)
            if len(files) == len(copy.files):
                return _conform(entry, _parse(entry, copy, files))
        at_hand = find is files_at_hand or mirror() is not None
        if entry.openml and (dataset := _from_openml(entry, replace(search, offline=at_hand))):
            return dataset
    copy = entry.copies[-1]
    sources = " and ".join(copy.sources[:2])
    how = f"put {', '.join(copy.files)} (or the archive, as it is) in {data_folder() / entry.folder}"
    raise DataUnavailableError(search.advice(f"{how}; it is published at {sources}" if sources else how))


def _from_openml(entry: Entry, search: Search) -> Dataset | None:
    """OpenML's copy, if it has the very same values in the same order."""
    from kcx.data.repositories import repository_file

    dataset = None
    with suppress(ValueError):  # OpenML has no such set, or the set has other columns
        found = repository_file("openml", entry.openml or 0, search)
        if found is None:
            return None
        path, about = found
        frame = pd.read_csv(path, dtype=object, na_values=["?", ""], keep_default_na=False)
        features = [name for name in frame.columns if name not in about.targets]
        names = [*(name for name in entry.columns if name != entry.target), entry.target]
        dataset = _conform(entry, frame[features + about.targets].set_axis(names, axis=1))
    if dataset is None or content_hash(dataset) != entry.content_hash:
        search.failures.append(f"openml-{entry.openml}: not the same data")
        return None
    return dataset


def _parse(entry: Entry, copy: Copy, files: Mapping[str, bytes]) -> pd.DataFrame:
    names = entry.columns[:-1] if copy.labels else entry.columns
    parts = [name for name in copy.files if not copy.labels or name != copy.labels.file]
    content = io.BytesIO(b"\n".join(files[name] for name in parts))
    layout = {
        "header": None,
        "skiprows": copy.skip,
        "names": names,
        "usecols": range(len(names)),
        "dtype": dict.fromkeys([*entry.levels, *([entry.target] if entry.classes else [])], str),
        "na_values": ["?", ""],
        "keep_default_na": False,
        "decimal": copy.decimal,
    }
    if parts[0].endswith(".xlsx"):
        frame = pd.read_excel(content, engine="calamine", **layout)
    else:
        frame = pd.read_csv(
            content, sep=r"\s+" if copy.separator == "whitespace" else copy.separator, **layout
        )
    if copy.labels:
        frame[entry.columns[-1]] = files[copy.labels.file].decode().splitlines()[copy.labels.skip :]
    return frame


def _conform(entry: Entry, frame: pd.DataFrame) -> Dataset:
    columns = {}
    for name in entry.columns:
        if name in entry.levels:
            columns[name] = _category(frame[name], {level: level for level in entry.levels[name]})
        elif name == entry.target and entry.classes:
            columns[name] = _category(frame[name], entry.classes)
        elif name not in entry.drop:
            values = frame[name].to_numpy(np.float64)
            columns[name] = (
                values if entry.missing is None else np.where(values == entry.missing, np.nan, values)
            )
    frame = pd.DataFrame(columns)
    if entry.complete_rows:
        frame = frame.dropna(ignore_index=True)
    if entry.sort:
        frame = frame.sort_values(list(columns), ignore_index=True)
    target = frame.pop(entry.target)
    return Dataset(entry.name, frame, target, entry.origin, entry.credit)


def _category(cells: pd.Series, names: Mapping[str, str]) -> pd.Categorical:
    codes = pd.Index(list(names)).get_indexer(cells)
    if (strangers := cells[(codes < 0) & cells.notna().to_numpy()]).size:
        raise InputError(f"the catalog entry does not declare {strangers.iloc[0]!r} for {cells.name!r}")
    return pd.Categorical.from_codes(codes, list(names.values()))
