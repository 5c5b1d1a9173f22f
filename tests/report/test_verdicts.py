import json
import math
from dataclasses import replace

import numpy as np
import pytest

from kcx.papers.claims import AboutEqual, Below, Claim, Matches, NotAbove, Steadier, Widens, Within
from kcx.report.comparison import comparison_tables
from kcx.report.verdicts import Judge
from tests.report.toy_paper import cell, results, series

NEW, OLD = series("new"), series("old")
LOWER = Below(NEW, OLD)
NOISE = np.random.default_rng(0).normal(size=(4, 20))
SPLIT = {"n_train": 70, "n_test": 30}


def judge(checks, *cells, **claim):
    checks = checks if isinstance(checks, tuple) else (checks,)
    judgement = Judge(results(*cells)).judge(Claim("id", "text", checks, **claim))
    return json.loads(json.dumps(judgement.as_json(), allow_nan=False))


def verdict(check, new, old=(), **fields):
    return judge(check, cell("new", new, **fields), cell("old", old, **fields))["verdict"]


DRAWS = {
    "normal": lambda rng, n: rng.normal(10, 1, n),
    "counts": lambda rng, n: rng.poisson(3, n),
    "two outcomes": lambda rng, n: 1 + rng.integers(0, 2, n),
    "heavy tail": lambda rng, n: rng.lognormal(0, 3, n),
    "diverging": lambda rng, n: np.where(rng.random(n) < 0.2, np.inf, rng.normal(10, 1, n)),
}


@pytest.mark.parametrize("n", [3, 20])
@pytest.mark.parametrize("kind", DRAWS)
def test_equal_methods_are_rarely_called_different(kind, n):
    rng, runs, alarms = np.random.default_rng(1), 600, 0
    for _ in range(runs):
        a, b = DRAWS[kind](rng, n), DRAWS[kind](rng, n)
        alarms += "reproduced" in (verdict(LOWER, a, b), verdict(LOWER, b, a))
    assert alarms / runs <= 0.07  # 5%, and two standard errors of the simulation


def test_many_equal_methods_are_rarely_called_different_from_the_best():
    rng, runs, alarms = np.random.default_rng(2), 400, 0
    for _ in range(runs):
        (table,) = comparison_tables(results(*(cell(m, rng.normal(10, 1, 10), "mine") for m in "abcdef")))
        alarms += any(row[-1] == "worse" for row in table.rows)
    assert alarms / runs <= 0.05


def test_resampled_splits_need_the_correction():
    """Two methods are equal in the population, and seeds split one sample from it."""
    rng, runs, plain, corrected = np.random.default_rng(3), 300, 0, 0
    for _ in range(runs):
        losses = rng.normal(5, 1, (2, 100))
        a, b = np.transpose([losses[:, rng.permutation(100)[:30]].mean(axis=1) for _ in range(20)])
        a, b = sorted([a, b], key=np.mean)
        plain += verdict(LOWER, a, b) == "reproduced"
        corrected += verdict(LOWER, a, b, extra=SPLIT) == "reproduced"
    assert plain / runs > 0.3
    assert corrected / runs <= 0.075


@pytest.mark.parametrize("kind", ["normal", "heavy tail"])
def test_a_clear_difference_is_found(kind):
    rng = np.random.default_rng(4)
    worsen = (lambda v: v + 2) if kind == "normal" else (lambda v: v * 400)
    pairs = [(DRAWS[kind](rng, 20), worsen(DRAWS[kind](rng, 20))) for _ in range(100)]
    assert sum(verdict(LOWER, a, b) == "reproduced" for a, b in pairs) >= 98
    assert sum(verdict(LOWER, b, a) == "not reproduced" for a, b in pairs) >= 98


