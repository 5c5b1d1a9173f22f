"""The paper's claims. Its figures are lost, so each is a claim about order."""

from collections.abc import Callable
from functools import partial
from statistics import fmean

from kcx.papers.claims import Below, Check, Claim, NotAbove, Series, Steadier
from kcx.papers.kica_kfcm import DATASETS, ENSEMBLES
from kcx.papers.results import Results

_PROPOSED = "kica_kfcmnne"
_RIVALS = tuple(method for method in ENSEMBLES if method != _PROPOSED)
_OTHER_COUNTS = (2, 4, 16, 32)
_UNNAMED = "The text names three of its five methods; FCMNNE and KICA_NNE are a reading."

Params = dict[str, int]


def _error(dataset: str, method: str, reading: Params) -> Series:
    if reading and method.startswith("kica"):
        return Series("components", dataset, method, "error_rate", reading)
    return Series("main", dataset, method, "error_rate")


def _beats(rivals: tuple[str, ...], reading: Params) -> tuple[Check, ...]:
    return tuple(
        Below(_error(dataset, _PROPOSED, reading), _error(dataset, rival, reading))
        for dataset in DATASETS
        for rival in rivals
    )


def _steadiest(reading: Params) -> tuple[Check, ...]:
    errors = {method: tuple(_error(name, method, reading) for name in DATASETS) for method in ENSEMBLES}
    return tuple(Steadier(errors[_PROPOSED], errors[rival]) for rival in _RIVALS)


def _eight_suffices(reading: Params) -> tuple[Check, ...]:
    def error(dataset: str, count: int) -> Series:
        return Series("clusters", dataset, _PROPOSED, "error_rate", reading | {"n_clusters": count})

    return tuple(NotAbove(error(name, 8), error(name, count)) for name in DATASETS for count in _OTHER_COUNTS)


def _wins(rivals: tuple[str, ...], results: Results) -> str:
    """The paper compares means without a test, so say what the means alone show."""
    counts = []
    for protocol, cells in results.where(experiment="main").by("protocol").items():
        means = {
            (cell.dataset, cell.method): fmean(cell.values("error_rate").values())
            for cell in cells
            if cell.finished and results.is_papers_own(cell)
        }
        won = [
            all(means[name, _PROPOSED] < means[name, rival] for rival in rivals)
            for name in DATASETS
            if all((name, method) in means for method in (_PROPOSED, *rivals))
        ]
        if won:
            counts.append(f"{sum(won)} of {len(won)} datasets under protocol {protocol}")
    return f"Going by the means alone, it holds on {', and '.join(counts)}." if counts else ""


def _collapse(results: Results) -> str:
    cells = [c for c in results.where(experiment="main", method=_PROPOSED) if results.is_papers_own(c)]
    coefficients = [value for cell in cells for value in cell.values("partition_coefficient").values()]
    if not coefficients:
        return ""
    voters = fmean(value for cell in cells for value in cell.values("selected").values())
    return (
        f"With 8 clusters, KFCM's mean partition coefficient is {fmean(coefficients):.3f}, where 0.125 means "
        f"no clusters at all, and it sends {voters:.1f} networks on average."
    )


def _claim(
    id: str,
    text: str,
    checks: Callable[[Params], tuple[Check, ...]],
    caveat: str = "",
    explain: Callable[[Results], str] | None = None,
) -> Claim:
    readings = {"10 KICA components": checks({"kica_components": 10})}
    return Claim(id, text, checks({}), readings=readings, caveat=caveat, explain=explain)


CLAIMS = (
    _claim(
        "kica-helps",
        "KICA_KFCMNNE has a lower error rate than KFCMNNE on every dataset.",
        partial(_beats, ("kfcmnne",)),
        "The paper gives neither the number of KICA components nor the scaling before it.",
        partial(_wins, ("kfcmnne",)),
    ),
    _claim(
        "most-accurate",
        "KICA_KFCMNNE is more accurate than the other four methods.",
        partial(_beats, _RIVALS),
        _UNNAMED,
        partial(_wins, _RIVALS),
    ),
    _claim(
        "most-stable",
        "KICA_KFCMNNE is the most stable: it has the smallest ε, the mean range of the error over runs.",
        _steadiest,
        _UNNAMED,
    ),
    _claim(
        "eight-clusters",
        "Eight clusters is a good choice.",
        _eight_suffices,
        "The paper shows no other count. Good is read as no worse than 2, 4, 16 or 32.",
        _collapse,
    ),
)
