import csv
import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kcx.common.errors import InputError
from kcx.data import limits
from kcx.data.loading import describe, open_dataset
from kcx.data.readers import delimited_rows
from kcx.data.source import Source
from tests.data.streaming import stream_rows

CLEAN = """size,mass,colour,kind
-1.5,1200.25,red,yes
2.25,3400.5,green,no
0.5,980,red,yes
4,2210.75,red,no
3.5,1500,green,yes
"""
BODY = CLEAN.partition("\n")[2]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FEATURES = pd.DataFrame(
    {
        "size": [-1.5, 2.25, 0.5, 4, 3.5],
        "mass": [1200.25, 3400.5, 980, 2210.75, 1500],
        "colour": pd.Categorical(["red", "green", "red", "red", "green"]),
    }
)
SAME = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200,25", "1.200,25"),
    "thousands spaces": EUROPEAN.replace("1200,25", "1\u00a0200,25"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "runs of spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "spaces and decimal commas": EUROPEAN.replace(";", " "),
    "padded cells": CLEAN.replace(",", " , "),
    "all quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "blank rows": "\n" + CLEAN.replace("no\n", "no\n\n ,,,\n  \n") + ",,,\n\n",
    "empty trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": "size,mass,colour,kind\n" + BODY.replace("\n", ",\n"),
    "title": "Results, spring 2024, lab B\n\n" + CLEAN,
    "padded title": "Results,,,\n,,,\n" + CLEAN,
    "comments": "# exported today\n# by the rig\n" + CLEAN + "# end\n",
    "numpy's header": "# " + CLEAN.replace(",", " "),
    "sep line": "sep=;\n" + EUROPEAN,
    "units": "size,mass,colour,kind\ncm,g,,\n" + BODY,
    "group names": "Measured,,Seen,\n" + CLEAN,
    "typographic minus": CLEAN.replace("-", "−"),
    "percent": CLEAN.replace("0.5,980", "50%,980"),
    "spellings": CLEAN.replace("980,red,yes", "980, RED,Yes "),
    "pandas' index": "".join(f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.split())),
    "R's row names": '"size" "mass" "colour" "kind"\n'
    + "".join(f'"{i}" {line.replace(",", " ")}\n' for i, line in enumerate(BODY.split(), 1)),
    "totals": "".join(f"{n},{line}\n" for n, line in zip(["name", *"abcde"], CLEAN.split(), strict=True))
    + "Total,8.75,9291.5,,\n",
}


@pytest.fixture(params=["one block", "whole file", "many blocks"])
def blocks(request, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(delimited_rows.Body, "_regular_file", lambda *_: None)
    if request.param != "one block":
        monkeypatch.setattr(delimited_rows, "BLOCK_CHARACTERS", 30)
        monkeypatch.setattr(delimited_rows, "BLOCK_CHARACTERS_A_COLUMN", 0)


@pytest.mark.parametrize("form", SAME)
def test_same_result_as_the_clean_file(form, load, blocks):
    dataset = load(SAME[form], target="kind")
    pd.testing.assert_frame_equal(dataset.features, FEATURES)
    assert dataset.target.tolist() == ["yes", "no", "yes", "no", "yes"]


@pytest.mark.parametrize("target", ["c4", "4", "last"])
def test_no_header(target, load):
    dataset = load(BODY, target=target)
    pd.testing.assert_frame_equal(dataset.features, FEATURES.set_axis(["c1", "c2", "c3"], axis=1))
    assert "no header" in describe(dataset).summary


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("0,0\n0,1\n1,0\n10,10\n", ["c1", "c2"], 4),
        ("0,1\n0,0\n1,0\n10,10\n", ["c1", "c2"], 4),
        ("0,1,2\n.5,.1,.2\n.3,.4,.9\n", ["0", "1", "2"], 2),
        (",0,1\n0,5,1\n1,3,4\n", ["0", "1"], 2),
        ("400,410,420,430,440\n.5,.1,.2,.7,.1\n.3,.4,.9,.2,.2\n", ["400", "410", "420", "430", "440"], 2),
        ("area,2019,2020\n5,1,2\n3,4,9\n", ["area", "2019", "2020"], 2),
        ("a,b\nu,p\nv,q\nu,q\nv,p\n", ["a", "b"], 4),
        ("u,p\nv,q\nu,q\nv,p\nu,p\n", ["c1", "c2"], 5),
        ("flow rate\n1.5\n2\n", ["flow rate"], 2),
        ("?,1,2\n3,5,1\n4,1,1\n", ["c1", "c2", "c3"], 3),
    ],
)
def test_header_is_found(text, names, rows, load):
    features = load(text).features
    assert (list(features.columns), len(features)) == (names, rows)


