"""How a task is declared. Declarations import nothing heavy: a stored run reads them and no more."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kcx.data.source import TargetKind


@dataclass(frozen=True)
class Option:
    """A setting of a task, given under `options:` in a config."""

    default: Any
    help: str
    kind: type = str  # str, int, float, bool or list; None is valid where it is the default or a choice
    choices: tuple[Any, ...] = ()
    between: tuple[float, float] | None = None  # inclusive


@dataclass(frozen=True)
class Task:
    name: str
    run: str  # "module:function", from a `Trial` to an `Outcome`
    target: TargetKind
    needs_target: bool
    # Methods on a user's data are compared on the first of these that the trials have.
    # Each maps to whether higher is better.
    headline: Mapping[str, bool]
    options: Mapping[str, Option] = field(default_factory=dict)
    # "module:function" of (dataset, options), raising InputError for data that the task cannot use.
    # It runs once before the trials, and only when there is something to compute.
    vet: str | None = None


SCALING = Option("minmax", "How numeric columns are scaled.", choices=("minmax", "standard", "none"))
