"""`kcx predict`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

import typer

from kcx.cli.console import say
from kcx.cli.file_options import DataFile, Header, Separator, Sheet, checked_output, plain_messages
from kcx.common.errors import InputError
from kcx.common.files import replacing

if TYPE_CHECKING:
    import pandas as pd

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".arff", ".json", ".gz", ".zip", ".tsv", ".kcx")


def predict(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A file from `kcx fit` or kcx.save.")],
    file: DataFile,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Default: standard output.")] = None,
    separator: Separator = None,
    header: Header = None,
    sheet: Sheet = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")] = False,
) -> None:
    """Write a prediction, then scores or memberships, for each row of a file."""
    from kcx.data.source import Source
    from kcx.data.summary import counted
    from kcx.models import load
    from kcx.models.streaming import predict_file

    destination = None if out is None or str(out) == "-" else checked_output(out, data=file, model=model)
    if out and out.suffix.lower() in _OTHER_FORMATS:
        raise InputError(f"--out {out}: predictions are written as CSV; end the name in .csv")
    tables = predict_file(load(model), Source(path=file, separator=separator, header=header, sheet=sheet))
    with plain_messages():
        if destination is None:
            _write(tables, sys.stdout.buffer)
            return
        with replacing(destination) as temporary, temporary.open("wb") as stream:
            count = _write(tables, stream)
    if not quiet:
        say(f"Wrote {counted(count, 'row')} to {out}")


def _write(tables: Iterable["pd.DataFrame"], stream: IO[bytes]) -> int:
    from kcx.cli.predictions import csv_header, csv_rows

    count = 0
    for table in tables:
        if not count:
            stream.write(csv_header(table))
        stream.write(csv_rows(table))
        count += len(table)
    stream.flush()
    return count
