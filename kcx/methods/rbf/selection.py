"""Choose the width scale and the size of the hidden layer by cross-validation error."""

from collections.abc import Callable

from kcx.methods.rbf.network import Network

_SCALE_STEP = 2.0
_MOST_SCALE_STEPS = 6
_FIRST_SIZE = 4
_GROWTH = 1.5
# A wiggly function shows no gain until the layer can follow it, so small layers never end the growth.
_SIZE_ALWAYS_TRIED = 64
_PATIENCE = 2
_WORTHWHILE = 0.99


def best_scale(fit: Callable[[float], Network], start: float) -> Network:
    """Double the scale, or else halve it, for as long as the error falls."""
    scale, best = start, fit(start)
    for factor in (_SCALE_STEP, 1 / _SCALE_STEP):
        for _ in range(_MOST_SCALE_STEPS):
            network = fit(scale * factor)
            if network.error > best.error * _WORTHWHILE:
                break
            scale, best = scale * factor, network
        if scale != start:
            break
    return best


def grow(fit: Callable[[int], Network], most: int) -> tuple[Network, list[tuple[int, float]]]:
    """Add units until the error stops falling. Return the best network, and each size with its error."""
    size = min(_FIRST_SIZE, most)
    best, misses = fit(size), 0
    history = [(size, best.error)]
    while size < most and (misses < _PATIENCE or size < _SIZE_ALWAYS_TRIED):
        size = min(round(size * _GROWTH), most)
        network = fit(size)
        history.append((size, network.error))
        best, misses = (network, 0) if network.error < best.error * _WORTHWHILE else (best, misses + 1)
    return best, history
