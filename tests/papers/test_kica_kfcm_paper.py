import json
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from kcx.data.description import Description
from kcx.papers.kica_kfcm import PAPER
from kcx.papers.kica_kfcm.presentation import PRESENTATION
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.report.findings import series_of
from kcx.runner.store import ResultsFolder


def cell(dataset, method, errors):
    preset = PAPER.method(method)
    trials = tuple(StoredTrial(seed, "ok", 0, {"error_rate": error}, {}) for seed, error in enumerate(errors))
    return Cell(
        "main", dataset, method, preset.label, preset.estimator, preset.params, {}, {}, "clean", True, trials
    )


def tables(*cells):
    datasets = {each.dataset: Description(each.dataset, "user", rows=10) for each in cells}
    return {table.name: table for table in PRESENTATION.tables(Results(PAPER, cells, datasets))}


def test_stability_is_the_range_averaged_over_datasets():
    cells = cell("a", "nne", [0.1, 0.4, 0.1]), cell("b", "nne", [0.5, 0.6, 0.7]), cell("a", "svc", [0.1, 0.2])
    complete, partial = tables(*cells)["table2-stability"].rows
    assert (complete[2].value, complete[3].value) == pytest.approx((0.4, 0.25))
    assert partial == ["SVC", 2, None, None]


def test_one_seed_has_no_range_and_a_user_s_data_no_published_figures():
    found = tables(cell("sonar", "nne", [0.1]))
    assert found["table2-stability"].rows[0][3] is None
    assert "Published" not in found["table1-datasets"].header


def test_the_shipped_config_runs_what_every_claim_and_reading_needs(cli, mirror, tmp_path):
    cli("run", "kica_kfcm", "--dataset", "lung-cancer", "--seeds", "0..1", "--jobs", "1", "--out", "out")
    results = ResultsFolder(tmp_path / "out").snapshot().results
    for claim in PRESENTATION.claims:
        checks = [check for checks in (claim.checks, *claim.readings.values()) for check in checks]
        for series in (each for check in checks for each in series_of(check)):
            cells = results.where(experiment=series.experiment, dataset="lung-cancer", method=series.method)
            own = [each for each in cells if each.finished and results.is_papers_own(each, series.params)]
            assert [each.protocol for each in own] == ["clean", "paper"]
    assert len(json.loads((tmp_path / "out" / "claims.json").read_text())) == 4
    assert [plot.name for plot in PRESENTATION.plots(results)] == ["clusters", "pool"]

    failed = (StoredTrial(0, "failed", 0, {}, {}),)
    broken = replace(
        results, cells=tuple(replace(each, trials=failed, params={"n_clusters": "x"}) for each in results)
    )
    assert not list(PRESENTATION.plots(broken))
    for part in broken, results.where(method="nne"), results.where(method="kfcmnne"):
        assert all(len(row) == len(table.header) for table in PRESENTATION.tables(part) for row in table.rows)
        for plot in PRESENTATION.plots(part):
            plot.draw(Figure())
