"""Prepare rows for networks: hold some out, scale the columns, and lay them out in blocks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kcx.methods.core.arrays import Booleans, Floats, Integers
from kcx.methods.core.threads import spans

SCALINGS = ("standard", "minmax")
# A block's layers stay in cache, and its arithmetic outweighs the Python around it.
_BLOCK = 2048
# Fewer validation rows than this say less about a network than its training error does.
_FEWEST_VALIDATION_ROWS = 8


def hold_out(codes: Integers, share: float, random: np.random.Generator) -> Booleans:
    """Mark a share of each class at random. Every class keeps a row, however small it is.

    >>> codes = np.array([0, 0, 0, 0, 1, 1, 2])
    >>> codes[hold_out(codes, 0.5, np.random.default_rng(0))].tolist()
    [0, 0, 1]
    """
    sizes = np.bincount(codes)
    ends = np.cumsum(sizes)
    # Rounding the running total keeps the overall share exact.
    counts = np.minimum(np.diff(np.rint(share * ends), prepend=0), sizes - 1)
    order = np.lexsort((random.permutation(len(codes)), codes))
    held = np.empty(len(codes), dtype=bool)
    held[order] = np.arange(len(codes)) < np.repeat(ends - sizes + counts, sizes)
    return held


def validation_rows(codes: Integers, share: float, random: np.random.Generator) -> Booleans:
    """Mark the rows that stop training early: none, if they would be too few to judge by."""
    if share * len(codes) < _FEWEST_VALIDATION_ROWS:
        return np.zeros(len(codes), dtype=bool)
    return hold_out(codes, share, random)


@dataclass(frozen=True)
class Scaler:
    """Takes each column to [-1, 1] ("minmax"), or to mean 0 and variance 1. A constant one becomes 0."""

    origin: Floats
    factor: Floats

    @classmethod
    def fit(cls, X: Floats, scaling: str) -> "Scaler":
        low, high = X.min(axis=0) / 2, X.max(axis=0) / 2
        origin, reach = low + high, high - low
        varies = reach > np.maximum(4 * np.spacing(np.abs(origin)), np.finfo(float).tiny)
        factor = np.divide(1.0, reach, out=np.zeros_like(reach), where=varies)
        if scaling == "minmax":
            return cls(origin, factor)
        # Moments of the bounded columns, whose squares cannot overflow.
        bounded = cls(origin, factor).transform(X)
        mean = bounded.mean(axis=0)
        bounded -= mean
        deviation = np.sqrt(np.einsum("ij,ij->j", bounded, bounded) / len(X))
        return cls(origin + mean * reach, factor / np.where(varies, deviation, 1.0))

    def transform(self, X: Floats) -> Floats:
        scaled = X - self.origin
        scaled *= self.factor
        return scaled

    def inputs(self, X: Floats) -> Floats:
        """Scaled rows as a network takes them: transposed, above a row of ones."""
        inputs = np.empty((X.shape[1] + 1, len(X)))
        inputs[:-1] = self.transform(X).T
        inputs[-1] = 1.0
        return inputs


@dataclass(frozen=True)
class Rows:
    """Inputs and 0/1 targets, in blocks. The networks of a pool share one."""

    inputs: list[Floats]
    targets: list[Floats]

    @classmethod
    def of(cls, X: Floats, codes: Integers, n_classes: int, scaler: Scaler) -> "Rows":
        blocks = [slice(*span) for span in spans(len(X), _BLOCK)]
        classes = np.arange(n_classes)[:, None]
        return cls(
            [scaler.inputs(X[block]) for block in blocks],
            [(codes[block] == classes).astype(np.float64) for block in blocks],
        )

    @cached_property
    def n_residuals(self) -> int:
        return sum(targets.size for targets in self.targets)

    @cached_property
    def input_products(self) -> Floats:
        """The inner product of every two rows, for systems with fewer residuals than weights."""
        inputs = np.hstack(self.inputs)
        return inputs.T @ inputs


@dataclass(frozen=True)
class Split:
    """Training and validation rows, on the training rows' scale."""

    scaler: Scaler
    training: Rows
    validation: Rows | None

    @classmethod
    def of(cls, X: Floats, codes: Integers, held: Booleans, scaling: str) -> "Split":
        n_classes, kept = int(codes.max()) + 1, X[~held] if held.any() else X
        scaler = Scaler.fit(kept, scaling)
        validation = Rows.of(X[held], codes[held], n_classes, scaler) if held.any() else None
        return cls(scaler, Rows.of(kept, codes[~held], n_classes, scaler), validation)
