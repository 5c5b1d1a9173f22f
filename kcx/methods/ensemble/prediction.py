"""Run trained networks on new rows, as the user laid them out."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.threads import spans, thread_map
from kcx.methods.ensemble.network import activate
from kcx.methods.ensemble.rows import Scaler

# Hidden layers are made in blocks of about this many cells, which stay in cache.
_BLOCK_CELLS = 2**16
# An origin within so many spreads of 0 can move into the biases at the cost of three digits at most.
_NEAR_ORIGIN = 1e3


def combined_outputs(
    networks: Sequence[tuple[Floats, Floats]], scaler: Scaler, X: Floats, combine: Callable[[Floats], Floats]
) -> Floats:
    """What `combine` makes of the outputs, (networks, classes, rows), of networks given by their layers.

    One matrix product serves all the hidden layers, with the scaling folded into its weights.
    """
    gap = np.zeros((1, X.shape[1] + 1))  # leaves room for each hidden layer's row of ones
    stacked = np.concatenate([part for first, _ in networks for part in (first, gap)])
    bounds = list(pairwise(accumulate((len(first) + 1 for first, _ in networks), initial=0)))
    near = np.abs(scaler.origin * scaler.factor).max() < _NEAR_ORIGIN
    slopes = stacked[:, :-1] * scaler.factor
    biases = stacked[:, -1] - slopes @ scaler.origin if near else stacked[:, -1]

    def block(span: tuple[int, int]) -> Floats:
        rows = X[slice(*span)]
        hidden = np.dot(slopes, (rows if near else rows - scaler.origin).T)
        hidden += biases[:, None]
        outputs = np.zeros((len(networks), len(networks[0][1]), len(rows)))
        for (start, stop), (_, second), own in zip(bounds, networks, outputs, strict=True):
            activate(hidden[start:stop], second, own)
        return combine(outputs)

    size = min(max(_BLOCK_CELLS // len(stacked), 512), 4096)
    return np.concatenate(thread_map(block, spans(len(X), size)), axis=-1)
