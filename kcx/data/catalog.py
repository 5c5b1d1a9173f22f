"""The catalog: one file a set, `datasets/<name>.yaml`. Reading it needs no pandas."""

from functools import cache
from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from kcx.common.errors import InputError
from kcx.common.files import shipped
from kcx.common.names import unknown_name
from kcx.data.description import Origin
from kcx.data.source import TargetKind


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class LabelFile(_Strict):
    """The last column, where it comes in a file of its own."""

    file: str
    skip: int = 0


class Copy(_Strict):
    """One published form of a set: files that are joined in order, and how they are laid out."""

    # Each file's SHA-256 once unpacked. After "words:" it is that of its words, joined by single spaces.
    files: dict[str, str]
    sources: tuple[str, ...] = ()  # addresses of a zip, of a file, or of a folder (ending in "/")
    separator: str = ","
    decimal: str = "."
    skip: int = 0  # lines above the first row
    labels: LabelFile | None = None


class Entry(_Strict):
    name: str
    title: str
    origin: Origin
    credit: str
    licence: str = ""

    generator: str | None = None
    params: dict[str, Any] = {}

    folder: str  # its folder among the embedded files, in the cache and in a mirror; by default, its name
    copies: tuple[Copy, ...] = ()
    openml: int | None = None  # the last resort, accepted only if it loads to `content_hash`
    content_hash: str | None = None
    columns: tuple[str, ...] = ()  # numeric, but for those with `levels` and a target with `classes`
    levels: dict[str, tuple[str, ...]] = {}
    target: str | None = None
    classes: dict[str, str] = {}  # from the label in the file to the name shown
    drop: tuple[str, ...] = ()
    missing: float | None = None  # a number that stands for a missing value
    complete_rows: bool = False
    sort: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if bool(self.generator) == bool(self.copies):
            raise ValueError("give either `generator` or `copies`")
        if self.copies and (strangers := {self.target, *self.levels, *self.drop} - set(self.columns)):
            raise ValueError(f"`columns` lacks {', '.join(sorted(map(str, strangers)))}")
        if self.openml and not self.content_hash:
            raise ValueError("`openml` needs `content_hash`")
        return self

    @property
    def embedded_folder(self) -> Path:
        return shipped("datasets") / "files" / self.folder

    @property
    def availability(self) -> Literal["embedded", "download", "generated"]:
        if self.generator:
            return "generated"
        return "embedded" if self.embedded_folder.is_dir() else "download"

    @property
    def target_kind(self) -> TargetKind | None:
        """What the target holds; None for a generated set, which has to be drawn to tell."""
        if self.generator:
            return None
        return "labels" if self.classes else "numbers"


def catalog_names() -> list[str]:
    """The name of every set, sorted. No entry is opened."""
    return sorted(path.stem for path in shipped("datasets").glob("*.yaml"))


def catalog_entry(name: str) -> Entry:
    """One set's entry. An unknown name or a malformed entry is an `InputError`."""
    names = catalog_names()
    if name not in names:
        raise InputError(unknown_name("dataset", name, names))
    return _read_entry(shipped("datasets") / f"{name}.yaml")


@cache
def _read_entry(path: Path) -> Entry:
    try:
        fields = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        if not isinstance(fields, dict):
            raise InputError(f"{path}: a catalog entry is a mapping")
        return Entry.model_validate({"folder": path.stem, **fields, "name": path.stem})
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, each['loc'])) or 'entry'}: {each['msg']}" for each in error.errors())
        raise InputError(f"{path}: {'; '.join(faults)}") from error
