"""The kernel functions, and sums of them over many rows."""

from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.core.distances import squared_distances
from kcx.methods.core.elementary import exp
from kcx.methods.core.threads import spans, thread_map

# A block of this many centres by this many rows stays in the second-level cache.
_CENTRES, _ROWS = 96, 512
# Below this many pairs a second thread costs more than it saves.
_PAIRS_FOR_THREADS = 500_000


@dataclass(frozen=True)
class Kernel:
    """exp(-gamma |x - y|²) (eq. 4) if `degree` is 0, and otherwise (gamma x·y + coef0)^degree."""

    gamma: float
    coef0: float = 0.0
    degree: int = 0

    @property
    def gaussian(self) -> bool:
        return self.degree == 0

    def pairwise(self, A: Floats, B: Floats) -> Floats:
        """What the kernel is a function of: squared distances, or inner products."""
        return squared_distances(A, B) if self.gaussian else A @ B.T

    def diagonal(self, rows: Floats) -> Floats:
        """K(x, x) for each row."""
        if self.gaussian:
            return np.ones(len(rows))
        return (self.gamma * np.einsum("ij,ij->i", rows, rows) + self.coef0) ** self.degree

    def expand(self, centres: Floats, coef: Floats, rows: Floats) -> Floats:
        """The sum over i of coef[i] K(centres[i], x), for each row x, in bounded memory."""
        if self.degree == 1:
            return self.gamma * (rows @ (coef @ centres)) + self.coef0 * coef.sum()
        sums = np.zeros(len(rows))

        def add_span(span: tuple[int, int]) -> None:
            part, out = rows[span[0] : span[1]], sums[span[0] : span[1]]
            for start, stop in spans(len(centres), _CENTRES * _ROWS // len(part)):
                block = self.pairwise(centres[start:stop], part)
                _add_block(block, coef[start:stop], self.gamma, self.coef0, self.degree, out)

        parts = spans(len(rows), _ROWS)
        if len(rows) * len(centres) >= _PAIRS_FOR_THREADS:
            thread_map(add_span, parts)
        else:
            for span in parts:
                add_span(span)
        return sums


@kernel
def _add_block(block: Floats, coef: Floats, gamma: float, coef0: float, degree: int, sums: Floats) -> None:
    for i in range(len(block)):
        row, share = block[i], coef[i]
        if degree:
            for k in range(len(sums)):
                sums[k] += share * (gamma * row[k] + coef0) ** degree
        else:
            for k in range(len(sums)):
                sums[k] += share * exp(-gamma * row[k])
