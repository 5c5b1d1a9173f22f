"""Open a text file, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from kcx.common.errors import InputError
from kcx.data import limits

# What Excel writes on Windows in a Western or Chinese locale. With more candidates, the few words in a
# table of numbers are often taken for another language.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "gb18030"]
_SAVE_AGAIN = 'save it as "CSV UTF-8", xlsx, ARFF or Parquet'


@dataclass(frozen=True)
class TextFile:
    path: Path
    gzipped: bool
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """The text, with any line end as a newline."""
        try:
            with _bytes(self.path, self.gzipped) as raw, io.TextIOWrapper(raw, self.encoding) as text:
                if text.read(1) != "\ufeff":
                    text.seek(0)
                yield text
        except UnicodeError as error:
            raise InputError(f"{self.path}: mixes text encodings ({error}); {_SAVE_AGAIN}") from error


@contextmanager
def _bytes(path: Path, gzipped: bool) -> Iterator[Any]:
    try:
        with gzip.open(path) if gzipped else path.open("rb") as raw:
            yield raw
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: the gzip file is damaged or cut short ({error})") from error


def text_file(path: Path, gzipped: bool) -> TextFile:
    """A file with its encoding, which is judged on the first stretch that is not plain ASCII."""
    with _bytes(path, gzipped) as raw:
        while (sample := raw.read(2**18) + raw.readline(limits.LINE_LENGTH)) and sample.isascii():
            if len(sample) > limits.LINE_LENGTH and b"\r" not in sample:
                limits.require_within(limits.LINE_LENGTH, len(sample), "characters in a line", path)
        if not sample:
            return TextFile(path, gzipped, "utf_8")
        if b"\0" in sample:
            sample += raw.read(-len(sample) % 4)  # end on a whole character of UTF-16 or UTF-32
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise InputError(f"{path}: not text in an encoding that kcx reads; {_SAVE_AGAIN}")
    return TextFile(path, gzipped, match.encoding)
