"""KernelICA, the five trainers and the ensemble, beside scikit-learn, pyrenn and neurolab.

Trainers are timed by the epoch, on the same rows and layer sizes. pyrenn's outputs are linear, and no peer
has Bayesian regularisation, so that trainer meets pyrenn's plain Levenberg-Marquardt.
"""

import contextlib
import io
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks.harness import Case, Contender, Inputs, Measured, measure

_LANDMARKS = 300


def mixture(rows: int, sources: int, columns: int, transform: bool = False) -> Inputs:
    random = np.random.default_rng(0)
    truth = random.uniform(-1, 1, (rows, sources))
    mixing = np.linalg.qr(random.normal(size=(columns, sources)))[0] * random.uniform(0.7, 1, sources)
    X = truth @ mixing.T
    return {"X": X, "truth": truth, "gamma": 0.05 / X.var(axis=0).sum(), "transform": transform}


def classes(rows: int, columns: int, n_classes: int, **settings: Any) -> Inputs:
    """Labels from a noisy random network, on columns in [-1, 1]."""
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (2 * rows, columns))
    hidden = np.tanh(X @ random.normal(size=(columns, 6)) * 3 / np.sqrt(columns))
    y = (
        hidden @ random.normal(size=(6, n_classes)) + 0.3 * random.normal(size=(2 * rows, n_classes))
    ).argmax(1)
    return {"X": X[:rows], "y": y[:rows], "X_new": X[rows:], "y_new": y[rows:], **settings}


def _separate(inputs: Inputs, model: Any) -> Measured:
    X, truth = inputs["X"], inputs["truth"]

    def unexplained(found: np.ndarray) -> float:
        correlations = np.corrcoef(truth.T, found.T)[: truth.shape[1], truth.shape[1] :]
        return 1 / np.abs(correlations).max(axis=1).mean()

    if inputs["transform"]:
        return measure(partial(model.fit(X).transform, X), unexplained)
    return measure(partial(model.fit_transform, X), unexplained)


def kcx_kica(inputs: Inputs) -> Measured:
    from kcx import KernelICA

    return _separate(
        inputs, KernelICA(inputs["truth"].shape[1], gamma=float(inputs["gamma"]), random_state=0)
    )


def _then_fastica(inputs: Inputs, *steps: Any) -> Measured:
    from sklearn.decomposition import FastICA
    from sklearn.pipeline import make_pipeline

    ica = FastICA(inputs["truth"].shape[1], fun="exp", whiten_solver="eigh", random_state=0)
    warnings.simplefilter("ignore")
    return _separate(inputs, make_pipeline(*steps, ica))


def kernel_pca_fastica(inputs: Inputs) -> Measured:
    from sklearn.decomposition import KernelPCA

    count, gamma = inputs["truth"].shape[1], float(inputs["gamma"])
    return _then_fastica(inputs, KernelPCA(count, kernel="rbf", gamma=gamma, random_state=0))


def nystroem_fastica(inputs: Inputs) -> Measured:
    from sklearn.kernel_approximation import Nystroem

    return _then_fastica(
        inputs, Nystroem(gamma=float(inputs["gamma"]), n_components=_LANDMARKS, random_state=0)
    )


def _by_epoch(inputs: Inputs, train: Callable[[], tuple[int, Callable[[], np.ndarray]]]) -> Measured:
    """`train` returns its epochs, and a function that labels the training rows."""
    epochs = []

    def error_rate(trained: tuple[int, Callable[[], np.ndarray]]) -> float:
        epochs.append(trained[0])
        return float(np.mean(trained[1]() != inputs["y"]))

    measured = measure(train, error_rate)
    return replace(measured, seconds=measured.seconds / epochs[0])


def _network(inputs: Inputs) -> Any:
    from kcx import BPClassifier

    settings = {"max_epochs": int(inputs["epochs"]), "validation_fraction": 0, "goal": 0, "random_state": 0}
    # neurolab's rate of 0.01 applies to half the summed squared error, and kcx's to the mean.
    rate = 0.01 * len(inputs["y"]) * (inputs["y"].max() + 1) / 2
    return BPClassifier(int(inputs["hidden"]), str(inputs["trainer"]), learning_rate=rate, **settings)


