"""YAML as plain values, with the line of each one.

Scalars follow YAML 1.2, not PyYAML's 1.1: `1e-3` is a number, and `no` and `1:30` are text.
"""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from kcx.common.errors import InputError

MOST_VALUES = 100_000  # with aliases expanded
_DEEPEST = 30

Location = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WORDS |= {spelling(word): value for word, value in _WORDS.items() for spelling in (str.upper, str.title)}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


@dataclass
class Document:
    name: str
    value: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    spellings: dict[Location, str] = field(default_factory=dict)  # scalars as they were typed

    def place(self, *location: str | int) -> str:
        """The file and line of a value, or of the nearest one that holds it."""
        found: Location = ()
        for part in location:  # a lone value that stands for a list has no index
            found += (part,) if (*found, part) in self.lines else ()
        return f"{self.name}:{self.lines[found]}" if found in self.lines else self.name

    def error(self, location: Location, problem: str) -> InputError:
        return InputError(f"{self.place(*location)}: {problem}")


def parse_document(content: bytes | str, name: str) -> Document:
    """Parse one YAML document.

    >>> parse_document("a: [1e-3, no, 1:30, '2', 010]", "x").value
    {'a': [0.001, 'no', '1:30', '2', 10]}
    """
    try:
        root = yaml.compose(content, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        began = f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
        problem = "indent with spaces, not tabs" if "'\\t'" in str(error.problem) else error.problem
        if "\xa0".encode() in (content if isinstance(content, bytes) else content.encode()):
            began += "; it has no-break spaces, as text copied from a page may, so type those again"
        raise InputError(f"{name}{line}: not valid YAML: {problem}{began}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{name}: not UTF-8 text at position {error.position}; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{name}: nested more than {_DEEPEST} levels deep") from None
    document = Document(name)
    if root is not None:
        document.lines[()] = root.start_mark.line + 1
        _require_bounded(root, document)
        document.value = _value(root, (), document)
    return document


def _require_bounded(root: yaml.Node, document: Document) -> None:
    level, total = [root], 0
    for _ in range(_DEEPEST):
        total += sum(len(node.value) for node in level if isinstance(node, yaml.CollectionNode))
        if total > MOST_VALUES:
            raise document.error((), f"more than {MOST_VALUES:,} values once its aliases are expanded")
        level = [child for node in level for child in _children(node)]
    if level:
        raise document.error((), f"nested more than {_DEEPEST} levels deep, or an alias holds itself")


def _children(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [value for _, value in node.value]
    return node.value if isinstance(node, yaml.SequenceNode) else []


def _value(node: yaml.Node, location: Location, document: Document) -> Any:
    if not node.tag.endswith((":str", ":seq", ":map")):
        raise document.error(location, f"YAML tags are not supported: {node.tag}")
    if isinstance(node, yaml.ScalarNode):
        document.spellings[location] = node.value
        return node.value if node.style else _scalar(node.value)
    if isinstance(node, yaml.SequenceNode):
        document.lines |= {(*location, i): item.start_mark.line + 1 for i, item in enumerate(node.value)}
        return [_value(item, (*location, i), document) for i, item in enumerate(node.value)]
    mapping = {}
    for key, (line, item) in _entries(node, document).items():
        document.lines[*location, key] = line
        mapping[key] = _value(item, (*location, key), document)
    return mapping


def _entries(node: yaml.Node, document: Document) -> dict[str, tuple[int, yaml.Node]]:
    """A mapping's keys with their lines and values, after `<<` merges."""
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"{document.name}:{node.start_mark.line + 1}: << takes a mapping")
    entries: dict[str, tuple[int, yaml.Node]] = {}
    for key, item in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{document.name}:{line}: a key must be a name")
        if key.value in entries:
            first = entries[key.value][0]
            raise InputError(f"{document.name}:{line}: duplicate key {key.value!r}, first on line {first}")
        entries[key.value] = line, item
    if "<<" in entries:
        _, merged = entries.pop("<<")
        for base in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
            entries = _entries(base, document) | entries
    return entries


def _scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text) and len(text) < 100:
        return int(text)
    return float(text) if _FLOAT.fullmatch(text) else text
