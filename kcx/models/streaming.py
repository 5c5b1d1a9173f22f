"""Predict the rows of a file, a block at a time."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import pandas as pd

from kcx.common.errors import InputError
from kcx.data.assembly import stream
from kcx.data.levels import spelling_key
from kcx.data.readers import open_table
from kcx.data.readers.table import Table
from kcx.data.source import Source
from kcx.data.summary import counted
from kcx.methods.core.threads import spans
from kcx.models.model import Model

_BLOCK_CELLS = 2**19  # of the estimator's input or output, which may be far wider than the file
_MOST_NAMED = 5


def predict_file(stored: Any, source: Source) -> Iterator[pd.DataFrame]:
    """The predictions of a model or a bare estimator, in the order of the file's rows."""
    known = stored.columns if isinstance(stored, Model) else getattr(stored, "feature_names_in_", ())
    table = open_table(Path(str(source.path)), source, list(known), whole=False)
    if isinstance(stored, Model):
        model = stored
    elif len(known) or len(table.names) == stored.n_features_in_:
        model = Model.around(stored, list(known) or table.names)
    else:
        raise InputError(
            f"{table.place} has {len(table.names)} columns, but this estimator was fitted to an array of "
            f"{stored.n_features_in_}, with no names to match them by"
        )
    if source.header is False and len(table.names) == len(model.columns):
        table = _renamed(table, model.columns)
    steps = model.preprocessor
    numeric = [*steps.numeric, *filter(table.named, model.optional_columns)]
    size, missing, unseen = 0, 0, Counter[tuple[str, str]]()
    for rows in stream(table, numeric, steps.categorical):
        rows.index += 1  # for messages
        if not size:
            widest = max(model.predict_table(rows.iloc[:0]).shape[1], model.estimator.n_features_in_)
            size = max(_BLOCK_CELLS // widest, 64)
        for start, stop in spans(len(rows), size):
            yield model.predict_table(rows.iloc[start:stop])
        missing += int(rows[list(model.columns)].isna().to_numpy().sum())
        unseen.update(_unseen_levels(model, rows))
    if missing:
        warnings.warn(f"filled {counted(missing, 'missing cell')} from the training rows", stacklevel=2)
    for (name, level), count in unseen.most_common(_MOST_NAMED):
        warnings.warn(f"{name} is {level!r} in {counted(count, 'row')}, but in no training row", stacklevel=2)


def _unseen_levels(model: Model, rows: pd.DataFrame) -> dict[tuple[str, str], int]:
    """The rows at a few of each column's levels that training did not see."""
    found: dict[tuple[str, str], int] = {}
    for name, levels in model.preprocessor.levels.items():
        seen = {spelling_key(level) for level in compress(levels, model.preprocessor.counts[name])}
        counts = rows[name].value_counts().items()
        new = (((name, level), n) for level, n in counts if n and spelling_key(level) not in seen)
        found |= dict(islice(new, _MOST_NAMED))
    return found


def _renamed(table: Table, names: Sequence[str]) -> Table:
    """The same cells, under these names."""
    old, new = dict(zip(names, table.names, strict=True)), dict(zip(table.names, names, strict=True))
    return replace(
        table,
        names=list(names),
        blocks=lambda numeric: table.blocks({old[name] for name in numeric}),
        numeric={new[name] for name in table.numeric},
    )
