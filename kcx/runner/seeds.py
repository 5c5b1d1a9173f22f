"""Seed grids: `0..19`, a list, or a mixture."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

MOST_TRIALS = 1_000_000
_LARGEST_SEED = 2**32 - 1  # scikit-learn's limit


def parse_seeds(value: Any) -> tuple[int, ...]:
    """The distinct seeds, in rising order. Ranges include both ends.

    >>> parse_seeds("0..2, 7"), parse_seeds([5, "1..2"])
    ((0, 1, 2, 7), (1, 2, 5))
    """
    if re.fullmatch(r"\s*[0-9]{1,18}\s*", str(value)):
        n = int(value)
        as_count = f"0..{n - 1} for {n} seed{'s' * (n != 1)}, or " if n else ""
        raise ValueError(f"a bare number is ambiguous: write {as_count}[{n}] for seed {n} alone")
    parts = value if isinstance(value, list | tuple | range) else str(value).strip("[] ").split(",")
    _require_few(len(parts))
    ranges = [_range(part) for part in parts]
    _require_few(sum(map(len, ranges)))
    if not ranges:
        raise ValueError("give at least one seed")
    return tuple(sorted({seed for each in ranges for seed in each}))


def spell_seeds(seeds: Sequence[int]) -> list[int | str]:
    """The short form of sorted seeds, as a config would give it.

    >>> spell_seeds([0, 1, 2, 7])
    ['0..2', 7]
    """
    runs = [[seed for _, seed in run] for _, run in groupby(enumerate(seeds), lambda at: at[1] - at[0])]
    return [f"{run[0]}..{run[-1]}" if len(run) > 1 else run[0] for run in runs]


def _range(part: Any) -> range:
    found = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:\.\.\s*([0-9]{1,18})\s*)?", str(part))
    if not found:
        raise ValueError(f"{part!r} is not a seed or a range: write 0..19 (both ends count) or [1, 2, 3]")
    first, last = int(found[1]), int(found[2] or found[1])
    if last < first:
        raise ValueError(f"the range {part} runs backwards")
    if last > _LARGEST_SEED:
        raise ValueError(f"{part} passes the limit: a seed is at most {_LARGEST_SEED}")
    return range(first, last + 1)


def _require_few(count: int) -> None:
    if count > MOST_TRIALS:
        raise ValueError(f"{count:,} seeds pass the limit of {MOST_TRIALS:,} trials in a run")
