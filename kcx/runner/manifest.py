"""`run.json`: which cells a results folder shows, and how they were made."""

from typing import Any

from pydantic import BaseModel

from kcx.data.description import Description

FORMAT = 1


class PlannedCell(BaseModel):
    """Everything that decides a trial's numbers, but for its seed."""

    key: str  # empty where the dataset was not at hand
    experiment: str
    dataset: str
    method: str
    label: str
    estimator: str
    params: dict[str, Any]
    variant: dict[str, Any]
    options: dict[str, Any]
    protocol: str
    requested: bool
    seeds: list[int]  # those the config or the command asked for

    @property
    def place(self) -> tuple[str, str, str, str]:
        """Where the cell stands in the tables, but for its parameters."""
        return self.experiment, self.dataset, self.method, self.protocol


class Manifest(BaseModel):
    format: int = FORMAT
    paper: str
    name: str  # the config's
    command: str  # repeats the run, without --seed, --shard and the like
    config: dict[str, Any]  # resolved: itself a valid config
    config_folder: str  # relative to the results folder; where the config's data files and plug-ins are
    config_file: str = ""  # in that folder, or a shipped config's name; empty for a config made in Python
    overrides: dict[str, Any] = {}  # what the command changed; its files are relative to that folder
    versions: dict[str, str]
    platform: str
    datasets: dict[str, Description]
    cells: list[PlannedCell]

    def parameter_names(self) -> dict[str, set[str]]:
        """The parameters that each estimator was given."""
        names: dict[str, set[str]] = {}
        for cell in self.cells:
            names.setdefault(cell.estimator, set()).update(cell.params)
        return names
