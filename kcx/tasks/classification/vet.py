"""Refuse data on which no classifier could be tested."""

from collections.abc import Mapping
from typing import Any

from kcx.common.errors import InputError
from kcx.data.dataset import Dataset


def vet(dataset: Dataset, options: Mapping[str, Any]) -> None:
    target = dataset.for_seed(0).target
    if target is None:
        raise InputError(f"{dataset.name}: classification needs a target column")
    classes, share = target.nunique(), options["test_share"]
    if classes < 2:
        raise InputError(f"{dataset.name}: column {target.name!r} has one class; classification needs two")
    if 2 * classes > len(target):
        raise InputError(
            f"{dataset.name}: column {target.name!r} has {classes} classes in {len(target)} rows, too few "
            "rows a class to both train and test on. Is it a number or an id, and the class another column?"
        )
    # With fewer, every row due for testing could be the only one of its class.
    if share * target.value_counts().max() < 1:
        raise InputError(f"{dataset.name}: no class has enough rows to hold out test_share={share} of them")
