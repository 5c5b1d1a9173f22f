"""What `kcx fit` and `kcx predict` share: the options for reading a file, and care over --out."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from kcx.cli.console import say
from kcx.common.errors import InputError

DataFile = Annotated[
    str, typer.Argument(metavar="FILE", help="CSV or other text, a workbook, ARFF or Parquet.")
]
Separator = Annotated[
    str | None, typer.Option(metavar="CHARACTER", help="Between cells, or tab or space. Default: found.")
]
Header = Annotated[
    bool | None, typer.Option("--header/--no-header", help="Whether a row names the columns. Default: found.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]


def checked_output(out: Path, **inputs: str) -> Path:
    """The file that `out` stands for, provided that writing it destroys no input, folder or device."""
    if out.exists() and not out.is_file():
        raise InputError(
            f"--out {out} is {'a folder' if out.is_dir() else 'not a regular file'}; name a file"
        )
    for role, path in inputs.items():
        if out.exists() and Path(path).exists() and out.samefile(path):
            raise InputError(f"--out {out} would overwrite the {role}; choose another name")
    return out.resolve() if out.is_symlink() else out


@contextmanager
def plain_messages() -> Iterator[None]:
    """Show each warning once, as a line, and let the readers' advice name flags in place of config keys."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            yield
        except InputError as error:
            advice = (
                str(error).replace("`header: true`", "--header").replace("`header: false`", "--no-header")
            )
            raise InputError(
                re.sub("`(target|drop|categorical|separator|sheet)`", r"--\1", advice)
            ) from error
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        say(f"warning: {message}", "yellow")
