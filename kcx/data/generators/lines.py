"""Noisy points on several straight lines, for switching regression."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kcx.data.dataset import Sample

_STREAM = 2016


def draw_lines(
    seed: int,
    lines: Sequence[Sequence[float]],
    rows_per_line: int,
    reach: float,
    noise: float,
    outliers: Sequence[Sequence[float]] = (),
) -> Sample:
    """Rows on each (intercept, slope) of `lines` with x uniform on ±reach, then the `outliers` (x, y)."""
    random = np.random.default_rng([seed, _STREAM])
    intercepts, slopes = np.repeat(lines, rows_per_line, axis=0).T
    x = random.uniform(-reach, reach, len(slopes))
    y = intercepts + slopes * x + random.normal(0, noise, len(x))
    x, y = np.vstack([np.column_stack([x, y]), np.reshape(outliers, (-1, 2))]).T
    return Sample(pd.DataFrame({"x": x}), pd.Series(y, name="y"), {"lines": np.array(lines, dtype=float)})
