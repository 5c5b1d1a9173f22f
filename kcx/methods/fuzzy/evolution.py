"""The hierarchical genetic search. An individual is a set of centres; a lower objective is fitter."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.threads import spans, thread_map
from kcx.methods.fuzzy.blocks import Rows, block_spans
from kcx.methods.fuzzy.descent import Criterion
from kcx.methods.fuzzy.passes import fill_objectives

# Populations take rates spread evenly over these ranges: of a child's crossover, and a centre's mutation.
_CROSSOVER_RATES = (0.6, 0.9)
_MUTATION_RATES = (0.05, 0.3)
# A child may lie this far beyond either parent, as a share of the gap between them.
_OVERSHOOT = 0.5
# A mutation's step is log-uniform between these multiples of each column's standard deviation.
_STEPS = (0.001, 1.0)
_NEWCOMER_SHARE = 0.25
_LEAST_GAIN = 1e-9


@dataclass(frozen=True)
class Schedule:
    populations: int
    size: int
    exchange_every: int
    patience: int
    max_generations: int


def objectives_of(rows: Rows, candidates: Floats, criterion: Criterion) -> Floats:
    """The objective of each set of centres in (candidates, clusters, columns), at its best memberships."""
    count, n_clusters, n_columns = candidates.shape
    objectives = np.empty(count)

    def score(span: tuple[int, int]) -> None:
        part = slice(*span)
        fill_objectives(
            rows.blocks, rows.weights, candidates[part], criterion.gamma, criterion.m, objectives[part]
        )

    n_spans = len(block_spans(rows.count * max(count, 1), n_columns, n_clusters))
    thread_map(score, spans(count, -(-count // n_spans) or 1))
    return objectives


class Evolution:
    """Populations that breed apart, under an upper level that selects, crosses and mutates them whole."""

    def __init__(
        self,
        rows: Rows,
        criterion: Criterion,
        schedule: Schedule,
        draw: Callable[[int], Floats],
        rng: np.random.Generator,
    ) -> None:
        self.rows, self.criterion, self.schedule, self.draw, self.rng = rows, criterion, schedule, draw, rng
        self.evaluations = self.generations = 0
        self.low, self.high = rows.bounds()
        self.spread = np.sqrt(rows.moments()[1])
        # Population p is individuals p × size up to (p + 1) × size.
        population = np.arange(schedule.populations * schedule.size) // schedule.size
        self.firsts = population * schedule.size
        position = (population + 0.5) / schedule.populations
        self.crossover_rates = np.interp(position, (0, 1), _CROSSOVER_RATES)
        self.mutation_rates = np.interp(position, (0, 1), _MUTATION_RATES)[:, None]
        self.individuals = draw(len(population))
        self.objectives = self._evaluate(self.individuals)

    def run(self) -> Floats:
        """Evolve until the best objective stops falling, and return the best centres."""
        schedule, record, idle = self.schedule, self.objectives.min(), 0
        while idle < schedule.patience and self.generations < schedule.max_generations:
            self.breed()
            self.generations += 1
            if schedule.populations > 1 and self.generations % schedule.exchange_every == 0:
                self.exchange()
            best = self.objectives.min()
            record, idle = (best, 0) if best < record * (1 - _LEAST_GAIN) else (record, idle + 1)
        return self.individuals[self.objectives.argmin()]

    def breed(self) -> None:
        """One generation: tournaments of two, blend crossover and Gaussian mutation, with an elite of one."""
        rng, size = self.rng, self.schedule.size
        count, n_clusters, n_columns = self.individuals.shape
        one, other = self.firsts + (rng.random((2, 2, count)) * size).astype(np.intp)
        mothers, fathers = np.where(self.objectives[one] <= self.objectives[other], one, other)
        crossed = (rng.random(count) < self.crossover_rates) & (mothers != fathers)
        mutated = rng.random((count, n_clusters)) < self.mutation_rates
        mothers[::size] = self.firsts[::size] + self.objectives.reshape(-1, size).argmin(axis=1)
        crossed[::size] = mutated[::size] = False

        children = self.individuals.take(mothers, axis=0)
        shares = rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, (count, n_clusters, 1)) * crossed[:, None, None]
        children += shares * (self.individuals.take(fathers, axis=0) - children)
        steps = _STEPS[0] * (_STEPS[1] / _STEPS[0]) ** rng.random((np.count_nonzero(mutated), 1))
        noise = rng.standard_normal((len(steps), n_columns))
        children[mutated] = (children[mutated] + steps * self.spread * noise).clip(self.low, self.high)

        changed = crossed | mutated.any(axis=1)
        self.individuals, self.objectives = children, self.objectives[mothers]
        self.objectives[changed] = self._evaluate(children[changed])

    def exchange(self) -> None:
        """Select populations by mean objective, swap individuals between two, and add newcomers to one."""
        rng, count, size = self.rng, self.schedule.populations, self.schedule.size
        champion = int(self.objectives.argmin())
        means = self.objectives.reshape(count, size).mean(axis=1)
        one, other = rng.integers(count, size=(2, count))
        members = np.where(means[one] <= means[other], one, other)[:, None] * size + np.arange(size)

        left, right, renewed = *rng.permutation(count)[:2], rng.integers(count)
        swapped = rng.random(size) < 0.5
        members[left, swapped], members[right, swapped] = members[right, swapped], members[left, swapped]

        # A population's last places go to the newcomers, so the champion is safe in a first place.
        members[champion // size, 0] = champion
        self.individuals, self.objectives = (
            self.individuals[members.ravel()],
            self.objectives[members.ravel()],
        )
        newcomers = self.draw(max(int(size * _NEWCOMER_SHARE), 1))
        places = slice((renewed + 1) * size - len(newcomers), (renewed + 1) * size)
        self.individuals[places], self.objectives[places] = newcomers, self._evaluate(newcomers)

    def _evaluate(self, candidates: Floats) -> Floats:
        self.evaluations += len(candidates)
        return objectives_of(self.rows, candidates, self.criterion)
