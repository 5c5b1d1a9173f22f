"""The damped Gauss-Newton step, from the smaller of JᵀJ and JJᵀ. J itself is never formed.

For a row with inputs x and hidden layer z, output o's row of J is s_o (v_o ∘ t) ⊗ x for the hidden
weights and s_o z for its own. Here s and t are the slopes of the outputs and of the hidden units, and v_o
holds output o's weights. Matrices are upper triangles, with zeros below.
"""

from abc import ABC, abstractmethod
from functools import lru_cache

import numpy as np

from kcx.methods.core.arrays import Floats, Integers
from kcx.methods.core.compile import kernel
from kcx.methods.core.threads import spans
from kcx.methods.ensemble import symmetric
from kcx.methods.ensemble.network import Layers, slopes
from kcx.methods.ensemble.objective import Objective, Point

# Products of pairs of inputs are made for this many rows at a time, or as many as fit in so many cells.
_TILE_ROWS = 256
_TILE_CELLS = 2**21


class System(ABC):
    """The error's curvature at one point."""

    def __init__(self, objective: Objective, point: Point) -> None:
        self.objective = objective
        self.point = point
        self.matrix = self._build()
        self._factor = np.empty_like(self.matrix)
        self._factored_shift: float | None = None

    def step(self, damping: float, decay: float) -> Floats | None:
        """-(JᵀJ + (damping + decay) I)⁻¹ (Jᵀe + decay w), or None if that matrix is singular to rounding."""
        return self._solve(decay, damping + decay) if self._factorise(damping + decay) else None

    def effective_weights(self, decay: float) -> float | None:
        """γ = P - decay tr (JᵀJ + decay I)⁻¹. JJᵀ gives the same, as it has the same non-zero eigenvalues."""
        if not self._factorise(decay):
            return None
        self._factored_shift = None
        return len(self.matrix) - decay * symmetric.inverse_trace(self._factor)

    def _factorise(self, shift: float) -> bool:
        if shift != self._factored_shift:
            np.copyto(self._factor, self.matrix)
            self._factor.reshape(-1)[:: len(self.matrix) + 1] += shift
            self._factored_shift = shift if symmetric.factorise(self._factor) else None
        return self._factored_shift is not None

    @abstractmethod
    def _build(self) -> Floats: ...

    @abstractmethod
    def _solve(self, decay: float, shift: float) -> Floats: ...


class Primal(System):
    """JᵀJ, weights by weights."""

    def _build(self) -> Floats:
        network, point = self.objective.network, self.point
        self._pulled_residuals = self.objective.pull_back(point, point.residuals)
        second = network.unpack(point.weights)[1]
        sums = self.objective.sum_blocks(lambda block: _distinct_sums(point.layers[block], second))
        matrix = np.zeros((network.n_weights, network.n_weights))
        _assemble_primal(matrix, sums, second, network.n_inputs + 1)
        return matrix

    def _solve(self, decay: float, shift: float) -> Floats:
        return -symmetric.solve(self._factor, self._pulled_residuals + decay * self.point.weights)


class Dual(System):
    """JJᵀ, residuals by residuals: an elementwise product of the layers' Gram matrices."""

    def _build(self) -> Floats:
        network, point = self.objective.network, self.point
        self._layers = Layers(*map(_joined, zip(*point.layers, strict=True)))
        hidden_slopes, output_slopes = slopes(self._layers)
        outgoing = network.unpack(point.weights)[1][:, :-1].T
        deltas = np.multiply(outgoing[:, :, None] * output_slopes, hidden_slopes[:, None, :], order="C")
        matrix = symmetric.column_products(deltas.reshape(network.n_hidden, -1))
        hidden_products = symmetric.column_products(self._layers.hidden)
        _assemble_dual(matrix, self.objective.rows.input_products, hidden_products, output_slopes)
        return matrix

    def _solve(self, decay: float, shift: float) -> Floats:
        """With r = decay / shift, the step is -r w - Jᵀ(JJᵀ + shift I)⁻¹(e - r Jw)."""
        network, weights = self.objective.network, self.point.weights
        residuals, shrinkage = _joined(tuple(self.point.residuals)), decay / shift * weights
        if decay:
            residuals = residuals - network.push_forward(weights, self._layers, shrinkage)
        multipliers = symmetric.solve(self._factor, residuals)
        return -shrinkage - network.pull_back(weights, self._layers, multipliers)


def smaller_system(objective: Objective, point: Point) -> System:
    return (Primal if len(point.weights) <= objective.rows.n_residuals else Dual)(objective, point)


