"""Compute one trial. This module is part of every trial's fingerprint."""

import math
import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from kcx.data.dataset import Dataset
from kcx.tasks.timing import timed
from kcx.tasks.trial import Outcome, Trial

_MOST_WARNINGS = 5


@dataclass(frozen=True)
class Recipe:
    """What a worker needs to compute a cell's trials."""

    task: str
    estimator: str
    params: dict[str, Any]
    options: dict[str, Any]
    protocol: str
    plugin_folder: str | None  # to import the estimator from, if it is beside the config


def compute(
    recipe: Recipe, load: Callable[[str], Any], dataset: Dataset, seed: int, shared: dict[Hashable, Any]
) -> dict[str, Any]:
    """A trial's result as plain data. `load` turns "module:attribute" into the thing itself."""
    trial = Trial(
        dataset, load(recipe.estimator), recipe.params, recipe.options, recipe.protocol, seed, shared
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.simplefilter("ignore", ResourceWarning)
        outcome: Outcome
        outcome, seconds = timed(lambda: load(recipe.task)(trial))
    return {
        "status": "ok",
        "seconds": seconds if outcome.seconds is None else float(outcome.seconds),
        "metrics": {
            name: int(value) if isinstance(value, Integral) else float(value)
            for name, value in outcome.metrics.items()
            if not math.isnan(value)
        },
        "traces": _plain(dict(outcome.traces)),
        "error": "",
        "warnings": list(dict.fromkeys(str(warning.message) for warning in caught))[:_MOST_WARNINGS],
    }


def failure(error: str, seconds: float = 0.0) -> dict[str, Any]:
    """The result of a trial that failed."""
    return {
        "status": "failed",
        "seconds": seconds,
        "metrics": {},
        "traces": {},
        "error": error,
        "warnings": [],
    }


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a trace must be plain data or an array, not {type(value).__name__}")
