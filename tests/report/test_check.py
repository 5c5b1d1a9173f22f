import math
from dataclasses import replace

import numpy as np
import pytest

from kcx.report.gate import hold_against
from kcx.report.tidy import cell_name, trials_csv
from tests.report.toy_paper import cell, results, store


def trial(rng, rare):
    """Metrics of every awkward kind. `rare` is how often a cell lands in its second optimum."""
    stuck = rng.random() < rare
    metrics = {
        "accuracy": rng.normal(0.9, 0.02),
        "iterations": int(rng.poisson(6)),
        "objective": (80.0 if stuck else 60.0) + rng.normal(0, 1e-9),
        "mse": rng.lognormal(0, 3),
        "width": math.inf if rng.random() < 0.1 else rng.exponential(),
        "rows": 150,
    }
    return metrics | ({} if stuck else {"steps": int(rng.poisson(20))})


def grid(rng, n_seeds, start=0, n_cells=60):
    rates = np.geomspace(0.005, 0.9, n_cells)
    return [
        cell("new", [trial(rng, p) for _ in range(n_seeds)], start=start, k=k) for k, p in enumerate(rates)
    ]


def changed(found, change):
    return replace(found, trials=tuple(replace(t, metrics=change(dict(t.metrics))) for t in found.trials))


def outcome(new, old):
    return hold_against(results(*new), {cell_name(each): each.trials for each in old})


@pytest.mark.parametrize(("n_seeds", "start"), [(3, 100), (20, 100), (5, 0)])
def test_unchanged_code_passes(n_seeds, start):
    """Hundreds of metrics, on new seeds or on a machine where the same seeds go their own way."""
    rng = np.random.default_rng(n_seeds)
    assert sum(outcome(grid(rng, n_seeds, start), grid(rng, 20)).passed for _ in range(5)) == 5


PLANTED = {
    "accuracy": lambda m: m | {"accuracy": m["accuracy"] - 0.15},
    "objective": lambda m: m | {"objective": m["objective"] * 1.01},
    "mse": lambda m: m | {"mse": math.inf},
    "rows": lambda m: m | {"rows": 149},
    "share of seeds that give steps": lambda m: {name: v for name, v in m.items() if name != "steps"},
}


@pytest.mark.parametrize(("n_seeds", "start"), [(1, 0), (3, 100), (20, 100)])
@pytest.mark.parametrize("metric", PLANTED)
def test_a_regression_in_one_cell_fails(metric, n_seeds, start):
    rng = np.random.default_rng(7)
    old = grid(rng, 20)
    new = grid(rng, n_seeds, start) if start else [replace(each, trials=each.trials[:1]) for each in old]
    new[0] = changed(new[0], PLANTED[metric])
    assert [(each.cell.params["k"], each.name) for each in outcome(new, old).moved] == [(0, metric)]


def test_the_same_seeds_show_a_smaller_move_but_not_rounding():
    old = grid(np.random.default_rng(8), 10)
    assert outcome(
        [changed(each, lambda m: {k: v * (1 + 1e-6) for k, v in m.items()}) for each in old], old
    ).passed
    new = [changed(old[0], lambda m: m | {"accuracy": m["accuracy"] - 0.015}), *old[1:]]
    assert [each.name for each in outcome(new, old).moved] == ["accuracy"]


@pytest.mark.parametrize(("n_cells", "n_odd", "passes"), [(100, 2, True), (100, 3, False), (10, 1, False)])
def test_one_new_seed_may_stand_out_only_as_often_as_luck_allows(n_cells, n_odd, passes):
    old = [cell("new", [1] * 20, k=k) for k in range(n_cells)]
    found = outcome([cell("new", [1 + (k < n_odd)], start=99, k=k) for k in range(n_cells)], old)
    assert (found.passed, len(found.moved + found.unconfirmed)) == (passes, n_odd)


def test_many_seeds_show_a_small_shift():
    old, new = np.random.default_rng(9).normal(10, 1, (2, 2000))
    assert outcome([cell("new", new, start=2000)], [cell("new", old)]).passed
    assert outcome([cell("new", new + 0.3, start=2000)], [cell("new", old)]).moved


def test_a_reference_of_one_seed():
    old = [cell("new", [1.0])]
    assert outcome([cell("new", [1.0, 7.0])], old).passed
    assert outcome([cell("new", [1.1])], old).moved
    assert "the reference needs" in outcome([cell("new", [1.1], start=5)], old).faults[0][1]


@pytest.fixture
def check(kcx, tmp_path):
    (tmp_path / "reference").mkdir()
    reference = results(cell("new", [1, 2, 3], "=A1"), cell("old", [2, 2, 2]), cell("old", [2], "other"))
    (tmp_path / "reference/trials.csv").write_text(trials_csv([reference]))

    def run(*cells, code, absence=None):
        found = results(*cells)
        datasets = {
            name: replace(each, absence=(absence or {}).get(name, ""))
            for name, each in found.datasets.items()
        }
        store(tmp_path / "run", replace(found, datasets=datasets))
        return kcx("check", "run", "--against", "reference", code=code).out

    return run


def test_command_passes_with_fewer_seeds_other_timings_and_cells_left_out(check):
    slow = cell("new", [1], "=A1")
    slow = replace(slow, trials=(replace(slow.trials[0], seconds=99.0),))
    assert check(slow, replace(cell("mine", []), requested=False), code=0).startswith("## kcx check passed")


@pytest.mark.parametrize(
    ("found", "message"),
    [
        (cell("old", [3, 3, 3]), "| error  |     2 ± 0 |   3 |    3 ± 0 |"),
        (cell("old", [2, None]), "1 of 2 trials failed: ValueError: no"),
        (cell("old", []), "no trials"),
        (cell("<b>x</b>", [2]), r"\<b\>x\</b\> | no reference"),
        (cell("old", [2], k=5), 'the nearest has {"k":1}'),
    ],
)
def test_command_fails(check, found, message):
    assert message in check(found, code=1)


def test_offline_skips_are_listed_but_do_not_pass_alone(check):
    absent = cell("old", [], "other")
    assert "not checked: other" in check(cell("old", [2]), absent, code=0, absence={"other": "offline"})
    assert "could not be had" in check(cell("old", [2]), absent, code=1, absence={"other": "unavailable"})
    assert "Nothing could be compared" in check(absent, code=1, absence={"other": "offline"})


def test_a_missing_reference_is_bad_usage(kcx, tmp_path):
    store(tmp_path / "run", results(cell("old", [2])))
    assert "trials.csv does not exist" in kcx("check", "run", "--against", ".", code=2).out