@pytest.mark.parametrize(
    ("check", "new", "old", "expected"),
    [
        (LOWER, [1] * 3, [2] * 3, "reproduced"),
        (LOWER, [1] * 20, [1 + 1e-12] * 20, "not reproduced"),
        (LOWER, [0] * 5, [0] * 5, "not reproduced"),
        (LOWER, [1], [2], "inconclusive"),
        (LOWER, [1] * 5, [None] * 5, "inconclusive"),
        (LOWER, [1] * 5, [{}] * 5, "inconclusive"),
        (LOWER, [1] * 5, [], "not run"),
        (LOWER, [1] * 8, [math.inf] * 8, "reproduced"),
        (LOWER, [math.inf] * 8, [math.inf] * 8, "not reproduced"),
        (LOWER, 10 + NOISE[0], 10.3 + NOISE[0] + NOISE[1] / 10, "reproduced"),
        (LOWER, 10 + NOISE[0], 10 + NOISE[1], "inconclusive"),
        (Below(NEW, OLD, by="1"), [5] * 5, [6.2] * 5, "reproduced"),
        (Below(NEW, OLD, by="0.15"), 5 + NOISE[0] / 100, [5.01] * 20, "not reproduced"),
        (Below(NEW, OLD, by="1"), [5] * 5, [math.inf] * 5, "inconclusive"),
        (Matches(NEW, "0.3573"), [0.3572] * 3, [], "reproduced"),
        (Matches(NEW, "0.8"), [0.84] * 3, [], "reproduced"),
        (Matches(NEW, "0.80"), [0.84] * 3, [], "not reproduced"),
        (Matches(NEW, "10.0"), [9, 12, 14], [], "inconclusive"),
        (Matches(NEW, "10.0"), [-900, 15, 900], [], "inconclusive"),
        (Matches(NEW, "10.0"), [10, 10, math.inf], [], "not reproduced"),
        (Within(NEW, high=0.03), 0.01 + NOISE[0] / 1000, [], "reproduced"),
        (Within(NEW, low=1), [1] * 4, [], "reproduced"),
        (Within(NEW, 1, 2), 3 + NOISE[0], [], "not reproduced"),
        (AboutEqual(NEW, OLD), 100 + NOISE[0], 101 + NOISE[1], "reproduced"),
        (AboutEqual(NEW, OLD), 100 + NOISE[0], 110 + NOISE[1], "not reproduced"),
        (AboutEqual(NEW, OLD), 5 + NOISE[0], 5 + NOISE[1], "inconclusive"),
        (AboutEqual(NEW, OLD), [0] * 3, [0] * 3, "reproduced"),
        (NotAbove(NEW, OLD), 100 + NOISE[0], 110 + NOISE[1], "reproduced"),
        (NotAbove(NEW, OLD), [math.inf] * 8, [1] * 8, "not reproduced"),
        (Steadier((NEW,), (OLD,)), [9] * 20, 5 + NOISE[0], "reproduced"),
        (Steadier((NEW,), (OLD,)), 5 + NOISE[0], 5 + NOISE[1] / 10, "not reproduced"),
        (Steadier((NEW,), (OLD,)), 5 + NOISE[0] * 1e-14, 7 + NOISE[1] * 1e-12, "not reproduced"),
    ],
)
def test_verdict(check, new, old, expected):
    assert verdict(check, new, old) == expected


@pytest.mark.parametrize(("factor", "expected"), [(4, "reproduced"), (1.2, "not reproduced")])
def test_an_advantage_widens_on_seeds_that_the_pairs_do_not_share(factor, expected):
    check = Widens(LOWER, Below(series("new", "other"), series("old", "other")))
    small = cell("new", 20 + NOISE[0]), cell("old", 40 + NOISE[1])
    large = (
        cell("new", 20 + NOISE[2], "other", start=50),
        cell("old", factor * 20 + NOISE[3], "other", start=50),
    )
    assert judge(check, *small, *large)["verdict"] == expected


