"""Read the rows that a model learns from, as its kind of estimator needs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kcx.common.errors import InputError
from kcx.data.assembly import assemble
from kcx.data.dataset import Dataset
from kcx.data.numerals import is_number
from kcx.data.readers import open_table
from kcx.data.source import Source
from kcx.data.summary import counted
from kcx.models.outputs import Kind
from kcx.tasks.one_class.normal import normal_class


@dataclass(frozen=True)
class Examples:
    features: pd.DataFrame
    y: np.ndarray | None
    targets: tuple[str, ...]  # the columns of y
    remarks: tuple[str, ...]

    @property
    def summary(self) -> str:
        rows, columns = self.features.shape
        numeric = sum(dtype.kind == "f" for dtype in self.features.dtypes)
        missing = counted(int(self.features.isna().to_numpy().sum()), "missing cell")
        size = f"{counted(rows, 'row')}, {numeric:,} numeric and {columns - numeric:,} categorical columns"
        return "; ".join([f"{size}, {missing}", *self.remarks])


def read_examples(source: Source, kind: Kind, targets: Sequence[str], normal: Sequence[str]) -> Examples:
    """Read the file of `source`. `normal` names the classes that a detector learns."""
    if normal and not (kind == "detector" and targets):
        raise InputError("--normal is for a detector, such as multisphere, and goes with --target")
    if len(targets) > 1 and kind in ("classifier", "detector", "switching"):
        raise InputError("this method takes one --target; the RBF networks can predict several")
    named = [name for name in (*targets, *source.drop, *source.categorical) if not is_number(name)]
    table = open_table(Path(str(source.path)), source, named)
    found = tuple(dict.fromkeys(table.find(name, "target") for name in targets))
    if kind in ("clusterer", "transformer"):
        dataset = assemble(table, source.model_copy(update={"drop": (*source.drop, *found)}), "labels")
        left_out = [f"left out {name} (the target)" for name in found]
        return Examples(dataset.features, None, (), (*left_out, *dataset.remarks))
    if not found and kind != "detector":
        last = ", ".join(table.names[-8:])
        raise InputError(
            f"{table.place}: name the column to predict with --target; "
            f"its {'last ' * (len(table.names) > 8)}columns are {last}"
        )
    source = source.model_copy(update={"target": found[0] if found else None})
    if kind in ("regressor", "switching"):
        return _with_numbers(assemble(table, source, "numbers"), found)
    dataset = assemble(table, source, "labels")
    return _of_normal_rows(dataset, normal) if kind == "detector" else _with_classes(dataset, found[0])


def _with_classes(dataset: Dataset, name: str) -> Examples:
    labels = pd.Categorical(dataset.target)
    classes = np.array(labels.categories.tolist())
    if len(classes) < 2:
        raise InputError(f"the target {name!r} has one class, and a classifier needs two; try multisphere")
    remark = f"target {name} ({len(classes):,} classes)"
    return Examples(dataset.features, classes[labels.codes], (name,), (remark, *dataset.remarks))


def _with_numbers(dataset: Dataset, names: tuple[str, ...]) -> Examples:
    features, others = dataset.features, list(names[1:])
    remarks = [f"target{'s' * bool(others)} {', '.join(names)}", *dataset.remarks]
    if not others:
        return Examples(features, np.asarray(dataset.target), names, tuple(remarks))
    for name in others:
        if name not in features or features[name].dtype.kind != "f":
            raise InputError("; ".join([f"the target {name!r} is not a column of numbers", *dataset.remarks]))
    y, features = (
        np.column_stack([np.asarray(dataset.target), features[others]]),
        features.drop(columns=others),
    )
    known = ~np.isnan(y).any(axis=1)
    if features.empty or not known.any():
        raise InputError("no column, or no row with every target, is left to learn from")
    if not known.all():
        remarks.append(f"left out {counted(int((~known).sum()), 'row')} without every target")
    return Examples(features[known], y[known], names, tuple(remarks))


def _of_normal_rows(dataset: Dataset, named: Sequence[str]) -> Examples:
    if dataset.target is None:
        return Examples(dataset.features, None, (), ("every row is taken as normal", *dataset.remarks))
    classes = [normal_class(dataset, name) for name in named] or [normal_class(dataset, None)]
    kept = dataset.target.isin(classes).to_numpy()
    remark = (
        f"kept the rows whose {dataset.target.name} is {' or '.join(map(repr, classes))}, of {len(kept):,}"
    )
    advice = " (--normal chooses another class)" * (not named and not kept.all())
    return Examples(dataset.features[kept], None, (), (remark + advice, *dataset.remarks))
