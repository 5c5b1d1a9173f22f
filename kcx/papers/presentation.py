"""What a paper shows of its results. None of it is part of a trial's key."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kcx.papers.claims import Claim
from kcx.papers.results import Results
from kcx.papers.tables import Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Plot:
    """A figure. `draw` gets an empty one of `size` inches, on which all text is literal (no `$` math)."""

    name: str  # its file name, without an ending
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (6.4, 4.0)


@dataclass(frozen=True)
class Reading:
    """A choice made where the paper's text is lost or silent."""

    subject: str
    choice: str
    reason: str


@dataclass(frozen=True)
class Presentation:
    """`tables` and `plots` yield what the results allow: any cell may be absent, failed or a user's own."""

    tables: Callable[[Results], Iterable[Table]]
    plots: Callable[[Results], Iterable[Plot]] = lambda results: ()
    claims: tuple[Claim, ...] = ()
    readings: tuple[Reading, ...] = ()