def _joined(blocks: tuple[Floats, ...]) -> Floats:
    return blocks[0] if len(blocks) == 1 else np.hstack(blocks)


@lru_cache(maxsize=128)
def _pairs(n_first: int, n_second: int | None = None) -> Integers:
    """Every pair of indices, shape (pairs, 2); with one count, each unordered pair once."""
    square = np.ones((n_first, n_second or n_first))
    return np.ascontiguousarray(np.argwhere(square if n_second else np.triu(square)))


def _distinct_sums(layers: Layers, second: Floats) -> Floats:
    """The distinct sums over rows that JᵀJ is made of, end to end: hidden, mixed and output weights.

    The hidden block, Σ (Σ_o s_o² v_oj v_ol) t_j t_l x_a x_b, is symmetric in (j, l) and in (a, b) and sums
    over outputs first. It takes 2 x outputs times fewer products than a symmetric product of J would.
    """
    inputs, hidden, outputs = layers
    hidden_slopes, output_slopes = slopes(layers)
    squares = output_slopes**2
    units, columns = _pairs(len(hidden_slopes)), _pairs(len(inputs))
    first_weights, second_weights = _pairs(len(hidden_slopes), len(inputs)), _pairs(len(outputs), len(hidden))
    outgoing = (second[:, units[:, 0]] * second[:, units[:, 1]]).T
    among_first = np.zeros((len(units), len(columns)))
    mixed = np.zeros((len(first_weights), len(second_weights)))
    among_second = np.zeros((len(second_weights), len(hidden)))
    for start, stop in spans(inputs.shape[1], min(_TILE_ROWS, 1 + _TILE_CELLS // len(columns))):
        unit_terms = _products(hidden_slopes, hidden_slopes, units, start, stop)
        unit_terms *= outgoing @ squares[:, start:stop]
        among_first += unit_terms @ _products(inputs, inputs, columns, start, stop).T
        output_terms = _products(squares, hidden, second_weights, start, stop)
        mixed += _products(hidden_slopes, inputs, first_weights, start, stop) @ output_terms.T
        among_second += output_terms @ hidden[:, start:stop].T
    return np.concatenate((among_first, mixed, among_second), axis=None)


def _products(A: Floats, B: Floats, pairs: Integers, start: int, stop: int) -> Floats:
    """A[a, start:stop] * B[b, start:stop] for each pair (a, b)."""
    products = np.empty((len(pairs), stop - start))
    _multiply_pairs(products, A, B, pairs, start)
    return products


@kernel
def _multiply_pairs(products: Floats, A: Floats, B: Floats, pairs: Integers, start: int) -> None:
    for p in range(len(pairs)):
        product, a, b = products[p], A[pairs[p, 0], start:], B[pairs[p, 1], start:]
        for i in range(len(product)):
            product[i] = a[i] * b[i]


@kernel
def _assemble_primal(matrix: Floats, sums: Floats, second: Floats, width: int) -> None:
    n_outputs, height = second.shape
    n_hidden = height - 1
    cut, at = n_hidden * width, 0
    for j in range(n_hidden):
        for k in range(j, n_hidden):
            for a in range(width):
                for b in range(a, width):
                    matrix[j * width + a, k * width + b] = sums[at]
                    if k > j:
                        matrix[j * width + b, k * width + a] = sums[at]
                    at += 1
    for weight in range(cut):
        for o in range(n_outputs):
            outgoing = second[o, weight // width]
            for k in range(height):
                matrix[weight, cut + o * height + k] = outgoing * sums[at]
                at += 1
    for o in range(n_outputs):
        for j in range(height):
            for k in range(j, height):
                matrix[cut + o * height + j, cut + o * height + k] = sums[at + k]
            at += height


@kernel
def _assemble_dual(matrix: Floats, input_products: Floats, hidden_products: Floats, slopes: Floats) -> None:
    """`matrix` enters as the products of the hidden deltas, and is completed in place."""
    n_outputs, n_rows = slopes.shape
    for o in range(n_outputs):
        for i in range(n_rows):
            row, slope = matrix[o * n_rows + i], slopes[o, i]
            part, others = row[o * n_rows + i :], slopes[o, i:]
            inputs, hidden = input_products[i, i:], hidden_products[i, i:]
            for r in range(len(inputs)):
                part[r] = part[r] * inputs[r] + slope * others[r] * hidden[r]
            for p in range(o + 1, n_outputs):
                part, inputs = row[p * n_rows :], input_products[i]
                for r in range(len(inputs)):
                    part[r] *= inputs[r]
