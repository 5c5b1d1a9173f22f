from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from kcx.data.description import Description
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.papers.safcrm import PAPER
from kcx.papers.safcrm.presentation import PRESENTATION
from kcx.papers.tables import Number
from kcx.report.verdicts import Judge, Verdict
from kcx.runner.store import ResultsFolder


def cell(method, recovered, dataset="four-lines", **params):
    preset = PAPER.method(method)
    trials = tuple(
        StoredTrial(seed, "ok", 0.002, {"recovered": found, "iterations": 10 * (seed + 1), "mse": 0.1}, {})
        for seed, found in enumerate(recovered)
    )
    options = PAPER.experiments[0].default_options
    settings = {**preset.params, **params}
    return Cell(
        "lines",
        dataset,
        method,
        preset.label,
        preset.estimator,
        settings,
        params,
        options,
        "clean",
        True,
        trials,
    )


def tables_of(*cells, origin="rebuilt"):
    results = Results(PAPER, cells, {each.dataset: Description(each.dataset, origin) for each in cells})
    assert not list(PRESENTATION.plots(results))
    return {table.name: table for table in PRESENTATION.tables(results)}


def draw_all(results):
    plots = {plot.name: plot for plot in PRESENTATION.plots(results)}
    for plot in plots.values():
        figure = Figure()
        plot.draw(figure)
        assert all(axes.has_data() for axes in figure.axes)
    return set(plots)


def test_table_2_averages_recovered_runs_beside_the_published_figures():
    table = tables_of(cell("safcrm", [1, 0, 0, 1], m=4), cell("fcrm_alpha", [0, 0], m=4, alpha=0.5))[
        "table-2"
    ]
    rows = {row[1]: row[2:] for row in table.rows}
    assert table.header[2:] == ["α=0.5", "SAFCRM"]
    assert rows["recovered"] == [Number(0, ".0%"), Number(0.5, ".0%")]
    assert rows["iterations"] == ["×", Number(25, ".1f")]
    assert rows["iterations, published"] == ["×", "22"]
    assert rows["ms"] == ["×", Number(2, ".2f")]


def test_only_the_papers_own_cells_enter_its_tables():
    assert set(tables_of(cell("safcrm", [1], tol=0.1), cell("safcrm", [1], similarity="bounded"))) == {
        "other-methods"
    }
    assert set(tables_of(cell("safcrm", [1]), origin="user")) == {"other-methods"}
    assert not tables_of()


def test_cells_without_results_are_shown_as_such():
    failed = replace(cell("fcrm", []), trials=(StoredTrial(0, "failed", 0.0, {}, {}, "boom"),))
    rows = {row[1]: row[2:] for row in tables_of(failed, cell("safcrm", []))["table-2"].rows}
    assert rows["n"] == ["0 (1 failed)", "not run"]
    assert rows["MSE"] == [None, None]


def test_the_shipped_config_feeds_every_table_figure_and_claim(cli, tmp_path):
    cli("run", "safcrm", "--seeds", "0..2", "--out", "out", "--jobs", 1, "--no-report")
    results = ResultsFolder(tmp_path / "out").snapshot().results
    assert {"table-1", "table-2", "table-3"} < {table.name for table in PRESENTATION.tables(results)}
    assert draw_all(results) == {"figure-1", "figure-2", "figure-3", "figure-4", "alpha"}
    for claim in PRESENTATION.claims:
        for checks in (claim.checks, *claim.readings.values()):
            judged = Judge(results).judge(replace(claim, checks=checks, readings={}))
            assert Verdict.NOT_RUN not in {check.verdict for check in judged.checks}, claim.id
    assert all(fmean(each.values("recovered").values()) == 1 for each in results.where(method="fcrm_tuned"))


@pytest.mark.parametrize(("inputs", "settings"), [(1, []), (3, ["--set", "n_components=2"])])
def test_the_shortest_config_finds_the_regimes_in_a_users_file(cli, tmp_path, inputs, settings):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(0, 9, (200, inputs)), columns=list("abc")[:inputs])
    table["price"] = np.where(np.arange(200) < 140, 2 * table["a"], 30 - table["a"]) + random.normal(
        0, 0.1, 200
    )
    table.to_csv(tmp_path / "mine.csv", index=False)
    (tmp_path / "mine.yaml").write_text(
        "paper: safcrm\ndataset: {path: mine.csv, target: price}\nseeds: 0..1\n"
    )
    cli("run", "mine.yaml", *settings, "--out", "out", "--jobs", 1, "--no-report")
    results = ResultsFolder(tmp_path / "out").snapshot().results
    tables = {each.name: each for each in PRESENTATION.tables(results)}
    assert set(tables) == {"held-out-mine", "lines-mine"}
    slopes = next(row[1:] for row in tables["lines-mine"].rows if row[0] == "a")
    assert [entry.value for entry in slopes] == pytest.approx([2, -1], abs=0.05)
    assert draw_all(results) == {"fit-mine", "alpha"}
    assert [each.values("regimes")[0] for each in results] == [2, 2, 2, 2, 1]
