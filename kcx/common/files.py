"""Where kcx's own files are, and how it writes any file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kcx.common.errors import KcxError

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(folder: str) -> Path:
    """The `configs` or `datasets` folder: inside the package in a wheel, beside it in a checkout."""
    inside = _PACKAGE / folder
    return inside if inside.is_dir() else _PACKAGE.parent / folder


def cache_folder() -> Path:
    """kcx's folder in the user's cache, or `KCX_CACHE_DIR`."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("KCX_CACHE_DIR") or user_cache_path("kcx"))


def relative_path(path: Path, start: Path) -> str:
    """How to reach `path` from the folder `start`, so that stored paths survive a move of both."""
    try:
        return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a unique temporary path that becomes `path` only if the block ends without an error."""
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield temporary
        temporary.replace(path)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            raise KcxError(f"cannot write {path}: {error.strerror or error}") from error
        raise


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file so that a reader sees the old content or the new, never a part."""
    with replacing(path) as temporary:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
