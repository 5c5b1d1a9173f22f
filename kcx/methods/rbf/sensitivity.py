"""VS-RBF's changes to a hidden layer, reconstructed from the paper's one sentence on it."""

from collections.abc import Callable

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.rbf.network import HiddenLayer, Network
from kcx.methods.rbf.widths import distances_between


def sensitivity_variances(network: Network, rows: Floats) -> Floats:
    """The variance over the rows of each unit's term w h(x) in the output, summed over outputs."""

    def moments(blocks: list[slice]) -> Floats:
        hidden = (network.layer.outputs(rows[block]) for block in blocks)
        return np.sum([(h.sum(axis=1), np.einsum("ij,ij->i", h, h)) for h in hidden], axis=0)

    mean, mean_square = np.sum(list(network.layer.over_blocks(moments, len(rows))), axis=0) / len(rows)
    return (network.weights**2).sum(axis=0) * (mean_square - mean**2)


def prune_and_split(layer: HiddenLayer, pruned: int, split: int, direction: Floats) -> HiddenLayer:
    """Drop one unit, and put two narrower ones to either side of another."""
    centers, widths = layer.centers.copy(), layer.widths.copy()
    reach = min(widths[split], distances_between(centers)[split].min()) / 2
    offset = reach * direction / np.linalg.norm(direction)
    centers[[pruned, split]] = centers[split] + offset, centers[split] - offset
    widths[[pruned, split]] = widths[split] / np.sqrt(2)
    return HiddenLayer(centers, widths)


def restructure(
    network: Network,
    rows: Floats,
    fit: Callable[[HiddenLayer], Network],
    rounds: int,
    random: np.random.Generator,
) -> Network:
    """Trade the least sensitive unit for a split of the most. If the error rises, try the next pair."""
    failures = 0
    for _ in range(rounds):
        if failures == 0:
            order = np.argsort(sensitivity_variances(network, rows), kind="stable")
        if failures >= len(order) // 2:
            break
        direction = random.standard_normal(size=rows.shape[1:])
        changed = fit(prune_and_split(network.layer, order[failures], order[-1 - failures], direction))
        network, failures = (changed, 0) if changed.error < network.error else (network, failures + 1)
    return network
