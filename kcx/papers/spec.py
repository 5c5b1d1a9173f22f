"""How a paper is defined. A definition imports nothing heavy: it names its code as "module:attribute"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kcx.tasks.spec import Task


@dataclass(frozen=True)
class Method:
    """An estimator with the paper's settings."""

    name: str
    label: str  # as tables show it; says "reconstruction" if it is one
    estimator: str  # "module:Class"
    params: Mapping[str, Any] = field(default_factory=dict)
    # For `kcx fit`: the few parameters that make the estimator this method, on top of its own
    # defaults. None for a yardstick or control that cannot be saved as a model.
    fit_params: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Experiment:
    """One of the paper's studies. A config that names no datasets, methods or seeds gets these."""

    name: str
    title: str
    task: Task
    datasets: tuple[str, ...]
    methods: tuple[str, ...]
    n_seeds: int
    options: Mapping[str, Any] = field(default_factory=dict)  # in place of the task's defaults
    leak: str = ""  # what `protocol: paper` lets the test rows influence, if anything

    @property
    def default_options(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.task.options.items()} | dict(self.options)


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    citation: str
    methods: tuple[Method, ...]
    experiments: tuple[Experiment, ...]  # the first is the main one, and suits a user's own data
    presentation: str | None = None  # "module:attribute" of a `Presentation`; without one, plain tables

    def method(self, name: str) -> Method | None:
        return next((method for method in self.methods if method.name == name), None)

    def experiment(self, name: str) -> Experiment | None:
        return next((experiment for experiment in self.experiments if experiment.name == name), None)
