import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler

from kcx.common.errors import InputError
from kcx.tasks.preprocessing import Preprocessor

MIXED = pd.DataFrame(
    {
        "colour": pd.Categorical(["red", "blue", "red", None], ["blue", "green", "red"]),
        "size": [1.0, 3.0, np.nan, 2.0],
        "ok": pd.Categorical(["no", "yes", "yes", None]),
    }
)


def numbers(rows, seed=0):
    generator = np.random.default_rng(seed)
    values = generator.normal(size=(rows, 4)) * [1, 100, 1, 0] + 3
    values[generator.random(values.shape) < 0.1] = np.nan
    return pd.DataFrame(values, columns=list("abcd"))


@pytest.mark.parametrize(
    ("scaling", "scaler"),
    [("minmax", MinMaxScaler), ("standard", StandardScaler), ("none", FunctionTransformer)],
)
def test_agrees_with_scikit_learn_on_new_rows(scaling, scaler):
    train, test = numbers(50), numbers(20, seed=1)
    before = test.copy()
    ours = Preprocessor.fit(train, scaling).transform(test)
    np.testing.assert_allclose(
        ours, make_pipeline(SimpleImputer(), scaler()).fit(train).transform(test), atol=1e-12
    )
    assert ours.flags.c_contiguous
    pd.testing.assert_frame_equal(test, before)


@pytest.mark.parametrize("scaling", ["minmax", "standard"])
@pytest.mark.parametrize(("unit", "origin"), [(1e-200, 0), (1e200, 0), (1, 1e9)])
def test_units_and_origin_do_not_matter(scaling, unit, origin):
    plain = numbers(30)
    moved = plain * unit + origin
    expected = Preprocessor.fit(plain, scaling).transform(plain)
    np.testing.assert_allclose(Preprocessor.fit(moved, scaling).transform(moved), expected, atol=1e-6)


def test_categories_by_hand():
    fitted = Preprocessor.fit(MIXED, "minmax")
    assert fitted.encoded_names == ("colour=blue", "colour=green", "colour=red", "size", "ok=yes")
    assert fitted.transform(MIXED).tolist() == [
        [0, 0, 1, 0, 0],
        [1, 0, 0, 1, 1],
        [0, 0, 1, 0.5, 1],
        [0, 0, 1, 0.5, 1],
    ]


def test_new_rows_are_matched_by_name_and_spelling():
    rows = pd.DataFrame(
        {"ok": ["No ", "maybe", "yes"], "extra": 0, "size": 5, "colour": ["BLUE", "pink", "green"]}
    )
    fitted = Preprocessor.fit(MIXED, "minmax")
    assert fitted.transform(rows).tolist() == [[1, 0, 0, 2, 0], [0, 0, 0, 2, 0.5], [0, 0, 0, 2, 1]]
    with pytest.raises(InputError, match="no column 'size'"):
        fitted.transform(rows.drop(columns="size"))
    with pytest.raises(InputError, match="'size' must hold numbers"):
        fitted.transform(rows.assign(size="big"))


def test_an_empty_column_and_a_column_of_ticks():
    rows = pd.DataFrame({"empty": [np.nan, np.nan], "tick": pd.Categorical(["x", None])})
    assert Preprocessor.fit(rows, "standard").transform(rows).tolist() == [[0, 1], [0, 0]]
