"""`kcx fit` and `kcx predict`, as a user runs them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kcx
from kcx.cli.predictions import csv_rows
from kcx.data.readers import delimited_rows
from kcx.models import streaming
from kcx.models.methods import build, find_method, fittable
from tests.models.samples import QUICK, B, blobs

TABLE = pd.DataFrame(blobs(), columns=["a", "b", "c"]).assign(
    shift=["day", "day", "night", "late"] * 15, grade=["good", "bad"] * 30
)


def two_lines(rows=120):
    random = np.random.default_rng(0)
    x, first = random.uniform(100, 500, rows), np.arange(rows) % 3 > 0
    return pd.DataFrame({"x": x, "y": np.where(first, 2 * x + 50, -x) + random.normal(0, 0.01, rows)})


def signals(cycles, rows, seed):
    random = np.random.default_rng(seed)
    waves = np.sin(2 * np.pi * (cycles * np.arange(32) / 32 + random.random((rows, 1))))
    return random.uniform(1, 5, (rows, 1)) * (waves + random.normal(0, 0.05, waves.shape))


def test_every_estimator_and_every_paper_has_a_method():
    methods = fittable()
    assert {"fcm", "hgakfcm", "kv_rbf", "kica_kfcmnne", "multisphere", "safcrm"} <= methods.keys()
    assert {type(build(method, {}, 0)).__name__ for method in methods.values()} == set(kcx.ESTIMATORS)
    assert find_method("KV-RBF").name == "kv_rbf"
    assert find_method("kernelica").name == "KernelICA"
    assert build(find_method("hgakfcm"), {}, 3).get_params() == kcx.HGAKFCM(random_state=3).get_params()


@pytest.mark.parametrize("name", fittable())
def test_each_method_fits_a_mixed_table_and_the_command_agrees_with_python(commands, name):
    estimator = type(build(find_method(name), {}, 0)).__name__
    settings = [f"--set={key}={value}" for key, value in QUICK.get(estimator, {}).items()]
    commands.fit(f"{name} --target {'c' if 'Regress' in estimator else 'grade'}", TABLE, *settings)
    new = TABLE.iloc[::-1, ::-1].assign(extra="x")
    new.iloc[0, 1], new.iloc[1, 3] = "weekend", np.nan
    new.iloc[2:6, 4] = [-1e6, -300, 300, 1e6]
    model = kcx.load("m.kcx")
    written, expected = commands.predict(new), model.predict_table(new)
    assert written.columns[0] == ("component_0" if name == "KernelICA" else "prediction")
    assert written.notna().all(axis=None)
    for column, values in expected.items():
        assert written[column].tolist() == pytest.approx(values.tolist())
    assert expected.index.equals(new.index)
    if name != "KernelICA":
        np.testing.assert_array_equal(model.predict(new), model.estimator.predict(model.inputs(new)))


def test_the_same_seed_gives_the_same_file(commands):
    def fitted(seed):
        commands.fit(f"BPClassifier --target grade --seed {seed}", TABLE)
        return Path("m.kcx").read_bytes()

    assert fitted(1) == fitted(1) != fitted(2)


def test_clustering_leaves_out_the_target_and_shows_centres_in_the_users_units(commands):
    rows = pd.DataFrame(B * [1000, 1] + [0, 1e9], columns=["mm", "time"]).assign(price=np.sqrt(range(6)))
    done = commands.fit("fcm --target price --set n_clusters=2", rows)
    assert "6 rows, 2 numeric" in done.stderr
    assert "left out price" in done.stderr
    assert "2 clusters" in done.stderr
    assert {"10332.9", "1000000000.3", "1000000010.3"} <= set(done.stdout.split())
    assert kcx.load("m.kcx").columns == ("mm", "time")
    assert commands.fit("fcm -q", rows).output == ""


@pytest.mark.parametrize("scaling", ["minmax", "standard", "none"])
@pytest.mark.parametrize("method", ["mkmeans", "MaxTreeClustering"])
def test_centres_are_the_clusters_means_under_any_scaling(commands, method, scaling):
    rows = pd.DataFrame({"ok": list("nnnyyy"), "x": B[:, 0] * 3 + 7})
    commands.fit(f"{method} --set n_clusters=2 --scaling {scaling}", rows)
    centres = kcx.load("m.kcx").centers().sort_values("x")
    assert centres.columns.tolist() == ["ok=y", "x"]
    np.testing.assert_allclose(centres, [[0, 8], [1, 38]], atol=1e-12)


def test_starting_centres_are_in_the_users_units(commands):
    commands.fit("fcm --set init=[[1,2],[9,8]] --set max_iter=0", B)
    np.testing.assert_allclose(kcx.load("m.kcx").centers(), [[1, 2], [9, 8]])


def test_a_detector_learns_only_the_normal_class(commands):
    rows = pd.DataFrame(blobs(120)).add_prefix("x").assign(state=["worn", "Healthy"] * 60)
    new = [[0, 0, 0], [6, 6, 6], [30, 30, 30]]
    assert "state is 'Healthy', of 120" in commands.fit("multisphere --target state", rows).stderr
    found = commands.predict(new)
    assert found["prediction"].tolist() == np.sign(found["score"]).tolist() == [-1, 1, -1]
    assert kcx.load("m.kcx").preprocessor.offsets[0] == rows["x0"][1::2].min()
    commands.fit("multisphere --target state --normal worn", rows)
    assert commands.predict(new)["prediction"].tolist() == [1, -1, -1]
    commands.fit("multisphere --target state --normal worn --normal healthy", rows)
    assert commands.predict(new)["prediction"].tolist() == [1, 1, -1]


def test_the_spectrum_is_stored_in_the_model(commands):
    commands.fit("multisphere --spectrum", signals(3, 60, seed=0))
    assert (commands.predict(100 * signals(3, 40, seed=1) + 7)["prediction"] == 1).mean() > 0.8
    assert (commands.predict(signals(5, 40, seed=2))["prediction"] == -1).all()


def test_switching_regression_gives_regimes_where_y_is_known(commands):
    commands.fit("safcrm --target y", two_lines())
    np.testing.assert_allclose(kcx.load("m.kcx").coefficients(), [[50, 2], [0, -1]], atol=0.02)
    with_y, without = (
        commands.predict("Y,x\n250,100\n,200\n-300,300\n"),
        commands.predict("x\n100\n200\n300\n"),
    )
    assert without.columns.tolist() == ["prediction", "line_0", "line_1"]
    np.testing.assert_allclose(
        without[["line_0", "line_1"]], [[250, -100], [450, -200], [650, -300]], atol=0.02
    )
    np.testing.assert_array_equal(with_y["regime"], [0, np.nan, 1])
    np.testing.assert_allclose(with_y["membership_1"], [0, np.nan, 1], atol=1e-6)
    pd.testing.assert_frame_equal(with_y[without.columns], without)


def test_several_targets_give_a_column_each(commands):
    x = np.linspace(0, 3, 80)
    rows = pd.DataFrame({"u": np.sin(x), "x": x, "v": 100 * x})
    rows.loc[5, "v"] = np.nan
    assert "1 row without every target" in commands.fit("kv_rbf --target u --target v", rows).stderr
    found = commands.predict("x\n1\n")
    assert found.to_dict("list") == {
        "prediction_u": [pytest.approx(np.sin(1), abs=0.01)],
        "prediction_v": [pytest.approx(100, abs=1)],
    }
    assert kcx.load("m.kcx").predict([[1.0]]).shape == (1, 2)


def test_blocks_keep_the_rows_in_order(commands, monkeypatch):
    commands.fit("fcrm --set n_components=1 --target y", "x,y\n0,0\n1,2\n3,6\n")
    monkeypatch.setattr(delimited_rows, "BLOCK_CHARACTERS", 1)
    monkeypatch.setattr(streaming, "_BLOCK_CELLS", 1000)
    x = np.random.default_rng(0).permutation(9000)
    np.testing.assert_allclose(commands.predict(pd.DataFrame({"x": x}))["prediction"], 2 * x, atol=1e-6)


def test_a_late_fault_leaves_the_old_output(commands, monkeypatch):
    commands.fit("fcm", B)
    monkeypatch.setattr(delimited_rows, "BLOCK_CHARACTERS", 1)
    commands.write("new.csv", "x0,x1\n" + "1,2\n" * 20_000 + "1,oops\n")
    commands.write("out.csv", "old")
    assert "line 20002, column 'x1'" in commands.refusal("predict m.kcx new.csv --out out.csv")
    assert Path("out.csv").read_text() == "old"
    assert {path.name for path in Path().iterdir()} == {"m.kcx", "new.csv", "out.csv", "train.csv"}


def test_no_input_is_overwritten(commands):
    commands.fit("fcm", B)
    Path("link.csv").symlink_to("train.csv")
    os.link("m.kcx", "alias")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for out in ("train.csv", "./link.csv"):
        assert "overwrite the data" in commands.refusal(f"fit fcm train.csv --out {out}")
        assert "overwrite the data" in commands.refusal(f"predict m.kcx train.csv --out {out}")
    assert "overwrite the model" in commands.refusal("predict m.kcx train.csv --out alias")
    assert "folder" in commands.refusal("fit fcm train.csv --out .")
    assert "CSV" in commands.refusal("predict m.kcx train.csv --out out.xlsx")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@given(st.lists(st.floats(allow_nan=False), min_size=1))
def test_written_numbers_read_back_exactly(values):
    assert [float(line) for line in csv_rows(pd.DataFrame({"x": values})).splitlines()] == values


def test_out_holds_what_is_printed(commands):
    commands.fit("fcm", B)
    done = commands.run("predict m.kcx train.csv --out new/out.csv")
    assert (done.stdout, done.stderr) == ("", "Wrote 6 rows to new/out.csv\n")
    assert Path("new/out.csv").read_text() == commands.run("predict m.kcx train.csv").stdout


def test_a_file_without_a_header_is_matched_by_position_only_on_request(commands):
    commands.fit("fcm", B)
    pd.testing.assert_frame_equal(
        commands.predict("1,2\n9,8\n", "--no-header"), commands.predict([[1, 2], [9, 8]])
    )
    commands.write("new.csv", "1,2\n9,8\n")
    assert "no column 'x0'" in commands.refusal("predict m.kcx new.csv")


def test_a_saved_estimator_predicts_from_the_command_line(commands):
    unnamed = kcx.BPClassifier(random_state=0).fit(B, [-1, -1, -1, 7, 7, 7])
    kcx.save(unnamed, "m.kcx")
    assert commands.predict(B)["prediction"].tolist() == [-1, -1, -1, 7, 7, 7]
    commands.write("new.csv", "p,q,r\n1,2,3\n")
    assert "has 3 columns" in commands.refusal("predict m.kcx new.csv")
    named = kcx.SVDD().fit(pd.DataFrame(B * [1, 5], columns=["r", "p"]))
    kcx.save(named, "m.kcx")
    expected = named.decision_function(pd.DataFrame({"r": [3], "p": [1]}))
    assert commands.predict("p,q,r\n1,2,3\n")["score"].tolist() == pytest.approx(expected)
    commands.write("new.csv", "p,r\n1,2\n3,\n")
    assert "row 2, column 'r': the value is missing" in commands.refusal("predict m.kcx new.csv")


def test_a_loaded_model_takes_tables_and_arrays_and_can_be_saved_again(commands):
    commands.fit("BPClassifier --target grade --drop shift", TABLE)
    model = kcx.load("m.kcx")
    assert model.predict(TABLE).tolist() == model.predict(blobs()).tolist() == TABLE["grade"].tolist()
    assert model.predict_table(TABLE[:0]).columns.tolist() == [
        "prediction",
        "probability_bad",
        "probability_good",
    ]
    with pytest.raises(ValueError, match="no column 'b'"):
        model.predict(TABLE.drop(columns="b"))
    with pytest.raises(ValueError, match="more than one column named 'a'"):
        model.predict(TABLE[["a", "a", "b", "c"]])
    with pytest.raises(ValueError, match="row 0, column 'b'"):
        model.predict(TABLE.assign(b=np.inf))
    kcx.save(model, "copy.kcx")
    assert Path("copy.kcx").read_bytes() == Path("m.kcx").read_bytes()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("multispere", "did you mean 'multisphere'"),
        ("svc --target grade", "cannot be saved"),
        ("fcm --set clusters=3", "did you mean 'n_clusters'"),
        ("fcm --set m", "key=value"),
        ("fcm --set init=[[1],[2]]", "init must have shape"),
        ("fcm --target grad", "--target: unknown column 'grad'; did you mean 'grade'"),
        ("fcm --scaling minimax", "did you mean 'minmax'"),
        ("fcm --normal good --target grade", "--normal is for a detector"),
        ("fcm --spectrum", "column 'shift' is no part of a signal"),
        ("fcm --spectrum --scaling standard", "no --scaling"),
        ("fcm --spectrum --drop shift --drop grade", "at least 4 samples"),
        ("multisphere --target grade --normal god", "did you mean 'good'"),
        ("kv_rbf", "with --target; its columns are a, b, c, shift, grade"),
        ("kv_rbf --target grade", "line 2, column 'grade'"),
        ("kv_rbf --target a --target grade", "'grade' is not a column of numbers"),
        ("safcrm --target a --target b", "one --target"),
        ("nne --target a", "holds measurements"),
    ],
)
def test_bad_usage_is_refused_with_its_cause(commands, command, message):
    commands.write("train.csv", TABLE)
    assert message in commands.refusal(f"fit {command} train.csv --out m.kcx")
    assert not Path("m.kcx").exists()


def test_the_real_commands_and_their_exit_codes(cli, tmp_path):
    TABLE.to_csv(tmp_path / "rows.csv")
    cli("fit", "fcm", "rows.csv", "--out", "m.kcx")
    assert len(cli("predict", "m.kcx", "rows.csv").stdout.splitlines()) == 61
    assert "rows.csv is not a kcx model" in cli("predict", "rows.csv", "m.kcx", code=2).stderr
