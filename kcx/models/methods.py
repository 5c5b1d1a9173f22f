"""The methods that `kcx fit` knows, and how it builds each."""

from collections.abc import Iterator, Mapping
from typing import Any

import kcx
from kcx.common.errors import InputError
from kcx.common.names import match_name, unknown_name
from kcx.papers.registry import find_paper, paper_names
from kcx.papers.spec import Method


def fittable() -> dict[str, Method]:
    """The papers' methods that can be saved, then each public estimator that none of them builds."""
    methods: dict[str, Method] = {}
    for method in _papers_methods():
        methods.setdefault(method.name, method)
    built = {_class_name(method) for method in methods.values()}
    others = [_plain(name) for name in kcx.ESTIMATORS if name not in built]
    return methods | {method.name: method for method in others}


def find_method(name: str) -> Method:
    """The method of this short name or class name, in any letter case and punctuation."""
    if name in kcx.ESTIMATORS:  # so `SVDD` is the class, though `svdd` is a paper's method
        return _plain(name)
    for method in _papers_methods():
        if match_name(name, [method.name]):
            return method
    if found := match_name(name, kcx.ESTIMATORS):
        return _plain(found)
    if any(match_name(name, [m.name for m in find_paper(paper).methods]) for paper in paper_names()):
        raise InputError(f"{name} is for comparisons in `kcx run`, and cannot be saved as a model")
    raise InputError(unknown_name("method", name, fittable()))


def build(method: Method, settings: Mapping[str, Any], seed: int) -> Any:
    """The method's estimator, with its own defaults except for `settings`."""
    estimator = getattr(kcx, _class_name(method))(**method.fit_params or {})
    valid = estimator.get_params(deep=False)
    for name in settings:
        if name not in valid:
            raise InputError(f"--set: {method.name}: {unknown_name('parameter', name, valid)}")
    return estimator.set_params(
        **({"random_state": seed} if "random_state" in valid else {}) | dict(settings)
    )


def _papers_methods() -> Iterator[Method]:
    for paper in paper_names():
        for method in find_paper(paper).methods:
            ours = method.estimator.startswith(("kcx.", "kcx:")) and _class_name(method) in kcx.ESTIMATORS
            if ours and method.fit_params is not None:
                yield method


def _plain(name: str) -> Method:
    return Method(name, name, f"{kcx.ESTIMATORS[name]}:{name}", fit_params={})


def _class_name(method: Method) -> str:
    return method.estimator.rpartition(":")[2]
