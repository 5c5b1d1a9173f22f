"""Hold out a random share of the rows, for the tasks whose target is a number."""

import math

import numpy as np

from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.tasks.trial import Trial


def _n_test(n_rows: int, share: float) -> int:
    return math.ceil(round(n_rows * share, 6))


def require_training_rows(dataset: Dataset, test_share: float, least: int) -> None:
    n_rows = len(dataset.features)
    if n_rows - _n_test(n_rows, test_share) < least:
        raise InputError(
            f"{dataset.name} has {n_rows} rows; with test_share={test_share} "
            f"that leaves fewer than {least} to train on"
        )


def split_rows(trial: Trial) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the training rows and the test rows, alike for every method with this seed."""
    n_rows = len(trial.dataset.features)
    held, kept = np.split(
        trial.random("split").permutation(n_rows), [_n_test(n_rows, trial.options["test_share"])]
    )
    return kept, held
