"""A paper's claims as data. `kcx.report` judges them from stored trials."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kcx.papers.results import Results


@dataclass(frozen=True)
class Series:
    """One metric by seed, from the cell that has the method's preset changed by exactly `params`."""

    experiment: str
    dataset: str
    method: str
    metric: str
    params: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Matches:
    """The mean is the published figure, given as printed so that its precision is known."""

    series: Series
    published: str


@dataclass(frozen=True)
class Within:
    """The mean lies in a published range."""

    series: Series
    low: float = float("-inf")
    high: float = float("inf")


@dataclass(frozen=True)
class Below:
    """`lower` is below `higher`, paired by seed. `by` is the published gap, as printed, if there is one."""

    lower: Series
    higher: Series
    by: str | None = None


@dataclass(frozen=True)
class NotAbove:
    """`first` is below `second` or about equal to it."""

    first: Series
    second: Series


@dataclass(frozen=True)
class AboutEqual:
    first: Series
    second: Series


@dataclass(frozen=True)
class Steadier:
    """`first` varies less from seed to seed than `second`. Several series (one a dataset) are averaged."""

    first: tuple[Series, ...]
    second: tuple[Series, ...]


@dataclass(frozen=True)
class Widens:
    """The ratio higher / lower is greater in the pair `large` than in the pair `small`."""

    small: Below
    large: Below


Check = Matches | Within | Below | NotAbove | AboutEqual | Steadier | Widens


@dataclass(frozen=True)
class Claim:
    id: str
    text: str
    checks: tuple[Check, ...]
    share: float = 1.0  # of the checks that must hold; below 1 for "nearly everywhere"
    # The same claim under each other reading of a lost equation or setting, by the reading's name.
    readings: Mapping[str, tuple[Check, ...]] = field(default_factory=dict)
    caveat: str = ""  # what the verdict rests on that the paper does not give
    explain: Callable[[Results], str] | None = None  # measured evidence for why; "" if trials are lacking
