"""The two test functions of the KV-RBF paper, sampled without noise."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kcx.data.dataset import Sample

_STREAM = 1718


def curve(x: np.ndarray) -> np.ndarray:
    """Eq. 17."""
    return 1 + (x + 5 * x**2) * np.sin(-2 * x**2)


def surface(x1: np.ndarray, x2: np.ndarray) -> np.ndarray:
    """Eq. 18."""
    k1, k2 = 0.05, 0.02
    return np.cos(2 * np.pi * (k1 * x1 + k2 * x2)) * np.sin(2 * np.pi * k2 * x2)


def draw_curve(seed: int, rows: int, low: float, high: float) -> Sample:
    return _draw(curve, ["x"], seed, rows, (low, high), grid_points=1601)


def draw_surface(seed: int, rows: int, low: float, high: float) -> Sample:
    return _draw(surface, ["x1", "x2"], seed, rows, (low, high), grid_points=81)


def _draw(
    function: Callable[..., np.ndarray],
    names: list[str],
    seed: int,
    rows: int,
    domain: tuple[float, float],
    grid_points: int,
) -> Sample:
    """Uniform random rows, and as extras the function on a dense grid inside their range."""
    X = np.random.default_rng([seed, _STREAM]).uniform(*domain, (rows, len(names)))
    axes = [np.linspace(column.min(), column.max(), grid_points) for column in X.T]
    extras = {"grid_axes": axes, "grid_target": function(*np.meshgrid(*axes, indexing="ij"))}
    return Sample(pd.DataFrame(X, columns=names), pd.Series(function(*X.T), name="y"), extras)
