"""Parquet, where pyarrow is installed."""

from collections.abc import Iterator, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.levels import tidy
from kcx.data.readers.table import Block, Table, frame_block, rows_in_block


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise InputError(f"{path}: Parquet needs pyarrow; run `pip install pyarrow`") from error
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{path}: the Parquet file is damaged or cut short ({error})") from error


def read_parquet(path: Path, whole: bool) -> Table:
    with _opened(path) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
    if whole:
        limits.require_within(limits.CELLS, rows * len(schema), "cells", path)
    from pyarrow.types import is_decimal, is_floating, is_integer

    names = [tidy(name) for name in schema.names]
    numbers = {
        name
        for name, kind in zip(names, schema.types, strict=True)
        if is_integer(kind) or is_floating(kind) or is_decimal(kind)
    }

    def blocks(numeric: Set[str]) -> Iterator[Block]:
        row = 1
        with _opened(path) as file:
            for batch in file.iter_batches(rows_in_block(len(names))):
                frame = batch.to_pandas(ignore_metadata=True).set_axis(names, axis=1)
                yield frame_block(frame, numeric, row)
                row += len(frame)

    return Table(str(path), names, blocks, numbers, line_word="row")