def test_options_settle_the_layout(load):
    assert list(load("7,3\n1,2\n5,4\n", header=True).features.columns) == ["7", "3"]
    assert load("x\n1,5\n2,25\n", separator=";").features["x"].tolist() == [1.5, 2.25]
    assert load("a:b\n1:2\n3:4\n", separator=":").features["b"].tolist() == [2, 4]
    dataset = load(CLEAN, drop=("Mass",), categorical=("size",))
    assert list(dataset.features.columns) == ["size", "colour", "kind"]
    assert list(dataset.features["size"].cat.categories) == ["-1.5", "0.5", "2.25", "3.5", "4"]


@pytest.mark.parametrize(
    ("encoding", "name", "levels"),
    [
        ("cp1252", "Größe", ["grün", "weiß"]),
        ("cp1252", "°C", ["a", "b"]),
        ("cp1252", "a", ["ação", "b"]),
        ("gbk", "长度", ["故障", "正常"]),
        ("gbk", "a", ["女", "男"]),
        ("utf-8", "a", ["b", "é"]),
        ("utf-8", "a", ["да", "нет"]),
        ("utf-8", "→", ["€", "✓"]),
        ("utf-8-sig", "长度", ["a", "b"]),
    ],
)
def test_excel_on_windows(encoding, name, levels, load):
    text = f"{name};y\r\n" + "".join(f"{i},5;{levels[i % 2]}\r\n" for i in range(40))
    dataset = load(text.encode(encoding), target="y")
    assert dataset.features[name][3] == 3.5
    assert list(dataset.target.cat.categories) == levels


def test_the_only_accent_may_come_late(load):
    text = "x,y\n" + "0.123456789,a\n" * 30_000 + "2,café\n"
    assert load(text.encode("cp1252"), target="y").target.iloc[-1] == "café"


@pytest.mark.parametrize("gap", ["?", "NA", "", " n/a", "NaN", "#DIV/0!", "-"])
def test_a_gap_among_numbers_is_missing(gap, load, blocks):
    dataset = load(CLEAN.replace("980", gap))
    np.testing.assert_array_equal(dataset.features["mass"], [1200.25, 3400.5, np.nan, 2210.75, 1500])
    assert "1 missing cell," in describe(dataset).summary


def test_labels_are_kept(load):
    labels = ["NA", "None", "故障", "01", "1", "=A1", "<b>x</b>", "../x"]
    dataset = load("x,y\n" + "".join(f"{i % 3},{label}\n" for i, label in enumerate(labels)), target="y")
    assert dataset.target.tolist() == labels


def test_spellings_are_merged_aloud_or_kept_apart_on_request(load):
    text = "x,y\n1,Aa\n2,AA\n4,AA\n3,b\n"
    assert load(text, target="y").remarks == ("in y, read 'Aa' as 'AA'",)
    assert load(text, target="y", categorical=("y",)).target.nunique() == 3


def test_rows_with_no_target_are_left_out(load):
    dataset = load("x,y\n5,1\n2,\n3,2.0\n4,NA\n7,2\n", target="y")
    assert (dataset.features["x"].tolist(), dataset.target.tolist()) == ([5, 3, 7], ["1", "2", "2"])
    assert dataset.remarks == ("left out 2 rows with no target",)


