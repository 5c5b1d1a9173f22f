import datetime
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.loading import describe
from tests.data.streaming import stream_rows

ROWS = [["x", "code", "y"], [0.1, "u", 1], [1 / 3, "v", 2], [None, "u", 1], [4, "v", 2]]
TEXT = "x,code,y\n0.1,u,1\n0.3333333333333333,v,2\n,u,1\n4,v,2\n"
ARFF = """% comment
@RELATION 'a test'
@attribute 'flow rate' REAL
@attribute colour {'dark, red', grün, "it's", unused} % four levels
@attribute note string
@attribute day date "yyyy-MM-dd"
@attribute class{no,yes}
@data
1.5, 'dark, red', 'first one', 2024-01-01, yes
?, grün, '50% off', 2024-01-02, no % a remark

{1 'it\\'s', 2 third, 3 2024-01-03}
{0 4, 2 fourth, 3 2024-01-04, 4 yes}
"""


def workbook(sheets, change=lambda book: None):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(file)
    return file.getvalue()


def content(dataset):
    return describe(dataset).content_hash


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": ROWS},
        {"Notes": [["About this file"]], "Data": ROWS},
        {"Data": [[None, "Results"], [], *([None, *row] for row in ROWS)]},
        {"Data": [*ROWS[:4], ["4", "v ", "2"]]},
    ],
)
def test_a_workbook_reads_as_its_csv(sheets, load):
    assert content(load(workbook(sheets), target="y")) == content(load(TEXT, target="y"))


def test_sheets(load):
    book = workbook({"First": ROWS, "Second": ROWS[:3]})
    assert load(book).remarks == ("sheet 'First' of 2",)
    assert len(load(book, sheet="second").features) == len(load(book, sheet="2").features) == 2
    with pytest.raises(InputError, match="did you mean 'Second'"):
        load(book, sheet="Secnd")


def test_merged_labels_and_dates(load):
    day = datetime.date(2024, 1, 2)
    rows = [["y", "day", "x"], ["a", day, 5], [None, day, 2], ["b", day, 3]]
    dataset = load(workbook({"S": rows}, lambda book: book["S"].merge_cells("A2:A3")), target="y")
    assert (dataset.target.tolist(), list(dataset.features.columns)) == (["a", "a", "b"], ["x"])


def test_workbook_refusals(load, monkeypatch):
    with pytest.raises(InputError, match="sheet 'S', row 6, column 'x': 'oops'"):
        load(workbook({"S": [*ROWS, ["oops", "u", 1]]}))
    with pytest.raises(InputError, match="not a workbook"):
        load(workbook({"S": ROWS})[:900])
    with pytest.raises(InputError, match="reaches to ZZ90000"):
        load(workbook({"S": ROWS}, lambda book: book["S"].cell(90_000, 702, 1)))
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="1,000 bytes unpacked"):
        load(workbook({"S": ROWS}))


def test_arff(load):
    dataset = load(ARFF, target="class")
    assert list(dataset.features.columns) == ["flow rate", "colour"]
    np.testing.assert_array_equal(dataset.features["flow rate"], [1.5, np.nan, 0, 4])
    assert dataset.features["colour"].tolist() == ["dark, red", "grün", "it's", "dark, red"]
    assert dataset.target.tolist() == ["yes", "no", "no", "yes"]
    assert describe(dataset).encoded_columns == 5


def test_keel(load):
    header = "@relation k\n@attribute a real [0.0, 5.0]\n@attribute b integer[1,9]\n@attribute Class {2, 1}\n"
    dataset = load(header + "@inputs a, b\n@outputs Class\n@data\n0.5, 3, 1\n<null>, 4, 2\n", target="Class")
    np.testing.assert_array_equal(dataset.features, [[0.5, 3], [np.nan, 4]])
    assert dataset.target.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ARFF + "1, grün, a, 2024-01-05, no, 7\n", "line 14: 6 cells where the header declares 5"),
        (ARFF + "1, blue, a, 2024-01-05, no\n", "line 14, column 'colour': ' blue' is not among"),
        (ARFF + "one, grün, a, 2024-01-05, no\n", "line 14, column 'flow rate'"),
        (ARFF + "{5 1}\n", "line 14: expected {index value"),
        (ARFF.replace("note string", "note relational"), "line 5"),
        (ARFF.partition("@data")[0], "no @data"),
        (ARFF.partition("1.5")[0], "no rows"),
    ],
    ids=range(7),
)
def test_arff_refusals(text, message, load):
    with pytest.raises(InputError, match=message):
        load(text)


def test_parquet(load, saved, monkeypatch):
    pytest.importorskip("pyarrow")
    file = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[7, 3, 9, 8]).to_parquet()
    assert content(load(file, target="y")) == content(load(TEXT, target="y"))
    (rows,) = stream_rows(saved(file), ["x"], ["y"])
    assert rows["y"].tolist() == ["1", "2", "1", "2"]
    with pytest.raises(InputError, match="damaged"):
        load(file[:-30])
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match="pip install pyarrow"):
        load(file)
