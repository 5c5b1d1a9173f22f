"""The five training algorithms, with the constants that MATLAB documents for them.

Each yields the point it has reached after every epoch, and ends when it can make no more progress.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from kcx.methods.core.arrays import Floats
from kcx.methods.core.compile import kernel
from kcx.methods.ensemble.gauss_newton import System, smaller_system
from kcx.methods.ensemble.line_search import Probe, line_search
from kcx.methods.ensemble.objective import Objective, Point

_MOST_DAMPING = 1e10
_LEAST_DAMPING = 1e-20
# Damping below this share of α moves a regularised step by less than the same share.
_NEGLIGIBLE_DAMPING = 1e-3
# Estimated before the network has learned anything, α and β take all the data for noise.
_FIRST_ESTIMATE = 3
_LEAST_GRADIENT = 1e-8
_LEAST_GAIN = 1e-8
_MOMENTUM = 0.9


def levenberg_marquardt(objective: Objective, point: Point, mu: float = 0.001) -> Iterator[Point]:
    """Δw = -(JᵀJ + μI)⁻¹Jᵀe, with μ cut tenfold after a step that lowers the error."""
    while found := _damped_descent(smaller_system(objective, point), mu, alpha=0.0, beta=1.0):
        point, mu = found
        yield point


def bayesian_regularisation(objective: Objective, point: Point, mu: float = 0.005) -> Iterator[Point]:
    """Levenberg-Marquardt on βE_D + αE_W, with α and β estimated anew after each step (MacKay's rule)."""
    n_residuals = objective.rows.n_residuals
    alpha, beta = 0.001, 1.0
    for epoch in itertools.count(1):
        if not (found := _damped_descent(system := smaller_system(objective, point), mu, alpha, beta)):
            return
        point, mu = found
        yield point
        gamma = system.effective_weights(alpha / beta) if epoch >= _FIRST_ESTIMATE else None
        size = float(point.weights @ point.weights)
        if gamma is not None and gamma > 0 and size > 0 and point.error > 0:
            alpha = gamma / (2 * size)
            # As γ nears N, N - γ would put β at 0 and so every weight at 0, for good.
            beta = max(n_residuals - gamma, gamma) / (2 * n_residuals * point.error)


def _damped_descent(system: System, mu: float, alpha: float, beta: float) -> tuple[Point, float] | None:
    """Raise μ tenfold until a step lowers βE_D + αE_W. Return the new point and the next epoch's μ."""
    objective = system.objective

    def cost(point: Point) -> float:
        return beta * objective.rows.n_residuals * point.error + alpha * float(point.weights @ point.weights)

    before, negligible = cost(system.point), _NEGLIGIBLE_DAMPING * alpha
    while mu <= _MOST_DAMPING:
        # Without damping, the step and γ share one factorisation.
        step = system.step(mu / beta if mu > negligible else 0.0, alpha / beta)
        if step is not None and (after := cost(point := objective.at(system.point.weights + step))) < before:
            return (point, max(mu / 10, _LEAST_DAMPING)) if before - after > _LEAST_GAIN * before else None
        mu = 10 * max(mu, negligible)
    return None


def gradient_descent(objective: Objective, point: Point, rate: float) -> Iterator[Point]:
    """Momentum, with a rate that grows while the error falls. A step that adds over 4% is undone."""
    gradient = objective.gradient(point)
    step = -rate * gradient
    while _is_steep(gradient):
        step = _MOMENTUM * step - (1 - _MOMENTUM) * rate * gradient
        reached = objective.at(point.weights + step)
        if reached.error <= 1.04 * point.error:
            rate *= 1.05 if reached.error < point.error else 1.0
            point, gradient = reached, objective.gradient(reached)
        else:
            rate *= 0.7
            step = -rate * gradient
        yield point


def fletcher_reeves(objective: Objective, point: Point) -> Iterator[Point]:
    """d = -g + (|g|² / |g_before|²) d, restarted after as many epochs as there are weights."""
    gradient = objective.gradient(point)
    direction, age, gain = -gradient, 0, 0.0
    while _is_steep(gradient):
        slope = float(gradient @ direction)
        # First try the length that would repeat the last epoch's first-order gain.
        length = gain / slope if age and slope < 0 else _first_length(gradient)
        start = Probe(0.0, point, gradient, slope)
        found = line_search(objective, start, direction, length, flatness=0.1) if slope < 0 else None
        if found is None:
            if not age:
                return
            direction, age = -gradient, 0
            continue
        age, gain = (age + 1) % len(gradient), found.length * slope
        carried = (found.gradient @ found.gradient) / (gradient @ gradient) if age else 0.0
        point, gradient, direction = found.point, found.gradient, carried * direction - found.gradient
        yield point


def bfgs(objective: Objective, point: Point) -> Iterator[Point]:
    """Full BFGS. The inverse Hessian is kept as all its updates, so epoch t costs tP in place of P²."""
    gradient = objective.gradient(point)
    updates, count = np.empty((16, 2, len(gradient))), 0
    while _is_steep(gradient):
        direction = -gradient
        _apply_inverse_hessian(direction, updates[:count], np.empty(count))
        start = Probe(0.0, point, gradient, float(gradient @ direction))
        length = 1.0 if count else _first_length(gradient)
        found = line_search(objective, start, direction, length, flatness=0.9) if start.slope < 0 else None
        if found is None:
            if not count:
                return
            count = 0
            continue
        if (curvature := found.length * (found.slope - start.slope)) > 0:
            if count == len(updates):
                updates = np.concatenate((updates, np.empty_like(updates)))
            updates[count] = found.length * direction, found.gradient - gradient
            updates[count] /= math.sqrt(curvature)
            count += 1
        point, gradient = found.point, found.gradient
        yield point


@kernel
def _apply_inverse_hessian(vector: Floats, updates: Floats, shares: Floats) -> None:
    """The two-loop recursion over pairs (s, y) with sᵀy = 1, from the first pair's multiple of I."""
    for t in range(len(updates) - 1, -1, -1):
        move, change = updates[t, 0], updates[t, 1]
        share = 0.0
        for p in range(len(vector)):
            share += move[p] * vector[p]
        for p in range(len(vector)):
            vector[p] -= share * change[p]
        shares[t] = share
    for t in range(len(updates)):
        move, change = updates[t, 0], updates[t, 1]
        if t == 0:
            size = 0.0
            for p in range(len(vector)):
                size += change[p] * change[p]
            for p in range(len(vector)):
                vector[p] /= size
        share = shares[t]
        for p in range(len(vector)):
            share -= change[p] * vector[p]
        for p in range(len(vector)):
            vector[p] += share * move[p]


def _is_steep(gradient: Floats) -> bool:
    return bool(gradient @ gradient > _LEAST_GRADIENT**2)


def _first_length(gradient: Floats) -> float:
    """The multiple of the gradient that moves the weights by 1."""
    return 1 / math.sqrt(gradient @ gradient)
