"""The KV-RBF paper's claims, each under the main reading and the others."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import pairwise
from statistics import median
from typing import Any

from kcx.papers.claims import AboutEqual, Below, Check, Claim, NotAbove, Series, Steadier, Within
from kcx.papers.results import Results

COUNTS = range(20, 81, 10)
_INDICES = ("jaccard", "fowlkes_mallows", "rand")
_DRAWN = {"init": "density-draw"}
_SEEDING_READINGS: dict[str, dict[str, Any]] = {
    "centres drawn by density": {"params": _DRAWN},
    "rival: random starts": {"rival": "kmeans_random"},
    "rival: greedy k-means++": {"rival": "kmeans_greedy"},
}
_NETWORK_READINGS: dict[str, dict[str, Any]] = {
    "widths S / mean S": {"params": {"width_rule": "mean"}},
    "widths S / sum S": {"params": {"width_rule": "sum"}},
    "centres drawn by density": {"params": _DRAWN},
}
_CURVE_READINGS = _NETWORK_READINGS | {"training error": {"metric": "train_mse"}}
_LOST_SEEDING = "The density and the rule that combines it with distance are lost, and read from the text."
_LOST_WIDTHS = "The scaling factor of the widths is lost, and read as S / max S."
_STAND_IN = "The paper's pollutant set cannot be identified; air-quality stands in."

Params = Mapping[str, Any] | None


def _claim(
    id: str, text: str, checks: Callable[..., Iterable[Check]], readings: Mapping[str, Any], **more: Any
) -> Claim:
    """`checks()` is the main reading, and each other reading changes some of its arguments."""
    others = {name: tuple(checks(**changes)) for name, changes in readings.items()}
    return Claim(id, text, tuple(checks()), readings=others, **more)


def _clusterers(dataset: str, metric: str, params: Params = None, rival: str = "kmeans_pp") -> list[Series]:
    """MKM++ and its rival."""
    experiment = "sse" if dataset == "s1" else "indices"
    return [
        Series(experiment, dataset, "mkmeans", metric, params or {}),
        Series(experiment, dataset, rival, metric),
    ]


def _sse_orders(**reading: Any) -> list[Check]:
    ours, rival = _clusterers("s1", "sse", **reading)
    return [Within(ours, 1e12, 1e13), Within(rival, 1e13, 1e14)]


def _sse_steadier(**reading: Any) -> list[Check]:
    ours, rival = _clusterers("s1", "sse", **reading)
    return [Below(ours, rival), Steadier((ours,), (rival,))]


def _indices_higher(dataset: str, **reading: Any) -> list[Check]:
    pairs = (_clusterers(dataset, index, **reading) for index in _INDICES)
    return [Below(rival, ours) for ours, rival in pairs]


def _indices_equal(dataset: str, **reading: Any) -> list[Check]:
    return [AboutEqual(*_clusterers(dataset, index, **reading)) for index in _INDICES]


def _sweep(dataset: str, method: str, params: Params = None, metric: str = "mse") -> tuple[Series, ...]:
    experiment = "curve" if dataset == "rbf-curve" else "regression"
    return tuple(
        Series(experiment, dataset, method, metric, {**(params or {}), "n_centers": n}) for n in COUNTS
    )


def _lower(
    dataset: str, rival: str, by: str | None = None, params: Params = None, metric: str = "mse"
) -> list[Check]:
    pairs = zip(_sweep(dataset, "kv_rbf", params, metric), _sweep(dataset, rival, None, metric), strict=True)
    return [Below(ours, theirs, by) for ours, theirs in pairs]


def _curve_steadier(params: Params = None, metric: str = "mse") -> list[Check]:
    ours = _sweep("rbf-curve", "kv_rbf", params, metric)
    return [Steadier(ours, _sweep("rbf-curve", rival, None, metric)) for rival in ("rbf", "vs_rbf")]


def _grown(metric: str, params: Params = None) -> Series:
    return Series("surface", "rbf-surface", "kv_rbf", metric, {**(params or {}), "n_centers": "auto"})


def _falls(params: Params = None) -> list[Check]:
    sweeps = [
        sweep
        for dataset in ("boston", "ccpp", "air-quality")
        for sweep in (_sweep(dataset, "rbf"), _sweep(dataset, "kv_rbf", params))
    ]
    return [Below(sweep[-1], sweep[0]) for sweep in sweeps]


def _smooth(params: Params = None) -> list[Check]:
    return [NotAbove(more, fewer) for fewer, more in pairwise(_sweep("ccpp", "kv_rbf", params))]


def _erratic(params: Params = None) -> list[Check]:
    return [
        Steadier(*(_sweep(dataset, "kv_rbf", params, "log10_mse") for dataset in ("ccpp", "air-quality")))
    ]


def _own_values(results: Results, series: Series) -> list[float]:
    cells = results.where(experiment=series.experiment, dataset=series.dataset, method=series.method)
    own = (cell for cell in cells if cell.trials and results.is_papers_own(cell, series.params))
    return next((list(cell.values(series.metric).values()) for cell in own), [])


def _ablation(dataset: str, results: Results) -> str:
    methods = ("rbf", "centers_only", "widths_only", "kv_rbf")
    errors = [_own_values(results, _sweep(dataset, method)[COUNTS.index(50)]) for method in methods]
    if not all(errors):
        return ""
    return (
        "Median test MSE at 50 centres: {:.3g} for RBF, {:.3g} with MKM++ centres only, "
        "{:.3g} with the variance widths only, and {:.3g} with both."
    ).format(*map(median, errors))


def _runs_below_1e13(results: Results) -> str:
    names = {
        "mkmeans": "MKM++",
        "kmeans_pp": "k-means++",
        "kmeans_random": "random starts",
        "kmeans_greedy": "greedy k-means++",
    }
    runs = {
        label: _own_values(results, Series("sse", "s1", method, "sse")) for method, label in names.items()
    }
    counts = [f"{label} {sum(v < 1e13 for v in sse)} of {len(sse)}" for label, sse in runs.items() if sse]
    return f"Runs below 1e13: {', '.join(counts)}." if counts else ""


def _runs_within_bound(results: Results) -> str:
    errors = _own_values(results, _grown("max_error"))
    within = sum(error <= 0.03 for error in errors)
    return f"The largest error is within 0.03 on {within} of {len(errors)} seeds." if errors else ""


_seeding = partial(_claim, readings=_SEEDING_READINGS, caveat=_LOST_SEEDING)
_network = partial(_claim, readings=_NETWORK_READINGS, caveat=_LOST_WIDTHS)
_curve = partial(_network, readings=_CURVE_READINGS)

CLAIMS = (
    _seeding(
        "sse-order",
        "On 15 Gaussian clusters, SSE is mostly of order 1e13 for k-means++ and 1e12 for MKM++.",
        _sse_orders,
        explain=_runs_below_1e13,
    ),
    _seeding("sse-stable", "MKM++ is more accurate and more stable than k-means++.", _sse_steadier),
    *(
        _seeding(
            f"indices-{dataset}",
            f"On {dataset}, MKM++ has {how} higher Jaccard, Fowlkes-Mallows and Rand indices than k-means++.",
            partial(_indices_higher, dataset),
        )
        for dataset, how in (("iris", "clearly"), ("new-thyroid", "clearly"), ("seeds", "slightly"))
    ),
    _seeding("indices-pima", "On pima, the three indices are unchanged.", partial(_indices_equal, "pima")),
    _curve(
        "curve-rbf",
        "On the 1-D function, KV-RBF has a lower MSE than the classic RBF network.",
        partial(_lower, "rbf-curve", "rbf"),
        explain=partial(_ablation, "rbf-curve"),
    ),
    _curve(
        "curve-vs-rbf",
        "On the 1-D function, KV-RBF has a lower MSE than VS-RBF.",
        partial(_lower, "rbf-curve", "vs_rbf"),
        caveat=f"{_LOST_WIDTHS} VS-RBF is a reconstruction, and may be stronger or weaker than the paper's.",
    ),
    _curve("curve-stable", "On the 1-D function, KV-RBF is more stable than both rivals.", _curve_steadier),
    _network(
        "surface-error",
        "KV-RBF fits the 2-D function to within 0.03.",
        lambda params=None: [Within(_grown("max_error", params), high=0.03)],
        explain=_runs_within_bound,
        caveat=f"{_LOST_WIDTHS} So are the domain and the sample, read as 400 points in [0, 20]².",
    ),
    _network(
        "surface-growth",
        "The hidden layer grows as training goes on.",
        lambda params=None: [Below(_grown("first_centers", params), _grown("centers", params))],
        caveat="The paper gives no rule for growth. kcx's starts at 4 units and adds more only if they help.",
    ),
    _network(
        "boston-lower",
        "On Boston housing, KV-RBF has a lower test MSE than RBF at all but a few centre counts.",
        partial(_lower, "boston", "rbf"),
        share=0.7,
        explain=partial(_ablation, "boston"),
    ),
    _network(
        "ccpp-lower",
        "On CCPP, KV-RBF has a lower test MSE than RBF.",
        partial(_lower, "ccpp", "rbf"),
        explain=partial(_ablation, "ccpp"),
    ),
    _network(
        "ccpp-gap",
        "On CCPP, the test MSE of KV-RBF is lower by about 1.",
        partial(_lower, "ccpp", "rbf", "1"),
        share=0.5,
        caveat=f"{_LOST_WIDTHS} So is the classic width, which decides the rival's error.",
    ),
    _network(
        "pollutant-lower",
        "On the pollutant set, KV-RBF has a lower test MSE than RBF.",
        partial(_lower, "air-quality", "rbf"),
        caveat=f"{_LOST_WIDTHS} {_STAND_IN}",
        explain=partial(_ablation, "air-quality"),
    ),
    _network("more-centres", "On each real set, test MSE is lower with 80 centres than with 20.", _falls),
    _network("ccpp-smooth", "On CCPP, the test MSE of KV-RBF falls smoothly, with no step up.", _smooth),
    _network(
        "pollutant-erratic",
        "Test MSE jitters more on the pollutant set than on CCPP.",
        _erratic,
        caveat=f"Jitter is read as the spread of log MSE from run to run, on CCPP first. {_STAND_IN}",
    ),
)
