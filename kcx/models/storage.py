"""`kcx.save` and `kcx.load`."""

from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

import kcx
from kcx.common.errors import InputError
from kcx.models.archive import read_archive, write_archive
from kcx.models.encoding import Encoder, decode, stored_name
from kcx.models.model import Model
from kcx.models.probe import check_probe, take_probe
from kcx.models.shapes import check_shapes


def save(model: Any, path: str | PathLike[str]) -> None:
    """Store a fitted kcx estimator, or a `Model`, as arrays and JSON. The file is written atomically."""
    estimator = _estimator_of(model)
    name = type(estimator).__name__
    if stored_name(estimator) not in kcx.ESTIMATORS:
        raise InputError(f"kcx.save(model, path) takes a fitted kcx estimator or Model, not a {name}")
    try:
        probe = take_probe(estimator)
    except AttributeError as error:  # which scikit-learn's NotFittedError is too
        raise InputError(f"this {name} is not fitted; call fit before saving it") from error
    encoder = Encoder()
    document = {"model": encoder.encode(model, type(model).__name__), "probe": encoder.encode(probe, "probe")}
    write_archive(Path(path), document, encoder.arrays)


def load(path: str | PathLike[str]) -> Any:
    """The `Model` that `kcx fit` wrote, or what `save` was given. No code from the file is run."""
    document, arrays = read_archive(Path(path))
    try:
        model = decode(document["model"], arrays)
        estimator = _estimator_of(model)
        check_shapes(estimator)
        check_probe(estimator, decode(document["probe"], arrays))
        if isinstance(model, Model):
            model.predict_table(pd.DataFrame(columns=list(model.columns), dtype=float))
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise InputError(
            f"{path}, saved by kcx {str(document.get('kcx'))[:40]}, does not match the classes of "
            f"kcx {kcx.__version__}: {reason[:200]}. Fit the model again"
        ) from error
    return model


def _estimator_of(model: Any) -> Any:
    return model.estimator if isinstance(model, Model) else model
