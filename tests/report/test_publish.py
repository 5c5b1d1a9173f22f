import json
import re
import subprocess
import sys
from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from kcx.papers.presentation import Plot
from kcx.report import publish as publishing
from kcx.report.publish import publish
from tests.report import toy_paper
from tests.report.toy_paper import HOSTILE, PAPER, cell, results, store

BOTH = cell("new", [1, 2, 3, 4]), cell("old", [3, 4.1, 5, 6])


def published(path, *cells, page=False):
    folder = store(path, results(*cells))
    publish(folder, folder.snapshot(), page=page)
    return folder


def outputs(path):
    found = (file.relative_to(path).as_posix() for file in path.rglob("[!.]*") if file.is_file())
    return {name for name in found if not name.startswith(("trials/", "run.json"))}


def test_a_report_has_its_files_and_opens_offline(tmp_path):
    published(tmp_path, *BOTH, page=True)
    tables = {f"tables/errors-real.{ending}" for ending in ("csv", "md", "tex")}
    figures = {"figures/errors.svg", "figures/errors.pdf"}
    assert outputs(tmp_path) == {"trials.csv", "claims.json", "report.html"} | tables | figures
    assert json.loads((tmp_path / "claims.json").read_text())[0]["verdict"] == "reproduced"
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall('<h2 id="(.*?)"', page) == [
        "verdicts",
        "tables",
        "figures",
        "readings",
        "data",
        "repeat",
    ]
    assert all(address.startswith(("#", "data:")) for address in re.findall('(?:src|href)="(.*?)"', page))


