import pickle
from collections import Counter

import numpy as np
import pytest
from joblib import Parallel, delayed
from sklearn.datasets import load_wine, make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from kcx import KernelICA, KFCMEnsembleClassifier
from kcx.methods.ensemble.training import TRAINERS

X, y = make_classification(160, 7, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)


@pytest.fixture(scope="module")
def pool():
    return KFCMEnsembleClassifier(random_state=0).train_pool(X, y)


def test_the_pool_has_every_size_with_every_trainer(pool):
    kinds = Counter((each.hidden_units, each.trainer_) for each in pool.networks)
    assert kinds == Counter((3 + a, trainer) for a in range(1, 11) for trainer in TRAINERS)


def test_each_cluster_sends_its_best_and_the_defaults_do_not_collapse(pool):
    model = KFCMEnsembleClassifier().select_from(pool)
    labels = model.membership_.argmax(axis=1)
    assert sorted(labels[model.selected_]) == list(range(8))
    assert np.mean(np.sum(model.membership_**2, axis=1)) > 0.3
    for index in model.selected_:
        assert model.validation_errors_[index] == model.validation_errors_[labels == labels[index]].min()


@pytest.mark.filterwarnings("ignore:.*merged")
def test_a_very_wide_kernel_selects_as_plain_fuzzy_c_means(pool):
    settings = {"m": 1.3, "init": "uniform", "gamma": 1e-9}
    kernel, plain = (
        KFCMEnsembleClassifier(selection=s, **settings).select_from(pool) for s in ("kfcm", "fcm")
    )
    np.testing.assert_allclose(kernel.membership_, plain.membership_, atol=1e-5)


def test_the_controls_pick_the_best_some_or_all(pool):
    best, some, every = (
        KFCMEnsembleClassifier(selection=s).select_from(pool) for s in ("best", "random", "all")
    )
    errors = best.validation_errors_
    assert sorted(errors[best.selected_]) == sorted(errors)[:8]
    assert len(set(some.selected_)) == 8
    assert set(some.selected_) != set(best.selected_)
    assert every.selected_.tolist() == list(range(50))


def test_the_vote_is_by_plurality_and_ties_go_to_the_summed_output(pool):
    model = KFCMEnsembleClassifier(n_clusters=4, selection="random").select_from(pool)
    rows = np.random.default_rng(0).normal(0, 2, (500, 7))
    outputs = np.array([model.estimators_[index]._scores(rows).T for index in model.selected_])
    votes, sums = np.eye(3)[outputs.argmax(axis=2)].sum(axis=0), outputs.sum(axis=0)
    leading = votes == votes.max(axis=1, keepdims=True)
    expected = np.where(leading, sums, -1).argmax(axis=1)
    assert (leading.sum(axis=1) > 1).any()
    assert (expected != sums.argmax(axis=1)).any()
    np.testing.assert_array_equal(model.predict(rows), expected)
    np.testing.assert_array_equal(model.predict_proba(rows).argmax(axis=1), expected)


def shares(**settings):
    return KFCMEnsembleClassifier(5, 2, kica=True, random_state=0, **settings).fit(X, y).predict_proba(X)


def test_threads_do_not_change_the_numbers():
    expected = shares(n_jobs=1)
    inside_threads = Parallel(2, backend="threading")(delayed(shares)() for _ in range(2))
    for found in shares(n_jobs=2), *inside_threads:
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("kica", [False, True])
def test_each_column_s_units_do_not_matter(kica):
    rows, labels = load_wine(return_X_y=True)
    # Powers of two: among nearly Gaussian directions, FastICA's rotation turns on rounding.
    moved = np.ldexp(rows, np.linspace(-30, 500, 13).astype(int))
    model = KFCMEnsembleClassifier(10, 3, kica=kica, random_state=0)
    expected = model.fit(rows[::2], labels[::2]).predict(rows[1::2])
    assert np.mean(expected == labels[1::2]) > 0.88
    np.testing.assert_array_equal(model.fit(moved[::2], labels[::2]).predict(moved[1::2]), expected)


def test_fit_and_predict_leave_no_trace():
    state, rows = pickle.dumps(np.random.get_state()), X.copy()  # noqa: NPY002
    model = KFCMEnsembleClassifier(5, 2, kica=True, random_state=0).fit(rows, y)
    fitted = pickle.dumps(model)
    np.testing.assert_array_equal(model.predict_proba(rows), model.predict_proba(rows))
    assert pickle.dumps(model) == fitted
    assert pickle.dumps(np.random.get_state()) == state  # noqa: NPY002
    np.testing.assert_array_equal(rows, X)


def test_tiny_inputs():
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert KFCMEnsembleClassifier(random_state=0).fit(rows, list("abba")).predict(rows).tolist() == list(
        "abba"
    )
    assert len(KFCMEnsembleClassifier(3, random_state=0).fit(rows, list("abbc")).selected_) == 3


def test_in_a_pipeline_and_a_search():
    rows, labels = load_wine(return_X_y=True, as_frame=True)
    rows = (rows - rows.mean()) / rows.std()
    pipeline = make_pipeline(KernelICA(4, random_state=0), KFCMEnsembleClassifier(5, random_state=0))
    search = GridSearchCV(pipeline, {"kfcmensembleclassifier__n_clusters": [1, 3]}, cv=3)
    assert search.fit(rows, labels.astype(str)).best_score_ > 0.85


@pytest.mark.parametrize(
    "setting",
    [{"m": 1}, {"trainers": "lm"}, {"trainers": ["sgd"]}, {"n_jobs": 0}, {"kica": "yes"}, {"gamma": 0}],
)
def test_invalid_parameters_are_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        KFCMEnsembleClassifier(**setting).fit(X, y)


@pytest.mark.parametrize("kica", [False, True])
def test_scikit_learn_checks(kica):
    check_estimator(KFCMEnsembleClassifier(5, 3, kica=kica, max_epochs=30), on_skip=None)