def kcx_epoch(inputs: Inputs) -> Measured:
    X, y, model = inputs["X"], inputs["y"], _network(inputs)
    return _by_epoch(inputs, lambda: (model.fit(X, y).n_iter_, lambda: model.predict(X)))


def pyrenn_epoch(inputs: Inputs) -> Measured:
    import pyrenn

    X, y = inputs["X"], inputs["y"]
    targets, epochs = np.eye(y.max() + 1)[y].T, int(inputs["epochs"])

    def train() -> tuple[int, Callable[[], np.ndarray]]:
        np.random.seed(0)  # noqa: NPY002  (pyrenn draws from the global generator)
        network = pyrenn.CreateNN([X.shape[1], int(inputs["hidden"]), len(targets)])
        with contextlib.redirect_stdout(io.StringIO()):
            network = pyrenn.train_LM(X.T, targets, network, k_max=epochs, E_stop=0)
        return epochs, lambda: pyrenn.NNOut(X.T, network).argmax(axis=0)

    return _by_epoch(inputs, train)


def neurolab_epoch(inputs: Inputs) -> Measured:
    import neurolab

    X, y = inputs["X"], inputs["y"]
    targets = np.eye(y.max() + 1)[y]
    name = {"bfgs": "train_bfgs", "gdx": "train_gdx", "cgf": "train_cg"}[str(inputs["trainer"])]

    def train() -> tuple[int, Callable[[], np.ndarray]]:
        np.random.seed(0)  # noqa: NPY002  (neurolab draws from the global generator)
        sizes, units = (
            [int(inputs["hidden"]), targets.shape[1]],
            [neurolab.trans.TanSig(), neurolab.trans.LogSig()],
        )
        network = neurolab.net.newff([[-1, 1]] * X.shape[1], sizes, units)
        network.trainf = getattr(neurolab.train, name)
        errors = network.train(X, targets, epochs=int(inputs["epochs"]), goal=0, show=0)
        return len(errors), lambda: network.sim(X).argmax(axis=1)

    return _by_epoch(inputs, train)


def _mlp(inputs: Inputs) -> Any:
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")
    sizes, epochs = [int(inputs["hidden"])], int(inputs["epochs"])
    return MLPClassifier(sizes, "tanh", solver="lbfgs", max_iter=epochs, random_state=0)


def mlp_epoch(inputs: Inputs) -> Measured:
    X, y, model = inputs["X"], inputs["y"], _mlp(inputs)
    return _by_epoch(inputs, lambda: (model.fit(X, y).n_iter_, lambda: model.predict(X)))


def _classify(inputs: Inputs, model: Any) -> Measured:
    """Time `predict` after a fit on the first `fitted_rows`, or without that key `fit`."""
    X, y, X_new = inputs["X"], inputs["y"], inputs["X_new"]

    def error_rate(predicted: np.ndarray) -> float:
        return float(np.mean(predicted != inputs["y_new"]))

    if "fitted_rows" not in inputs:
        return measure(partial(model.fit, X, y), lambda fitted: error_rate(fitted.predict(X_new)))
    rows = int(inputs["fitted_rows"])
    return measure(partial(model.fit(X[:rows], y[:rows]).predict, X_new), error_rate)


def kcx_network(inputs: Inputs) -> Measured:
    from kcx import BPClassifier

    return _classify(inputs, BPClassifier(int(inputs["hidden"]), random_state=0))


def mlp_network(inputs: Inputs) -> Measured:
    return _classify(inputs, _mlp(inputs))


def kcx_ensemble(inputs: Inputs) -> Measured:
    from kcx import KFCMEnsembleClassifier

    return _classify(inputs, KFCMEnsembleClassifier(random_state=0))


def bagged_mlps(inputs: Inputs) -> Measured:
    """As many networks as kcx trains when it fits, or as vote when it predicts."""
    from sklearn.ensemble import BaggingClassifier

    count = 8 if "fitted_rows" in inputs else 50
    return _classify(inputs, BaggingClassifier(_mlp(inputs), count, random_state=0))


