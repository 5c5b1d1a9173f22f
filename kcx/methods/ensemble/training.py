"""Run a trainer until a stopping rule holds, and keep the best weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.threads import one_blas_thread
from kcx.methods.ensemble import trainers
from kcx.methods.ensemble.network import Network
from kcx.methods.ensemble.objective import Objective, Point
from kcx.methods.ensemble.rows import Rows, Split

# In the paper's order.
TRAINERS = ("bfgs", "br", "gdx", "lm", "cgf")
SECOND_ORDER = ("br", "lm")
# Their system has the smaller of the weights and the residuals as its unknowns, and costs the cube of that.
_MOST_UNKNOWNS_BY_DEFAULT = 1000
_MOST_UNKNOWNS = 10_000


class Trained(NamedTuple):
    weights: Floats
    error: float  # of those weights: on the validation rows if there are any, else on the training rows
    loss_curve: Floats
    stop_reason: str


def _unknowns(network: Network, rows: Rows) -> int:
    return min(network.n_weights, rows.n_residuals)


def suits_second_order(network: Network, rows: Rows) -> bool:
    return _unknowns(network, rows) <= _MOST_UNKNOWNS_BY_DEFAULT


def check_size(trainer: str, network: Network, rows: Rows) -> None:
    if trainer in SECOND_ORDER and _unknowns(network, rows) > _MOST_UNKNOWNS:
        raise ValueError(
            f"trainer {trainer!r} would solve for {_unknowns(network, rows):,} unknowns in every epoch, and "
            f"its limit is {_MOST_UNKNOWNS:,}; use 'bfgs', 'cgf' or 'gdx', or fewer columns or hidden units"
        )


@dataclass(frozen=True)
class Schedule:
    trainer: str
    max_epochs: int
    goal: float
    patience: int
    learning_rate: float
    damping: str

    def train(self, network: Network, weights: Floats, split: Split) -> Trained:
        objective = Objective(network, split.training)
        judge = split.validation and Objective(network, split.validation)
        # Threaded factorisations round differently, and training would magnify the difference.
        with one_blas_thread:
            start = objective.at(weights)
            best_error = (judge.at(weights) if judge else start).error
            curve, failures, reason = [start.error], 0, "converged"
            for point in islice(self._epochs(objective, start), self.max_epochs):
                curve.append(point.error)
                error = (judge.at(point.weights) if judge else point).error
                failures += 1
                # Regularisation gives up training error on purpose, so its latest weights are its best.
                if error < best_error or (self.trainer == "br" and not judge):
                    weights, best_error, failures = point.weights, error, 0
                if point.error <= self.goal or (judge and failures >= self.patience):
                    reason = "goal" if point.error <= self.goal else "validation"
                    break
                if len(curve) > self.max_epochs:
                    reason = "max_epochs"
        return Trained(weights, best_error, np.array(curve), reason)

    def _epochs(self, objective: Objective, start: Point) -> Iterator[Point]:
        # JᵀJ grows with the rows, so on many a fixed μ lets the first step throw the outputs into saturation.
        damping = {"mu": 0.01 * objective.rows.n_residuals} if self.damping == "scaled" else {}
        match self.trainer:
            case "lm":
                return trainers.levenberg_marquardt(objective, start, **damping)
            case "br":
                return trainers.bayesian_regularisation(objective, start, **damping)
            case "gdx":
                return trainers.gradient_descent(objective, start, self.learning_rate)
            case "bfgs":
                return trainers.bfgs(objective, start)
            case _:
                return trainers.fletcher_reeves(objective, start)
