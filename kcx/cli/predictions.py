"""Predictions as CSV, many rows at a time."""

import numpy as np
import pandas as pd
from pydantic_core import to_json

from kcx.report.escaping import csv_text


def csv_header(table: pd.DataFrame) -> bytes:
    return csv_text([table.columns]).encode()


def csv_rows(table: pd.DataFrame) -> bytes:
    r"""Numbers in the fewest digits that read back exactly. Only the first column may hold labels.

    >>> csv_rows(pd.DataFrame({"label": pd.Categorical(["=A1", "a,b"]), "share": [0.1, np.nan]}))
    b'\'=A1,0.1\n"a,b",\n'
    """
    columns = [column for _, column in table.items()]
    labels = columns.pop(0).array if isinstance(columns[0].dtype, pd.CategoricalDtype) else None
    # A JSON array of rows is CSV but for its brackets, and this encoder spells numbers far faster than repr.
    text = to_json(list(zip(*map(_numbers, columns), strict=True)))[2:-2]
    if table.isna().any(axis=None):
        text = text.replace(b"null", b"")
    if labels is None:
        return text.replace(b"],[", b"\n") + b"\n"
    cells = np.array([csv_text([[label, ""]])[:-1].encode() for label in labels.categories], dtype=object)
    return b"\n".join(map(bytes.__add__, cells[labels.codes].tolist(), text.split(b"],["))) + b"\n"


def _numbers(column: pd.Series) -> list[float | None]:
    return (column.to_numpy(object, na_value=None) if column.hasnans else column.to_numpy()).tolist()
