"""What the paper's text says of its three tables."""

from collections.abc import Callable, Mapping
from functools import partial
from statistics import fmean
from typing import Any

from kcx.papers.claims import AboutEqual, Below, Check, Claim, Matches, NotAbove, Series, Within
from kcx.papers.multisphere.tables import ROTOR_EXPERIMENTS
from kcx.papers.results import Results

_DATASETS = {"clusters": "three-clusters", "sonar1": "sonar", "sonar2": "sonar"}
_DATASETS |= dict.fromkeys(ROTOR_EXPERIMENTS, "rotor-faults")
_PUBLISHED_LAMBDA = {"clusters": 0.88, "sonar1": 0.87, "sonar2": 0.88}
_PUBLISHED_LAMBDA |= {"unbalance": 0.98, "misalignment": 0.99, "rub": 0.99, "oil-whirl": 0.98}
_ROTOR = (
    "The recordings are private. These signals are simulated, and can neither confirm nor refute Table 3."
)
_ROCKS = "The paper does not say which class is Sonar1; rocks are taken."

Comparison = Callable[[Series, Series], Check]


def _series(experiment: str, method: str, metric: str, params: Mapping[str, Any] | None = None) -> Series:
    return Series(experiment, _DATASETS[experiment], method, metric, params or {})


def _checks(
    compare: Comparison, experiment: str, metric: str = "r", params: Mapping[str, Any] | None = None
) -> tuple[Check, ...]:
    return (compare(_series(experiment, "svdd", metric), _series(experiment, "multisphere", metric, params)),)


def _describe_cut(experiment: str, results: Results) -> str:
    cells = results.where(experiment=experiment, method="multisphere")
    for cell in sorted(cells, key=lambda cell: cell.protocol != "paper"):
        if results.is_papers_own(cell) and (lambdas := cell.values("lambda")):
            return (
                f"Under protocol {cell.protocol}, the cut into {cell.options['clusters']} leaves "
                f"{fmean(cell.values('largest_share').values()):.0%} of the training rows in the largest "
                f"cluster, at λ = {fmean(lambdas.values()):.2f} (published: {_PUBLISHED_LAMBDA[experiment]})."
            )
    return ""


def _claim(
    id: str,
    text: str,
    compare: Comparison,
    experiment: str,
    caveat: str,
    metric: str = "r",
    other_class: str | None = None,
) -> Claim:
    """Single sphere against multi-sphere, under each way to read the cut."""
    cuts: dict[str, dict[str, Any]] = {
        "cut at the published λ": {"threshold": _PUBLISHED_LAMBDA[experiment]},
        "no sphere for stray rows": {"min_cluster_size": "auto"},
    }
    readings = {name: _checks(compare, experiment, metric, params) for name, params in cuts.items()}
    if other_class:
        readings["Sonar1 is mines"] = _checks(compare, other_class, metric)
    checks, explain = _checks(compare, experiment, metric), partial(_describe_cut, experiment)
    return Claim(id, text, checks, readings=readings, caveat=caveat, explain=explain)


def _above(single: Series, multi: Series) -> Check:
    return Below(multi, single)


def _three_clusters_at_lambda(experiment: str) -> Check:
    cut = {"threshold": _PUBLISHED_LAMBDA[experiment]}
    return Matches(_series(experiment, "multisphere", "spheres", cut), "3")


CLAIMS = (
    _claim(
        "clusters-better",
        "On three simulated clusters, several spheres have a higher mean recognition rate R than one.",
        Below,
        "clusters",
        "The paper gives no sizes or positions for its clusters.",
    ),
    _claim(
        "sonar1-gain",
        "On Sonar1, several spheres raise R by nearly 15 points.",
        partial(Below, by="0.15"),
        "sonar1",
        _ROCKS,
        other_class="sonar2",
    ),
    _claim(
        "sonar2-equal",
        "On Sonar2, the two methods' R is about equal.",
        AboutEqual,
        "sonar2",
        _ROCKS,
        other_class="sonar1",
    ),
    Claim(
        "sonar-never-worse",
        "On both sonar classes, several spheres are at least as good as one.",
        (*_checks(NotAbove, "sonar1"), *_checks(NotAbove, "sonar2")),
    ),
    Claim(
        "sonar-lambda",
        "With α = 0.2, cutting at λ = 0.87 and 0.88 leaves three clusters in Sonar1 and Sonar2.",
        (_three_clusters_at_lambda("sonar1"), _three_clusters_at_lambda("sonar2")),
        caveat="The paper may have scaled the components in a way that it does not state.",
        explain=partial(_describe_cut, "sonar1"),
    ),
    _claim(
        "unbalance-equal",
        "Unbalance forms one cluster, so the two methods agree.",
        AboutEqual,
        "unbalance",
        f"With one cluster the two are the same computation. {_ROTOR}",
    ),
    _claim("misalignment-better", "On misalignment, two spheres raise R.", Below, "misalignment", _ROTOR),
    _claim(
        "misalignment-fewer-vectors",
        "On misalignment, two spheres need fewer support vectors than one.",
        _above,
        "misalignment",
        _ROTOR,
        "support_vectors",
    ),
    _claim("rub-better", "On rub, two spheres raise R.", Below, "rub", _ROTOR),
    Claim(
        "rub-and-whirl-more-vectors",
        "On rub and on oil whirl, two spheres need more support vectors than one.",
        (*_checks(Below, "rub", "support_vectors"), *_checks(Below, "oil-whirl", "support_vectors")),
        caveat=_ROTOR,
    ),
    _claim(
        "oil-whirl-perfect",
        "On oil whirl, two spheres recognise every test row.",
        lambda single, multi: Within(multi, low=0.995),
        "oil-whirl",
        _ROTOR,
    ),
)
