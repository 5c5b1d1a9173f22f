"""Split a dataset round its normal class, and turn its rows into features."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.methods.spheres.spectrum import normalised_spectrum
from kcx.tasks.one_class.normal import normal_class
from kcx.tasks.preprocessing import Preprocessor

_FEWEST_NORMAL = 5


@dataclass(frozen=True)
class Split:
    """Feature matrices. The spare negatives are not tested, so a method may tune itself on them."""

    train: np.ndarray
    test_normal: np.ndarray
    test_negative: np.ndarray
    spare_negative: np.ndarray


def vet(dataset: Dataset, options: Mapping[str, Any]) -> None:
    normal = normal_class(dataset, options["normal"])
    count = len(dataset.features) if dataset.target is None else int((dataset.target == normal).sum())
    if count < _FEWEST_NORMAL:
        raise InputError(f"{dataset.name}: at least {_FEWEST_NORMAL} normal rows are needed; it has {count}")
    if options["spectrum"]:
        words = [name for name, kind in dataset.features.dtypes.items() if kind.kind != "f"]
        if words:
            raise InputError(f"{dataset.name}: column {words[0]!r} is no part of a signal; list it in `drop`")
        if dataset.features.shape[1] < 4:
            raise InputError(f"{dataset.name}: the option spectrum needs signals of at least 4 columns")


def split_rows(
    dataset: Dataset, normal: str | None, options: Mapping[str, Any], leak: bool, random: np.random.Generator
) -> Split:
    """A third of each class is tested; a simulation with spare negatives of its own has all its tested.

    Imputation, scaling and PCA learn from the training rows or, with `leak`, from every row.
    """
    table = dataset.features
    labels = np.full(len(table), None) if dataset.target is None else dataset.target.to_numpy()
    is_normal, tested = labels == normal, np.zeros(len(table), dtype=bool)
    codes = pd.factorize(labels)[0]
    for code in np.unique(codes):
        members = random.permutation(np.flatnonzero(codes == code))
        tested[members[: max(round(len(members) / 3), 1)]] = True
    train = is_normal & ~tested
    own_spares = dataset.extras.get("spare_negatives") if normal == "normal" else None
    if own_spares is None:
        spares = table[~is_normal & ~tested]
    else:
        spares, tested = own_spares, tested | ~is_normal
    parts = table[train], table[tested & is_normal], table[tested & ~is_normal], spares
    return Split(*_features(table if leak else parts[0], parts, options))


def _features(
    learned_from: pd.DataFrame, parts: tuple[pd.DataFrame, ...], options: Mapping[str, Any]
) -> list[np.ndarray]:
    spectrum, scaling = options["spectrum"], options["scaling"]
    if scaling == "auto":
        scaling = "none" if spectrum else "minmax"
    preprocessor = Preprocessor.fit(learned_from, "none" if spectrum else scaling)
    matrices = [preprocessor.transform(part) for part in (learned_from, *parts)]
    if spectrum:
        lines = [pd.DataFrame(normalised_spectrum(matrix)).add_prefix("line") for matrix in matrices]
        matrices = list(map(Preprocessor.fit(lines[0], scaling).transform, lines))
    if options["variance"] < 1 and np.ptp(matrices[0], axis=0).any():
        pca = PCA(options["variance"], svd_solver="full").fit(matrices[0])
        matrices = [(matrix - pca.mean_) @ pca.components_.T for matrix in matrices]
    return matrices[1:]