def test_holm_withholds_a_marginal_result_among_many_checks():
    cells = cell("new", [0, 0, 0, 0, 0]), cell("old", [1, 3, 2, 4, 0.5])
    assert judge(LOWER, *cells)["verdict"] == "reproduced"
    assert judge((LOWER,) * 5, *cells)["verdict"] == "inconclusive"


def test_checks_combine():
    cells = cell("new", [1] * 3), cell("old", [2] * 3)
    fails, absent = Below(OLD, NEW), Within(series("new", "other"), high=1)
    assert judge((LOWER, fails), *cells)["verdict"] == "not reproduced"
    assert judge((LOWER, absent), *cells)["verdict"] == "inconclusive"
    assert judge((fails, absent), *cells)["verdict"] == "not reproduced"
    assert judge((LOWER,) * 4 + (fails,), *cells, share=0.8)["verdict"] == "reproduced"


def test_rebuilt_data_judges_a_comparison_but_not_a_figure():
    new, old = series("new", "drawn"), series("old", "drawn")
    cells = cell("new", [1] * 3, "drawn"), cell("old", [2] * 3, "drawn")
    entry = judge(Below(new, old), *cells)
    assert (entry["verdict"], entry["data"]) == ("reproduced", "rebuilt")
    for check in (Matches(new, "1.0"), Within(new, 5, 6), Below(new, old, by="1")):
        assert judge(check, *cells)["verdict"] == "inconclusive"


def test_only_the_papers_own_cells_are_judged():
    old = cell("old", [2] * 3)
    assert judge(LOWER, cell("new", [1] * 3, k=2), old)["verdict"] == "not run"
    assert judge(LOWER, replace(cell("new", [1] * 3), options={"x": 1}), old)["verdict"] == "not run"
    assert judge(Within(series("new", "mine"), high=5), cell("new", [1] * 3, "mine"))["verdict"] == "not run"


def test_the_papers_protocol_decides_and_the_other_is_reported():
    check = Below(series("new", experiment="leaky"), series("old", experiment="leaky"))

    def cells(protocol, error):
        return [cell(m, [e] * 3, "real", "leaky", protocol) for m, e in (("new", error), ("old", 2))]

    entry = judge(check, *cells("clean", 3), *cells("paper", 1))
    assert (entry["verdict"], entry["protocol"], entry["changes_with_protocol"]) == (
        "reproduced",
        "paper",
        True,
    )
    assert entry["protocols"] == {"paper": "reproduced", "clean": "not reproduced"}
    entry = judge(check, *cells("clean", 3))
    assert (entry["protocol"], entry["changes_with_protocol"]) == ("clean", False)


def test_a_partly_run_reading_does_not_change_a_verdict():
    readings = {"two": (LOWER, Below(series("new", k=2), OLD))}
    entry = judge(LOWER, cell("new", [1] * 3), cell("old", [2] * 3), readings=readings)
    assert (entry["readings"], entry["changes_with_reading"]) == ({"two": "not run"}, False)


def test_readings_are_judged_apart():
    readings = {name: (Below(series("new", k=k), OLD),) for name, k in (("two", 2), ("three", 3))}
    entry = judge(
        LOWER, cell("new", [1] * 3), cell("new", [5] * 3, k=2), cell("old", [2] * 3), readings=readings
    )
    assert entry["readings"] == {"two": "not reproduced", "three": "not run"}
    assert entry["changes_with_reading"]


def test_methods_are_compared_on_a_users_data_only():
    values = {"new": 5 + NOISE[0], "old": 9 + NOISE[1], "twin": 5 + NOISE[0], "few": [6]}
    (table,) = comparison_tables(results(*(cell(name, errors, "mine") for name, errors in values.items())))
    findings = {row[0]: row[-1] for row in table.rows}
    assert findings == {"NEW": "best mean", "twin": "tied", "few": "too few seeds", "OLD": "worse"}
    assert not list(comparison_tables(results(cell("new", values["new"]), cell("old", values["old"]))))
