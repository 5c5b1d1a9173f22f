"""Five papers' methods as scikit-learn estimators, and a runner that says whether their results hold."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names resolve on first use, so that the command line starts without scikit-learn or numba.
ESTIMATORS = {
    "FuzzyCMeans": "kcx.methods.fuzzy",
    "KernelFuzzyCMeans": "kcx.methods.fuzzy",
    "GAFCM": "kcx.methods.fuzzy",
    "HGAKFCM": "kcx.methods.fuzzy",
    "FuzzySubspaceClustering": "kcx.methods.fuzzy",
    "MKMeans": "kcx.methods.rbf",
    "RBFRegressor": "kcx.methods.rbf",
    "VSRBFRegressor": "kcx.methods.rbf",
    "KVRBFRegressor": "kcx.methods.rbf",
    "KernelICA": "kcx.methods.ensemble",
    "BPClassifier": "kcx.methods.ensemble",
    "KFCMEnsembleClassifier": "kcx.methods.ensemble",
    "SVDD": "kcx.methods.spheres",
    "MultiSphereSVDD": "kcx.methods.spheres",
    "MaxTreeClustering": "kcx.methods.spheres",
    "FuzzyCRegression": "kcx.methods.switching",
}
_EXPORTS = ESTIMATORS | {"run": "kcx.notebook", "save": "kcx.models", "load": "kcx.models"}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> Any:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'kcx' has no attribute {name!r}")
    return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
