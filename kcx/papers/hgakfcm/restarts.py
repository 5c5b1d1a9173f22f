"""The control for the genetic search: the same cost, spent on restarts."""

from kcx.methods.fuzzy.base import Search
from kcx.methods.fuzzy.descent import Solution
from kcx.methods.fuzzy.genetic import HGAKFCM
from kcx.tasks.timing import timed


class EqualCostRestarts(HGAKFCM):
    """Kernel fuzzy c-means from as many k-means++ starts as HGAKFCM's passes over the data would pay for.

    It first runs HGAKFCM with the same parameters and seed, and keeps nothing of that run but its cost.
    """

    def _fit_centres(self, search: Search) -> Solution:
        genetic_fit = super()._fit_centres
        self.setup_seconds_ = timed(lambda: genetic_fit(search))[1]
        budget, self.n_evaluations_ = self.n_evaluations_, 0
        del self.n_generations_
        best = self._best_of(search, "k-means++", 1)
        while True:
            spent, solution = self.n_evaluations_, self._best_of(search, "k-means++", 1)
            if self.n_evaluations_ > budget:
                self.n_evaluations_ = spent
                return self._finish(search, best)
            best = solution if solution.objective < best.objective else best
