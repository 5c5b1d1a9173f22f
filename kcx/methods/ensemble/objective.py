"""A network's squared error on a set of rows, and its gradient."""

from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.threads import thread_map
from kcx.methods.ensemble.network import Layers, Network
from kcx.methods.ensemble.rows import Rows

# Blocks are summed in this many fixed lanes, so that sums do not depend on the thread count.
_LANES = 8


class Point(NamedTuple):
    """Weights, with each block's layers and residuals there."""

    weights: Floats
    layers: list[Layers]
    residuals: list[Floats]
    error: float  # the mean squared residual


class Objective:
    def __init__(self, network: Network, rows: Rows) -> None:
        self.network = network
        self.rows = rows

    def at(self, weights: Floats) -> Point:
        layers: list[Any] = [None] * len(self.rows.inputs)
        residuals = layers.copy()

        def squared_error(block: int) -> float:
            layers[block] = self.network.forward(weights, self.rows.inputs[block])
            residuals[block] = residual = layers[block].outputs - self.rows.targets[block]
            return float(np.vdot(residual, residual))

        return Point(weights, layers, residuals, self.sum_blocks(squared_error) / self.rows.n_residuals)

    def pull_back(self, point: Point, vectors: list[Floats]) -> Floats:
        """Jᵀv, for v shaped like the residuals."""
        return self.sum_blocks(
            lambda block: self.network.pull_back(point.weights, point.layers[block], vectors[block])
        )

    def gradient(self, point: Point) -> Floats:
        """The gradient of the mean squared error, 2Jᵀe / N."""
        gradient = self.pull_back(point, point.residuals)
        gradient *= 2 / self.rows.n_residuals
        return gradient

    def sum_blocks(self, function: Callable[[int], Any]) -> Any:
        """Add up what `function` makes of each block's number. Its results may be overwritten."""
        n_blocks = len(self.rows.inputs)
        if n_blocks == 1:
            return function(0)

        def lane(first: int) -> Any:
            return reduce(iadd, map(function, range(first, n_blocks, _LANES)))

        lanes = range(min(_LANES, n_blocks))
        return reduce(iadd, thread_map(lane, lanes) if n_blocks >= _LANES else map(lane, lanes))
