"""Inputs that break similar libraries, through `kcx fit` and `kcx predict`."""

import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

import kcx
from tests.models.samples import B, G

FUZZY = ["fcm", "kfcm", "fcs", "gafcm", "hgakfcm"]


def column(*values):
    return np.array(values, dtype=float)[:, None]


def centres():
    return np.sort(kcx.load("m.kcx").centers().to_numpy(), axis=0)


@pytest.mark.parametrize("method", FUZZY)
def test_extreme_fuzzifiers(commands, method):
    for m in (5000, 1.001):
        commands.fit(f"{method} --set n_clusters=2 --set m={m}", B)
        np.testing.assert_allclose(commands.predict(B).filter(like="membership").sum(axis=1, skipna=False), 1)
    np.testing.assert_allclose(centres(), [[1 / 3] * 2, [31 / 3] * 2], atol=0.01)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fcm --set m=1", "m must be a number above 1"),
        ("hgakfcm --set m=0.5", "m must be a number above 1"),
        ("SVDD --set C=0.1", "C must be at least 1/n = 0.25"),
        ("fcm --set n_clusters=3", "has 2 distinct rows"),
        ("mkmeans --set n_clusters=3", "has 2 distinct rows"),
        ("multisphere --set n_spheres=3", "has 2 distinct rows"),
    ],
)
def test_impossible_parameters(commands, command, message):
    commands.write("train.csv", column(0, 0, 5, 5))
    assert message in commands.refusal(f"fit {command} train.csv --out m.kcx")


@pytest.mark.parametrize(
    "command",
    [
        "fcm",
        "kfcm",
        "hgakfcm",
        "mkmeans --set n_clusters=2",
        "MaxTreeClustering",
        "multisphere",
        "kv_rbf --target y",
        "safcrm --target y",
        "kica_kfcmnne --target y --set n_estimators=3",
    ],
)
@pytest.mark.parametrize(("rows", "scale", "origin"), [(B, 1e-8, 0), (B, 1e150, 0), (G, 1, 1e9)])
def test_units_and_origin(commands, command, rows, scale, origin):
    def predictions(move):
        table = pd.DataFrame(move(rows)).add_prefix("x")
        y = rows[:, 0] > 2.5 if "nne" in command else np.sqrt(range(len(rows)))
        commands.fit(command, table.assign(y=y) if "target" in command else table)
        return commands.predict(move(np.vstack([rows, rows + 0.25])))

    pd.testing.assert_frame_equal(predictions(lambda x: x * scale + origin), predictions(np.array), atol=1e-3)


@pytest.mark.parametrize("method", FUZZY)
def test_rows_on_centres(commands, method):
    commands.fit(f"{method} --set n_clusters=2", column(0, 0, 5, 5))
    np.testing.assert_allclose(centres(), column(0, 5), atol=1e-12)
    np.testing.assert_allclose(np.sort(commands.predict(column(0, 5))["membership_0"]), [0, 1], atol=1e-12)


def test_clusters_stay_apart_in_many_dimensions(commands):
    digits = load_digits().data
    assert "warning" not in commands.fit("fcm --set n_clusters=10", digits).stderr
    assert commands.predict(digits)["prediction"].nunique() == 10
    assert "m=2" in commands.fit("fcm --set n_clusters=10 --set m=2", digits).stderr.partition("warning:")[2]


def test_the_kernel_underflows_far_away(commands):
    commands.fit("kfcm --set n_clusters=2", B)
    far_low, far_high, low, high = commands.predict([[-60, -60], [70, 70], [0, 0], [10, 10]])["prediction"]
    assert far_low == low != high == far_high


@pytest.mark.parametrize(
    "command", ["kfcm --target y", "SVDD --drop y", "rbf --target y", "KernelICA --drop y"]
)
def test_a_width_far_too_small(commands, command):
    rows = pd.DataFrame({"x": np.arange(100.0), "y": np.sin(np.arange(100) / 9)})
    warning = commands.fit(f"{command} --set gamma=1e6", rows).stderr.partition("warning:")[2]
    assert "width" in warning
    found = commands.predict(rows)
    assert np.isfinite(found).all(axis=None)
    if command.startswith("rbf"):
        assert np.mean((found["prediction"] - rows["y"]) ** 2) <= rows["y"].var(ddof=0) * (1 + 1e-9)


@pytest.mark.parametrize("gap", ["", "?", "NA"])
def test_a_missing_number_takes_the_training_mean(commands, gap):
    done = commands.fit("fcm", f"a,b\n0,0\n0,1\n1,{gap}\n10,10\n10,11\n11,8\n")
    assert "2 numeric and 0 categorical columns, 1 missing cell" in done.stderr
    found = commands.predict(f"a,b\n3,{gap}\n3,6\n3,900\n")
    np.testing.assert_allclose(found.iloc[0], found.iloc[1])


def test_infinity_and_stray_words_are_refused_with_their_place(commands):
    commands.fit("fcm", B)
    for cell in ("inf", "oops"):
        commands.write("bad.csv", f"x0,x1\n1,2\n3,4\n5,{cell}\n7,8\n")
        assert "line 4, column 'x1'" in commands.refusal("fit fcm bad.csv --out other.kcx")
        assert "line 4, column 'x1'" in commands.refusal("predict m.kcx bad.csv")


@pytest.mark.parametrize("method", ["SVDD", "svdd", "multisphere"])
@pytest.mark.parametrize("rows", [column(0, 1, 2), column(3, 3, 3, 3)])
def test_rows_on_the_boundary_are_accepted(commands, method, rows):
    commands.fit(f"{method} --set C=1", rows)
    assert (commands.predict(rows)["prediction"] == 1).all()


