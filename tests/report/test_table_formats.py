import csv
import io
import json
import math
import re
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from kcx.common.errors import InputError
from kcx.data.levels import tidy
from kcx.papers.tables import Number, Spread, Table
from kcx.report.escaping import one_line
from kcx.report.formats import table_csv, table_latex, table_markdown
from kcx.report.reference import read_trials, reference_key
from kcx.report.terminal import terminal_body
from kcx.report.tidy import cell_name, trials_csv, trials_frame, trials_json
from tests.report.toy_paper import HOSTILE, cell, results


def wide_table(names, n_columns=12):
    header = ["Dataset", "Method", *(f"A rather long header {i}" for i in range(n_columns))]
    rows = [
        ["page-blocks", name, *(Spread(1000 * row + i + 0.1234, 0.5678) for i in range(n_columns))]
        for row, name in enumerate(names)
    ]
    return Table("wide", "A wide table", header, rows, 2, ["A note. " * 30])


@given(st.lists(st.text("ab 漢", min_size=1, max_size=120), min_size=1, max_size=4), st.integers(40, 120))
def test_the_terminal_shows_every_number_whole_within_its_width(names, width):
    table = wide_table(names)
    text = terminal_body(table, width)
    assert max(map(cell_len, text.splitlines())) <= width
    assert all(f"{entry.mean:.4f} ± 0.5678" in text for row in table.rows for entry in row[2:])


def test_a_narrow_table_by_hand():
    rows = [["iris", "FCM", Spread(0.5, 0.25, ".2f")], ["iris", "KFCM", None], ["wine", "KFCM", 3]]
    assert terminal_body(Table("t", "T", ["Set", "Method", "x"], rows, 2), 80).splitlines() == [
        "Set   Method            x",
        "─────────────────────────",
        "iris  FCM     0.50 ± 0.25",
        "      KFCM",
        "wine  KFCM              3",
    ]


def test_a_column_of_small_values_is_not_shown_as_zeros():
    assert "3e-09" in terminal_body(Table("t", "T", ["Method", "MSE"], [["a", Number(3e-9)]]), 80)


def test_csv_keeps_text_as_text_and_numbers_in_full():
    table = Table("t", "T", ["=h", "x"], [["=A1", Spread(-1 / 3, 0.1)], ["@b", "-0.5"]])
    assert list(csv.reader(io.StringIO(table_csv(table)))) == [
        ["'=h", "x", "x sd"],
        ["'=A1", repr(-1 / 3), "0.1"],
        ["'@b", "-0.5", ""],
    ]


def test_markdown_renders_names_as_text():
    names = [*HOSTILE, "_a_", "a__b__c", "`x`", "&amp;", "[a](b)", "~~x~~"]
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(table_markdown(wide_table(names, 1)))
    )
    inline = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inline for child in children} == {"text"}
    assert set(map(one_line, names)) <= {"".join(child.content for child in children) for children in inline}


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex")
def test_latex_compiles_and_fits_the_page(tmp_path):
    names = [
        *HOSTILE,
        "δ² ≤ 10⁻⁵ × λ − é",
        r"\input{x}",
        *(f"method {i}" + " with a long name" * (i % 5) for i in range(50)),
    ]
    leading = Table("a_b#", "a_b%& $x$", ["[h]"], [[name] for name in HOSTILE], notes=HOSTILE)
    body = table_latex(wide_table(names, 7)) + table_latex(leading)
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "t.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|Float too large", done.stdout), done.stdout
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    assert all(name in text for name in ("<b>x</b>", "[red]", "$x$", r"\input{x}"))


NAMES = st.one_of(
    st.sampled_from([*HOSTILE, "NA", "007", "-1", "a\rb"]), st.text("a=+-@'\" ,\t\r\n1é", min_size=1)
)


@example("a\rb", "'=x", [math.inf, 5e-324])
@given(NAMES, NAMES, st.lists(st.floats(allow_nan=False), min_size=1, max_size=3))
def test_trials_csv_reads_back_exactly(tmp_path_factory, dataset, name, values):
    metric = tidy(name) or "mse"  # a header's stray spaces are not kept
    found = cell(name, [{metric: value} for value in values] + [None], dataset, text=name)
    path = tmp_path_factory.getbasetemp() / "trials.csv"
    path.write_bytes(trials_csv([results(found)]).encode())
    ((key, trials),) = read_trials(path).items()
    assert key == reference_key(cell_name(found))
    assert [(t.seed, t.status, t.metrics) for t in trials] == [
        (t.seed, t.status, t.metrics) for t in found.trials
    ]


def test_frame_csv_and_json_agree():
    found = results(cell("new", [0.1, math.inf, None], z=[1, 2], a="é"))
    frame = trials_frame(found)
    assert ",".join(frame) == "experiment,dataset,method,params,protocol,seed,status,seconds,error"
    assert trials_csv([found]).startswith(",".join(frame) + "\n")
    assert frame.params[0] == '{"a":"é","k":1,"z":[1,2]}'
    assert [row["error"] for row in json.loads(trials_json([found]))] == [0.1, "inf", None]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text.replace("0.25", "x"), "line 3, column .*: 'x' is not a number"),
        (lambda text: text[:-6], "line 3: 8 cells"),
        (lambda text: text.replace("seed", "run"), "it has no column seed"),
        (lambda text: "", "there is no data in it"),
    ],
)
def test_a_damaged_trials_csv_is_refused_with_its_line(tmp_path, damage, message):
    (tmp_path / "t.csv").write_text(damage(trials_csv([results(cell("new", [1, 0.25]))])))
    with pytest.raises(InputError, match=message):
        read_trials(tmp_path / "t.csv")


def test_a_trials_csv_that_a_spreadsheet_saved_reads_the_same(tmp_path):
    (tmp_path / "t.csv").write_text(trials_csv([results(cell("new", [1.5, 0.25]))]))
    saved = pd.read_csv(tmp_path / "t.csv").iloc[:, ::-1].to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "saved.csv").write_text(f"Reference of May\n\n{saved}", encoding="utf-8-sig")
    assert read_trials(tmp_path / "saved.csv") == read_trials(tmp_path / "t.csv")
