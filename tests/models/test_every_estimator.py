"""What holds for every public estimator, whatever it computes."""

import doctest
import multiprocessing
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed
from sklearn.base import clone, is_classifier, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import kcx
from tests.models.samples import NAMES, B, G, answers, assert_same, blobs, fit_and_answer, make, target_for

X, NEW = blobs(), blobs(20, seed=1)
COLUMNS = ["a", "b", "c"]
CLUSTERERS = [name for name in NAMES if is_clusterer(make(name))]
every = pytest.mark.parametrize("name", NAMES)


def fitted(name, rows=X, **params):
    estimator = make(name, **params)
    return estimator.fit(rows, target_for(estimator, np.asarray(rows)))


@every
def test_a_reloaded_estimator_is_the_same(name, tmp_path):
    estimator, new = fitted(name, pd.DataFrame(X, columns=COLUMNS)), pd.DataFrame(NEW, columns=COLUMNS)
    kcx.save(estimator, tmp_path / "first")
    loaded = kcx.load(tmp_path / "first")
    assert type(loaded) is type(estimator)
    assert loaded.get_params() == estimator.get_params()
    assert vars(loaded).keys() == vars(estimator).keys()
    assert_same(answers(loaded, new), answers(estimator, new))
    kcx.save(loaded, tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()
    assert_same(answers(loaded.fit(X, target_for(loaded, X)), NEW), fit_and_answer(name, X, NEW))


@every
def test_a_dataframe_gives_what_its_array_gives(name):
    estimator = make(name)
    y = target_for(estimator, X)
    frame = pd.DataFrame(X, columns=COLUMNS, index=range(len(X), 0, -1))
    estimator.fit(frame, None if y is None else pd.Series(y, index=frame.index))
    new = pd.DataFrame(NEW, columns=COLUMNS)
    assert_same(answers(estimator, new), fit_and_answer(name, X, NEW), 1e-6)
    assert estimator.feature_names_in_.tolist() == COLUMNS
    with pytest.raises(ValueError, match="feature names"):
        answers(estimator, new[["c", "b", "a"]])


@pytest.mark.parametrize("name", [name for name in NAMES if is_classifier(make(name))])
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_labels_come_back_as_they_were_given(name, dtype, tmp_path):
    labels = pd.Series(["NA", "正常"] * (len(X) // 2), dtype=dtype)
    kcx.save(make(name).fit(X, labels), tmp_path / "model")
    assert kcx.load(tmp_path / "model").predict(X).tolist() == labels.tolist()


@every
def test_a_grid_search_over_a_pipeline_imputes_and_refits(name):
    estimator, holed = make(name), X.copy()
    holed[3, 1] = np.nan
    parameter, values = next(
        (parameter, values)
        for parameter, values in [
            ("n_clusters", [2, 3]),
            ("n_centers", [3, 6]),
            ("n_components", [1, 2]),
            ("hidden_units", [2, 3]),
            ("nu", [0.1, 0.5]),
        ]
        if parameter in estimator.get_params()
    )
    pipeline, key = (
        make_pipeline(SimpleImputer(), StandardScaler(), estimator),
        f"{name.lower()}__{parameter}",
    )
    scoring = None if hasattr(estimator, "score") else lambda steps, rows: len(answers(steps, rows))
    y = target_for(estimator, X)
    search = GridSearchCV(pipeline, {key: values}, cv=2, scoring=scoring, error_score="raise").fit(holed, y)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    by_hand = clone(pipeline).set_params(**search.best_params_).fit(holed, y)
    assert_same(answers(search.best_estimator_, NEW), answers(by_hand, NEW))


@every
@pytest.mark.parametrize(
    ("rows", "scale", "origin"), [(B, 1e-8, 0), (B, 1e150, 0), (G, 1, 1e9)], ids=["tiny", "huge", "far"]
)
def test_units_and_origin_change_nothing(name, rows, scale, origin):
    new = np.vstack([rows, rows + 0.25, rows[:1] - 30])
    moved, y = make(name), target_for(make(name), rows)
    moved.fit(rows * scale + origin, y)
    assert_same(answers(moved, new * scale + origin), answers(make(name).fit(rows, y), new), 1e-4)


@every
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_nan_and_infinity_are_refused(name, value):
    spoilt = X.copy()
    spoilt[-1, -1] = value
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        make(name).fit(spoilt, target_for(make(name), X))
    estimator = fitted(name)
    for method in answers(estimator, NEW):
        with pytest.raises(ValueError, match=r"NaN|infinity"):
            getattr(estimator, method)(spoilt)


@every
@pytest.mark.parametrize("seed", [0, None])
def test_there_is_no_hidden_state(name, seed):
    estimator, rows, new = make(name), X.copy(), NEW.copy()
    if "random_state" in estimator.get_params():
        estimator.set_params(random_state=seed)
    y, generator = target_for(estimator, X), pickle.dumps(np.random.get_state())  # noqa: NPY002
    estimator.fit(rows, y)
    state, first = pickle.dumps(estimator), answers(estimator, new)
    np.testing.assert_array_equal(rows, X)
    np.testing.assert_array_equal(y, target_for(estimator, X))
    rows[:] = 0  # the estimator must not still be looking at its caller's array
    assert_same(answers(estimator, new), first)
    np.testing.assert_array_equal(new, NEW)
    assert pickle.dumps(estimator) == state
    assert pickle.dumps(np.random.get_state()) == generator  # noqa: NPY002


@every
def test_a_second_fit_forgets_the_first(name):
    estimator = fitted(name, pd.DataFrame(G, columns=["p", "q"])).fit(X, target_for(make(name), X))
    assert_same(answers(estimator, NEW), fit_and_answer(name, X, NEW))


def read_only(rows):
    rows = rows.copy()
    rows.setflags(write=False)
    return rows


FORMS = {
    "read-only": read_only,
    "float32": lambda rows: rows.astype(np.float32),
    "fortran": np.asfortranarray,
    "strided": lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
    "big-endian": lambda rows: rows.astype(">f8"),
    "lists": np.ndarray.tolist,
}


@every
def test_the_form_of_an_array_changes_nothing(name):
    expected, y = fit_and_answer(name, X, NEW), target_for(make(name), X)
    for form in FORMS.values():
        estimator = make(name).fit(form(X), y if y is None else read_only(y))
        assert_same(answers(estimator, form(NEW)), expected, 1e-6)


@every
def test_a_row_gets_the_same_answer_alone_as_among_others(name):
    estimator = fitted(name)
    together = {method: values[7:8] for method, values in answers(estimator, NEW).items()}
    assert_same(answers(estimator, NEW[7:8]), together, 1e-7)


@every
def test_a_constant_column_gives_finite_answers(name):
    rows = np.column_stack([X, np.full(len(X), 7.0)])
    for values in answers(fitted(name, rows), rows).values():
        assert values.dtype.kind == "U" or np.isfinite(values).all()


@every
def test_each_bad_parameter_is_refused_by_name(name):
    for parameter in make(name).get_params():
        for value in ("nonsense", float("nan")):
            estimator = make(name).set_params(**{parameter: value})
            with pytest.raises(ValueError, match=parameter):
                estimator.fit(X, target_for(estimator, X))


@every
def test_an_unfitted_estimator_says_so(name, tmp_path):
    with pytest.raises(NotFittedError):
        answers(make(name), NEW)
    with pytest.raises(ValueError, match="not fitted"):
        kcx.save(make(name), tmp_path / "model")


@pytest.mark.parametrize("name", CLUSTERERS)
def test_equal_rows_make_one_cluster_each(name):
    rows = np.array([[0.0], [0], [5], [5]])
    labels = make(name, n_clusters=2).fit(rows).labels_
    assert labels[0] == labels[1] != labels[2] == labels[3]
    with pytest.raises(ValueError, match="2 distinct rows"):
        make(name, n_clusters=3).fit(rows)


@pytest.mark.parametrize("name", CLUSTERERS)
def test_a_far_row_goes_to_the_nearer_cluster(name):
    estimator = make(name, n_clusters=2).fit(B)
    assert estimator.predict([[-60, -60], [70, 70]]).tolist() == estimator.labels_[[0, -1]].tolist()


@every
def test_the_docstring_names_a_paper_and_has_an_example(name):
    text = getattr(kcx, name).__doc__
    assert re.search(r"\w+ and\s+[A-Z]\w+", text), "no authors are named"
    examples = doctest.DocTestParser().get_examples(text)
    assert any(f"{name}(" in example.source for example in examples)
    assert any(example.want for example in examples)


# Enough rows for prediction to spread over threads.
MANY = blobs(40_000, seed=2)


def all_answers():
    with threadpool_limits(2):
        return [fit_and_answer(name, X, MANY) for name in NAMES]


@pytest.fixture(scope="module")
def on_one_thread():
    with threadpool_limits(1):
        return [fit_and_answer(name, X, MANY) for name in NAMES]


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_joblib_workers_give_the_same_numbers(backend, on_one_thread):
    with threadpool_limits(2):
        found = Parallel(2, backend=backend)(delayed(fit_and_answer)(name, X, MANY) for name in NAMES)
    for each, expected in zip(found, on_one_thread, strict=True):
        assert_same(each, expected)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_after_threaded_work_gives_the_same_numbers(on_one_thread):
    in_parent = all_answers()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        in_child = pool.apply_async(all_answers).get(timeout=60)
    for parent, child, expected in zip(in_parent, in_child, on_one_thread, strict=True):
        assert_same(parent, expected)
        assert_same(child, expected)
