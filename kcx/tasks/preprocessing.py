"""Impute, encode and scale, with every statistic taken from the training rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.common.names import unknown_name
from kcx.data.levels import encoded_width, spelling_key

SCALINGS = ("minmax", "standard", "none")


@dataclass(frozen=True)
class Preprocessor:
    """Turns a table into a matrix, keeping the order of the training columns.

    A missing number becomes the training mean, and numbers are scaled as `(x - offset) / scale`; a
    constant column has scale 1. A missing level becomes the commonest. A category gives a 0/1 column
    for each level, or one column if it has two. A level that training did not see is equally far from
    all the others: all zeros, or 0.5 in a single column. A category of one level says where it is present.

    >>> rows = pd.DataFrame({"size": [1.0, np.nan, 3.0], "ok": pd.Categorical(["no", "yes", "yes"])})
    >>> Preprocessor.fit(rows, "minmax").transform(rows).tolist()
    [[0.0, 0.0], [0.5, 1.0], [1.0, 1.0]]
    """

    columns: tuple[str, ...]
    levels: dict[str, tuple[str, ...]]  # of each categorical column
    counts: dict[str, np.ndarray]  # training rows at each level
    means: np.ndarray  # these three have a value for each numeric column
    offsets: np.ndarray
    scales: np.ndarray

    @classmethod
    def fit(cls, features: pd.DataFrame, scaling: str) -> Self:
        if scaling not in SCALINGS:
            raise InputError(unknown_name("scaling", scaling, SCALINGS))
        columns = tuple(features.columns.tolist())
        levels, counts = {}, {}
        for name, dtype in zip(columns, features.dtypes.tolist(), strict=True):
            if dtype.kind not in "fiub":
                names, codes = _levels_and_codes(features[name])
                levels[name] = names
                counts[name] = np.bincount(codes[codes >= 0], minlength=len(names))
        numbers = _numbers(features, [name for name in columns if name not in levels])
        return cls(columns, levels, counts, *_statistics(numbers, scaling))

    @property
    def numeric(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if name not in self.levels)

    @property
    def categorical(self) -> tuple[str, ...]:
        return tuple(self.levels)

    @property
    def encoded_names(self) -> tuple[str, ...]:
        """The name of each column of the matrix: `size`, or `colour=red`."""
        names: list[str] = []
        for name in self.columns:
            levels = self.levels.get(name, ())
            names += [f"{name}={level}" for level in levels[-encoded_width(len(levels)) :]] or [name]
        return tuple(names)

    def transform(self, features: pd.DataFrame) -> np.ndarray:
        """A new C-ordered float64 matrix. Columns are matched by name, and others are ignored."""
        present = set(features.columns.tolist())
        if absent := [repr(name) for name in self.columns if name not in present]:
            raise InputError(f"the data has no column {', '.join(absent[:10])}")
        scaled = np.subtract(_numbers(features, list(self.numeric)), self.offsets, order="C")
        gaps = np.isnan(scaled)
        if gaps.any():
            np.copyto(scaled, self.means - self.offsets, where=gaps)
        scaled /= self.scales
        if not self.levels:
            return scaled
        widths = [encoded_width(len(self.levels.get(name, ()))) for name in self.columns]
        starts = dict(zip(self.columns, np.cumsum([0, *widths]).tolist(), strict=False))
        matrix = np.zeros((len(features), sum(widths)))
        matrix[:, [starts[name] for name in self.numeric]] = scaled
        for name in self.levels:
            self._encode(name, features[name], matrix[:, starts[name] :])
        return matrix

    def _encode(self, name: str, column: pd.Series, out: np.ndarray) -> None:
        levels, counts = self.levels[name], self.counts[name]
        if not levels:
            return
        found, codes = _levels_and_codes(column)
        if len(levels) == 1:  # a tick or a blank
            out[:, 0] = np.array([*_positions(found, levels), -1])[codes] == 0
            return
        # A missing cell has code -1, which picks the last entry: the commonest level.
        codes = np.array([*_positions(found, levels), counts.argmax()])[codes]
        if len(levels) == 2:
            out[:, 0] = np.where(codes < 0, 0.5, codes)
        else:
            rows = np.flatnonzero((codes >= 0) & (counts[codes] > 0))
            out[rows, codes[rows]] = 1.0


def _levels_and_codes(column: pd.Series) -> tuple[tuple[str, ...], np.ndarray]:
    values = column.array if isinstance(column.dtype, pd.CategoricalDtype) else pd.Categorical(column)
    return tuple(map(str, values.categories.tolist())), values.codes


def _positions(found: tuple[str, ...], levels: tuple[str, ...]) -> list[int]:
    """Where each of `found` is among `levels`, by its exact spelling or else a like one; -1 if nowhere."""
    if found == levels:
        return list(range(len(levels)))
    exact = {level: position for position, level in enumerate(levels)}
    alike = {spelling_key(level): position for level, position in exact.items()}
    return [exact.get(level, alike.get(spelling_key(level), -1)) for level in found]


def _numbers(features: pd.DataFrame, names: list[str]) -> np.ndarray:
    if not names:
        return np.empty((len(features), 0))
    chosen = features if features.columns.tolist() == names else features[names]
    try:
        return chosen.to_numpy(dtype=np.float64)
    except (TypeError, ValueError) as error:
        name = next(name for name in names if chosen[name].dtype.kind not in "fiub")
        raise InputError(f"column {name!r} must hold numbers: {error}") from error


def _statistics(numbers: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's mean, offset and scale. Sums are taken on [0, 1], so that no unit overflows."""
    numbers = np.asfortranarray(numbers)  # the order of a sum must not depend on how the table was built
    low = np.fmin.reduce(numbers, axis=0, initial=np.inf)
    span = np.fmax.reduce(numbers, axis=0, initial=-np.inf) - low
    low[span < 0] = 0.0  # a column with no values
    span[span <= 0] = 1.0
    unit = numbers - low
    unit /= span
    gaps = np.isnan(unit)
    unit[gaps] = 0.0
    centre = unit.sum(axis=0) / np.maximum(len(unit) - gaps.sum(axis=0), 1)
    means = low + span * centre
    if scaling == "minmax":
        return means, low, span
    if scaling == "none":
        return means, np.zeros_like(low), np.ones_like(low)
    unit -= centre
    unit[gaps] = 0.0
    deviations = span * np.sqrt(np.square(unit, out=unit).sum(axis=0) / max(len(unit), 1))
    return means, means, np.where(deviations > 0, deviations, 1.0)
