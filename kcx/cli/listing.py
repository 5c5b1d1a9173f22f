"""`kcx list`."""

import inspect
import json
from collections.abc import Mapping
from enum import StrEnum
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from kcx.cli.grid import print_grid


class Topic(StrEnum):
    papers = "papers"
    datasets = "datasets"
    methods = "methods"


def listing(
    topic: Annotated[Topic | None, typer.Argument(help="By default, papers and datasets.")] = None,
) -> None:
    """List the papers, the datasets, or the methods with their parameters."""
    if topic in (None, Topic.papers):
        _papers()
    if topic is None:
        print()
    if topic in (None, Topic.datasets):
        _datasets()
    if topic is Topic.methods:
        _methods()


def _papers() -> None:
    from kcx.papers.registry import find_paper, paper_names
    from kcx.runner.config import shipped_configs

    rows = [
        [paper.name, paper.title, ", ".join(experiment.name for experiment in paper.experiments)]
        for paper in map(find_paper, paper_names())
    ]
    print_grid(["Paper", "Title", "Experiments, main first"], rows)
    print(f"\nShipped configs: {', '.join(shipped_configs())}")


def _datasets() -> None:
    from kcx.data.catalog import catalog_entry, catalog_names

    rows = [[e.name, e.title, e.origin, e.availability] for e in map(catalog_entry, catalog_names())]
    print_grid(["Dataset", "Title", "Origin", "Source"], rows)


def _methods() -> None:
    from textwrap import fill

    from kcx.models.methods import fittable
    from kcx.papers.registry import find_paper, paper_names

    def show(heading: str, params: Mapping[str, Any]) -> None:
        settings = " ".join(f"{name}={_spelled(value)}" for name, value in params.items())
        text = f"{heading}: {settings}"
        print(fill(text, 80, initial_indent="    ", subsequent_indent="      ", break_on_hyphens=False))

    papers = [find_paper(name) for name in paper_names()]
    groups = {f"Paper {paper.name}": paper.methods for paper in papers}
    named = {method.name for paper in papers for method in paper.methods}
    groups["Other estimators"] = tuple(method for method in fittable().values() if method.name not in named)
    for heading, methods in groups.items():
        print(heading)
        for method in methods:
            estimator = resolve_name(method.estimator)
            uses = ["configs"] * (method.name in named) + ["kcx fit"] * (method.fit_params is not None)
            print(f"  {method.name}: {method.label} ({estimator.__name__}), for {' and '.join(uses)}")
            parameters = inspect.signature(estimator).parameters.values()
            defaults = {each.name: each.default for each in parameters if each.default is not each.empty}
            show("defaults", defaults | dict(method.fit_params or {}))
            if method.params:
                show("in a config", method.params)
        print()


def _spelled(value: Any) -> str:
    """A value as `--set` takes it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), default=repr)