def test_ids_text_and_dates_do_not_become_features(load):
    rows = [
        f"{i},{i + 1},{7 * i % 31},S{i},note {i},2024-01-{i + 1:02},,{i % 4}.5,{i % 2}" for i in range(30)
    ]
    dataset = load("\n".join([",No,patient_id,code,note,day,spare,x,y", *rows]), target="y")
    assert list(dataset.features.columns) == ["x"]
    assert describe(dataset).summary == (
        "30 rows, 1 numeric and 0 categorical columns, 0 missing cells, target y (2 classes); "
        "left out (unnamed) (row index); left out No, patient_id (row id); "
        "left out code, note (ids or free text); left out day (dates or times); left out spare (empty)"
    )


def test_a_counter_is_an_id_for_classes_but_may_be_a_regressor(load):
    text = "week,z,y\n" + "".join(f"{i},{i % 3},{i // 6}\n" for i in range(1, 13))
    assert list(load(text, target="y").features.columns) == ["z"]
    regression = load(text, "numbers", target="y")
    assert list(regression.features.columns) == ["week", "z"]
    assert "week counts the rows" in regression.remarks[0]


LONG = "a,b\n" + "1.5,2\n" * 300
REFUSED = [
    (CLEAN.replace("980", "heavy"), {}, "line 4, column 'mass': 'heavy' is not a number"),
    (LONG + "\n3,oops\n", {}, "line 303, column 'b': 'oops' is not a number"),
    (LONG + "3,1_0\n", {}, "'1_0' is not a number"),
    (LONG + "3,inf\n", {}, "line 302, column 'b': inf"),
    (LONG + "3,4,5\n1,2\n", {}, "line 302: 3 cells where the table has 2 columns"),
    (LONG + "3\n1,2\n", {}, "line 302: 1 cell where"),
    (CLEAN + "1,2,red\n", {}, "line 7: 3 cells where"),
    (CLEAN.replace("980,red,yes", '980,red,"yes'), {}, "line 4: a quote is not closed"),
    (CLEAN + CLEAN, {}, "line 7, column 'size'"),
    ("a,b\n$1.50,1\n$2.75,2\n$1.50,2\n", {}, r"line 2, column 'a': '\$1.50' is not"),
    ("a,b\n" + "".join(f"{i % 7} kg,1\n" for i in range(30)), {}, "'0 kg' is not a number"),
    ("a,b\n" + "".join(f"{i if i < 8 else 'absent'},1\n" for i in range(30)), {}, "'absent' is not"),
    ("a\tb\n1,234\t1\n2,500\t2\n", {}, "decimal comma or a thousands comma"),
    (EUROPEAN.replace("980", "980.5"), {}, "'980.5' does not use ',' as its decimal mark"),
    ("x\n1,5\n2,25\n3,5\n", {}, "set `separator`"),
    ("a,b\n1,2,3\n4,5,6\n", {}, "line 1 has 2 cells but the rows below have 3"),
    ("1,oops,3\n4,5,6\n7,8,9\n", {}, "`header: true`"),
    ("a,a\n1,2\n", {}, "2 columns are named 'a'"),
    ("a,b\n", {}, "a header but no rows"),
    ("", {}, "no data"),
    ("<!DOCTYPE html>\n<p>a,b</p>", {}, "HTML"),
    (bytes(range(256)) * 4, {}, "not text"),
    (gzip.compress(CLEAN.encode())[:-20], {}, "cut short"),
    (CLEAN, {"target": "knd"}, "did you mean 'kind'"),
    (CLEAN, {"target": "kind", "drop": ("kind",)}, "both the target and"),
    (CLEAN, {"target": "kind", "kind": "numbers"}, "needs a numeric target"),
    (CLEAN, {"separator": "ab"}, "one character"),
    (CLEAN, {"sheet": "1"}, "`sheet` does not apply"),
    ("x,y\n" + "".join(f"1,{i}.5\n" for i in range(30)), {"target": "y"}, "holds measurements"),
    ("y\na\nb\na\n", {"target": "y"}, "no column is left"),
]


