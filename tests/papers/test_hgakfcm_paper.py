import json
from dataclasses import replace

import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_iris
from sklearn.preprocessing import minmax_scale

from kcx import HGAKFCM, KernelFuzzyCMeans
from kcx.data.description import Description
from kcx.papers.hgakfcm import PAPER, explanations
from kcx.papers.hgakfcm.presentation import PRESENTATION
from kcx.papers.hgakfcm.restarts import EqualCostRestarts
from kcx.papers.hgakfcm.tables import seeds_at_best
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.report.findings import series_of
from kcx.runner.store import ResultsFolder
from kcx.tasks.clustering import CLUSTERING

IRIS = minmax_scale(load_iris().data)
PRESET = PAPER.method("hgakfcm").params


def cell(method, *metrics, experiment="main", **variant):
    preset, options = PAPER.method(method), {name: each.default for name, each in CLUSTERING.options.items()}
    trials = tuple(StoredTrial(seed, "ok", 0, each, {}) for seed, each in enumerate(metrics))
    identity = experiment, "page-blocks", method, preset.label, preset.estimator
    return Cell(*identity, preset.params | variant, variant, options, "clean", True, trials)


def results_of(*cells):
    return Results(PAPER, cells, {"page-blocks": Description("page-blocks", "real")})


def stored(folder):
    return ResultsFolder(folder).snapshot().results


def test_the_search_reaches_the_best_known_objective_on_iris():
    best = KernelFuzzyCMeans(3, m=2, gamma="variance", n_init=100, tol=1e-8, random_state=0).fit(IRIS)
    found = [HGAKFCM(3, **PRESET, random_state=seed).fit(IRIS).objective_ for seed in range(20)]
    assert sum(value == pytest.approx(best.objective_, rel=1e-6) for value in found) >= 19


def test_the_control_spends_what_the_search_does_and_no_more():
    search, control = (each(3, **PRESET, random_state=0).fit(IRIS) for each in (HGAKFCM, EqualCostRestarts))
    assert 0.95 * search.n_evaluations_ < control.n_evaluations_ <= search.n_evaluations_


def test_only_equal_objectives_compete_for_best():
    kernel = cell("kfcm", {"objective": 5.0}, {"objective": 4.0})
    results = results_of(
        kernel,
        cell("hgakfcm", {"objective": 4.0}),
        cell("fcm", {"objective": 1.0}),
        cell("kfcm", {"objective": 2.0}, relative_width=2),
    )
    assert [seeds_at_best(results, each) for each in results] == [1, 1, 1, 1]
    assert seeds_at_best(results_of(kernel, cell("hgakfcm", {"objective": 3.0})), kernel) == 0


def test_the_page_blocks_explanation_quotes_the_runs_near_one_cluster():
    usual = {"accuracy": 0.3, "one_cluster_accuracy": 0.9, "purity": 0.91}
    lumped = {"accuracy": 0.88, "largest_share": 0.97, "ari": 0.02, "iterations": 6}
    narrow = cell("kfcm", usual, lumped, experiment="widths", gamma=100)
    text = explanations.one_cluster(results_of(cell("hgakfcm", usual), narrow))
    assert "Of 3 KFCM and HGAKFCM runs over all readings, 1 score 0.85 or more" in text
    assert "0.8800 in 6.0 iterations, with 97% of the rows" in text
    assert explanations.one_cluster(results_of(narrow)) == ""


def test_fcm_gives_the_published_accuracies(cli, mirror, tmp_path):
    cli("run", "hgakfcm", "--method", "fcm", "--jobs", "1", "--out", "out", "--no-report")
    cells = stored(tmp_path / "out").where(method="fcm")
    found = {each.dataset: set(each.values("accuracy").values()) for each in cells}
    assert found == {"iris": {134 / 150}, "page-blocks": {1955 / 5473}}


def test_the_shipped_config_runs_what_every_claim_and_reading_needs(cli, tmp_path):
    cli("run", "hgakfcm", "--dataset", "iris", "--seed", "0", "--jobs", "1", "--out", "out")
    results = stored(tmp_path / "out")
    for claim in PRESENTATION.claims:
        checks = [check for checks in (claim.checks, *claim.readings.values()) for check in checks]
        for series in (each for check in checks for each in series_of(check)):
            cells = results.where(experiment=series.experiment, dataset="iris", method=series.method)
            (own,) = (each for each in cells if results.is_papers_own(each, series.params))
            assert own.values(series.metric)
    claims = {claim["id"]: claim for claim in json.loads((tmp_path / "out" / "claims.json").read_text())}
    assert "restarts at equal cost, on 1 of 1" in claims["fewest-iterations-iris"]["evidence"]
    assert "0.9200 at 0.5, 0.9000 at 1" in claims["hgakfcm-accuracy-iris"]["evidence"]
    assert (tmp_path / "out" / "figures" / "convergence-iris.svg").exists()

    failed = (StoredTrial(0, "failed", 0, {}, {}),)
    broken = replace(results, cells=tuple(replace(each, trials=failed) for each in results))
    assert not list(PRESENTATION.plots(broken))
    for part in broken, results.where(method="fcs"), results.where(experiment="widths"):
        assert all(len(row) == len(table.header) for table in PRESENTATION.tables(part) for row in table.rows)
        for plot in PRESENTATION.plots(part):
            plot.draw(Figure(layout="constrained"))


def test_a_file_with_no_classes_gets_internal_scores(cli, tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n" + "".join(f"{a},{b}\n" for a, b in IRIS[:, 2:]))
    (tmp_path / "own.yaml").write_text(
        "paper: hgakfcm\ndataset: {path: rows.csv}\nseeds: [0]\nmethods: [fcm]\n"
    )
    printed = cli("run", "own.yaml", "--jobs", "1", "--no-report").stdout
    assert "Silhouette" in printed
    assert "published" not in printed
