"""A Jeffcott rotor with four faults. docs/papers/multisphere.md gives the equations.

The disc's position is the complex number z = x + iy, in units of its nominal eccentricity.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kcx.data.dataset import Sample

SAMPLE_RATE = 1024  # Hz
_STREAM = 7002
_SAMPLES, _SETTLING, _SUBSTEPS = 512, 512, 4
_NATURAL = 2 * np.pi * 16  # rad/s
_DAMPING_RATIO = 0.05
_SPEED_JITTER = 0.005
_FRICTION, _STATOR_OFFSET, _STATOR_RADIUS = 0.1, 9.5, 10.0
_FILM_DAMPING, _FILM_HARDENING, _FIRST_WHIRL = 2 * _NATURAL, 0.1, 2.0


@dataclass(frozen=True)
class Rotors:
    """One entry for each signal. A fault's entries are 0 in a rotor that lacks it."""

    speed: np.ndarray  # Ω, rad/s
    unbalance: np.ndarray  # e, complex: its size and phase
    misalignment: np.ndarray  # δ, complex
    stator_stiffness: np.ndarray  # κ, as a multiple of the shaft's
    swirl: np.ndarray  # τ: the oil's mean angular speed as a share of Ω

    def excitation(self, time: np.ndarray) -> np.ndarray:
        """Unbalance turns with the shaft; a misaligned coupling's floating member orbits twice as fast."""
        turn = np.exp(1j * self.speed * time[:, None])
        return self.speed**2 * (self.unbalance * turn + 4 * self.misalignment * turn**2)

    def rub(self, z: np.ndarray) -> np.ndarray:
        """An off-centre stator pushes back, with friction, where the orbit enters it."""
        from_centre = z + _STATOR_OFFSET
        depth = np.maximum(1 - _STATOR_RADIUS / np.abs(from_centre), 0)
        return -(_NATURAL**2) * (1 + 1j * _FRICTION) * self.stator_stiffness * depth * from_centre

    def oil_film(self, z: np.ndarray, velocity: np.ndarray) -> np.ndarray:
        """Damping that rotates with the oil drives the whirl, and the film's hardening limits it."""
        drag = _FILM_DAMPING * (velocity - 1j * self.swirl * self.speed * z)
        return -(drag + _NATURAL**2 * _FILM_HARDENING * np.abs(z) ** 2 * z) * (self.swirl > 0)


def vibration(rotors: Rotors) -> np.ndarray:
    """x once the start has died away, one signal a row, by the semi-implicit Euler method."""
    step = 1 / (SAMPLE_RATE * _SUBSTEPS)
    excitation = rotors.excitation(np.arange((_SETTLING + _SAMPLES) * _SUBSTEPS) * step)
    # Start on the undamped forced orbit, and a whirling rotor off it, so that little has to die away.
    once = rotors.unbalance / ((_NATURAL / rotors.speed) ** 2 - 1)
    twice = rotors.misalignment / ((_NATURAL / (2 * rotors.speed)) ** 2 - 1)
    whirl = _FIRST_WHIRL * (rotors.swirl > 0)
    z = once + twice + whirl
    velocity = 1j * rotors.speed * (once + 2 * twice + rotors.swirl * whirl)
    track = np.empty(excitation.shape)
    for index, force in enumerate(excitation):
        shaft = -2 * _DAMPING_RATIO * _NATURAL * velocity - _NATURAL**2 * z
        velocity = velocity + step * (force + shaft + rotors.rub(z) + rotors.oil_film(z, velocity))
        z = z + step * velocity
        track[index] = z.real
    return track[_SETTLING * _SUBSTEPS :: _SUBSTEPS].T


def draw_rotor_faults(seed: int, counts: Mapping[str, int], rpm: Sequence[float], noise: float) -> Sample:
    """Signals of each fault, at the speeds in turn. `noise` is a share of each signal's deviation."""
    random = np.random.default_rng([seed, _STREAM])
    faults = np.repeat(list(counts), list(counts.values()))
    n = len(faults)

    def phased(low: float, high: float) -> np.ndarray:
        return random.uniform(low, high, n) * np.exp(2j * np.pi * random.random(n))

    hertz = np.resize(rpm, n) / 60 * random.normal(1, _SPEED_JITTER, n)
    rotors = Rotors(
        speed=2 * np.pi * hertz,
        unbalance=phased(0.8, 1.2),
        misalignment=phased(0.6, 1.6) * (faults == "misalignment"),
        stator_stiffness=random.uniform(10, 40, n) * (faults == "rub"),
        swirl=random.uniform(0.445, 0.49, n) * (faults == "oil whirl"),
    )
    signals = vibration(rotors)
    signals = signals + noise * signals.std(axis=1, keepdims=True) * random.normal(size=signals.shape)
    features = pd.DataFrame(signals, columns=[f"x{index}" for index in range(_SAMPLES)])
    return Sample(features, pd.Series(faults.tolist(), dtype="category", name="fault"), {"hertz": hertz})
