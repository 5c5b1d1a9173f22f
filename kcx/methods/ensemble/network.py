"""A network with tanh hidden units and logistic outputs, and the products of its Jacobian J.

Arrays have a column for each row of data, so that every inner loop runs along the rows. Inputs and hidden
layers end in a row of ones, whose weights are the biases.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.elementary import exp, expm1


class Layers(NamedTuple):
    inputs: Floats  # (n_inputs + 1, rows)
    hidden: Floats  # (n_hidden + 1, rows)
    outputs: Floats  # (n_outputs, rows)


@dataclass(frozen=True)
class Network:
    """An architecture. Its weights are one vector: the hidden units', then the outputs'."""

    n_inputs: int
    n_hidden: int
    n_outputs: int

    @property
    def n_weights(self) -> int:
        return self.n_hidden * (self.n_inputs + 1) + self.n_outputs * (self.n_hidden + 1)

    def unpack(self, weights: Floats) -> tuple[Floats, Floats]:
        """Views of the two layers' weights, a row for each unit."""
        cut = self.n_hidden * (self.n_inputs + 1)
        return weights[:cut].reshape(self.n_hidden, -1), weights[cut:].reshape(self.n_outputs, -1)

    def nguyen_widrow(self, random: np.random.Generator) -> Floats:
        """Starting weights that spread the hidden units' steep parts over inputs in [-1, 1]."""
        weights = random.uniform(-0.5, 0.5, self.n_weights)
        first, _ = self.unpack(weights)
        length = 0.7 * self.n_hidden ** (1 / self.n_inputs)
        slopes = first[:, :-1]
        slopes *= length / np.sqrt(np.einsum("ij,ij->i", slopes, slopes))[:, None]
        first[:, -1] *= 2 * length
        return weights

    def forward(self, weights: Floats, inputs: Floats) -> Layers:
        first, second = self.unpack(weights)
        hidden = np.empty((self.n_hidden + 1, inputs.shape[1]))
        outputs = np.zeros((self.n_outputs, inputs.shape[1]))
        np.dot(first, inputs, out=hidden[:-1])
        activate(hidden, second, outputs)
        return Layers(inputs, hidden, outputs)

    def pull_back(self, weights: Floats, layers: Layers, vector: Floats) -> Floats:
        """Jᵀv, for v shaped like the outputs: back-propagation."""
        product = np.empty(len(weights))
        first, second = self.unpack(product)
        deltas = np.zeros((self.n_hidden, vector.shape[1]))
        _propagate(layers.hidden, layers.outputs, self.unpack(weights)[1], vector.copy(), second, deltas)
        np.dot(deltas, layers.inputs.T, out=first)
        return product

    def push_forward(self, weights: Floats, layers: Layers, direction: Floats) -> Floats:
        """Jv: how the outputs change as the weights move in a direction."""
        first, second = self.unpack(direction)
        hidden_slopes, output_slopes = slopes(layers)
        through_hidden = self.unpack(weights)[1][:, :-1] @ (hidden_slopes * (first @ layers.inputs))
        return output_slopes * (through_hidden + second @ layers.hidden)


def slopes(layers: Layers) -> tuple[Floats, Floats]:
    """The derivatives of the hidden units and of the outputs by their own summed inputs."""
    return 1.0 - layers.hidden[:-1] ** 2, layers.outputs * (1.0 - layers.outputs)


@kernel
def activate(hidden: Floats, second: Floats, outputs: Floats) -> None:
    """Turn the hidden units' sums into activations, and the zeroed `outputs` into the network's."""
    for j in range(len(hidden)):
        unit = hidden[j]
        if j == len(hidden) - 1:
            for i in range(len(unit)):
                unit[i] = 1.0
        else:
            for i in range(len(unit)):
                grown = expm1(2.0 * unit[i])
                unit[i] = grown / (grown + 2.0)
        for o in range(len(outputs)):
            output, weight = outputs[o], second[o, j]
            for i in range(len(unit)):
                output[i] += weight * unit[i]
    for o in range(len(outputs)):
        output = outputs[o]
        for i in range(len(output)):
            output[i] = 1.0 / (1.0 + exp(-output[i]))


@kernel
def _propagate(
    hidden: Floats, outputs: Floats, second: Floats, signals: Floats, second_product: Floats, deltas: Floats
) -> None:
    """Fill the output weights' part of Jᵀv and the zeroed hidden `deltas`. `signals` enters as v."""
    for o in range(len(outputs)):
        signal, output = signals[o], outputs[o]
        total = 0.0
        for i in range(len(signal)):
            signal[i] *= output[i] * (1.0 - output[i])
            total += signal[i]
        second_product[o, len(deltas)] = total
    for j in range(len(deltas)):
        unit, delta = hidden[j], deltas[j]
        for o in range(len(outputs)):
            signal, weight = signals[o], second[o, j]
            total = 0.0
            for i in range(len(signal)):
                total += signal[i] * unit[i]
                delta[i] += weight * signal[i]
            second_product[o, j] = total
        for i in range(len(delta)):
            delta[i] *= 1.0 - unit[i] * unit[i]
