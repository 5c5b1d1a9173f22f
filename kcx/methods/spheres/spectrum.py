"""Turn vibration signals into features."""

import numpy as np
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats

_FEWEST_SAMPLES = 4


def normalised_spectrum(signals: ArrayLike) -> Floats:
    """The amplitude spectrum of each row, scaled to unit Euclidean length.

    A row of n equally spaced samples gives n // 2 lines, from 1 cycle a row upwards. The mean is removed
    and a Hann window applied, so the result does not depend on a sensor's offset or gain and hardly on
    where the recording starts. A flat signal gives zeros. Do not scale the lines one by one afterwards:
    that lifts the noise to the height of the peaks.

    >>> time = np.arange(16) / 16
    >>> normalised_spectrum([7 + 5 * np.sin(2 * np.pi * 3 * time)]).round(2).tolist()
    [[0.0, 0.41, 0.82, 0.41, 0.0, 0.0, 0.0, 0.0]]
    """
    rows = np.asarray(signals, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] < _FEWEST_SAMPLES:
        raise ValueError(
            f"a spectrum needs a signal a row, of at least {_FEWEST_SAMPLES} samples; got shape {rows.shape}"
        )
    if not np.isfinite(rows).all():
        raise ValueError("a spectrum needs finite samples; the signals hold NaN or infinity")
    rows = rows - rows[:, :1]  # makes a flat signal exactly zero
    rows = _divide_rows(rows, np.abs(rows).max(axis=1))
    rows -= rows.mean(axis=1, keepdims=True)
    rows *= np.hanning(rows.shape[1] + 1)[:-1]
    amplitudes = np.abs(np.fft.rfft(rows)[:, 1:])
    return _divide_rows(amplitudes, np.linalg.norm(amplitudes, axis=1))


def _divide_rows(rows: Floats, sizes: Floats) -> Floats:
    return rows / np.where(sizes > 0, sizes, 1.0)[:, None]
