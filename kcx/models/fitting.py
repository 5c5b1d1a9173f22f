"""Fit an estimator, and its preprocessing, to a user's rows."""

from contextlib import suppress
from typing import Any

import numpy as np

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.models.examples import Examples
from kcx.models.model import Model
from kcx.tasks.preprocessing import Preprocessor


def fit_model(method: str, estimator: Any, examples: Examples, scaling: str | None, spectrum: bool) -> Model:
    """`scaling` is minmax if not given. A spectrum's lines are never scaled: that would lift the noise."""
    if spectrum and scaling not in (None, "none"):
        raise InputError("--spectrum scales each signal as a whole, so it takes no --scaling")
    preprocessor = Preprocessor.fit(examples.features, "none" if spectrum else scaling or "minmax")
    if spectrum and preprocessor.categorical:
        name = preprocessor.categorical[0]
        raise InputError(f"--spectrum: column {name!r} is no part of a signal; give it to --drop or --target")
    cells = len(examples.features) * len(preprocessor.encoded_names)
    limits.require_within(limits.CELLS, cells, "cells, with a column for each level", "the data")
    model = Model(method, estimator, preprocessor, examples.targets, spectrum)
    try:
        _scale_given_centres(model)
        estimator.fit(model.inputs(examples.features), examples.y)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{method}: {error}") from error
    except MemoryError as error:
        raise InputError(f"{method}: these rows and parameters need more memory than there is") from error
    return model


def _scale_given_centres(model: Model) -> None:
    """Starting centres come in the user's units, as fitted centres are shown."""
    init = getattr(model.estimator, "init", None)
    if model.kind == "clusterer" and isinstance(init, list):
        _, offsets, scales = model.input_units()
        with suppress(ValueError, TypeError):  # the estimator says what is wrong with them
            if np.shape(init)[1:] == offsets.shape:
                model.estimator.init = (np.array(init, dtype=np.float64) - offsets) / scales
