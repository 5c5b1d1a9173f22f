"""Open a config's datasets, each once, under names that tell them apart."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from kcx.common.errors import DataUnavailableError, InputError
from kcx.data.catalog import catalog_entry
from kcx.data.dataset import Dataset
from kcx.data.description import Description
from kcx.data.loading import describe, open_dataset
from kcx.data.source import Source, TargetKind
from kcx.runner.config import Config, DatasetChoice

DownloadProgress = Callable[[str, int, int | None], None]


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


def open_datasets(config: Config, *, offline: bool, progress: DownloadProgress | None = None) -> OpenedData:
    """Sets that the run does not ask for are opened only if they are at hand, to show their stored trials."""
    uses = [(choice, study) for study in config.studies for choice in study.datasets]
    data = OpenedData(_distinct_names([choice for choice, _ in uses]))
    for choice, study in uses:
        name, task = data.names[choice.source], study.experiment.task
        if (name, task.target) not in data.opened:
            wanted = any(c.source == choice.source and c.requested and s.requested for c, s in uses)
            _open(data, name, choice, task.target, config.folder, wanted, offline, progress)
        dataset, _ = data.opened[name, task.target]
        if dataset and dataset.target is None and task.needs_target and choice.requested and study.requested:
            columns = [str(column) for column in dataset.features.columns]
            listed = ", ".join(columns if len(columns) <= 20 else [*columns[:10], "...", *columns[-5:]])
            raise InputError(
                f"{choice.place}: {task.name} needs a target column for {name}. Name it with `target:` in the "
                f"config, or --target beside --dataset. Columns: {listed}"
            )
    return data


def _open(
    data: OpenedData,
    name: str,
    choice: DatasetChoice,
    kind: TargetKind,
    folder: Path,
    wanted: bool,
    offline: bool,
    progress: DownloadProgress | None,
) -> None:
    source = choice.source
    if source.path is not None:
        source = source.model_copy(update={"path": str(folder / Path(source.path).expanduser())})
    try:
        dataset = replace(
            open_dataset(source, kind, offline=offline or not wanted, progress=progress), name=name
        )
    except (DataUnavailableError, InputError) as error:
        if wanted and isinstance(error, InputError):
            raise InputError(f"{choice.place}: {error}") from error
        if wanted:
            data.problems[name] = str(error)
        absent = Description(name, catalog_entry(source.label).origin if source.in_catalog else "user")
        absence = "not asked for" if not wanted else "offline" if offline else "unavailable"
        data.descriptions.setdefault(name, replace(absent, absence=absence))  # type: ignore[arg-type]
        data.opened[name, kind] = None, ""
        return
    data.descriptions[name] = description = describe(dataset)
    data.opened[name, kind] = dataset, description.content_hash


def _distinct_names(choices: list[DatasetChoice]) -> dict[Source, str]:
    """Each source's label; a file whose label is taken goes by its path."""
    places = {choice.source: choice.place for choice in choices}
    names: dict[Source, str] = {}
    for source in sorted(places, key=lambda source: source.name is None):
        name = source.label
        if name in names.values() and source.name is None and source.path is not None:
            name = source.path
        if name in names.values():
            raise InputError(
                f"{places[source]}: two datasets are both called {name!r}; give one another `name`"
            )
        names[source] = name
    return names