_KERNEL_PCA = Contender("KernelPCA + FastICA", kernel_pca_fastica)
_NYSTROEM = Contender("Nystroem + FastICA", nystroem_fastica)
_PYRENN = Contender("pyrenn", pyrenn_epoch, "networks")
_NEUROLAB = Contender("neurolab", neurolab_epoch, "networks")
_MLP_EPOCH = Contender("MLPClassifier (L-BFGS)", mlp_epoch)
_MLP = Contender("MLPClassifier (L-BFGS)", mlp_network)
_BAGGING = Contender("bagged MLPClassifiers", bagged_mlps)


def _kica_case(rows: int, sources: int, columns: int, transform: bool = False, threads: int = 1) -> Case:
    work = "transform" if transform else "fit"
    name = f"KernelICA {work}, {rows:,} x {columns}{', two threads' * (threads > 1)}"
    inputs = partial(mixture, rows, sources, columns, transform)
    peers = [_KERNEL_PCA if rows <= 1000 else _NYSTROEM]
    return Case(name, inputs, kcx_kica, peers, loss="1 / correlation with the sources", threads=threads)


def _epoch_case(
    trainer: str, shape: tuple[int, int, int], epochs: int, peer: Contender, target: float, threads: int = 1
) -> Case:
    name = f"{trainer} epoch, {shape[0]:,} x {shape[1]}, {shape[2]} classes{', two threads' * (threads > 1)}"
    inputs = partial(classes, *shape, trainer=trainer, hidden=10, epochs=epochs)
    return Case(name, inputs, kcx_epoch, [peer], target, "training error", threads=threads)


def _model_case(model: str, shape: tuple[int, int, int], threads: int = 1, **settings: int) -> Case:
    work = "predict" if "fitted_rows" in settings else "fit"
    name = f"{model} {work}, {shape[0]:,} x {shape[1]}{', two threads' * (threads > 1)}"
    ours, peer = (kcx_network, _MLP) if model == "BPClassifier" else (kcx_ensemble, _BAGGING)
    inputs = partial(classes, *shape, hidden=10, epochs=200, **settings)
    return Case(name, inputs, ours, [peer], loss="test error", threads=threads)


_SMALL, _LARGE, _WIDE = (150, 8, 3), (3000, 20, 4), (200, 100, 2)

CASES = [
    _kica_case(300, 4, 4),
    _kica_case(5000, 10, 10),
    _kica_case(50_000, 10, 10),
    _kica_case(5000, 20, 300),
    _kica_case(50_000, 10, 10, threads=2),
    _kica_case(50_000, 10, 10, transform=True),
    _epoch_case("lm", _SMALL, 10, _PYRENN, 10),
    _epoch_case("lm", _LARGE, 5, _PYRENN, 10),
    _epoch_case("lm", _WIDE, 5, _PYRENN, 10),
    _epoch_case("br", _SMALL, 10, _PYRENN, 5),
    _epoch_case("br", _LARGE, 5, _PYRENN, 5),
    *(_epoch_case(trainer, _SMALL, 50, _NEUROLAB, 5) for trainer in ("bfgs", "gdx", "cgf")),
    *(_epoch_case(trainer, _LARGE, 10, _NEUROLAB, 5) for trainer in ("bfgs", "gdx", "cgf")),
    _epoch_case("bfgs", (100_000, 20, 4), 20, _MLP_EPOCH, 2, threads=2),
    _model_case("BPClassifier", _SMALL),
    _model_case("BPClassifier", _LARGE),
    _model_case("BPClassifier", _SMALL, fitted_rows=150),
    _model_case("BPClassifier", (200_000, 20, 4), fitted_rows=3000),
    _model_case("BPClassifier", (20_000, 300, 2), fitted_rows=3000),
    _model_case("KFCMEnsembleClassifier", _SMALL),
    _model_case("KFCMEnsembleClassifier", (1000, 20, 4), threads=2),
    _model_case("KFCMEnsembleClassifier", (200_000, 20, 4), fitted_rows=500),
]
