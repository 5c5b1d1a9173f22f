"""Fuzzy c-means and kernel fuzzy c-means, started by a genetic search."""

from functools import partial

from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats
from kcx.methods.core.checks import RandomState, check_number
from kcx.methods.fuzzy.base import FuzzyClustering, Search
from kcx.methods.fuzzy.descent import Solution, descend
from kcx.methods.fuzzy.evolution import Evolution, Schedule
from kcx.methods.fuzzy.width import GaussianKernel


class GAFCM(FuzzyClustering):
    """Fuzzy c-means from the centres with the lowest objective that a genetic algorithm finds.

    This is a reading of GAFCM in Wu, Ma, Zhuang, Zhao and Chang, 基于分层遗传的新聚类算法应用于数据分类.
    It has the attributes of `FuzzyCMeans`, and its parameters but for `n_init`.

    Parameters
    ----------
    population_size : int, at least 2
    patience : int
        The search stops after this many generations without a gain.
    max_generations : int
    refine_steps : int
        Iterations that each newly drawn individual gets. With 0, as in the paper, the search in many
        dimensions favours blends near the grand mean over starts that would end better.
    init : "k-means++", "random", "uniform" or array of shape (n_clusters, n_features)
        How individuals are drawn. Given centres join a population drawn by k-means++.
    search_rows : int or None
        With more rows than this, the search scores individuals on a random sample of this size.

    Attributes
    ----------
    n_generations_ : generations of the search
    n_iter_ : iterations after the search; `n_evaluations_` counts both

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [10, 10], [10, 11], [11, 10]]
    >>> round(GAFCM(n_clusters=2, random_state=0).fit(X).objective_, 2)
    2.66
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        m: float | str = "auto",
        population_size: int = 40,
        patience: int = 10,
        max_generations: int = 50,
        refine_steps: int = 5,
        init: str | ArrayLike = "k-means++",
        max_iter: int = 1000,
        tol: float = 1e-4,
        search_rows: int | None = 4096,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.m = m
        self.population_size = population_size
        self.patience = patience
        self.max_generations = max_generations
        self.refine_steps = refine_steps
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.search_rows = search_rows
        self.random_state = random_state

    def _check_params(self) -> None:
        super()._check_params()
        check_number("population_size", self.population_size, at_least=2, whole=True)
        check_number("patience", self.patience, at_least=1, whole=True)
        check_number("max_generations", self.max_generations, at_least=0, whole=True)
        check_number("refine_steps", self.refine_steps, at_least=0, whole=True)

    def _schedule(self) -> Schedule:
        return Schedule(1, self.population_size, 1, self.patience, self.max_generations)

    def _draw_individuals(self, search: Search, count: int) -> Floats:
        starts = self._draw_starts(search, str(self.init) if search.given is None else "k-means++", count)
        if search.given is not None:
            starts[0] = search.given
        for start in starts if self.refine_steps else ():
            refined = descend(search.sample, start, search.criterion, self.refine_steps, 0.0)
            start[:] = refined.centres
            self.n_evaluations_ += refined.evaluations
        return starts

    def _fit_centres(self, search: Search) -> Solution:
        draw = partial(self._draw_individuals, search)
        evolution = Evolution(search.sample, search.criterion, self._schedule(), draw, search.rng)
        best = evolution.run()
        self.n_generations_ = evolution.generations
        self.n_evaluations_ += evolution.evaluations
        return self._descend(search.rows, best, search.criterion)


class HGAKFCM(GaussianKernel, GAFCM):
    """Kernel fuzzy c-means from the centres that a hierarchical genetic algorithm finds.

    Several populations with different crossover and mutation rates breed apart. An upper level selects
    among them, swaps individuals between two and adds newcomers to one; the best individual always
    survives. This is a reading of the method of Wu, Ma, Zhuang, Zhao and Chang,
    基于分层遗传的新聚类算法应用于数据分类. Its objective, `gamma` and `relative_width` are those of
    `KernelFuzzyCMeans`, and its other parameters and attributes those of `GAFCM`.

    Parameters
    ----------
    n_populations : int
        Each has `population_size` individuals.
    exchange_every : int
        Generations between steps of the upper level.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> model = HGAKFCM(n_clusters=3, random_state=0).fit(load_iris().data)
    >>> sorted(model.cluster_centers_[:, 2].round(1).tolist())  # petal lengths
    [1.5, 4.4, 5.6]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        *,
        m: float | str = "auto",
        gamma: float | str = "auto",
        relative_width: float = 1.0,
        n_populations: int = 4,
        population_size: int = 10,
        exchange_every: int = 5,
        patience: int = 10,
        max_generations: int = 50,
        refine_steps: int = 5,
        init: str | ArrayLike = "k-means++",
        max_iter: int = 1000,
        tol: float = 1e-4,
        search_rows: int | None = 4096,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            n_clusters,
            m=m,
            population_size=population_size,
            patience=patience,
            max_generations=max_generations,
            refine_steps=refine_steps,
            init=init,
            max_iter=max_iter,
            tol=tol,
            search_rows=search_rows,
            random_state=random_state,
        )
        self.gamma = gamma
        self.relative_width = relative_width
        self.n_populations = n_populations
        self.exchange_every = exchange_every

    def _check_params(self) -> None:
        super()._check_params()
        check_number("n_populations", self.n_populations, at_least=1, whole=True)
        check_number("exchange_every", self.exchange_every, at_least=1, whole=True)

    def _schedule(self) -> Schedule:
        return Schedule(
            self.n_populations, self.population_size, self.exchange_every, self.patience, self.max_generations
        )
