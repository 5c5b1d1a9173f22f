"""The shape of a config file, which is also its JSON Schema."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, PlainValidator, ValidationError

from kcx.common.names import match_name, unknown_name
from kcx.data.catalog import catalog_names
from kcx.data.source import Source
from kcx.papers.registry import find_paper, paper_names
from kcx.runner.document import Document, Location
from kcx.runner.seeds import parse_seeds

Protocol = Literal["clean", "paper"]
PROTOCOLS: tuple[Protocol, ...] = ("clean", "paper")

# Keys whose values are names, even where they look like numbers.
_TEXT_KEYS = {"name", "label", "path", "target", "drop", "categorical", "sheet", "separator"}
_PROBLEMS = {
    "missing": "is missing",
    "model_type": "must be a mapping of keys to values",
    "dict_type": "must be a mapping of names to values",
    "list_type": "must be a list, such as [1, 2]",
    "too_short": "must not be empty",
}


def source_fields(text: str) -> dict[str, Any]:
    """What a bare word means as a dataset: a catalog set, `uci:ID`, `openml:ID` or a file."""
    service, _, number = text.partition(":")
    if service in ("uci", "openml") and number.strip().isdecimal():
        return {service: int(number)}
    looks_like_path = any(mark in text for mark in "./\\")
    return {"path": text} if looks_like_path else {"name": match_name(text, catalog_names()) or text}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _dataset(value: Any) -> Any:
    if not isinstance(value, dict):
        return value if isinstance(value, list | Source) else source_fields(str(value))
    return value | {key: _listed(value[key]) for key in ("drop", "categorical") if key in value}


def _named(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


def _protocol(value: Any) -> str:
    if found := match_name(str(value), PROTOCOLS):
        return found
    raise ValueError(unknown_name("protocol", value, PROTOCOLS))


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class MethodEntry(_Strict):
    """A method of the paper, or any scikit-learn estimator."""

    name: str = Field(min_length=1, description="A method of the paper, or your name for the estimator.")
    estimator: str | None = Field(default=None, description="module:Class, installed or beside the config.")
    label: str | None = Field(default=None, description="The name that tables show.")
    params: dict[str, JsonValue] = Field(default={}, description="Parameters, in place of the paper's.")
    grid: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(
        default={}, description="Lists of parameter values; every combination runs."
    )


_DatasetEntry = Annotated[Source, BeforeValidator(_dataset)]
_Datasets = Annotated[
    list[_DatasetEntry],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=str | Source | list[str | Source]),
]
_Methods = Annotated[
    list[Annotated[MethodEntry, BeforeValidator(_named)]],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=str | MethodEntry | list[str | MethodEntry]),
]
_Protocols = Annotated[
    list[Annotated[str, BeforeValidator(_protocol)]],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=Protocol | list[Protocol]),
]
_Seeds = Annotated[tuple[int, ...], PlainValidator(parse_seeds, json_schema_input_type=str | list[int | str])]


class Settings(_Strict):
    dataset: _Datasets | None = Field(
        default=None, description="A catalog set, a file, {uci: ID} or {openml: ID}."
    )
    datasets: _Datasets | None = Field(default=None, description="Several datasets.")
    methods: _Methods | None = Field(default=None, description="The methods to run; by default, the paper's.")
    seeds: _Seeds | None = Field(
        default=None, description="A range with both ends, such as 0..19, or a list."
    )
    protocol: _Protocols | None = Field(
        default=None, description="clean, or paper to repeat the paper's leaks."
    )
    options: dict[str, JsonValue] = Field(default={}, description="Settings of the task, such as scaling.")


class ExperimentEntry(Settings):
    """One of the paper's experiments. What it leaves out comes from the top of the config."""

    name: str = Field(description="One of the paper's experiments.")


_Experiments = Annotated[
    list[Annotated[ExperimentEntry, BeforeValidator(_named)]],
    Field(min_length=1),
    BeforeValidator(_listed, json_schema_input_type=list[str | ExperimentEntry]),
]


class ConfigFile(Settings):
    """A kcx config."""

    paper: str = Field(description="The paper to run.")
    experiments: _Experiments | None = Field(
        default=None, description="By default, the paper's main experiment."
    )


def validate(document: Document) -> ConfigFile:
    """Check a document's shape, and name the line of its first fault."""
    if not isinstance(document.value, dict):
        raise document.error((), "a config is a mapping that starts with a line such as `paper: hgakfcm`")
    try:
        return ConfigFile.model_validate(_tidied(document.value, (), document))
    except ValidationError as invalid:
        # A mistyped key explains a missing one, so it comes first.
        fault = min(invalid.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = fault["loc"]
    keys = [part for part in location if isinstance(part, str)]
    if fault["type"] == "extra_forbidden":
        raise document.error(location, unknown_name("key", keys[-1], _model_at(keys[:-1]).model_fields))
    if fault["type"] in _PROBLEMS:
        raise document.error(location, f"{keys[-1]} {_PROBLEMS[fault['type']]}")
    if fault["type"] == "value_error":
        raise document.error(location, f"{keys[-1]}: {fault['ctx']['error']}")
    raise document.error(
        location, f"{keys[-1]}: {fault['msg']}; got {json.dumps(fault['input'], default=str)}"
    )


def _model_at(keys: list[str]) -> Any:
    models = {"dataset": Source, "datasets": Source, "methods": MethodEntry, "experiments": ExperimentEntry}
    return models[keys[-1]] if keys else ConfigFile


def _tidied(value: Any, location: Location, document: Document) -> Any:
    """Keep names as they were typed, and read an empty `params:` or `options:` as no settings."""
    keys = [part for part in location if isinstance(part, str)]
    if keys and keys[-1] in ("params", "grid", "options"):
        return {} if value is None else value
    if isinstance(value, dict):
        return {key: _tidied(item, (*location, key), document) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_tidied(item, (*location, i), document) for i, item in enumerate(value)]
    if keys[-1] in _TEXT_KEYS and value is not None:
        return document.spellings.get(location, str(value))
    return value


def json_schema() -> dict[str, Any]:
    """The schema, with the installed papers', methods' and datasets' names as suggestions."""
    papers = [find_paper(name) for name in paper_names()]
    schema = ConfigFile.model_json_schema()
    suggestions = {
        "Source": catalog_names(),
        "MethodEntry": [method.name for paper in papers for method in paper.methods],
        "ExperimentEntry": [experiment.name for paper in papers for experiment in paper.experiments],
    }
    for model, names in suggestions.items():
        schema["$defs"][model]["properties"]["name"]["examples"] = list(dict.fromkeys(names))
    schema["properties"]["paper"]["examples"] = [paper.name for paper in papers]
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
