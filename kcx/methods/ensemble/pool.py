"""A trained pool of networks, and how they did on the validation rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.ensemble.bp import BPClassifier
from kcx.methods.ensemble.kica import KernelICA
from kcx.methods.ensemble.rows import Rows, Scaler

# Networks are compared with each other by at most so many outputs each.
_MOST_PROFILE_CELLS = 20_000


@dataclass(frozen=True)
class Features:
    """Kernel ICA, after a scaling of the columns if there is one."""

    scaler: Scaler | None
    kica: KernelICA

    @classmethod
    def fit(cls, X: Floats, kica: KernelICA) -> "Features":
        # A given gamma refers to the columns as they are. An automatic one must not depend on their units.
        scaler = Scaler.fit(X, "standard") if kica.gamma == "auto" else None
        return cls(scaler, kica.fit(scaler.transform(X) if scaler else X))

    def transform(self, X: Floats) -> Floats:
        return self.kica.components_of(self.scaler.transform(X) if self.scaler else X)


@dataclass(frozen=True)
class Report:
    """One network on the validation rows."""

    error_rate: float
    squared_error: float
    profile: Floats  # its outputs, row after row: a column of the paper's matrix H

    @classmethod
    def of(cls, network: BPClassifier, rows: Rows) -> "Report":
        blocks = [network.network_.forward(network.weights_, inputs).outputs for inputs in rows.inputs]
        outputs, targets = np.hstack(blocks), np.hstack(rows.targets)
        wrong: Booleans = outputs.argmax(axis=0) != targets.argmax(axis=0)
        # Every so many rows, as the first ones of a sorted file would be of one class.
        profile = outputs[:, :: 1 + outputs.size // _MOST_PROFILE_CELLS].T.flatten()
        return cls(float(wrong.mean()), float(np.mean((outputs - targets) ** 2)), profile)


@dataclass(frozen=True)
class Pool:
    """Everything that selection starts from. Ensembles may share one, so nothing changes it."""

    classes: NDArray[Any]
    n_columns: int
    features: Features | None
    networks: list[BPClassifier]
    reports: list[Report]
    selection_seed: int

    @cached_property
    def profiles(self) -> Floats:
        return np.array([report.profile for report in self.reports])

    @cached_property
    def ranking(self) -> Integers:
        """The networks, best first: by validation error rate, then by squared error."""
        errors = [(report.error_rate, report.squared_error) for report in self.reports]
        return np.array(sorted(range(len(errors)), key=errors.__getitem__))

    def best_of_each(self, labels: Integers) -> Integers:
        """The best network of each cluster that has any, in the pool's order."""
        _, firsts = np.unique(labels[self.ranking], return_index=True)
        return np.sort(self.ranking[firsts])
