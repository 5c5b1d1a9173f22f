"""What a command changes in a config: `--seeds`, `--experiment`, `--dataset`, `--method` and `--set`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from kcx.common.errors import InputError
from kcx.common.names import match_name, unknown_name
from kcx.data.source import Source
from kcx.runner.config import (
    Config,
    MethodChoice,
    Study,
    choose_dataset,
    choose_experiment,
    choose_method,
    default_study,
    set_option,
)
from kcx.runner.document import Document, parse_document
from kcx.runner.schema import source_fields, validate
from kcx.runner.signatures import signatures

ParameterNames = Mapping[str, Collection[str]]  # by estimator


@dataclass(frozen=True)
class Overrides:
    seeds: list[int | str] = field(default_factory=list)
    experiments: list[str] = field(default_factory=list)
    datasets: list[str] = field(default_factory=list)  # files are relative to the config's folder
    target: str | None = None
    methods: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)  # each "key=value"


def parse_setting(setting: str) -> tuple[str, Any]:
    """Split `key=value`, reading the value as a config would.

    >>> parse_setting("tol=1e-3")
    ('tol', 0.001)
    """
    key, equals, text = setting.partition("=")
    if not equals or not key.strip():
        raise InputError(f"--set {setting}: write key=value, such as --set m=1.5")
    return key.strip(), parse_document(text, f"--set {setting}").value


def apply_overrides(
    config: Config, overrides: Overrides, parameter_names: ParameterNames | None = None
) -> None:
    """Change the config in place. What a selection leaves out stays in it, marked as not requested.

    Unless `parameter_names` is given, a bare `--set` asks the estimators which of them take it.
    """
    if overrides.experiments:
        _select_experiments(config, overrides.experiments)
    if overrides.datasets:
        _select_datasets(config, overrides.datasets, overrides.target)
    elif overrides.target is not None:
        raise InputError("--target goes with --dataset; in a config, give the dataset a `target` key")
    if overrides.methods:
        _select_methods(config, overrides.methods)
    for setting in overrides.settings:
        _apply_setting(config, *parse_setting(setting), f"--set {setting}", parameter_names)
    if overrides.seeds:
        _apply_setting(config, "seeds", overrides.seeds, "--seeds", parameter_names)


def _requested(config: Config) -> list[Study]:
    return [study for study in config.studies if study.requested]


def _select_experiments(config: Config, names: list[str]) -> None:
    chosen = [choose_experiment(config.paper, name, "--experiment") for name in names]
    for experiment in chosen:
        if not any(study.experiment is experiment for study in config.studies):
            config.studies.append(default_study(config.paper, experiment, "--experiment"))
    for study in config.studies:
        study.requested = study.experiment in chosen


def _home_for_additions(config: Config) -> Study:
    """The study that gets a dataset or method which the config lacks: the main one if it is there."""
    studies = _requested(config)
    return next((study for study in studies if study.experiment is config.paper.experiments[0]), studies[0])


def _select_datasets(config: Config, names: list[str], target: str | None) -> None:
    choices = [choice for study in _requested(config) for choice in study.datasets]
    for choice in choices:
        choice.requested = False
    for name in names:
        fields = source_fields(name)
        if "name" in fields and (config.folder / name).is_file():
            fields = {"path": name}
        matching = [choice for choice in choices if _is_named(config, choice.source, name, fields)]
        if not matching:
            matching = [choose_dataset(Source(**fields), "--dataset")]
            _home_for_additions(config).datasets += matching
        for choice in matching:
            choice.requested = True
            if target is not None:
                choice.source = choice.source.model_copy(update={"target": target})
    for study in _requested(config):
        study.requested = any(choice.requested for choice in study.datasets)


def _is_named(config: Config, source: Source, name: str, fields: dict[str, Any]) -> bool:
    if "path" in fields and source.path is not None:
        same_file = (config.folder / source.path).resolve() == (config.folder / fields["path"]).resolve()
        return same_file or source.label == name
    return source.label == name or all(getattr(source, key) == value for key, value in fields.items())


def _select_methods(config: Config, names: list[str]) -> None:
    choices = [choice for study in _requested(config) for choice in study.methods]
    valid = dict.fromkeys([*(choice.name for choice in choices), *(m.name for m in config.paper.methods)])
    for choice in choices:
        choice.requested = False
    for name in names:
        if not (found := match_name(name, valid)):
            raise InputError(f"--method: {unknown_name('method', name, valid)}")
        if not any(choice.name == found for choice in choices):
            _home_for_additions(config).methods.append(choose_method(config.paper, found, "--method"))
        for choice in choices:
            choice.requested |= choice.name == found


def _apply_setting(config: Config, key: str, value: Any, place: str, taken: ParameterNames | None) -> None:
    studies = _requested(config)
    if key in ("seeds", "protocol"):
        parsed = validate(Document(place, {"paper": config.paper.name, key: value}))
        for study in studies:
            study.seeds = parsed.seeds or study.seeds
            study.protocols = list(dict.fromkeys(parsed.protocol or study.protocols))
    elif key.startswith("options.") or any(key in study.options for study in studies):
        set_option(studies, key.removeprefix("options."), value, place)
    else:
        *owner, parameter = [part for part in key.split(".") if part not in ("methods", "params")] or [key]
        for method in _methods_for(config, ".".join(owner), parameter, place, taken):
            method.grid.pop(parameter, None)
            method.params[parameter] = value
            method.places[parameter] = place


def _methods_for(
    config: Config, owner: str, parameter: str, place: str, taken: ParameterNames | None
) -> list[MethodChoice]:
    """The methods that `owner.parameter` sets; with no owner, all those that take the parameter."""
    studies = _requested(config)
    methods = [method for study in studies for method in study.methods]
    if owner:
        names = [method.name for method in methods]
        if not (found := match_name(owner, names)):
            raise InputError(f"{place}: {unknown_name('method', owner, names)}")
        return [method for method in methods if method.name == found]
    methods = [method for method in methods if method.requested]
    if taken is None:
        taken = signatures({method.estimator: method.place for method in methods}, config.folder)
    if taking := [method for method in methods if parameter in taken.get(method.estimator, ())]:
        return taking
    valid = [name for names in taken.values() for name in names]
    valid += [*(option for study in studies for option in study.options), "protocol", "seeds"]
    raise InputError(f"{place}: {unknown_name('parameter or option', parameter, valid)}")
