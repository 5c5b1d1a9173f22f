"""How good a set of lines is. Residuals have shape (rows, lines)."""

import math

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

RECOVERED_WITHIN = 0.5
_FREEDOM = 4
_T_PEAK = 3 / 8
_NOISE_STEPS = 25
_NOISE_ROWS = 5000


def recovers(found: np.ndarray, truth: np.ndarray) -> bool:
    """Whether the lines pair off with the true ones, every coefficient within 0.5.

    >>> truth = np.array([[0.0, 1.0], [0.0, -1.0]])
    >>> recovers(np.array([[0.1, -0.9], [0.4, 1.2]]), truth), recovers(np.array([[0, 1], [0, 1.1]]), truth)
    (True, False)
    """
    if found.shape != truth.shape:
        return False
    apart = ~(np.abs(found[:, None] - truth).max(axis=2) <= RECOVERED_WITHIN)
    return not apart[linear_sum_assignment(apart)].any()


def nearest_line_mse(residuals: np.ndarray) -> float:
    """The paper's MSE. It falls with every added line, on any rows, so it cannot compare their number."""
    with np.errstate(over="ignore"):
        return float(np.mean(np.abs(residuals).min(axis=1) ** 2))


def perplexity(train: np.ndarray, test: np.ndarray, finest: float) -> float:
    """exp(-mean log density) of the test rows: the width of the range of y that the lines leave open.

    The density is a mixture of Student's t about the lines, with shares and scales (at least `finest`)
    fitted to the training residuals. A spare line takes its share from the others, so it does not help.
    """
    train, test = (np.clip(residuals / finest, -1e100, 1e100) for residuals in (train[:_NOISE_ROWS], test))
    squares, n_lines = train**2, train.shape[1]
    shares, variances = np.full(n_lines, 1 / n_lines), np.full(n_lines, np.median(squares.min(axis=1)) + 1)
    for _ in range(_NOISE_STEPS):
        parts = _log_parts(squares, shares, variances)
        belonging = np.exp(parts - parts.max(axis=1, keepdims=True))
        belonging /= belonging.sum(axis=1, keepdims=True)
        rows = belonging.sum(axis=0)
        weighted = (belonging * squares * (_FREEDOM + 1) / (_FREEDOM + squares / variances)).sum(axis=0)
        # Each line gets one more row, of the typical variance, so that none can shrink onto a few rows.
        typical = math.exp(rows @ np.log(variances) / len(train))
        shares = (rows + 1) / (len(train) + n_lines)
        variances = np.maximum((weighted + typical) / (rows + 1), 1.0)
    loss = -float(logsumexp(_log_parts(test**2, shares, variances), axis=1).mean())
    return finest * math.exp(min(loss, 700))


def _log_parts(squares: np.ndarray, shares: np.ndarray, variances: np.ndarray) -> np.ndarray:
    tails = (_FREEDOM + 1) / 2 * np.log1p(squares / (_FREEDOM * variances))
    return np.log(_T_PEAK * shares / np.sqrt(variances)) - tails
