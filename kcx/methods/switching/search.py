"""Find the regimes that FCRM starts from, and their number, by adding, splitting and removing lines."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from kcx.methods.core.arrays import Booleans, Floats
from kcx.methods.switching.coordinates import Lines, whiten
from kcx.methods.switching.mixture import SHARE, VARIANCE, fanning, improve, seed_line

_MOST_REGIMES = 10
_SUBSETS = 30
# Seeded lines are tried with these multiples of the typical variance and of an even share of the rows.
_SEEDS = ((0.5, 1.0), (0.1, 0.5), (0.02, 0.25), (1.0, 0.03))
# Every candidate gets a few EM steps, and the best gets the rest.
_TRIAL_STEPS = 8
_FINAL_STEPS = 60
_GAIN_PER_ROW = 1e-4
# The search for the number of regimes ends when this many more lines have brought nothing.
_PATIENCE = 2
# A regime that is counted has this many more rows than coefficients: a few outliers often align by chance.
_SPARE_ROWS = 8
# An outlier is further from every line than this many of that line's scales.
_REACH = 6.0


@dataclass(frozen=True)
class Regimes:
    lines: Lines
    variances: Floats  # in the lines' scaled units

    def outliers(self, errors: Floats, trim: float) -> Booleans:
        """The rows beyond every line's reach: the furthest, if they are more than the share `trim`."""
        distances = errors[0] / self.variances[0]
        for line_errors, variance in zip(errors[1:], self.variances[1:], strict=True):
            np.minimum(distances, line_errors / variance, out=distances)
        far, most = distances > _REACH**2, int(trim * len(distances))
        return far if far.sum() <= most else distances > np.partition(distances, -1 - most)[-1 - most]


@dataclass(frozen=True)
class _Candidate:
    mixture: Floats
    densities: Floats
    likelihood: float
    classified: float


def find_regimes(
    X: Floats, y: Floats, count: int | None, trim: float, n_init: int, random: np.random.Generator
) -> Regimes:
    """The likeliest `count` lines; for None, as many as the integrated classification likelihood favours."""
    size = _sample_size(X.shape[1] + 1)
    if len(X) > size:
        rows = random.choice(len(X), size, replace=False)
        X, y = X[rows], y[rows]
    basis, columns = whiten(X, y, robust=True)
    finest = max(1e3 * basis.resolution, 0.0 if count else _step(columns[-1]) / 2)
    search = _Search(columns, trim, finest**2, n_init, random)
    mixture = (search.with_count(count) if count else search.with_any_count()).mixture
    return Regimes(basis.lines(mixture[:, :VARIANCE]), mixture[:, VARIANCE])


def _sample_size(coefficients: int) -> int:
    """The most rows that the search looks at. Lines with many coefficients need more."""
    return max(2000, min(100 * coefficients, 5000), 20 * coefficients)


def _step(y: Floats) -> float:
    """The step to which y was rounded. Without it each value of a rating would be a perfect, flat regime."""
    gaps = np.diff(np.sort(y))
    gaps = gaps[gaps > 1e-6]
    return float(gaps.min()) if 2 <= len(gaps) < len(y) / 2 else 0.0


