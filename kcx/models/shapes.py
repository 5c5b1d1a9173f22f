"""The sizes that a loaded estimator's arrays must agree on, because compiled loops do not check bounds."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import kcx
from kcx.models.encoding import stored_name

Shapes = Iterator[tuple[Any, tuple[int, ...]]]  # each array, and the shape that it must have


def check_shapes(estimator: Any) -> None:
    name = stored_name(estimator)
    if name not in kcx.ESTIMATORS:
        raise ValueError("it holds no estimator")
    shapes = _BY_CLASS.get(name) or _BY_PACKAGE[kcx.ESTIMATORS[name]]
    for array, shape in shapes(estimator, estimator.n_features_in_):
        if not (isinstance(array, np.ndarray) and array.dtype == np.float64 and array.shape == shape):
            raise ValueError(f"an array of {name} should hold numbers in the shape {shape}")
        if not array.size:
            raise ValueError(f"an array of {name} is empty")


def _fuzzy(model: Any, width: int) -> Shapes:
    solution = model._solution
    yield model._frame.origin, (width,)
    yield solution.centres, (model.n_clusters_, width)
    if len(solution.scales):
        yield solution.scales, (model.n_clusters_, width)


def _mkmeans(model: Any, width: int) -> Shapes:
    yield model._frame.origin, (width,)
    yield model._centers, (len(model._centers), width)


def _rbf(model: Any, width: int) -> Shapes:
    layer = model._network.layer
    yield model._inputs.origin, (width,)
    yield model._inputs.unit, (width,)
    yield layer.centers, (len(layer.widths), width)


def _kica(model: Any, width: int) -> Shapes:
    yield model.frame_.origin, (width,)
    yield model.map_.landmarks, (len(model.map_.coefficients), width)
    yield model.map_.offset, (model.n_components_,)


def _network(model: Any, width: int) -> Shapes:
    yield model.scaler_.origin, (width,)
    yield model.scaler_.factor, (width,)
    yield model.weights_, (model.network_.n_weights,)


def _ensemble(model: Any, width: int) -> Shapes:
    if features := model.features_:
        yield from _kica(features.kica, width)
        if features.scaler:
            yield features.scaler.origin, (width,)
            yield features.scaler.factor, (width,)
        width = features.kica.n_components_
    yield model.scaler_.origin, (width,)
    yield model.scaler_.factor, (width,)
    for member in model.estimators_:
        yield from _network(member, width)


def _spheres(model: Any, width: int) -> Shapes:
    yield model._frame.origin, (width,)
    for sphere in model._spheres if stored_name(model) == "MultiSphereSVDD" else [model._sphere]:
        yield sphere.support, (len(sphere.coef), width)


def _max_tree(model: Any, width: int) -> Shapes:
    yield model._rows, (len(model.labels_), width)


def _switching(model: Any, width: int) -> Shapes:
    yield model.coef_, (model.n_components_, width)
    yield model._lines.coefficients, (model.n_components_, 1 + width)


_BY_CLASS: dict[str, Callable[[Any, int], Shapes]] = {
    "MKMeans": _mkmeans,
    "KernelICA": _kica,
    "BPClassifier": _network,
    "MaxTreeClustering": _max_tree,
}
_BY_PACKAGE = {
    "kcx.methods.fuzzy": _fuzzy,
    "kcx.methods.rbf": _rbf,
    "kcx.methods.ensemble": _ensemble,
    "kcx.methods.spheres": _spheres,
    "kcx.methods.switching": _switching,
}
