from dataclasses import replace

import numpy as np
import pytest
import yaml
from matplotlib.figure import Figure

from kcx.common.files import shipped
from kcx.papers.kv_rbf import PAPER
from kcx.papers.kv_rbf.presentation import PRESENTATION
from kcx.report.findings import series_of
from kcx.runner.store import ResultsFolder

SMALL = """
paper: kv_rbf
seeds: 0..1
experiments:
  - {name: sse, datasets: [iris], methods: [mkmeans, kmeans_pp]}
  - {name: indices, datasets: [{path: rows.csv}], options: {clusters: 2}, methods: [mkmeans]}
  - {name: curve, methods: [{name: kv_rbf, grid: {n_centers: [20, 50], width_rule: [max, mean]}}, ridge]}
  - {name: surface, methods: [{name: kv_rbf, params: {n_centers: auto, max_centers: 20}}]}
  - name: regression
    datasets: [{path: rows.csv, target: y}]
    methods: [{name: rbf, grid: {n_centers: [3, 5, 99]}}]
"""


def test_the_shipped_config_has_every_cell_that_a_claim_or_another_reading_needs():
    cells = set()
    for experiment in yaml.safe_load((shipped("configs") / "kv_rbf.yaml").read_text())["experiments"]:
        assert PAPER.experiment(experiment["name"]).default_options.items() >= experiment["options"].items()
        for listed in experiment["methods"]:
            method = listed if isinstance(listed, dict) else {"name": listed}
            points = [{**PAPER.method(method["name"]).params, **method.get("params", {})}]
            for name, values in method.get("grid", {}).items():
                points = [point | {name: value} for point in points for value in values]
            for dataset in experiment["datasets"]:
                cells |= {(experiment["name"], dataset, method["name"], repr(point)) for point in points}
    for claim in PRESENTATION.claims:
        for check in (check for checks in (claim.checks, *claim.readings.values()) for check in checks):
            for series in series_of(check):
                params = repr({**PAPER.method(series.method).params, **series.params})
                assert (series.experiment, series.dataset, series.method, params) in cells


def test_tables_and_figures_show_whatever_was_stored(cli, tmp_path):
    rows = np.random.default_rng(0).normal(size=(30, 2))
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",", header="x,y", comments="")
    (tmp_path / "small.yaml").write_text(SMALL)
    cli("run", "small.yaml", "--out", "out", "--jobs", 1, "--no-report", code=1)  # 99 centres are too many
    results = ResultsFolder(tmp_path / "out").snapshot().results

    tables = {table.name: table for table in PRESENTATION.tables(results)}
    assert [row[1] for row in tables["curve"].rows] == [
        "KV-RBF",
        "KV-RBF (width_rule=mean)",
        "Ridge regression",
    ]
    assert "SSE, published" not in tables["sse"].header
    assert "Silhouette" in tables["table-1"].header
    (sweep,) = tables["regression-by-centres"].rows
    errors = results.where(method="rbf", params={"n_centers": 5}).cells[0].values("mse")
    assert (sweep[3].value, sweep[4]) == (pytest.approx(np.mean(list(errors.values()))), None)

    plots = list(PRESENTATION.plots(results))
    assert sorted(plot.name.split("-")[1] for plot in plots) == list("2345678")
    for plot in plots:
        plot.draw(figure := Figure())
        assert all(axes.has_data() for axes in figure.axes)

    nothing = replace(results, cells=tuple(replace(cell, trials=()) for cell in results))
    assert not list(PRESENTATION.plots(nothing))
    assert {table.name for table in PRESENTATION.tables(nothing)} == set(tables)
    assert not any(claim.explain(nothing) for claim in PRESENTATION.claims if claim.explain)
