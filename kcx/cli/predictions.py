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
    lines = _number_lines(columns)
    if labels is None:
        return lines
    cells = np.array([csv_text([[label, ""]])[:-1].encode() for label in labels.categories], dtype=object)
    return b"".join(map(bytes.__add__, cells[labels.codes].tolist(), lines.splitlines(keepends=True)))


def _number_lines(columns: list[pd.Series]) -> bytes:
    """A JSON array with some commas made line ends: this encoder spells numbers far faster than repr."""
    width, gaps = len(columns), any(column.hasnans for column in columns)
    cells: list[float | None] = [None] * (width * len(columns[0]))
    for place, column in enumerate(columns):
        cells[place::width] = (column.to_numpy(object, na_value=None) if gaps else column.to_numpy()).tolist()
    text = np.frombuffer(to_json(cells), np.uint8)[1:].copy()
    text[np.flatnonzero(text == ord(","))[width - 1 :: width]] = text[-1] = ord("\n")
    return text.tobytes().replace(b"null", b"") if gaps else text.tobytes()