def test_hostile_names_stay_text(tmp_path):
    cells = [cell(name, [1, 20, 3e6, None], dataset=name) for name in HOSTILE]
    published(tmp_path / "out", *cells, page=True)
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(list((tmp_path / "out/tables").glob("errors-*.csv"))) == len(HOSTILE)
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert "<b>x</b>" not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    svg = ElementTree.fromstring(b64decode(re.search('base64,(.*?)"', page)[1]))
    texts = {element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")}
    assert {"$x$", "<b>x</b>", "100", "10⁶"} <= texts


def test_an_unchanged_report_is_not_rebuilt_but_a_lost_file_is(tmp_path):
    folder = published(tmp_path, *BOTH, page=True)
    before = (tmp_path / "report.html").stat().st_ino
    for page in (True, False):
        publish(folder, folder.snapshot(), page=page)
        assert (tmp_path / "report.html").stat().st_ino == before
    (tmp_path / "figures/errors.pdf").unlink()
    publish(folder, folder.snapshot(), page=True)
    assert (tmp_path / "figures/errors.pdf").exists()


def test_outdated_outputs_go_and_a_users_files_stay(tmp_path):
    published(tmp_path, *BOTH, page=True)
    for name in ("tables/mine.tex", "notes.txt"):
        (tmp_path / name).write_text("mine")
    ledger = json.loads((tmp_path / ".report.json").read_text())
    (tmp_path / ".report.json").write_text(json.dumps({"files": [*ledger["files"], "tables/../notes.txt"]}))
    published(tmp_path, cell("new", [1], "other"))
    tables = {f"tables/errors-other.{ending}" for ending in ("csv", "md", "tex")}
    assert outputs(tmp_path) == {"trials.csv", "claims.json", "tables/mine.tex", "notes.txt"} | tables


def test_trials_stored_meanwhile_are_published(tmp_path):
    folder = store(tmp_path, results(cell("new", [1])))
    early = folder.snapshot()
    published(tmp_path, cell("new", [1, 2]))
    publish(folder, early, page=False)
    assert len((tmp_path / "trials.csv").read_text().splitlines()) == 3


def test_publishing_ends_while_another_run_keeps_storing(tmp_path, monkeypatch):
    gather, calls = publishing.gather, []

    def gather_while_storing(found):
        calls.append(store(tmp_path, results(cell("new", range(len(calls) + 2)))))
        return gather(found)

    monkeypatch.setattr(publishing, "gather", gather_while_storing)
    published(tmp_path, cell("new", [1]))
    assert len(calls) == 2


def test_a_part_that_raises_is_reported_and_the_rest_is_written(tmp_path, monkeypatch, caplog):
    def tables(found):
        yield from toy_paper.tables(found)
        raise KeyError("table")

    def plots(found):
        yield Plot("bad", "Bad", lambda figure: 1 / 0)
        yield from toy_paper.plots(found)

    monkeypatch.setattr(
        toy_paper, "PRESENTATION", replace(toy_paper.PRESENTATION, tables=tables, plots=plots)
    )
    published(tmp_path, *BOTH, page=True)
    assert {"tables/errors-real.md", "tables/summary-main.md", "figures/errors.svg"} <= outputs(tmp_path)
    for told in (caplog.text, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert "a table could not be made: KeyError" in told
        assert "figure bad could not be made: ZeroDivisionError" in told


def test_tables_and_verdicts_import_nothing_heavy(tmp_path, pytestconfig):
    script = f"""
import pathlib, sys
import kcx.runner.store
from kcx.cli.report import Format, show
from kcx.report.publish import publish
from tests.report.toy_paper import PAPER, cell, results, store
kcx.runner.store.find_paper = lambda name: PAPER
folder = store(pathlib.Path({str(tmp_path)!r}), results(cell("new", [1, 2, 4]), cell("old", [2, 4, 5])))
publish(folder, folder.snapshot(), page=False)
show([folder.snapshot().results], Format.table)
assert not {{"sklearn", "numba", "matplotlib", "jinja2", "scipy.stats", "pandas"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=pytestconfig.rootpath, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("format", "start", "verdicts_are_results"),
    [
        ("table", "Errors on real", True),
        ("markdown", "### Errors on real", True),
        ("latex", "% Needs", False),
        ("csv", "experiment,dataset", False),
        ("json", '[{"experiment": "main"', False),
    ],
)
def test_formats(kcx, tmp_path, monkeypatch, format, start, verdicts_are_results):
    monkeypatch.setattr(toy_paper, "PRESENTATION", replace(toy_paper.PRESENTATION, plots=lambda found: ()))
    store(tmp_path / "a", results(*BOTH))
    printed = kcx("report", "a", "--format", format)
    assert printed.out.startswith(start)
    assert "Claims of toy: 1 reproduced" in (printed.out if verdicts_are_results else printed.err)
    assert ("Claims of toy" in printed.out) == verdicts_are_results


def test_folders_of_one_paper_merge(kcx, tmp_path):
    store(tmp_path / "a", results(BOTH[0]))
    store(tmp_path / "b", results(BOTH[1]))
    assert "1 reproduced" in kcx("report", "a", "b", "--out", "both").out
    assert len((tmp_path / "both/trials.csv").read_text().splitlines()) == 9


def test_several_papers_get_an_overview(kcx, tmp_path):
    store(tmp_path / "results/a#1", results(*BOTH))
    store(tmp_path / "results/b", results(BOTH[0], paper=replace(PAPER, name="second")))
    for _ in range(2):  # the second time, the overview is among the folders
        assert "Claims by paper" in kcx("report", *(tmp_path / "results").iterdir()).out
    page = (tmp_path / "results/overview/report.html").read_text(encoding="utf-8")
    assert 'href="../a%231/report.html"' in page
    assert "would overwrite" in kcx("report", "results/a#1", "results/b", "--out", "results/b", code=2).out


def test_a_folder_without_its_trials_keeps_its_trials_csv(kcx, tmp_path):
    published(tmp_path / "a", *BOTH)
    (tmp_path / "a/trials").rename(tmp_path / "elsewhere")
    assert "no stored trials" in kcx("report", "a", code=2).out
    assert len((tmp_path / "a/trials.csv").read_text().splitlines()) == 9
