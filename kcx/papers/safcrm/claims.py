"""The paper's claims, each under the three readings of its lost eq. 6."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean

from kcx.papers.claims import Below, Check, Claim, Matches, NotAbove, Series, Widens
from kcx.papers.results import Results
from kcx.papers.safcrm import CROSSED, EXPERIMENT, FOUR, OUTLIER, PARALLEL
from kcx.papers.safcrm.published import MISSED, TABLE_2

_OTHER_READINGS = {"α kept within [0.5, 1]": "bounded", "α from the coefficients": "coefficients"}
_TWO = (PARALLEL, CROSSED)
_FUZZIFIERS = (2, 4)
_ITERATIONS, _MSE = "iterations_if_recovered", "mse_if_recovered"
# The (m, α) that SAFCRM is said to beat. With four lines, those of Table 2 that have figures.
_ALL_CUTS = [(m, alpha) for m in _FUZZIFIERS for alpha in (0.5, 0.6, 0.7, 0.8, 0.9, 1)]
_TABLE_2_CUTS = [key for key, figures in TABLE_2.items() if key[1] != "adaptive" and MISSED not in figures]
_CAVEAT = "Eq. 6 is lost and the data is not given."
_PAIRED = f"{_CAVEAT} Two methods are compared on the seeds where both recovered the lines."

# SAFCRM's series under one reading, from (dataset, metric, m).
Adaptive = Callable[[str, str, float], Series]


def _adaptive(reading: dict[str, str], dataset: str, metric: str, m: float) -> Series:
    return Series(EXPERIMENT, dataset, "safcrm", metric, {"m": m, **reading})


def _fixed(dataset: str, metric: str, m: float, alpha: float | str) -> Series:
    if alpha == 1:
        return Series(EXPERIMENT, dataset, "fcrm", metric, {"m": m})
    return Series(EXPERIMENT, dataset, "fcrm_alpha", metric, {"m": m, "alpha": alpha})


def _claim(
    id: str,
    text: str,
    checks: Callable[[Adaptive], Iterable[Check]],
    caveat: str = _PAIRED,
    explain: Callable[[Results], str] | None = None,
) -> Claim:
    readings = {
        name: tuple(checks(partial(_adaptive, {"similarity": similarity})))
        for name, similarity in _OTHER_READINGS.items()
    }
    return Claim(id, text, tuple(checks(partial(_adaptive, {}))), 1.0, readings, caveat, explain)


def _beats(
    datasets: Sequence[str], metric: str, cuts: Sequence[tuple[float, float | str]]
) -> Callable[[Adaptive], list[Check]]:
    return lambda safcrm: [
        Below(safcrm(dataset, metric, m), _fixed(dataset, metric, m, alpha))
        for dataset in datasets
        for m, alpha in cuts
    ]


def _half_is_faster(safcrm: Adaptive) -> Iterable[Check]:
    for dataset in _TWO:
        for m in _FUZZIFIERS:
            yield Below(_fixed(dataset, _ITERATIONS, m, 0.5), safcrm(dataset, _ITERATIONS, m))


def _avoids_misclassification(dataset: str, safcrm: Adaptive) -> Iterable[Check]:
    """The weakest sense: it finds the lines more often than not, and than the cut that the paper saw fail."""
    for m in _FUZZIFIERS:
        yield Below(safcrm(dataset, "missed", m), safcrm(dataset, "recovered", m))
    yield Below(safcrm(dataset, "missed", 4), _fixed(dataset, "missed", 4, 0.5))


def _advantage_grows(safcrm: Adaptive) -> Iterable[Check]:
    def advantage(dataset: str, m: float) -> Below:
        return Below(safcrm(dataset, _ITERATIONS, m), _fixed(dataset, _ITERATIONS, m, 1))

    return [Widens(advantage(dataset, m), advantage(FOUR, m)) for dataset in _TWO for m in _FUZZIFIERS]


def _converges(safcrm: Adaptive) -> Iterable[Check]:
    for dataset in (*_TWO, FOUR, OUTLIER):
        for m in _FUZZIFIERS:
            yield NotAbove(safcrm(dataset, "unconverged", m), _fixed(dataset, "unconverged", m, 1))


def _runs_unconverged(results: Results) -> str:
    counts = []
    for method, label in (("safcrm", "SAFCRM, under any reading,"), ("fcrm", "FCRM")):
        runs = [run for cell in results.where(method=method) for run in cell.values("unconverged").values()]
        counts.append(f"{label} {sum(runs):g} of {len(runs)}")
    return f"Runs that reach max_iter: {'; '.join(counts)}."


def _published(safcrm: Adaptive) -> Iterable[Check]:
    for m in _FUZZIFIERS:
        iterations, _, mse = TABLE_2[m, "adaptive"]
        yield Matches(safcrm(FOUR, _ITERATIONS, m), iterations)
        yield Matches(safcrm(FOUR, _MSE, m), mse)


def _shares_recovered(dataset: str, results: Results) -> str:
    wanted = [(method, {"m": m}) for method in ("safcrm", "fcrm") for m in _FUZZIFIERS] + [("fcrm_tuned", {})]
    shares = {
        cell.title: fmean(cell.values("recovered").values())
        for method, params in wanted
        for cell in results.where(dataset=dataset, method=method)
        if results.is_papers_own(cell, params) and cell.values("recovered")
    }
    listed = "; ".join(f"{title} {share:.0%}" for title, share in shares.items())
    return f"Runs that recover the lines: {listed}." if shares else ""


def _four_line_claims(name: str, dataset: str, setting: str) -> list[Claim]:
    return [
        _claim(
            f"{name}-iterations",
            f"{setting}, SAFCRM takes the fewest iterations.",
            _beats([dataset], _ITERATIONS, _TABLE_2_CUTS),
        ),
        _claim(
            f"{name}-mse", f"{setting}, SAFCRM has the lowest MSE.", _beats([dataset], _MSE, _TABLE_2_CUTS)
        ),
        _claim(
            f"{name}-misclassification",
            f"{setting}, SAFCRM avoids the misclassification that a fixed α can suffer.",
            partial(_avoids_misclassification, dataset),
            f"{_CAVEAT} The paper shows one run; here SAFCRM must recover the lines in most.",
            partial(_shares_recovered, dataset),
        ),
    ]


CLAIMS = (
    _claim(
        "two-lines-iterations",
        "With two lines, SAFCRM takes fewer iterations than any α above 0.5.",
        _beats(_TWO, _ITERATIONS, [(m, alpha) for m, alpha in _ALL_CUTS if alpha > 0.5]),
    ),
    _claim("two-lines-half", "With two lines, α = 0.5 takes fewer iterations than SAFCRM.", _half_is_faster),
    _claim("two-lines-mse", "With two lines, SAFCRM has the lowest MSE.", _beats(_TWO, _MSE, _ALL_CUTS)),
    *_four_line_claims("four-lines", FOUR, "With four lines"),
    _claim(
        "four-lines-time",
        "With four lines and m = 4, SAFCRM takes the least time.",
        _beats([FOUR], "seconds", [(m, alpha) for m, alpha in _TABLE_2_CUTS if m == 4]),
        f"{_CAVEAT} Times are of whole fits over all runs, and vary with the machine's load.",
    ),
    _claim("table-2", "SAFCRM's iterations and MSE are those of Table 2.", _published, _CAVEAT),
    *_four_line_claims("outlier", OUTLIER, "With an outlier"),
    _claim(
        "outlier-robustness",
        "With an outlier, SAFCRM is more robust than FCRM: it recovers the lines more often.",
        _beats([OUTLIER], "missed", [(m, 1) for m in _FUZZIFIERS]),
        _CAVEAT,
    ),
    _claim(
        "more-lines",
        "SAFCRM's advantage over FCRM, in iterations, grows from two lines to four.",
        _advantage_grows,
    ),
    _claim("convergence", "SAFCRM converges as FCRM does.", _converges, _CAVEAT, _runs_unconverged),
)
