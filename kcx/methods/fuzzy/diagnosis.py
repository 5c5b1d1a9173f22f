"""Recognise the ways in which a fit ends with no useful clusters, and say which setting is the cause."""

import warnings
from typing import Literal

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from kcx.methods.core.frame import Frame
from kcx.methods.fuzzy.blocks import Rows
from kcx.methods.fuzzy.descent import Solution, assign

Fault = Literal["narrow", "merged"] | None

# Two clusters have merged if their memberships differ nowhere by more than this share of their peak.
_MERGED = 0.05
# exp(-20) is 2e-9: a row this far out in the kernel is as far from one centre as from any other.
_OUT_OF_REACH = 20.0
_ROWS_CHECKED = 2000


def diagnose(rows: Rows, solution: Solution) -> Fault:
    """Whether the kernel reaches under half of the rows, or else two clusters have merged."""
    n_clusters, criterion = len(solution.centres), solution.criterion
    first, second, gap = solution.closest_pair()
    # A row's cost is at least this share of its dissimilarity to its nearest centre.
    share = n_clusters ** (1 - criterion.m)
    mean_cost = solution.objective / rows.weight
    if mean_cost < share * (min(gap, 0.99) if criterion.gamma else gap):
        return None
    X = rows.thinned(_ROWS_CHECKED)[0]
    memberships = np.empty((len(X), n_clusters))
    labels = assign(X, Frame(np.zeros(X.shape[1]), 1.0), solution, memberships)
    X -= solution.centres[labels]
    if np.count_nonzero(np.einsum("ij,ij->i", X, X) * criterion.gamma > _OUT_OF_REACH) > len(X) / 2:
        return "narrow"
    one, other = memberships[:, first], memberships[:, second]
    return "merged" if first != second and np.abs(one - other).max() < _MERGED * one.max() else None


def warn(fault: Fault, solution: Solution, frame: Frame, tol: float) -> None:
    """Warn of a fault, or else of an iteration that was cut short."""
    m, gamma = solution.criterion.m, solution.criterion.gamma / frame.scale / frame.scale
    iterations = len(solution.history) - 1
    if fault == "narrow":
        message = (
            f"the kernel's width is far too small (gamma={gamma:.3g}): most rows are out of reach of "
            "every centre. Lower gamma, or use gamma='auto' with a relative_width near 1"
        )
    elif fault == "merged":
        message = (
            f"at m={m:.4g} some clusters have merged: their memberships are nearly equal on every row. "
            "Lower m (m='auto' does), or ask for fewer clusters"
        )
    elif not solution.converged and tol > 0 and iterations:
        message = f"memberships still moved by more than tol={tol:g} after max_iter={iterations} iterations"
    else:
        return
    warnings.warn(message, ConvergenceWarning, stacklevel=4)
