"""What a task receives and returns."""

import inspect
import zlib
from collections.abc import Callable, Hashable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

import numpy as np

from kcx.data.dataset import Dataset

Value = TypeVar("Value")


@dataclass(frozen=True)
class Outcome:
    """A trial's result, as plain data.

    A task that splits one fixed dataset anew for each seed reports `n_train` and `n_test` among its
    metrics, and comparisons then correct for the overlap between splits. A metric that does not
    apply is left out. Traces are what figures need, a few kilobytes at most; arrays are fine.
    """

    metrics: Mapping[str, float]
    traces: Mapping[str, Any] = field(default_factory=dict)
    seconds: float | None = None  # the method's own time; by default, the whole task's


@dataclass(frozen=True)
class Trial:
    """One method on one dataset with one seed."""

    dataset: Dataset
    estimator: Callable[..., Any]
    params: Mapping[str, Any]
    options: Mapping[str, Any]
    protocol: str
    seed: int
    shared: dict[Hashable, Any] = field(default_factory=dict)

    def build(self, **offered: Any) -> Any:
        """Make the estimator, with the seed and any `offered` value that it takes and was not given."""
        taken = parameter_names(self.estimator)
        defaults = {"random_state": self.seed, **offered}
        params = {name: value for name, value in defaults.items() if name in taken}
        return self.estimator(**params | deepcopy(dict(self.params)))

    def random(self, purpose: str) -> np.random.Generator:
        """A stream that every method gets alike for this seed, apart from the estimator's own."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def once(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Share work among the trials on this dataset and seed, across methods and experiments.

        `key` must name everything else that `compute` depends on (options, protocol, parameters), and
        the value must not be changed, so that a trial gives the same numbers alone.
        """
        if key not in self.shared:
            self.shared[key] = compute()
        return self.shared[key]


@cache
def parameter_names(estimator: Callable[..., Any]) -> tuple[str, ...]:
    """The parameters that an estimator's constructor takes."""
    parameters = inspect.signature(estimator).parameters.values()
    names = [each.name for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
    if any(each.kind is each.VAR_KEYWORD for each in parameters) and hasattr(estimator, "get_params"):
        names += [name for name in estimator().get_params(deep=False) if name not in names]
    return tuple(names)
