"""Turn fitted objects into JSON and arrays, and back. Only the classes listed here are ever built."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

import kcx
from kcx.common.errors import InputError
from kcx.models.archive import PLAIN_KINDS

# A file holds the name on the left. When a class moves, change only its place.
CLASSES = {name: f"{package}:{name}" for name, package in kcx.ESTIMATORS.items()} | {
    "Model": "kcx.models.model:Model",
    "Preprocessor": "kcx.tasks.preprocessing:Preprocessor",
    "Frame": "kcx.methods.core.frame:Frame",
    "ensemble.Features": "kcx.methods.ensemble.pool:Features",
    "ensemble.KernelMap": "kcx.methods.ensemble.whitening:KernelMap",
    "ensemble.Network": "kcx.methods.ensemble.network:Network",
    "ensemble.Scaler": "kcx.methods.ensemble.rows:Scaler",
    "fuzzy.Criterion": "kcx.methods.fuzzy.descent:Criterion",
    "fuzzy.Solution": "kcx.methods.fuzzy.descent:Solution",
    "rbf.Columns": "kcx.methods.rbf.columns:Columns",
    "rbf.HiddenLayer": "kcx.methods.rbf.network:HiddenLayer",
    "rbf.Network": "kcx.methods.rbf.network:Network",
    "spheres.Kernel": "kcx.methods.spheres.kernels:Kernel",
    "spheres.Sphere": "kcx.methods.spheres.sphere:Sphere",
    "switching.Gate": "kcx.methods.switching.gate:Gate",
    "switching.Lines": "kcx.methods.switching.coordinates:Lines",
}


def stored_name(value: object) -> str | None:
    """The name under which a file holds this object's class, if it can."""
    kind = type(value)
    if not kind.__module__.startswith("kcx."):
        return None
    package = kind.__module__.rpartition(".")[0]
    places = f"{kind.__module__}:{kind.__name__}", f"{package}:{kind.__name__}"
    return next((name for name, place in CLASSES.items() if place in places), None)


class Encoder:
    """Gives plain JSON for a value, and gathers the arrays that the JSON names."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._names: dict[int, str] = {}

    def encode(self, value: Any, place: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.encode(item, place) for item in value]
        if type(value) is tuple:
            return {"tuple": self.encode(list(value), place)}
        if isinstance(value, dict) and all(isinstance(key, str) for key in value):
            return {"dict": self._encode_each(value, place)}
        if isinstance(value, np.random.Generator | np.random.RandomState):
            return None  # a `random_state` that fitting has already used
        if name := stored_name(value):
            return {"class": name, **self._encode_object(value, place)}
        if hasattr(value, "__array__"):
            return self._encode_array(np.asarray(value), place)
        raise InputError(f"cannot save {place}: a model file cannot hold a {type(value).__name__}")

    def _encode_each(self, values: Mapping[str, Any], place: str) -> dict[str, Any]:
        return {key: self.encode(value, f"{place}.{key}") for key, value in values.items()}

    def _encode_object(self, value: Any, place: str) -> dict[str, Any]:
        if is_dataclass(value):
            return {
                "params": self._encode_each({f.name: getattr(value, f.name) for f in fields(value)}, place)
            }
        params = value.get_params(deep=False)
        state = {key: item for key, item in vars(value).items() if key not in params}
        return {"params": self._encode_each(params, place), "state": self._encode_each(state, place)}

    def _encode_array(self, array: np.ndarray, place: str) -> dict[str, Any]:
        if array.dtype.kind not in PLAIN_KINDS:
            return {"objects": self.encode(array.tolist(), place)}
        name = self._names.setdefault(id(array), f"{len(self.arrays)}.npy")
        self.arrays[name] = array
        return {"array": name}


def decode(node: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The value that `Encoder.encode` was given."""

    def decode_each(nodes: Mapping[str, Any]) -> dict[str, Any]:
        return {key: decode(item, arrays) for key, item in nodes.items()}

    match node:
        case None | str() | int() | float():
            return node
        case list():
            return [decode(item, arrays) for item in node]
        case {"float": "inf" | "-inf" | "nan" as text}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(decode(items, arrays))
        case {"dict": dict(items)}:
            return decode_each(items)
        case {"array": str(name)}:
            return arrays[name]
        case {"objects": list(items)} if not any(isinstance(item, dict) for item in items):
            return np.array(items, dtype=object)
        case {"class": str(name), "params": dict(params)}:
            return _build(name, decode_each(params), decode_each(node.get("state", {})))
    raise ValueError("it holds a value of an unknown kind")


def _build(name: str, params: dict[str, Any], state: dict[str, Any]) -> Any:
    if name not in CLASSES:
        raise ValueError(f"{name[:60]!r} is not one of kcx's classes")
    kind = resolve_name(CLASSES[name])
    built = kind(**params)
    for key in state:
        if is_dataclass(kind) or hasattr(kind, key) or key in params or key.startswith("__"):
            raise ValueError(f"{name} has no fitted attribute {key[:60]!r}")
    vars(built).update(state)
    return built