@pytest.mark.parametrize(("content", "options", "message"), REFUSED, ids=[each[2] for each in REFUSED])
def test_refusals_name_the_cause(content, options, message, load, blocks):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_a_folder_or_no_file(tmp_path):
    for path, message in [(tmp_path, "not a regular file"), (tmp_path / "none.csv", "no such file")]:
        with pytest.raises(InputError, match=message):
            open_dataset(Source(path=str(path)), "labels")


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("FILE_BYTES", 50, CLEAN, "50 bytes in a file"),
        ("FILE_BYTES", 500, gzip.compress(LONG.encode()), "500 bytes unpacked"),
        ("COLUMNS", 3, CLEAN, "3 columns"),
        ("CELLS", 19, CLEAN, "19 cells"),
        ("LINE_LENGTH", 10, CLEAN, "10 characters in a line"),
        ("LEVELS", 1, CLEAN, "'colour': 2 levels"),
    ],
    ids=range(6),
)
def test_limits(limit, value, content, message, load, monkeypatch):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        load(content)


def test_signals_one_to_a_row(load):
    signals = np.random.default_rng(0).normal(size=(30, 2048)).round(6)
    text = io.StringIO()
    np.savetxt(text, signals, fmt="%.6f", delimiter=",")
    np.testing.assert_array_equal(load(text.getvalue()).features, signals)


def test_real_files_load_as_a_users_own(mirror):
    air = open_dataset(Source(path=str(mirror / "air-quality/AirQualityUCI.csv"), target="CO(GT)"), "numbers")
    assert (air.features.shape, air.target[0], air.features["AH"][0]) == ((9357, 12), 2.6, 0.7578)
    path = mirror / "beijing-pm25/PRSA_data_2010.1.1-2014.12.31.csv"
    beijing = open_dataset(Source(path=str(path), target="pm2.5"), "numbers")
    assert beijing.features.shape == (43824 - 2067, 11)
    assert list(beijing.features["cbwd"].cat.categories) == ["NE", "NW", "SE", "cv"]


def test_streaming_matches_by_name_with_the_kinds_given(saved, blocks):
    text = 'note,code,X\n"two\nlines",01,1.5\nb,yes ,NA\n\nc,,3\n' + "d,2.0,4\n" * 9
    rows = pd.concat(part.astype({"code": object}) for part in stream_rows(saved(text), ["x"], ["code"]))
    assert (list(rows.columns), list(rows.index)) == (["x", "code"], list(range(12)))
    assert rows["code"].fillna("gap").tolist()[:4] == ["01", "yes", "gap", "2"]
    np.testing.assert_array_equal(rows["x"][:4], [1.5, np.nan, 3, 4])


@pytest.mark.parametrize(
    ("text", "names"),
    [("a,b\n1.5,u\n", "a b"), ("b;a\nu;1,5", "a b"), ("1.5,u\n", "c1 c2"), ("0,1\n1.5,u\n", "0 1")],
)
def test_streaming_one_row(text, names, saved):
    number, word = names.split()
    (rows,) = stream_rows(saved(text), [number], [word])
    assert rows.to_numpy().tolist() == [[1.5, "u"]]


def test_streaming_refusals(saved):
    with pytest.raises(InputError, match="no column 'depth'"):
        list(stream_rows(saved(CLEAN), ["size", "depth"], []))
    with pytest.raises(InputError, match="line 2, column 'colour': 'red' is not a number"):
        list(stream_rows(saved(CLEAN), ["colour"], []))


WORDS = st.sampled_from(["a", "b c", 'say "x"', "p,q", "p;q", "two\nlines", "ü", "NA"])
ROWS = st.lists(st.tuples(st.floats(-1e9, 1e9), WORDS, st.integers(-99, 99)), min_size=1, max_size=12)


@given(rows=ROWS, separator=st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_is_read_back(rows, separator, tmp_path_factory):
    path = tmp_path_factory.mktemp("written") / "rows.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("x", "word", "n"), *rows])
    dataset = open_dataset(Source(path=str(path), target="word"), "labels")
    np.testing.assert_allclose(dataset.features, [(x, n) for x, _, n in rows], rtol=1e-12, atol=1e-300)
    assert dataset.target.tolist() == [word.replace("\n", " ") for _, word, _ in rows]
