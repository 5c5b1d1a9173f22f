"""`kcx.save` and `kcx.load`, and files that are not what they should be."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline

import kcx
from kcx.common.errors import InputError, KcxError
from kcx.models import archive
from kcx.models.encoding import Encoder, decode
from tests.models.samples import NAMES, B, answers, assert_same, blobs, make, target_for


@pytest.fixture
def path(tmp_path):
    kcx.save(make("FuzzyCMeans", n_clusters=2).fit(B), tmp_path / "m.kcx")
    return tmp_path / "m.kcx"


def members(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rewrite(path, content, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(path, "w", compression) as file:
        for name, data in content.items():
            file.writestr(name, data)


def edit(path, change):
    content = members(path)
    document = json.loads(content["model.json"])
    change(document)
    rewrite(path, content | {"model.json": json.dumps(document)})


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def refusal(path):
    with pytest.raises(InputError, match=path.name) as caught:
        kcx.load(path)
    return str(caught.value)


plain = st.none() | st.booleans() | st.integers() | st.floats() | st.text()
nested = st.recursive(
    plain,
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.dictionaries(st.sampled_from(["class", "array", "x"]), inner)
    ),
    max_leaves=8,
)


@given(nested)
def test_plain_values_come_back_exactly(value):
    text = json.dumps(Encoder().encode(value, "value"), allow_nan=False)
    assert repr(decode(json.loads(text), {})) == repr(value)


def test_the_file_is_json_and_arrays_that_numpy_opens(path):
    with np.load(path, allow_pickle=False) as file:
        document = json.loads(file["model.json"])
        centres = file[document["model"]["state"]["cluster_centers_"]["array"]]
    assert (document["format"], document["version"], document["kcx"]) == ("kcx-model", 1, kcx.__version__)
    np.testing.assert_allclose(np.sort(centres[:, 0]), [0.332981, 10.332944], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("FuzzyCMeans", {"init": blobs()[:2], "random_state": np.random.default_rng(0)}),
        ("SVDD", {"kernel": "poly"}),
        ("SVDD", {"kernel": "linear", "nu": np.float32(0.5)}),
        ("MultiSphereSVDD", {"tuning": "swarm", "n_particles": 2, "n_iterations": 2}),
        ("KFCMEnsembleClassifier", {"kica": True, "trainers": ("lm", "gdx"), "selection": "all"}),
        ("RBFRegressor", {"n_centers": 30, "ridge": 0, "scale_columns": False}),
        ("FuzzyCRegression", {"alpha": "adaptive", "n_components": 2}),
    ],
)
def test_other_settings_are_stored_too(name, params, tmp_path):
    estimator, X = make(name).set_params(**params), blobs()
    kcx.save(estimator.fit(X, target_for(estimator, X)), tmp_path / "m")
    assert_same(answers(kcx.load(tmp_path / "m"), X + 0.5), answers(estimator, X + 0.5))


def test_what_cannot_be_saved_is_named_and_the_old_file_stays(path):
    before, fitted = path.read_bytes(), kcx.load(path)

    class FuzzyCMeans(kcx.FuzzyCMeans):
        pass

    for other in (KMeans(2).fit(B), make_pipeline(fitted), FuzzyCMeans(2).fit(B), "m.kcx"):
        with pytest.raises(InputError, match=f"not a {type(other).__name__}"):
            kcx.save(other, path)
    fitted.note = print
    with pytest.raises(InputError, match=r"FuzzyCMeans\.note"):
        kcx.save(fitted, path)
    assert path.read_bytes() == before


def test_a_failed_write_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def full_disk(*arguments, **options):
        raise OSError(28, "No space left on device")

    before, fitted = path.read_bytes(), kcx.load(path)
    monkeypatch.setattr(np.lib.format, "write_array", full_disk)
    with pytest.raises(KcxError, match="No space left"):
        kcx.save(fitted, path)
    assert [(each, each.read_bytes()) for each in path.parent.iterdir()] == [(path, before)]


def test_a_file_cut_anywhere_is_refused(path):
    whole = path.read_bytes()
    for length in [1, 3, 35, *range(40, len(whole), 97), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert "cut short or damaged" in refusal(path)


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    whole, expected, refused = path.read_bytes(), answers(kcx.load(path), B), 0
    for place in range(0, len(whole), 29):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x11]) + whole[place + 1 :])
        try:
            assert_same(answers(kcx.load(path), B), expected)
        except InputError:
            refused += 1
    assert refused > len(whole) / 29 / 2


def test_foreign_files_are_refused(path):
    for content in (b"", b"x,y\n1,2\n", pickle.dumps(KMeans()), npy(B), b"<html></html>" * 9):
        path.write_bytes(content)
        assert "not a kcx model" in refusal(path)
    for content in ({"xl/workbook.xml": ""}, {"model.json": "[]"}, {"model.json": '{"format": "layers"}'}):
        rewrite(path, content)
        assert "not a kcx model" in refusal(path)
    assert "no such" in refusal(path.with_name("absent"))
    assert "not a file" in refusal(path.parent)


def test_a_newer_format_asks_for_an_upgrade(path):
    edit(path, lambda document: document.update(version=2, kcx="9.0", model="something new"))
    assert "format 2, from kcx 9.0" in refusal(path)
    assert "Upgrade" in refusal(path)


def test_the_size_limit_covers_the_file_its_content_and_saving(path, monkeypatch):
    fitted, content = kcx.load(path), members(path)
    monkeypatch.setattr(archive, "MOST_BYTES", 1000)
    assert "limit of 1,000 bytes" in refusal(path)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        kcx.save(fitted, path.with_name("other"))
    assert list(path.parent.iterdir()) == [path]
    monkeypatch.setattr(archive, "MOST_BYTES", 100_000)
    rewrite(path, content | {"zeros.npy": npy(np.zeros(20_000))}, zipfile.ZIP_DEFLATED)
    assert path.stat().st_size < 100_000
    assert "limit of 100,000 bytes" in refusal(path)


@pytest.mark.parametrize(
    "change",
    [
        {"0.npy": npy(np.array([{}], dtype=object))},
        {"0.npy": npy(np.zeros(2)).replace(b"(2,), }" + b" " * 14, b"(100000000000000,), }")},
        {"model.json": "[" * 100_000},
    ],
    ids=["pickled array", "overstated shape", "deep JSON"],
)
def test_members_that_are_not_plain_are_refused(path, change):
    rewrite(path, members(path) | change)
    assert "damaged" in refusal(path)


@pytest.mark.parametrize("name", ["pathlib:Path", "kcx.runner.store:ResultsFolder", "KMeans"])
def test_only_listed_classes_are_built(path, name):
    edit(path, lambda document: document["model"].update({"class": name}))
    assert "not one of kcx's classes" in refusal(path)


def state(document):
    return document["model"]["state"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda d: state(d).pop("_frame"), "_frame"),
        (lambda d: state(d).update(predict=1), "no fitted attribute 'predict'"),
        (lambda d: state(d).update(n_clusters_=1), "shape"),
        (lambda d: state(d)["_frame"]["params"].pop("scale"), "scale"),
        (lambda d: state(d)["_frame"]["params"].update(scale=1.0), "no longer gives the answers"),
        (lambda d: d["model"]["params"].update(colour="red"), "colour"),
        (lambda d: d["model"].update({"class": "SVDD"}), "SVDD"),
        (lambda d: d.update(model=[1, 2]), "no estimator"),
        (lambda d: d.pop("probe"), "lacks 'probe'"),
    ],
)
def test_an_object_that_does_not_match_its_class_is_refused(path, change, reason):
    edit(path, change)
    assert reason in refusal(path)


def test_a_parameter_added_since_takes_its_default(path):
    edit(path, lambda document: document["model"]["params"].pop("n_init"))
    assert kcx.load(path).n_init == kcx.FuzzyCMeans().n_init


@pytest.mark.parametrize("name", NAMES)
def test_an_array_of_the_wrong_size_is_refused_or_not_used(name, tmp_path):
    small = {"n_estimators": 2, "kica": True} if name == "KFCMEnsembleClassifier" else {}
    estimator, X, path = make(name, **small), blobs(), tmp_path / "m.kcx"
    kcx.save(estimator.fit(X, target_for(estimator, X)), path)
    content, expected, refused = members(path), answers(estimator, X), 0
    for member in content.keys() - {"model.json"}:
        array = np.load(io.BytesIO(content[member]))
        rewrite(
            path, content | {member: npy(np.concatenate([array, array], axis=-1)) if array.ndim else npy([])}
        )
        try:
            assert_same(answers(kcx.load(path), X), expected)
        except InputError:
            refused += 1
    assert refused > 2


FIXTURES = Path(__file__).parent.parent / "fixtures" / "models"


@pytest.mark.parametrize(
    "stored", sorted(FIXTURES.glob("v*/*.kcx")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_a_stored_model_still_predicts_what_it_did(stored):
    found = kcx.load(stored).predict_table(pd.read_csv(FIXTURES / "new-rows.csv"))
    found = pd.read_csv(io.StringIO(found.to_csv(index=False)))
    pd.testing.assert_frame_equal(found, pd.read_csv(stored.with_suffix(".csv")), rtol=1e-6, atol=1e-7)


def test_every_estimator_has_a_stored_model_of_this_format():
    stored = [kcx.load(path) for path in FIXTURES.glob(f"v{archive.VERSION}/*.kcx")]
    assert {type(model.estimator).__name__ for model in stored} == set(NAMES)
