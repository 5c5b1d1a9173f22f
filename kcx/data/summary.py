"""Describe a dataset: its size, its one-line summary and the hash of its content."""

import hashlib
import json

import numpy as np
import pandas as pd

from kcx.data.dataset import Dataset
from kcx.data.description import Description
from kcx.data.levels import encoded_width


def describe(dataset: Dataset) -> Description:
    """What a results folder records about a dataset."""
    features, target = dataset.features, dataset.target
    n_levels = [len(dtype.categories) for dtype in features.dtypes if isinstance(dtype, pd.CategoricalDtype)]
    rows, columns = features.shape
    numeric = columns - len(n_levels)
    class_counts = {}
    if target is None:
        about_target = "no target"
    elif isinstance(target.dtype, pd.CategoricalDtype):
        class_counts = {str(label): int(count) for label, count in target.value_counts(sort=False).items()}
        about_target = f"target {target.name or 'class'} ({counted(len(class_counts), 'class', 'classes')})"
    else:
        about_target = f"target {target.name or 'y'} (numeric)"
    facts = (
        f"{counted(rows, 'row')}, {numeric:,} numeric and {len(n_levels):,} categorical columns, "
        f"{counted(int(features.isna().to_numpy().sum()), 'missing cell')}, {about_target}"
    )
    return Description(
        name=dataset.name,
        origin=dataset.origin,
        credit=dataset.credit,
        content_hash=content_hash(dataset),
        rows=rows,
        columns=columns,
        encoded_columns=numeric + sum(map(encoded_width, n_levels)),
        class_counts=class_counts,
        summary="; ".join([facts, *dataset.remarks]),
    )


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def content_hash(dataset: Dataset) -> str:
    """SHA-256 of the columns' names, levels and values, the target, and the generator if there is one."""
    recipe = [dataset.generator, dict(dataset.generator_params), dataset.features.shape]
    digest = hashlib.sha256(json.dumps(recipe, sort_keys=True).encode())
    target = [] if dataset.target is None else [(dataset.target.name, dataset.target)]
    for name, column in [*dataset.features.items(), *target]:
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = list(map(str, column.array.categories.tolist()))
            values = column.array.codes.astype("<i4")
        else:
            # Adding zero turns -0 into 0, and NaN has many bit patterns.
            levels, values = None, (column.to_numpy(np.float64) + 0.0).astype("<f8", copy=False)
            values[np.isnan(values)] = np.nan
        digest.update(json.dumps([str(name), levels]).encode())
        digest.update(values)
    return digest.hexdigest()
