"""A reader for each kind of file. The content decides which, whatever the file is called."""

from collections.abc import Sequence
from pathlib import Path

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.readers.arff import is_arff, read_arff
from kcx.data.readers.delimited import read_delimited
from kcx.data.readers.parquet import read_parquet
from kcx.data.readers.table import Table
from kcx.data.readers.text import text_file
from kcx.data.source import Source


def open_table(path: Path, source: Source, expected: Sequence[str] = (), *, whole: bool = True) -> Table:
    """Open a file. `expected` names help to find its header; size is limited only if it is read `whole`."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        size = path.stat().st_size
        with path.open("rb") as file:
            magic = file.read(4)
            gzipped = magic.startswith(b"\x1f\x8b")
            file.seek(max(size - 4, 0))
            # gzip ends with its content's size, which is at most 1,032 times its own.
            unpacked = min(int.from_bytes(file.read(4), "little"), 1032 * size) if gzipped else 0
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    if whole:
        limits.require_within(limits.FILE_BYTES, size, "bytes in a file", path)
        limits.require_within(limits.FILE_BYTES, unpacked, "bytes unpacked, or cut short", path)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from kcx.data.readers.workbook import read_workbook

        refuse_options(source, path, "a workbook", "separator")
        return read_workbook(path, source, expected)
    if magic == b"PAR1":
        refuse_options(source, path, "Parquet", "separator", "sheet")
        return read_parquet(path, whole)
    refuse_options(source, path, "a text file", "sheet")
    text = text_file(path, gzipped)
    if is_arff(text):
        refuse_options(source, path, "ARFF", "separator")
        return read_arff(text)
    return read_delimited(text, source, expected, whole)


def refuse_options(source: Source, place: object, kind: str, *options: str) -> None:
    for option in options:
        if getattr(source, option) not in (None, ()):
            raise InputError(f"{place}: `{option}` does not apply to {kind}")
