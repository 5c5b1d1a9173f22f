"""A line search for the strong Wolfe conditions (Nocedal and Wright, Numerical Optimization, 3.5)."""

import math
from typing import NamedTuple

from kcx.methods.core.arrays import Floats
from kcx.methods.ensemble.objective import Objective, Point

_SUFFICIENT_DECREASE = 1e-4
_MOST_PROBES = 20
_GROWTH = 4.0


class Probe(NamedTuple):
    """A place on the line."""

    length: float
    point: Point
    gradient: Floats
    slope: float


def line_search(
    objective: Objective, start: Probe, direction: Floats, length: float, flatness: float
) -> Probe | None:
    """A lower place, if there is one; where possible, with at most `flatness` of the start's slope."""
    best, beyond = start, None
    for _ in range(_MOST_PROBES):
        point = objective.at(start.point.weights + length * direction)
        gradient = objective.gradient(point)
        probe = Probe(length, point, gradient, float(gradient @ direction))
        promised = start.point.error + _SUFFICIENT_DECREASE * length * start.slope
        if not (point.error <= promised and point.error < best.point.error):
            beyond = probe
        elif abs(probe.slope) <= -flatness * start.slope:
            return probe
        else:
            if probe.slope * (length - best.length) > 0:
                beyond = best
            best = probe
        length = _GROWTH * length if beyond is None else _cubic_minimum(best, beyond)
    return None if best is start else best


def _cubic_minimum(a: Probe, b: Probe) -> float:
    """The minimum of the cubic through two probes, kept away from both."""
    gap = b.length - a.length
    first, second = a.slope * gap, b.slope * gap
    bend = first + second - 3 * (b.point.error - a.point.error)
    root = math.sqrt(max(bend * bend - first * second, 0.0))
    divisor = second - first + 2 * root
    share = 1 - (second + root - bend) / divisor if divisor > 0 else 0.5
    return a.length + gap * min(max(share, 0.1), 0.9)
