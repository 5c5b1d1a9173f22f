"""An estimator together with the preprocessing and column names of the table that it was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data.levels import encoded_width
from kcx.models.outputs import Kind, kind_of, output_columns
from kcx.tasks.preprocessing import Preprocessor


@dataclass(frozen=True, eq=False)
class Model:
    """What `kcx fit` stores. It takes rows in the user's own units, and matches their columns by name."""

    method: str
    estimator: Any  # works on the matrix that `inputs` gives
    preprocessor: Preprocessor
    targets: tuple[str, ...] = ()  # the columns that it predicts
    spectrum: bool = False

    @classmethod
    def around(cls, estimator: Any, columns: Sequence[str]) -> Self:
        """A model that hands these columns to an estimator as they are."""
        count = len(columns)
        unchanged = Preprocessor(
            tuple(columns), {}, {}, np.full(count, np.nan), np.zeros(count), np.ones(count)
        )
        return cls(type(estimator).__name__, estimator, unchanged)

    @property
    def kind(self) -> Kind:
        return kind_of(self.estimator)

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that new rows must have."""
        return self.preprocessor.columns

    @property
    def optional_columns(self) -> tuple[str, ...]:
        """The y of a switching regression: where rows have it, they get a regime too."""
        return self.targets if self.kind == "switching" else ()

    def predict(self, rows: Any) -> np.ndarray:
        """Each row's prediction: a matrix if there are several targets or components."""
        table = self.predict_table(rows)
        return np.array(table.get("prediction", table))

    def predict_table(self, rows: Any) -> pd.DataFrame:
        """The table that `kcx predict` writes, with the index of `rows`."""
        frame = self._named(rows)
        X, y = self.inputs(frame), self._known_y(frame)
        if not len(X):  # estimators refuse no rows, and the table still needs its columns
            X, y = np.zeros((1, X.shape[1])), None if y is None else np.zeros(1)
        table = pd.DataFrame(output_columns(self.estimator, X, self.targets, y), copy=False)
        return table.iloc[: len(frame)].set_axis(frame.index)

    def centers(self) -> pd.DataFrame:
        """A row for each cluster, in the user's units. A level's column is its share of the cluster."""
        if self.kind != "clusterer":
            raise InputError(f"{self.method} is not a clustering method, so it has no cluster centres")
        fitted, (names, offsets, scales) = self.estimator, self.input_units()
        centres = getattr(fitted, "cluster_centers_", None)
        if centres is None:  # a tree's clusters have only their rows
            centres = pd.DataFrame(fitted._rows).groupby(fitted.labels_).mean().to_numpy() * fitted._unit
        return pd.DataFrame(centres * scales + offsets, columns=names).rename_axis("cluster")

    def coefficients(self) -> pd.DataFrame:
        """A row for each regime: its intercept and slopes, in the user's units."""
        if self.kind != "switching":
            raise InputError(f"{self.method} is not a switching regression, so it has no coefficients")
        names, offsets, scales = self.input_units()
        slopes = self.estimator.coef_ / scales
        lines = np.column_stack([self.estimator.intercept_ - slopes @ offsets, slopes])
        return pd.DataFrame(lines, columns=["(intercept)", *names]).rename_axis("regime")

    def inputs(self, rows: pd.DataFrame) -> np.ndarray:
        """The matrix that the estimator sees."""
        with np.errstate(over="ignore"):
            X = self.preprocessor.transform(rows)
        if not np.isfinite(X).all():
            row, column = np.argwhere(~np.isfinite(X))[0]
            fault = "is missing" if np.isnan(X[row, column]) else "is too large for this model"
            name = self.preprocessor.encoded_names[column]
            raise InputError(f"row {rows.index[row]}, column {name!r}: the value {fault}")
        if not self.spectrum:
            return X
        from kcx.methods.spheres.spectrum import normalised_spectrum

        return normalised_spectrum(X)

    def input_units(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The name, offset and scale of each column of `inputs`, which holds (value - offset) / scale."""
        steps = self.preprocessor
        if self.spectrum:
            width = len(steps.columns) // 2
            return [f"frequency {cycles + 1}" for cycles in range(width)], np.zeros(width), np.ones(width)
        widths = [encoded_width(len(steps.levels.get(name, ()))) for name in steps.columns]
        numeric = np.repeat([name not in steps.levels for name in steps.columns], widths)
        offsets, scales = np.zeros(len(numeric)), np.ones(len(numeric))
        offsets[numeric], scales[numeric] = steps.offsets, steps.scales
        return list(steps.encoded_names), offsets, scales

    def _named(self, rows: Any) -> pd.DataFrame:
        """A table whose columns are named by text. An array's are taken in the order of `columns`."""
        frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows)
        names = [str(name) for name in frame.columns.tolist()]
        if isinstance(frame.columns, pd.RangeIndex) and len(names) == len(self.columns):
            names = names if set(names) == set(self.columns) else list(self.columns)
        frame = frame.set_axis(names, axis=1)
        if repeated := set(frame.columns[frame.columns.duplicated()]) & {*self.columns, *self.targets}:
            raise InputError(f"the data has more than one column named {min(repeated)!r}")
        return frame

    def _known_y(self, frame: pd.DataFrame) -> np.ndarray | None:
        for name in self.optional_columns:
            if name in frame:
                return frame[name].to_numpy(np.float64, na_value=np.nan)
        return None