def test_the_radius(commands):
    commands.fit("SVDD --set kernel=linear --set C=1", column(0, 1, 4))
    assert commands.predict(column(-0.01, 0, 4, 4.01))["prediction"].tolist() == [-1, 1, 1, -1]


@pytest.mark.parametrize("place", [0, 2])
def test_sources_are_found_beside_a_constant_column(commands, place):
    sources = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    rows = np.insert(sources @ [[1, 0.5], [0.6, 1]], place, 7, axis=1)
    commands.fit("KernelICA", rows)
    assert (np.abs(np.corrcoef(sources.T, commands.predict(rows).T)[:2, 2:]).max(axis=1) > 0.99).all()


def test_zero_length_and_tied_edges(commands):
    commands.fit("MaxTreeClustering --set n_clusters=2", column(0, 0, 3))
    assert commands.predict(column(0, 0, 3))["prediction"].tolist() == [0, 0, 1]
    commands.fit("MaxTreeClustering --set n_clusters=2", column(0, 1, 2, 3))
    assert commands.predict(column(0, 1, 2, 3))["prediction"].nunique() == 2


def test_one_input_with_two_labels(commands):
    commands.fit("BPClassifier --target y", "x,y\n1,a\n1,b\n")
    assert commands.predict("x\n1\n")["probability_a"][0] == pytest.approx(0.5, abs=0.02)


def test_more_weights_than_residuals(commands):
    xor = "p,q,y\n0,0,same\n0,1,differ\n1,0,differ\n1,1,same\n"
    commands.fit("BPClassifier --target y --set hidden_units=3", xor)
    assert commands.predict(xor)["prediction"].tolist() == ["same", "differ", "differ", "same"]


def test_spare_regimes_are_reported(commands):
    rows = pd.DataFrame({"x": np.arange(30.0), "y": 2 * np.arange(30.0) + 1})
    assert "2 of 3 components" in commands.fit("safcrm --target y --set n_components=3", rows).stderr
    np.testing.assert_allclose(commands.predict(rows)["prediction"], rows["y"])


CLEAN = "a,b\n0.5,0\n0,1\n1,0\n10,10.5\n10,11\n11,10\n"
SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": CLEAN.replace("\n1,", "\n\n,\n1,") + "\n",
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "title": "Readings\n\n" + CLEAN,
    "index": pd.read_csv(io.StringIO(CLEAN)).to_csv(),
    "notes": pd.read_csv(io.StringIO(CLEAN))
    .assign(note=[f"seen on day {c}" for c in "abcdef"])
    .to_csv(index=False),
    "arff": "@relation r\n@attribute a numeric\n@attribute 'b' real\n@data\n"
    + CLEAN[4:].replace("0,1\n", "{1 1}\n"),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(commands, form):
    commands.fit("fcm", CLEAN)
    expected, model = commands.predict(CLEAN), Path("m.kcx").read_bytes()
    pd.testing.assert_frame_equal(commands.predict(SAVED_AS[form]), expected)
    commands.fit("fcm", SAVED_AS[form])
    assert Path("m.kcx").read_bytes() == model


def test_the_file_options_reach_the_reader(commands):
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"note": ["cover"]}).to_excel(book, sheet_name="about")
        pd.DataFrame(B, columns=[2020, 2021]).to_excel(book, sheet_name="data", index=False)
    commands.run("fit fcm book.xlsx --sheet data --header --categorical 2021 --out m.kcx")
    assert kcx.load("m.kcx").preprocessor.levels == {"2021": ("0", "1", "10", "11")}
    assert len(commands.run("predict m.kcx book.xlsx --sheet data").stdout.splitlines()) == 7
    commands.fit("fcm --separator : --no-header", CLEAN[4:].replace(",", ":"))
    assert len(commands.predict("1:2\n", "--separator :")) == 1


def test_filled_cells_and_unseen_levels_are_reported(commands):
    commands.fit("fcm", pd.DataFrame({"x": B[:, 0], "site": ["Oslo", "Rome"] * 3}))
    assert commands.run("predict m.kcx train.csv").stderr == ""
    commands.write("new.csv", "x,site\n1,oslo\n,Lima\n3,Lima\n")
    assert commands.run("predict m.kcx new.csv").stderr.splitlines() == [
        "warning: filled 1 missing cell from the training rows",
        "warning: site is 'Lima' in 2 rows, but in no training row",
    ]


def test_a_missing_column_is_refused_by_name(commands):
    commands.fit("fcm", CLEAN)
    commands.write("new.csv", "a,c\n1,2\n")
    assert "no column 'b'" in commands.refusal("predict m.kcx new.csv")


@pytest.mark.parametrize(
    ("label", "written"),
    [
        (text, text)
        for text in ("NA", "None", "null", "故障", "-1", "007", 'a,"b"', "x],[y", "<b>x</b>", "../x")
    ]
    + [(text, f"'{text}") for text in ("=A1", "@x", "+cmd")],
)
def test_labels_stay_text(commands, label, written):
    commands.fit(
        "BPClassifier --target y", pd.DataFrame({"x": B[:, 0], "y": [label] * 3 + ["Yes", "Yes", "yes "]})
    )
    header, *rows = csv.reader(io.StringIO(commands.run("predict m.kcx train.csv").stdout))
    assert set(header) == {"prediction", f"probability_{label}", "probability_Yes"}
    assert [row[0] for row in rows] == [written] * 3 + ["Yes"] * 3


def test_column_names_stay_text_in_the_terminal(commands):
    done = commands.fit(
        "fcm --target [blue]", pd.DataFrame(B[:, [0, 1, 1]], columns=["[red]", "a\x1b[2J", "[blue]"])
    )
    assert "[red]" in done.stdout
    assert "[blue]" in done.stderr
    assert "\x1b" not in done.output
