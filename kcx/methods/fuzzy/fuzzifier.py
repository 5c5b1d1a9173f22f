"""Choose the fuzzifier m so that the centres do not all slide to the grand mean."""

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Criterion

# The eigenproblem has the size of the rows or of the columns, whichever is less, and at most this.
_WIDE = 1000
_MOST_ROWS = 10_000
_LOWEST = 1.001


def safe_fuzzifier(rows: Rows, criterion: Criterion) -> float:
    """2, or halfway from 1 to the m above which the grand mean attracts the iteration, if that is less.

    That bound is 1 / (1 - 2λ), where λ is the largest eigenvalue of the mean of z zᵀ and z is a centred
    row scaled to unit length. For λ of 1/2 or more there is none.
    """
    mean, variance = rows.moments()
    centred, weights = rows.thinned(_MOST_ROWS if rows.n_columns <= _WIDE else _WIDE)
    centred -= mean
    if criterion.tau:
        scales = criterion.scales(variance)
        centred *= np.sqrt(scales / scales.max())
    lengths = np.einsum("ij,ij->i", centred, centred) + 1e-200
    centred *= np.sqrt(_influence(criterion.gamma * lengths, weights) / lengths)[:, None]
    gram = centred.T @ centred if len(centred) >= rows.n_columns else centred @ centred.T
    largest = float(np.linalg.eigvalsh(gram)[-1])
    return 2.0 if largest >= 1 / 3 else max(1 + largest / (1 - 2 * largest), _LOWEST)


def _influence(exponents: Floats, weights: Floats) -> Floats:
    """Each row's share in the mean of z zᵀ, given t = gamma |x - mean|².

    Linearising the kernel iteration at the grand mean weights a row by K = exp(-t), and damps it by
    t / (exp(t) - 1). A further term only repels the centres, so leaving it out errs towards a lower m.
    """
    if not exponents.any():
        return weights / weights.sum()
    exponents = np.clip(exponents, 1e-200, 700.0)
    pulls = weights * np.exp(exponents.min() - exponents)
    return pulls / pulls.sum() * exponents / np.expm1(exponents)
