"""A vote among networks that kernel fuzzy clustering picks from a pool."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import (
    RandomState,
    check_choice,
    check_number,
    count_distinct_rows,
    random_generator,
)
from kcx.methods.core.threads import thread_map, using_threads
from kcx.methods.ensemble.base import NetworkClassifier
from kcx.methods.ensemble.bp import BPClassifier, hidden_sizes
from kcx.methods.ensemble.kica import KernelICA
from kcx.methods.ensemble.network import Network
from kcx.methods.ensemble.pool import Features, Pool, Report
from kcx.methods.ensemble.prediction import combined_outputs
from kcx.methods.ensemble.rows import Split, validation_rows
from kcx.methods.ensemble.training import SECOND_ORDER, TRAINERS, check_size, suits_second_order
from kcx.methods.fuzzy.cmeans import FuzzyCMeans, KernelFuzzyCMeans

_SELECTIONS = ("kfcm", "fcm", "best", "random", "all")
_SELECTION_PARAMS = ("selection", "n_clusters", "m", "gamma", "init", "tol")
_MEMBER_PARAMS = (
    "scaling",
    "validation_fraction",
    "patience",
    "max_epochs",
    "goal",
    "learning_rate",
    "damping",
)


class KFCMEnsembleClassifier(NetworkClassifier):
    """A plurality vote among networks chosen to be both accurate and unlike each other.

    A pool of `BPClassifier` networks, of ten sizes and five trainers, learns from the training rows. Kernel
    fuzzy c-means clusters them by their outputs on the validation rows, and each cluster sends its network
    of lowest validation error. A tied vote goes to the larger summed output. From Li, Wang and Han, "Neural
    network ensemble based on KICA and KFCM", 2009.

    Parameters
    ----------
    n_estimators : int
        The size of the pool.
    n_clusters : int
        The most networks that vote.
    selection : "kfcm", "fcm", "best", "random" or "all"
        Cluster with or without the kernel; take the `n_clusters` best, or so many at random; or take all.
    m, gamma, tol : float
        The clustering's fuzzifier, kernel exp(-gamma d²) and tolerance. With "auto", `KernelFuzzyCMeans`
        chooses m and gamma so that the clusters stay apart.
    init : "k-means++" or "uniform"
        How the centres start. "uniform" draws them from U(0, 1), as the paper does.
    kica : bool
        Whether the networks see `KernelICA` features, fitted on the training rows, in place of the columns.
    kica_components, kica_gamma
        Its `n_components` and `gamma`. With `kica_gamma="auto"` the columns are standardised first.
    trainers : list of str, or "auto"
        "auto" is all five, less "lm" and "br" where the largest network's weights, and also the rows times
        the classes, number over 1000.
    validation_fraction : float
        The share of rows that stop training and judge the networks. If they would be fewer than 8, all rows
        train and judge.
    scaling, patience, max_epochs, goal, learning_rate, damping
        As in `BPClassifier`.
    n_jobs : int or None
        Threads that train networks: -1 for every core, None for as many as BLAS has.
    random_state : int, RandomState, Generator or None

    Attributes
    ----------
    estimators_ : the whole pool. With `kica`, they take `features_.transform(X)`.
    selected_ : the indices of those that vote
    validation_errors_ : each network's validation error rate
    membership_ : each network's membership in each cluster, or None without clustering

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True)
    >>> model = KFCMEnsembleClassifier(10, 3, random_state=0).fit(X[::2], y[::2])
    >>> len(model.estimators_), len(model.selected_), model.score(X[1::2], y[1::2]) > 0.9
    (10, 3, True)
    """

    def __init__(
        self,
        n_estimators: int = 50,
        n_clusters: int = 8,
        *,
        selection: str = "kfcm",
        m: float | str = "auto",
        gamma: float | str = "auto",
        init: str = "k-means++",
        tol: float = 0.001,
        kica: bool = False,
        kica_components: int | str = "auto",
        kica_gamma: float | str = "auto",
        trainers: Sequence[str] | str = "auto",
        scaling: str = "standard",
        validation_fraction: float = 0.2,
        patience: int = 10,
        max_epochs: int = 1000,
        goal: float = 0.001,
        learning_rate: float = 0.01,
        damping: str = "scaled",
        n_jobs: int | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_clusters = n_clusters
        self.selection = selection
        self.m = m
        self.gamma = gamma
        self.init = init
        self.tol = tol
        self.kica = kica
        self.kica_components = kica_components
        self.kica_gamma = kica_gamma
        self.trainers = trainers
        self.scaling = scaling
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.max_epochs = max_epochs
        self.goal = goal
        self.learning_rate = learning_rate
        self.damping = damping
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        return self.select_from(self.train_pool(X, y))

    def pool_params(self) -> dict[str, Any]:
        """The parameters that decide the pool. Ensembles that agree on them can share one."""
        unused = (*_SELECTION_PARAMS, "n_jobs", *(() if self.kica else ("kica_components", "kica_gamma")))
        return {name: value for name, value in self.get_params(deep=False).items() if name not in unused}

    def train_pool(self, X: ArrayLike, y: ArrayLike, kica_rows: Floats | None = None) -> Pool:
        """The first half of `fit`. KICA learns from `kica_rows`, if given, in place of the training rows."""
        self._check_params()
        random = random_generator(self.random_state)
        rows, codes = self._checked_examples(X, y)
        held = validation_rows(codes, self.validation_fraction, random)
        selection_seed, kica_seed, *seeds = random.integers(2**31, size=self.n_estimators + 2).tolist()
        with self._threads():
            features = None
            if self.kica:
                kica = KernelICA(self.kica_components, gamma=self.kica_gamma, random_state=kica_seed)
                features = Features.fit(rows[~held] if kica_rows is None else kica_rows, kica)
            split = Split.of(features.transform(rows) if features else rows, codes, held, self.scaling)
            networks = self._untrained(split, seeds)

            def train(network: BPClassifier) -> Report:
                network._train(split, random_generator(network.random_state))
                return Report.of(network, split.validation or split.training)

            reports = thread_map(train, networks)
        return Pool(self.classes_, rows.shape[1], features, networks, reports, selection_seed)

    def select_from(self, pool: Pool) -> Self:
        """The second half of `fit`: choose the voters. The pool is left as it was."""
        self._check_params()
        random = np.random.default_rng(pool.selection_seed)
        self.membership_: Floats | None = None
        if self.selection in ("kfcm", "fcm"):
            self.membership_ = self._cluster(pool.profiles, random)
            self.selected_ = pool.best_of_each(self.membership_.argmax(axis=1))
        else:
            order = random.permutation(len(pool.networks)) if self.selection == "random" else pool.ranking
            self.selected_ = np.sort(order if self.selection == "all" else order[: self.n_clusters])
        self.classes_, self.n_features_in_ = pool.classes, pool.n_columns
        self.features_, self.estimators_ = pool.features, list(pool.networks)
        self.validation_errors_ = np.array([report.error_rate for report in pool.reports])
        self.scaler_ = pool.networks[0].scaler_
        return self

    def _untrained(self, split: Split, seeds: list[int]) -> list[BPClassifier]:
        """Every size with every trainer. A smaller pool still spreads over the sizes."""
        n_inputs, n_classes = len(split.scaler.origin), len(self.classes_)
        sizes = hidden_sizes(n_inputs, n_classes)
        largest = Network(n_inputs, sizes[-1], n_classes)
        trainers = self.trainers
        if isinstance(trainers, str):
            affordable = suits_second_order(largest, split.training)
            trainers = [name for name in TRAINERS if affordable or name not in SECOND_ORDER]
        for name in trainers:
            check_size(name, largest, split.training)
        shared = {name: getattr(self, name) for name in _MEMBER_PARAMS}
        rounds = -(-len(seeds) // len(trainers))
        networks = []
        for index, seed in enumerate(seeds):
            turn, place = divmod(index, len(trainers))
            size = sizes[-1 - turn * len(sizes) // rounds]
            networks.append(BPClassifier(size, trainers[place], n_init=1, random_state=seed, **shared))
            networks[-1].classes_ = self.classes_
        return networks

    def _cluster(self, profiles: Floats, random: np.random.Generator) -> Floats:
        count = count_distinct_rows(profiles, self.n_clusters)
        init = random.random((count, profiles.shape[1])) if self.init == "uniform" else self.init
        settings: dict[str, Any] = {"m": self.m, "init": init, "tol": self.tol, "random_state": random}
        if self.selection == "fcm":
            return FuzzyCMeans(count, **settings).fit(profiles).membership_
        return KernelFuzzyCMeans(count, gamma=self.gamma, **settings).fit(profiles).membership_

    def _scores(self, X: Floats) -> Floats:
        voters = [self.estimators_[index]._layers() for index in self.selected_]
        with self._threads():
            rows = self.features_.transform(X) if self.features_ else X
            return combined_outputs(voters, self.scaler_, rows, _tally)

    def _threads(self) -> AbstractContextManager[Any]:
        return using_threads(self.n_jobs and effective_n_jobs(self.n_jobs))

    def _check_params(self) -> None:
        check_number("n_estimators", self.n_estimators, at_least=1, whole=True)
        check_number("n_clusters", self.n_clusters, at_least=1, whole=True)
        check_choice("selection", self.selection, _SELECTIONS)
        check_number("m", self.m, above=1, also=["auto"])
        check_number("gamma", self.gamma, above=0, also=["auto"])
        check_choice("init", self.init, ("k-means++", "uniform"))
        check_number("tol", self.tol, at_least=0)
        check_choice("kica", self.kica, (False, True))
        check_number(
            "kica_components", self.kica_components, at_least=1, whole=True, also=["auto", "columns"]
        )
        check_number("kica_gamma", self.kica_gamma, above=0, also=["auto"])
        listed = isinstance(self.trainers, list | tuple) and len(self.trainers) > 0
        if not (all(name in TRAINERS for name in self.trainers) if listed else self.trainers == "auto"):
            raise ValueError(
                f"trainers must be 'auto' or a list from {list(TRAINERS)}; got {self.trainers!r}"
            )
        if self.n_jobs is not None and not (isinstance(self.n_jobs, Integral) and self.n_jobs != 0):
            raise ValueError(f"n_jobs must be a whole number other than 0, or None; got {self.n_jobs!r}")
        self._check_training_params()


def _tally(outputs: Floats) -> Floats:
    """Each class's votes, plus its share of the summed outputs, which can only break ties."""
    summed = outputs.sum(axis=0)
    return (outputs == outputs.max(axis=1, keepdims=True)).sum(axis=0) + summed / summed.sum(axis=0)
