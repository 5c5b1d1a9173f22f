"""Checks of estimators' parameters and inputs, with messages that name the parameter and its range."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kcx.methods.core.arrays import Floats

RandomState = int | np.random.RandomState | np.random.Generator | None


def check_number(
    name: str,
    value: Any,
    *,
    above: float | None = None,
    at_least: float | None = None,
    below: float | None = None,
    at_most: float | None = None,
    whole: bool = False,
    also: Collection[str | None] = (),
) -> None:
    """Require a finite number in a range, or one of the words (or None) in `also`.

    >>> check_number("m", 1, above=1, also=["auto"])
    Traceback (most recent call last):
    ValueError: m must be a number above 1, or 'auto'; got 1
    """
    if (value is None or isinstance(value, str)) and value in also:
        return
    number: Any = value
    if (
        isinstance(value, Integral if whole else Real)
        and not isinstance(value, bool)
        and math.isfinite(number)
        and (above is None or number > above)
        and (at_least is None or number >= at_least)
        and (below is None or number < below)
        and (at_most is None or number <= at_most)
    ):
        return
    bounds = {"above": above, "of at least": at_least, "below": below, "at most": at_most}
    limits = " and".join(f" {words} {bound:g}" for words, bound in bounds.items() if bound is not None)
    others = "".join(f", or {word!r}" for word in also)
    raise ValueError(f"{name} must be a {'whole ' if whole else ''}number{limits}{others}; got {value!r}")


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Require one of a few words."""
    if not (value is None or isinstance(value, str | bool | np.bool_)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def check_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    """Return a fresh vector of row weights: finite, not negative and not all zero."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(np.asarray(sample_weight), dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},); got {weights.shape}")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise ValueError("sample_weight must be finite and not negative")
    if not weights.any():
        raise ValueError("sample_weight must not be all zero: at least one weight must be above zero")
    return weights


def count_distinct_rows(X: Floats, up_to: int) -> int:
    """The number of distinct rows, or `up_to` if there are at least that many."""
    seen: set[bytes] = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # adding 0 turns -0.0 into 0.0
        if len(seen) >= up_to:
            break
    return len(seen)


def check_distinct_rows(name: str, wanted: int, X: Floats) -> None:
    """Require at least as many distinct rows as the parameter `name` asks for groups."""
    distinct = count_distinct_rows(X, wanted)
    if distinct < wanted:
        raise ValueError(
            f"{name}={wanted} needs at least {wanted} distinct rows, "
            f"but the data has {distinct} distinct row{'s' * (distinct != 1)} (n_samples={len(X)})"
        )


def random_generator(random_state: RandomState) -> np.random.Generator:
    """A generator for one fit. NumPy's global generator is never read or advanced."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31 - 1))
    if not isinstance(random_state, np.random.Generator):
        check_number("random_state", random_state, at_least=0, whole=True, also=[None])
    return np.random.default_rng(random_state)
