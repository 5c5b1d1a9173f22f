"""Find a catalog set's files: embedded, cached, in a mirror, or at their sources."""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from kcx.common.errors import KcxError
from kcx.common.files import cache_folder, write_atomically
from kcx.data import limits
from kcx.data.catalog import Copy, Entry

Progress = Callable[[str, int, int | None], None]  # (name, bytes done, bytes in all if known)


class SourceError(Exception):
    """One source did not give the file. The message says why, in a few words."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status  # of the HTTP reply, if there was one


def require_small(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        raise SourceError(f"over the limit of {limits.UNPACKED_BYTES:,} bytes")


def data_folder() -> Path:
    """The download cache."""
    return Path(os.environ.get("KCX_DATA_DIR") or cache_folder() / "data").expanduser()


def mirror() -> Path | str | None:
    """`KCX_DATA_MIRROR`: a folder, or an address."""
    value = os.environ.get("KCX_DATA_MIRROR")
    if not value:
        return None
    if value.lower().startswith(("http://", "https://")):
        return value.rstrip("/")
    if value.startswith("file://"):
        from urllib.request import url2pathname

        value = url2pathname(urlsplit(value).path)
    return Path(value).expanduser()


def local_folders(folder: str) -> list[Path]:
    """Where a set's files are at hand: the cache, then a mirror that is a folder."""
    return [root / folder for root in (data_folder(), mirror()) if isinstance(root, Path)]


def keep(folder: str, name: str, content: bytes) -> None:
    """Cache a file. A run has the content already, so a cache that cannot be written does not stop it."""
    with suppress(KcxError):
        write_atomically(data_folder() / folder / name, content)


@dataclass
class Search:
    """One attempt to have a set. It remembers what failed, for the one message at the end."""

    name: str
    offline: bool = False
    progress: Progress | None = None
    failures: list[str] = field(default_factory=list)

    def get(self, address: str) -> bytes:
        from kcx.data.download import download

        return download(address, self.name, self.progress)

    def advice(self, how: str) -> str:
        reason = "is not at hand, and kcx is offline" if self.offline else "could not be had"
        tried = "".join(f"\n  {failure}" for failure in dict.fromkeys(self.failures))
        return f"{self.name} {reason}.{tried}\nTo supply it, {how}."


def files_at_hand(entry: Entry, copy: Copy, search: Search) -> dict[str, bytes]:
    """Those of a copy's files that need no network, each checked against its hash."""
    found: dict[str, bytes] = {}
    for folder in (entry.embedded_folder, *local_folders(entry.folder)):
        for name in dict.fromkeys([*copy.files, *map(_leaf, _addresses(copy))]):
            if (folder / name).is_file():
                _take(folder / name, entry, copy, found, search)
            if len(found) == len(copy.files):
                return found
    return found


def download_files(entry: Entry, copy: Copy, search: Search) -> dict[str, bytes]:
    """As many of a copy's files as can be had. A mirror replaces the sources entirely."""
    found = files_at_hand(entry, copy, search)
    addresses, root = _addresses(copy), mirror()
    if isinstance(root, Path) and addresses:
        search.failures.append(f"KCX_DATA_MIRROR is set, and {root / entry.folder} has no good copy")
        return found
    if root and addresses:
        packed = [leaf for leaf in map(_leaf, addresses) if leaf.removesuffix(".Z") in copy.files]
        addresses = [f"{root}/{entry.folder}/{quote(name)}" for name in dict.fromkeys([*packed, *copy.files])]
    for address in addresses:
        if len(found) < len(copy.files) and _leaf(address) not in found:
            _take(address, entry, copy, found, search)
    return found


def _addresses(copy: Copy) -> list[str]:
    return [
        source + name for source in copy.sources for name in (copy.files if source.endswith("/") else [""])
    ]


def _leaf(address: str) -> str:
    return PurePosixPath(unquote(urlsplit(address).path)).name


def _take(place: Path | str, entry: Entry, copy: Copy, found: dict[str, bytes], search: Search) -> None:
    """Add to `found` the wanted files that one file or address holds."""
    wanted = {name: pin for name, pin in copy.files.items() if name not in found}
    leaf = place.name if isinstance(place, Path) else _leaf(place)
    if leaf in found:
        return
    try:
        content = place.read_bytes() if isinstance(place, Path) else search.get(place)
        good = {
            name: candidate
            for candidate in _unpacked(leaf, content, wanted)
            for name, pin in wanted.items()
            if _digest(candidate, pin) == pin
        }
        if not good:
            raise SourceError("the content does not match its hash")
    except (SourceError, OSError) as error:
        search.failures.append(f"{without_password(str(place))}: {error}")
        return
    found |= good
    for name, candidate in good.items():
        if place not in (entry.embedded_folder / name, data_folder() / entry.folder / name):
            keep(entry.folder, name, candidate)


def without_password(address: str) -> str:
    """An address as it may be shown.

    >>> without_password("https://me:secret@example.org/a")
    'https://example.org/a'
    """
    scheme, slashes, rest = address.partition("://")
    host, slash, path = rest.partition("/")
    return scheme + slashes + host.rpartition("@")[2] + slash + path


def _digest(content: bytes, pin: str) -> str:
    if pin.startswith("words:"):
        return "words:" + hashlib.sha256(b" ".join(content.split())).hexdigest()
    return hashlib.sha256(content).hexdigest()


def _unpacked(name: str, content: bytes, wanted: Mapping[str, str]) -> Iterator[bytes]:
    """What a file holds. Archives are opened in memory, so a member's path never reaches the disk."""
    if name.endswith(".zip"):
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in archive.infolist():
                    leaf = PurePosixPath(member.filename).name
                    if leaf.removesuffix(".Z") in wanted:
                        require_small(member.file_size)
                        yield from _unpacked(leaf, archive.read(member), wanted)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise SourceError(f"not a sound zip archive ({error})") from error
    elif name.endswith(".Z"):
        from unlzw3 import unlzw

        try:
            yield unlzw(content)
        except (ValueError, IndexError) as error:
            raise SourceError(f"not a sound .Z file ({error})") from error
    else:
        yield content
