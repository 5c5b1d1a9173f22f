"""What a results folder records about a dataset."""

from dataclasses import dataclass, field
from typing import Literal

# real: the paper's own data, from the catalog. stand-in: other real data in place of a set that is lost.
# rebuilt: drawn from the paper's description. simulated: drawn from a model of kcx's own.
# user: a file, a UCI or OpenML id, or a catalog set read with other options.
Origin = Literal["real", "stand-in", "rebuilt", "simulated", "user"]


@dataclass(frozen=True)
class Description:
    name: str
    origin: Origin
    credit: str = ""
    content_hash: str = ""
    rows: int = 0
    columns: int = 0
    encoded_columns: int = 0
    class_counts: dict[str, int] = field(default_factory=dict)
    summary: str = ""  # one line: rows, numeric and categorical columns, missing cells, target
    absence: Literal["", "offline", "unavailable", "not asked for"] = ""  # why it was not read, if so
