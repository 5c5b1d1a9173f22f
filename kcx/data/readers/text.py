"""Open a text file, gzipped or not."""

import gzip
import io
import re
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
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]
_NOT_TEXT = 'not text in one encoding that kcx reads; save it as "CSV UTF-8", xlsx, ARFF or Parquet'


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
            raise InputError(f"{self.path}: {_NOT_TEXT}") from error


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
        while (stretch := raw.read(2**18) + raw.readline(limits.LINE_LENGTH)) and stretch.isascii():
            if len(stretch) > limits.LINE_LENGTH and b"\r" not in stretch:
                limits.require_within(limits.LINE_LENGTH, len(stretch), "characters in a line", path)
    encoding = encoding_of(stretch) if stretch else "utf-8"
    if encoding is None:
        raise InputError(f"{path}: {_NOT_TEXT}")
    return TextFile(path, gzipped, encoding)


def encoding_of(content: bytes) -> str | None:
    """The encoding of some text; None if it is not text."""
    import chardet

    # Thousands of digits and repeats would drown the few words that tell. UTF-16 cannot be cut into words.
    words = dict.fromkeys(word for word in re.split(rb"[\s,;]+", content) if not word.isascii())
    sample = content[:4] if content.startswith((b"\xff\xfe", b"\xfe\xff")) else b"\n".join([*words, b""])
    return chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"]
