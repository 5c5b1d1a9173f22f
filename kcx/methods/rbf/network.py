"""The network itself: Gaussian hidden units (eq. 1) and a linear output (eq. 2)."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.distances import gaussian_kernel
from kcx.methods.core.threads import one_blas_thread, spans, thread_map

Value = TypeVar("Value")

# A block of hidden outputs stays in the second-level cache. A thread takes many blocks at a time.
_BLOCK_CELLS = 2**15
_BLOCKS_PER_THREAD = 32


@dataclass(frozen=True)
class HiddenLayer:
    centers: Floats
    widths: Floats

    def outputs(self, rows: Floats) -> Floats:
        """Eq. 1: exp(-|x - μ|² / 2σ²), shape (units, rows)."""
        return gaussian_kernel(self.centers, rows, 0.5 / np.maximum(self.widths, 1e-150) ** 2)

    def over_blocks(self, function: Callable[[list[slice]], Value], n_rows: int) -> Iterator[Value]:
        """Apply `function` to successive groups of blocks of rows, on several threads."""
        units = len(self.centers)
        size = min(max(_BLOCK_CELLS // units, 256, 2 * units), 4096)
        blocks = [slice(*span) for span in spans(n_rows, size)]
        groups = [blocks[slice(*span)] for span in spans(len(blocks), _BLOCKS_PER_THREAD)]
        for span in spans(len(groups), 16):  # so that few results are held at once
            batch = groups[slice(*span)]
            with one_blas_thread:
                results = thread_map(function, batch)
            yield from results


@dataclass(frozen=True)
class Network:
    layer: HiddenLayer
    weights: Floats  # (outputs, units)
    bias: Floats
    ridge: Floats  # one an output
    error: float  # generalised cross-validation error, as a share of the targets' variance

    def outputs(self, X: Floats, enter: Callable[[Floats], Floats] = np.asarray) -> Floats:
        """Eq. 2, shape (rows, outputs). `enter` takes a block of X into working coordinates."""
        outputs = np.empty((len(X), len(self.bias)))

        def fill(blocks: list[slice]) -> None:
            for block in blocks:
                outputs[block] = (self.weights @ self.layer.outputs(enter(X[block]))).T

        list(self.layer.over_blocks(fill, len(X)))
        outputs += self.bias
        return outputs
