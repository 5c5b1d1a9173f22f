import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from kcx.common.errors import DataUnavailableError, InputError
from kcx.common.files import shipped
from kcx.data import catalog
from kcx.data.catalog import catalog_entry, catalog_names
from kcx.data.catalog_sets import open_entry
from kcx.data.loading import describe, open_dataset
from kcx.data.source import Source
from kcx.data.supply import Search
from kcx.tasks.preprocessing import Preprocessor

# Rows, columns, encoded columns and class counts, as the sets' publishers give them.
PUBLISHED = {
    "air-quality": (7344, 8, 8, []),
    "boston": (506, 13, 13, []),
    "breast-cancer": (286, 9, 48, [201, 85]),
    "ccpp": (9568, 4, 4, []),
    "credit-g": (1000, 20, 61, [700, 300]),
    "iris": (150, 4, 4, [50, 50, 50]),
    "lung-cancer": (32, 56, 56, [9, 13, 10]),
    "new-thyroid": (215, 5, 5, [150, 35, 30]),
    "page-blocks": (5473, 10, 10, [4913, 329, 28, 88, 115]),
    "pima": (768, 8, 8, [500, 268]),
    "seeds": (210, 7, 7, [70, 70, 70]),
    "sonar": (208, 60, 60, [111, 97]),
    "vehicle": (846, 18, 18, [218, 212, 217, 199]),
    "wine": (178, 13, 13, [59, 71, 48]),
}
EMBEDDED = ["breast-cancer", "ccpp", "credit-g", "iris", "new-thyroid", "sonar", "vehicle", "wine"]


def opened(name, **options):
    return open_dataset(Source(name=name, **options), catalog_entry(name).target_kind, offline=True)


@pytest.mark.parametrize("name", PUBLISHED)
def test_shapes_and_classes_are_as_published(name, request):
    if name not in EMBEDDED:
        request.getfixturevalue("mirror")
    dataset, entry = opened(name), catalog_entry(name)
    facts = describe(dataset)
    counts = list(facts.class_counts.values())
    assert (facts.rows, facts.columns, facts.encoded_columns, counts) == PUBLISHED[name]
    matrix = Preprocessor.fit(dataset.features, "minmax").transform(dataset.features)
    assert matrix.shape == (facts.rows, facts.encoded_columns)
    assert entry.content_hash in (None, facts.content_hash)
    assert entry.licence
    assert facts.origin == ("stand-in" if name == "air-quality" else "real")


@pytest.mark.parametrize("name", ["s1", "s2", "s3", "s4"])
def test_s_set_labels_belong_to_their_points(name, mirror):
    dataset = opened(name)
    means = dataset.features.groupby(dataset.target, observed=True).mean().to_numpy()
    centres = np.loadtxt(mirror / "s-sets" / f"{name}-cb.txt")
    assert dataset.features.shape == (5000, 2)
    assert np.linalg.norm(means[:, None] - centres, axis=2).min(axis=0).max() < 15_000  # of 1,000,000


@pytest.mark.parametrize(("name", "peer"), [("iris", load_iris), ("wine", load_wine)])
def test_equal_to_scikit_learn(name, peer):
    dataset, (features, target) = opened(name), peer(return_X_y=True)
    np.testing.assert_array_equal(dataset.features, features)
    np.testing.assert_array_equal(dataset.target.cat.codes, target)


@pytest.mark.parametrize("name", EMBEDDED)
def test_upstream_files_give_the_embedded_numbers(name, mirror, tmp_path, monkeypatch):
    embedded, entry = describe(opened(name)), catalog_entry(name)
    monkeypatch.setattr(catalog, "shipped", lambda _: tmp_path)
    assert entry.availability == "download"
    assert describe(open_entry(entry, Search(name, offline=True))) == embedded


def test_embedded_files_stay_small():
    assert [name for name in catalog_names() if catalog_entry(name).availability == "embedded"] == EMBEDDED
    assert sum(path.stat().st_size for path in shipped("datasets").rglob("*") if path.is_file()) < 1e6


def test_a_malformed_entry_spoils_no_other(tmp_path, monkeypatch):
    shutil.copytree(shipped("datasets"), tmp_path / "datasets")
    (tmp_path / "datasets/broken.yaml").write_text("title: [")
    (tmp_path / "datasets/partial.yaml").write_text("title: x")
    monkeypatch.setattr(catalog, "shipped", lambda folder: tmp_path / folder)
    assert len(opened("iris").features) == 150
    for name in ("broken", "partial"):
        with pytest.raises(InputError, match=f"{name}.yaml"):
            catalog_entry(name)


def test_a_generated_set_opens_as_its_first_draw():
    name = next(name for name in catalog_names() if catalog_entry(name).generator)
    dataset = open_entry(catalog_entry(name), Search(name))
    pd.testing.assert_frame_equal(dataset.features, dataset.for_seed(0).features)
    other = replace(dataset, generator_params={**dataset.generator_params, "extra": 1})
    assert describe(other).content_hash != describe(dataset).content_hash


def test_options_make_a_set_the_users_own():
    assert opened("iris", target="species").origin == "real"
    fewer = opened("iris", drop=("sepal_width",))
    assert (fewer.origin, fewer.features.shape, fewer.target.name) == ("user", (150, 3), "species")
    turned = open_dataset(Source(name="iris", target="petal_width"), "numbers")
    assert (turned.target[0], turned.features["species"][0]) == (0.2, "setosa")


@pytest.mark.parametrize(
    ("source", "kind", "message"),
    [
        (Source(name="iris"), "numbers", "holds classes, but this task needs numbers"),
        (Source(name="boston"), "labels", "holds numbers, but this task needs classes"),
        (Source(name="irs"), "labels", "did you mean 'iris'"),
        (Source(name="iris", sheet="1"), "labels", "`sheet` does not apply"),
        (Source(path="a.csv", uci=1), "labels", "only one of"),
    ],
)
def test_refusals(source, kind, message):
    with pytest.raises(InputError, match=message):
        open_dataset(source, kind)


def test_offline_says_how_to_supply_a_set():
    with pytest.raises(DataUnavailableError, match=r"offline.\nTo supply it, put seeds_dataset.txt"):
        opened("seeds")


def test_the_hash_follows_the_content_and_nothing_else(load):
    text = "a,b,y\n1,u,p\n,v,q\n0,u,p\n"
    reference = describe(load(text, target="y")).content_hash
    assert (
        describe(load(text.replace("\n0", "\n-0.0").replace("\n,", "\n-nan,"), target="y")).content_hash
        == reference
    )
    for old, new in [("1", "2"), ("v", "w"), ("q", "r"), ("a", "c")]:
        assert describe(load(text.replace(old, new), target="y")).content_hash != reference
    assert describe(load(text)).content_hash != reference


def test_opening_a_set_imports_nothing_heavy():
    code = (
        "import sys, kcx.data.catalog as c; c.catalog_entry('iris'); assert 'pandas' not in sys.modules\n"
        "from kcx.data.loading import *; from kcx.data.source import Source; import kcx.tasks.preprocessing\n"
        "describe(open_dataset(Source(name='ccpp'), 'numbers'))\n"
        "assert not {'sklearn', 'requests', 'numba', 'scipy', 'chardet'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
