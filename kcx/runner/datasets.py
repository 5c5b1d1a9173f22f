"""Open a config's datasets, each once, under names that tell them apart."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from kcx.common.errors import DataUnavailableError, InputError
from kcx.data.catalog import catalog_entry
from kcx.data.dataset import Dataset
from kcx.data.description import Description
from kcx.data.loading import describe, open_dataset
from kcx.data.source import Source, TargetKind
from kcx.data.supply import Progress
from kcx.runner.config import Config, DatasetChoice

_MOST_COLUMNS_LISTED = 20


@dataclass
class OpenedData:
    names: dict[Source, str]
    descriptions: dict[str, Description] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # why a requested set could not be had
    opened: dict[tuple[str, TargetKind], tuple[Dataset | None, str]] = field(default_factory=dict)

    def find(self, source: Source, kind: TargetKind) -> tuple[str, Dataset | None, str]:
        """A source's name, and its rows and content hash if it is at hand."""
        name = self.names[source]
        return name, *self.opened[name, kind]


def open_datasets(
    config: Config, *, offline: bool, progress: Progress | None = None, lenient: bool = False
) -> OpenedData:
    """Open the sets that the run asks for, and those others that are at hand, to show their stored trials.

    With `lenient`, every set is one of those others.
    """
    uses = [
        (choice, study.experiment.task, choice.requested and study.requested and not lenient)
        for study in config.studies
        for choice in study.datasets
    ]
    data = OpenedData(_distinct_names([choice for choice, _, _ in uses]))
    wanted_sources = {choice.source for choice, _, wanted in uses if wanted}
    for choice, task, wanted_here in uses:
        name, wanted = data.names[choice.source], choice.source in wanted_sources
        if (name, task.target) not in data.opened:
            source = _located(choice.source, config.folder)
            try:
                found = open_dataset(source, task.target, offline=offline or not wanted, progress=progress)
            except (DataUnavailableError, InputError) as error:
                if wanted and isinstance(error, InputError):
                    raise InputError(f"{choice.place}: {error}") from error
                data.problems |= {name: str(error)} if wanted else {}
                data.descriptions.setdefault(name, _absent(name, source, wanted, offline))
                data.opened[name, task.target] = None, ""
            else:
                found = replace(found, name=name)
                data.descriptions[name] = describe(found)
                data.opened[name, task.target] = found, data.descriptions[name].content_hash
        dataset, _ = data.opened[name, task.target]
        if wanted_here and task.needs_target and dataset and dataset.target is None:
            raise InputError(f"{choice.place}: {_target_needed(task.name, dataset)}")
    return data


def _located(source: Source, folder: Path) -> Source:
    if source.path is None:
        return source
    return source.model_copy(update={"path": str(folder / Path(source.path).expanduser())})


def _absent(name: str, source: Source, wanted: bool, offline: bool) -> Description:
    origin = catalog_entry(source.label).origin if source.in_catalog else "user"
    if not wanted:
        return Description(name, origin, absence="not asked for")
    return Description(name, origin, absence="offline" if offline else "unavailable")


def _target_needed(task: str, dataset: Dataset) -> str:
    columns = [str(column) for column in dataset.features.columns]
    if len(columns) > _MOST_COLUMNS_LISTED:
        columns = [*columns[:10], "...", *columns[-5:]]
    return (
        f"{task} needs a target column for {dataset.name}. Name it with `target:` in the config, "
        f"or with --target beside --dataset. Columns: {', '.join(columns)}"
    )


def _distinct_names(choices: list[DatasetChoice]) -> dict[Source, str]:
    """Each source's label; a file whose label is taken goes by its path."""
    places = {choice.source: choice.place for choice in choices}
    names: dict[Source, str] = {}
    for source in sorted(places, key=lambda source: source.name is None):
        name = source.label
        if name in names.values() and source.name is None and source.path is not None:
            name = source.path
        if name in names.values():
            raise InputError(f"{places[source]}: two datasets are called {name!r}; give one another `name`")
        names[source] = name
    return names
