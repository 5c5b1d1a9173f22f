"""Identify the code behind a trial by reading it, without importing it.

A module's fingerprint covers its source and that of every module it imports, less comments and
docstrings. Installed libraries count by their version.
"""

import ast
import hashlib
import json
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path

import kcx
from kcx.common.errors import InputError, KcxError
from kcx.common.files import cache_folder, write_atomically

# By import name. Their versions are part of every trial's key.
_NUMERICAL = {
    "numba": "numba",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}
# kcx's other dependencies do no arithmetic.
_PLUMBING = {"joblib", "llvmlite", "platformdirs", "pydantic", "threadpoolctl"}


@dataclass(frozen=True)
class Fingerprint:
    code: str
    libraries: dict[str, str]
    local_files: tuple[Path, ...]  # those it found beside the config


def digest(value: object) -> str:
    """A short hash of plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def remember(path: Path, value: object) -> None:
    """Keep something that can be worked out again, if the cache can be written."""
    with suppress(KcxError):
        write_atomically(path, json.dumps(value))


def recall(path: Path) -> object | None:
    with suppress(OSError, ValueError):
        return json.loads(path.read_bytes())
    return None


class CodeReader:
    """Reads each module once, looking beside the config first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._specs: dict[str, ModuleSpec | None] = {}
        self._summaries: dict[str, tuple[str, list[str]]] = {}
        self._fingerprints: dict[frozenset[str], Fingerprint] = {}
        # A finder remembers a folder's listing, which may have changed since the last run in this process.
        sys.path_importer_cache.pop(str(self._folder), None)

    def fingerprint(self, references: Iterable[str]) -> Fingerprint:
        """The fingerprint of some "module:attribute" references together."""
        modules = frozenset(reference.partition(":")[0] for reference in references)
        if modules not in self._fingerprints:
            self._fingerprints[modules] = self._follow(modules)
        return self._fingerprints[modules]

    def _follow(self, modules: frozenset[str]) -> Fingerprint:
        named = {module.partition(".")[0] for module in modules}
        sources: dict[str, str] = {}
        libraries = {name: _version(name) for name in _NUMERICAL.values()}
        local: list[Path] = []
        waiting, seen = list(modules), set()
        while waiting:
            name = waiting.pop()
            top = name.partition(".")[0]
            if name in seen or top in _NUMERICAL or top in _PLUMBING:
                continue
            seen.add(name)
            if name == "kcx" or name.removeprefix("kcx.") in kcx.ESTIMATORS:
                waiting += kcx.ESTIMATORS.values()  # its names resolve only when they are used
                continue
            spec = self._find(name)
            if spec is None or not spec.has_location or spec.origin is None:
                continue
            path = Path(spec.origin)
            if top != "kcx" and self._is_local(top):
                local.append(path)
            elif top != "kcx" and {"site-packages", "dist-packages"} & set(path.parts):
                libraries |= {each: _version(each) for each in _distributions().get(top, [])}
                if top not in named:
                    continue
            sources[name], imported = self._summary(name, spec, path)
            waiting += imported
            if top != "kcx" and "." in name:
                waiting.append(name.rpartition(".")[0])
        return Fingerprint(digest(sources), libraries, tuple(sorted(local)))

    def _is_local(self, top: str) -> bool:
        spec = PathFinder.find_spec(top, [str(self._folder)])
        # A bare folder counts only where nothing installed has its name, as in Python's own search.
        return spec is not None and (spec.has_location or not getattr(find_spec(top), "has_location", False))

    def _find(self, name: str) -> ModuleSpec | None:
        if name not in self._specs:
            self._specs[name] = self._search(name)
        return self._specs[name]

    def _search(self, name: str) -> ModuleSpec | None:
        parent_name, _, last = name.rpartition(".")
        if parent_name:
            # Searching the parent's folders by hand, because `find_spec` would import the parent.
            folders = getattr(self._find(parent_name), "submodule_search_locations", None)
            return _in_folders(last, list(folders)) if folders else None
        if not name or name == "__main__":
            return None
        if name != "kcx" and self._is_local(name):
            return _in_folders(name, [str(self._folder)])
        return None if name in sys.stdlib_module_names else find_spec(name)

    def _summary(self, name: str, spec: ModuleSpec, path: Path) -> tuple[str, list[str]]:
        if name not in self._summaries:
            package = name if spec.submodule_search_locations else name.rpartition(".")[0]
            self._summaries[name] = _summarise(path, package)
        return self._summaries[name]


def _in_folders(name: str, folders: list[str]) -> ModuleSpec | None:
    spec = PathFinder.find_spec(name, folders)
    if spec and not spec.has_location:
        # A namespace package would look its folders up again on sys.path.
        spec.submodule_search_locations = [str(Path(folder, name)) for folder in folders]
    return spec


def _summarise(path: Path, package: str) -> tuple[str, list[str]]:
    """A file's hash and the names it imports. Parsing is slow, so both are cached by the file's bytes."""
    content = path.read_bytes()
    raw = hashlib.sha256(content + package.encode() + _own_source()).hexdigest()
    if path.suffix != ".py":
        return raw, []
    cached = cache_folder() / "code" / raw
    if isinstance(known := recall(cached), list):
        return known[0], known[1]
    try:
        tree = ast.parse(content)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{path}:{getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}") from None
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.rsplit(".", node.level - 1)[:1] if node.level else []
            module = ".".join(filter(None, [*parents, node.module]))
            imported.update([module, *(f"{module}.{alias.name}" for alias in node.names)])
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            node.body = node.body[1:]
    summary = digest(ast.unparse(tree)), sorted(imported)
    remember(cached, summary)
    return summary


@cache
def _own_source() -> bytes:
    return Path(__file__).read_bytes() + sys.version.encode()


_version = cache(metadata.version)
_distributions = cache(metadata.packages_distributions)
