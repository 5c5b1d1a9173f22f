"""Resolve a config against its paper: every name checked, every default filled in."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from kcx.common.errors import InputError
from kcx.common.files import shipped
from kcx.common.names import match_name, unknown_name
from kcx.data.catalog import catalog_names
from kcx.data.source import Source
from kcx.papers.registry import find_paper
from kcx.papers.spec import Experiment, Paper
from kcx.runner.document import Document, Location, parse_document
from kcx.runner.schema import ConfigFile, ExperimentEntry, MethodEntry, validate
from kcx.runner.seeds import spell_seeds
from kcx.tasks.spec import Task

MOST_BYTES = 256_000

_KINDS = {str: "text", int: "a whole number", float: "a number", bool: "true or false", list: "a list"}


@dataclass
class DatasetChoice:
    source: Source
    place: str  # where it was asked for, for messages
    requested: bool = True


@dataclass
class MethodChoice:
    name: str
    label: str
    estimator: str
    preset: Mapping[str, Any]
    place: str
    params: dict[str, Any] = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    places: dict[str, str] = field(default_factory=dict)  # of each parameter
    requested: bool = True

    @property
    def size(self) -> int:
        return math.prod(map(len, self.grid.values()))

    def points(self) -> Iterator[dict[str, Any]]:
        """The resolved parameters at each point of the grid."""
        for values in product(*self.grid.values()):
            yield {**self.preset, **self.params, **dict(zip(self.grid, values, strict=True))}


@dataclass
class Study:
    """An experiment as a config sets it up."""

    experiment: Experiment
    datasets: list[DatasetChoice]
    methods: list[MethodChoice]
    seeds: tuple[int, ...]
    protocols: list[str]
    options: dict[str, Any]
    requested: bool = True


@dataclass
class Config:
    name: str
    file: str  # its name within `folder`, a shipped config's name, or empty
    folder: Path  # where its data files and plug-ins are
    paper: Paper
    studies: list[Study]

    @property
    def place(self) -> str:
        return str(self.folder / self.file) if self.file else "config"

    def resolved(self) -> dict[str, Any]:
        """A config that spells everything out."""
        return {"paper": self.paper.name, "experiments": [self._spelled(study) for study in self.studies]}

    def _spelled(self, study: Study) -> dict[str, Any]:
        methods = []
        for method in study.methods:
            fixed = {k: v for k, v in {**method.preset, **method.params}.items() if k not in method.grid}
            entry = {"name": method.name, "label": method.label, "params": fixed, "grid": method.grid}
            methods.append(
                entry | ({} if self.paper.method(method.name) else {"estimator": method.estimator})
            )
        return {
            "name": study.experiment.name,
            "datasets": [
                each.source.model_dump(mode="json", exclude_defaults=True) for each in study.datasets
            ],
            "methods": methods,
            "seeds": spell_seeds(study.seeds),
            "protocol": study.protocols,
            "options": study.options,
        }


def shipped_configs() -> list[str]:
    return sorted(path.stem for path in shipped("configs").glob("*.yaml"))


def load_config(reference: str | Path, start: Path = Path()) -> Config:
    """Load a config by its path from `start`, or a shipped one by its name."""
    path = start / Path(reference).expanduser()
    file, folder = path.name, path.parent
    if not path.exists() or path.is_dir():
        found = match_name(str(reference), shipped_configs()) if not path.suffix else None
        if found is None:
            advice = unknown_name("config", path.stem, shipped_configs())
            if path.stem in shipped_configs():
                advice = f"for the shipped config, give its name alone: {path.stem}"
            raise InputError(f"{reference}: no such config file; {advice}")
        path, file, folder = shipped("configs") / f"{found}.yaml", found, start
    try:
        with path.open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"{reference}: {error.strerror}") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{reference}: a config may have at most {MOST_BYTES:,} bytes")
    return resolve(parse_document(content, str(reference)), path.stem, file, folder)


def resolve(document: Document, name: str, file: str, folder: Path) -> Config:
    parsed = validate(document)
    try:
        paper = find_paper(parsed.paper)
    except InputError as error:
        raise document.error(("paper",), str(error)) from None
    studies: list[Study] = []
    for index, entry in enumerate(parsed.experiments or [ExperimentEntry(name=paper.experiments[0].name)]):
        at = ("experiments", index)
        experiment = choose_experiment(paper, entry.name, document.place(*at, "name"))
        if any(study.experiment is experiment for study in studies):
            raise document.error(at, f"the experiment {experiment.name!r} is listed twice")
        studies.append(_study(paper, experiment, entry, at, parsed, document))
    for option in parsed.options:
        set_option(studies, option, parsed.options[option], document.place("options", option))
    for index, (study, entry) in enumerate(zip(studies, parsed.experiments or [], strict=False)):
        for option, value in entry.options.items():
            set_option([study], option, value, document.place("experiments", index, "options", option))
    return Config(name, file, folder, paper, studies)


def default_study(paper: Paper, experiment: Experiment, place: str) -> Study:
    """An experiment as the paper ran it."""
    return Study(
        experiment,
        [DatasetChoice(Source(name=name), place) for name in experiment.datasets],
        [choose_method(paper, name, place) for name in experiment.methods],
        tuple(range(experiment.n_seeds)),
        ["clean"],
        experiment.default_options,
    )


def _study(
    paper: Paper,
    experiment: Experiment,
    entry: ExperimentEntry,
    at: Location,
    top: ConfigFile,
    document: Document,
) -> Study:
    study = default_study(paper, experiment, document.place(*at))
    for settings, base in ((top, ()), (entry, at)):
        if settings.dataset and settings.datasets:
            raise document.error((*base, "datasets"), "give dataset or datasets, not both")
        key = "dataset" if settings.dataset else "datasets"
        if sources := settings.dataset or settings.datasets:
            study.datasets = [choose_dataset(s, document.place(*base, key, i)) for i, s in enumerate(sources)]
        if settings.methods:
            listed = (*base, "methods")
            study.methods = [
                _method(paper, m, (*listed, i), document) for i, m in enumerate(settings.methods)
            ]
        study.seeds = settings.seeds or study.seeds
        study.protocols = list(dict.fromkeys(settings.protocol or study.protocols))
    estimators: dict[str, str] = {}
    for method in study.methods:
        if estimators.setdefault(method.name, method.estimator) != method.estimator:
            raise InputError(f"{method.place}: two estimators are both named {method.name!r}")
    return study


def choose_experiment(paper: Paper, name: str, place: str) -> Experiment:
    experiments = {experiment.name: experiment for experiment in paper.experiments}
    if found := match_name(name, experiments):
        return experiments[found]
    raise InputError(f"{place}: {unknown_name('experiment', name, experiments)}")


def choose_dataset(source: Source, place: str) -> DatasetChoice:
    if sum(given is not None for given in (source.path, source.uci, source.openml)) > 1:
        raise InputError(f"{place}: a dataset has one of path, uci and openml, not several")
    if source.in_catalog:
        if not source.name:
            raise InputError(f"{place}: a dataset needs a name, path, uci or openml")
        if not (found := match_name(source.name, catalog_names())):
            raise InputError(f"{place}: {unknown_name('dataset', source.name, catalog_names())}")
        source = source.model_copy(update={"name": found})
    return DatasetChoice(source, place)


def choose_method(paper: Paper, name: str, place: str) -> MethodChoice:
    presets = {method.name: method for method in paper.methods}
    if not (found := match_name(name, presets)):
        raise InputError(f"{place}: {unknown_name('method', name, presets)}")
    return MethodChoice(found, presets[found].label, presets[found].estimator, presets[found].params, place)


def _method(paper: Paper, entry: MethodEntry, at: Location, document: Document) -> MethodChoice:
    if entry.estimator is None:
        method = choose_method(paper, entry.name, document.place(*at, "name"))
    elif paper.method(entry.name):
        raise document.error(at, f"{entry.name!r} is a method of the paper; give your estimator another name")
    else:
        place = document.place(*at, "estimator")
        parts = re.fullmatch(r"(?:\./)?(\w[\w./-]*?)(?:\.py)?:(\w[\w.]*)", entry.estimator)
        if not parts:
            raise InputError(f'{place}: write the estimator as "module:Class", such as "sklearn.svm:SVC"')
        method = MethodChoice(entry.name, entry.name, f"{parts[1].replace('/', '.')}:{parts[2]}", {}, place)
    if both := entry.params.keys() & entry.grid.keys():
        raise document.error((*at, "grid", min(both)), f"{min(both)!r} is in both params and grid")
    method.label = entry.label or method.label
    method.params, method.grid = dict(entry.params), dict(entry.grid)
    method.places = {name: document.place(*at, "params", name) for name in entry.params}
    method.places |= {name: document.place(*at, "grid", name) for name in entry.grid}
    return method


def set_option(studies: list[Study], name: str, value: Any, place: str) -> None:
    """Set an option in each study whose task has it."""
    having = [study for study in studies if name in study.options]
    if not having:
        valid = [option for study in studies for option in study.options]
        raise InputError(f"{place}: {unknown_name('option', name, valid)}")
    for study in having:
        study.options[name] = _option_value(study.experiment.task, name, value, place)


def _option_value(task: Task, name: str, value: Any, place: str) -> Any:
    option = task.options[name]
    if value is None and (option.default is None or None in option.choices):
        return None
    if type(value) in (int, float) and option.kind is str:
        value = str(value)
    elif type(value) is int and option.kind is float:
        value = float(value)
    elif value is not None and not isinstance(value, list) and option.kind is list:
        value = [value]
    if option.choices and value not in option.choices:
        raise InputError(f"{place}: {unknown_name(name, value, map(str, option.choices))}")
    if type(value) is not option.kind and not option.choices:
        raise InputError(f"{place}: {name} must be {_KINDS[option.kind]}; got {value!r}")
    if option.between and not option.between[0] <= value <= option.between[1]:
        raise InputError(
            f"{place}: {name} must be from {option.between[0]} to {option.between[1]}; got {value}"
        )
    return value