class _Search:
    """Keeps the best mixture found so far for each number of lines."""

    def __init__(
        self, columns: Floats, trim: float, floor: float, n_init: int, random: np.random.Generator
    ) -> None:
        self.columns, self.trim, self.floor, self.n_init, self.random = columns, trim, floor, n_init, random
        self.q, self.n_rows = len(columns) - 1, columns.shape[1]
        self.best: dict[int, _Candidate] = {}
        flat = np.zeros((1, self.q + 2))
        flat[0, VARIANCE:] = 0.5, 1.0 - trim / 2
        self._offer([flat])
        seeds = self._seeds(self.best[1].mixture, np.ones(self.n_rows))
        seeds[:, SHARE] = 1.0 - trim / 2
        self._offer(seeds[:, None])

    def with_count(self, count: int) -> _Candidate:
        for size in range(1, count):
            self._grow(size)
        self._exchange(count)
        return self.best[count]

    def with_any_count(self) -> _Candidate:
        # A regime needs about twice as many rows as it has coefficients.
        most = max(min(_MOST_REGIMES, self.n_rows // (2 * self.q + 2)), 1)
        size = 1
        while size < most and size - max(self._favourite(False), self._favourite(True)) < _PATIENCE:
            self._grow(size)
            size += 1
        while size > 1 and size >= self._favourite(True):
            self._shrink(size)
            size -= 1
        return self.best[self._favourite(True)]

    def _favourite(self, classified: bool) -> int:
        """The number of lines with the best BIC or, if `classified`, ICL, corrected for few rows."""
        smallest = min((self.q + _SPARE_ROWS) / self.n_rows, 0.25)

        def score(size: int) -> float:
            candidate, parameters = self.best[size], size * (self.q + 2)
            if size > 1 and candidate.mixture[:, SHARE].min() < smallest:
                return -math.inf
            few_rows = parameters * (parameters + 1) / max(self.n_rows - parameters - 1, 1)
            likelihood = candidate.classified if classified else candidate.likelihood
            return likelihood - parameters * math.log(self.n_rows) / 2 - few_rows

        return max(self.best, key=score)

    def _exchange(self, size: int) -> None:
        """Add a line and take one away, for as long as that helps."""
        for _ in range(size + 2):
            self.best.pop(size + 1, None)
            self._grow(size)
            if not self._shrink(size + 1):
                return

    def _grow(self, size: int) -> None:
        self._offer(self._larger(self.best[size]))

    def _shrink(self, size: int) -> bool:
        mixture = self.best[size].mixture
        smaller = [mixture[np.arange(size) != line] for line in range(size)]
        for rest in smaller:
            rest[:, SHARE] *= mixture[:, SHARE].sum() / rest[:, SHARE].sum()
        return self._offer(smaller, _TRIAL_STEPS // 2)

    def _larger(self, parent: _Candidate) -> Iterator[Floats]:
        """Mixtures with one more line: a seeded one, or a broad one split in two."""
        mixture = parent.mixture
        for seed in self._seeds(mixture, parent.densities):
            larger = np.concatenate([mixture, seed[None]])
            larger[:-1, SHARE] *= 1.0 - seed[SHARE]
            yield larger
        for line in np.argsort(-mixture[:, SHARE] * mixture[:, VARIANCE], kind="stable")[:2]:
            shifts = np.zeros((min(self.q, 2), self.q))
            shifts[0, 0] = 1.0
            if self.q > 1:
                shifts[1, 1:] = fanning(mixture[line], self.columns, parent.densities)
            for shift in shifts * math.sqrt(mixture[line, VARIANCE]):
                larger = np.concatenate([mixture, mixture[line][None]])
                larger[line, VARIANCE:] *= 0.3, 0.5
                larger[-1] = larger[line]
                larger[line, :VARIANCE] += shift
                larger[-1, :VARIANCE] -= shift
                yield larger

    def _seeds(self, mixture: Floats, densities: Floats) -> Floats:
        variances, shares = mixture[:, VARIANCE:].T
        typical = math.exp(shares @ np.log(variances) / shares.sum())
        seeds = np.zeros((len(_SEEDS) * self.n_init, self.q + 2))
        for seed, (variance, share) in zip(seeds, cycle(_SEEDS)):
            seed[VARIANCE:] = max(variance * typical, self.floor), share / (len(mixture) + 1)
            seed_line(seed, self.columns, densities, self.random.random((_SUBSETS, self.q)))
        return seeds

    def _improved(self, mixture: Floats, steps: int) -> _Candidate:
        densities, tol = np.empty(self.n_rows), _GAIN_PER_ROW * self.n_rows
        scores = improve(mixture, self.columns, densities, self.trim, self.floor, steps, tol)
        return _Candidate(mixture, densities, *scores)

    def _offer(self, mixtures: Iterable[Floats], steps: int = _TRIAL_STEPS) -> bool:
        """Keep the best of some mixtures of one size, and say whether it clearly beat the one held."""
        # Rounding keeps ties as ties, so that the data's units cannot decide one.
        tried = [self._improved(mixture, steps) for mixture in mixtures]
        leader = max(tried, key=lambda candidate: round(candidate.likelihood, 3))
        leader = self._improved(leader.mixture, _FINAL_STEPS)
        held = self.best.get(len(leader.mixture))
        if held and leader.likelihood < held.likelihood + 1.0:
            return False
        self.best[len(leader.mixture)] = leader
        return True
