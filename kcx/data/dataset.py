"""A dataset in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from kcx.data.description import Origin


@dataclass(frozen=True)
class Sample:
    """What a generator returns for one seed. `extras` holds what only a simulation knows."""

    features: pd.DataFrame
    target: pd.Series | None
    extras: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """Rows as they were read: nothing is imputed, encoded or scaled yet.

    A feature column is float64 (NaN where missing) or categorical, with its declared levels.
    The target is categorical with text labels, or float64; it has no missing values.
    """

    name: str
    features: pd.DataFrame
    target: pd.Series | None
    origin: Origin
    credit: str = ""
    remarks: tuple[str, ...] = ()  # what reading changed, such as a dropped id column
    extras: Mapping[str, Any] = field(default_factory=dict)
    generator: str | None = None  # "module:function"; called as function(seed, **generator_params)
    generator_params: Mapping[str, Any] = field(default_factory=dict)

    def for_seed(self, seed: int) -> "Dataset":
        """The rows that a trial with this seed sees: a fresh draw if the set is generated."""
        if self.generator is None:
            return self
        sample: Sample = resolve_name(self.generator)(seed, **self.generator_params)
        return replace(self, features=sample.features, target=sample.target, extras=sample.extras)
