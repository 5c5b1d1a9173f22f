"""`kcx init` and `kcx schema`: help with writing a config."""

import json
from typing import Annotated

import typer

from kcx.common.errors import InputError


def init(
    paper: Annotated[str, typer.Argument(help="A name from `kcx list papers`.")],
    data: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your data file, or a catalog set.")
    ] = None,
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="Its target column.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out.")] = None,
) -> None:
    """Print a commented config that runs."""
    from pathlib import Path

    from kcx.papers.registry import find_paper
    from kcx.runner.config import Config, choose_dataset, default_study
    from kcx.runner.starter import starter_config

    found = find_paper(paper)
    if data is None:
        if target or drop:
            raise InputError("--target and --drop go with --data")
        print(starter_config(found, None), end="")
        return

    from kcx.data.source import Source
    from kcx.runner.datasets import open_datasets
    from kcx.runner.schema import source_fields

    fields = {"path": data} if Path(data).is_file() else source_fields(data)
    choice = choose_dataset(Source(**fields, target=target, drop=tuple(drop or ())), "--data")
    study = default_study(found, found.experiments[0], "--data")
    study.datasets = [choice]
    opened = open_datasets(Config("", "", Path(), found, [study]), offline=True)
    print(starter_config(found, choice.source, opened.descriptions[choice.source.label].summary), end="")


def schema() -> None:
    """Print the JSON Schema of configs, for an editor's completion."""
    from kcx.runner.schema import json_schema

    print(json.dumps(json_schema(), indent=2))
