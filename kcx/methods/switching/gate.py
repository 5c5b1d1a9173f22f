"""Which regime a row is likely to follow, judged from its inputs alone."""

import math
from dataclasses import dataclass

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.switching.coordinates import Basis


@dataclass(frozen=True)
class Gate:
    """Odds of exp(slopes (x - origin) + offsets) for the regimes. Without slopes, they are constant."""

    offsets: Floats
    slopes: Floats | None

    def blend(self, centred: Floats, slopes: Floats, levels: Floats) -> Floats:
        """The mean of some lines at each row of x - origin, weighted by their odds there."""
        if self.slopes is None:
            shares = np.exp(self.offsets)
            return centred @ (shares @ slopes) + shares @ levels
        odds = np.dot(self.slopes, centred.T) + self.offsets[:, None]
        np.exp(odds - odds.max(axis=0), out=odds)
        return (odds * (np.dot(slopes, centred.T) + levels[:, None])).sum(axis=0) / odds.sum(axis=0)


def fit_gate(basis: Basis, columns: Floats, memberships: Floats) -> Gate:
    """Linear discriminant analysis of the memberships, if BIC finds that the inputs tell regimes apart."""
    inputs, (n_regimes, n_rows) = columns[1:-1], memberships.shape
    sizes = memberships.sum(axis=1) + 1e-300
    shares, means = sizes / n_rows, memberships @ inputs.T / sizes[:, None]
    # The inputs are white, so the covariance within regimes is what their means leave of the identity.
    within = (1 + 1e-6) * np.eye(len(inputs)) - (means.T * shares) @ means
    parameters = len(inputs) * (n_regimes - 1)
    if not parameters or -n_rows * np.linalg.slogdet(within)[1] <= parameters * math.log(n_rows):
        return Gate(np.log(shares), None)
    slopes = np.linalg.solve(within, means.T).T
    scaled = slopes @ basis.mixing[1:]
    offsets = np.log(shares) - (slopes * means).sum(axis=1) / 2 + scaled[:, 0]
    return Gate(offsets, scaled[:, 1:] / basis.scale[:-1])
