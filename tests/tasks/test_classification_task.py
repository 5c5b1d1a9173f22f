from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier

from kcx import KFCMEnsembleClassifier
from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.data.loading import open_dataset
from kcx.data.source import Source
from kcx.methods.ensemble.pool import Pool
from kcx.papers.kica_kfcm import CONTROLS, ENSEMBLES, PAPER
from kcx.tasks.classification import run as task
from kcx.tasks.classification.vet import vet
from kcx.tasks.trial import Trial

OPTIONS = PAPER.experiments[0].default_options
CODES = np.arange(90) % 3


def dataset(labels=CODES):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(90, 3)) + CODES[:, None], columns=list("abc"))
    features.iloc[::7, 0] = np.nan
    features["kind"] = pd.Categorical(random.choice(list("xyz"), 90))
    return Dataset("toy", features, pd.Series(pd.Categorical(labels.astype(str)), name="class"), "user")


def trial(method, data, protocol="clean", seed=0, shared=None, n_estimators=10):
    params = {**PAPER.method(method).params, "n_estimators": n_estimators}
    return Trial(
        data, KFCMEnsembleClassifier, params, OPTIONS, protocol, seed, {} if shared is None else shared
    )


def pools(shared):
    values = [value[0][0] for value in shared.values() if isinstance(value, tuple)]
    return [value for value in values if isinstance(value, Pool)]


def fitted(data, protocol):
    """Every number that the trial learned or chose."""
    outcome = task.run(each := trial("kica_kfcmnne", data, protocol))
    [pool] = pools(each.shared)
    kica = pool.features.kica.map_
    learned = [kica.landmarks, kica.coefficients, pool.profiles, outcome.traces["pool"]["selected"]]
    return np.concatenate([*learned, *(network.weights_ for network in pool.networks)], axis=None).tolist()


def test_under_clean_the_test_rows_and_their_labels_change_nothing(monkeypatch):
    data = dataset()
    tested = task.rows_to_test(trial("nne", data), CODES)
    # A stratified split reads the labels, so it is pinned for the labels to change under it.
    monkeypatch.setattr(task, "rows_to_test", lambda *_: tested)
    changed = dataset(np.where(tested, (CODES + 1) % 3, CODES))
    changed.features.loc[tested, ["a", "b"]] = 5.0
    changed.features.loc[tested, "kind"] = "x"
    assert fitted(changed, "clean") == fitted(data, "clean")
    assert fitted(changed, "paper") != fitted(data, "paper")


def test_methods_share_three_pools_and_give_the_numbers_they_give_alone(monkeypatch):
    data, shared, trained = dataset(), {}, []
    cells = [(method, protocol) for method in ENSEMBLES + CONTROLS for protocol in ("clean", "paper")]
    alone = [task.run(trial(method, data, protocol)).metrics for method, protocol in cells]
    train = KFCMEnsembleClassifier.train_pool
    monkeypatch.setattr(KFCMEnsembleClassifier, "train_pool", lambda *args: trained.append(1) or train(*args))
    together = [task.run(trial(method, data, protocol, shared=shared)).metrics for method, protocol in cells]
    assert together == alone
    assert len(trained) == 3


def test_another_pool_setting_gets_another_pool():
    data, shared = dataset(), {}
    for size in (5, 6, 5):
        task.run(trial("nne", data, shared=shared, n_estimators=size))
    assert [len(pool.networks) for pool in pools(shared)] == [5, 6]


def test_a_subclass_with_its_own_fit_is_fitted_whole_to_the_same_result():
    class Own(KFCMEnsembleClassifier):
        def fit(self, X, y):
            return super().fit(X, y)

    ours = trial("kica_kfcm_auto", dataset())
    plain = task.run(replace(ours, estimator=Own, shared={})).metrics
    assert "selected" not in plain
    assert plain.items() <= task.run(ours).metrics.items()


def test_any_classifier_learns_from_all_rows_that_are_not_tested():
    sizes = []

    class Counting(KNeighborsClassifier):
        def fit(self, X, y):
            sizes.append(np.bincount(y).tolist())
            return super().fit(X, y)

    metrics = task.run(Trial(dataset(), Counting, {}, OPTIONS, "clean", 0)).metrics
    assert sizes == [[21, 21, 21]]
    assert (metrics["n_train"], metrics["n_test"]) == (63, 27)
    assert metrics["accuracy"] == pytest.approx(1 - metrics["error_rate"])
    assert metrics["accuracy"] > 0.45


def test_a_regressor_is_refused():
    with pytest.raises(InputError, match="not a classifier"):
        task.run(Trial(dataset(), LinearRegression, {}, OPTIONS, "clean", 0))


@pytest.mark.parametrize(("labels", "cause"), [(CODES * 0, "one class"), (np.arange(90), "90 classes in 90")])
def test_unusable_targets_are_refused(labels, cause):
    with pytest.raises(InputError, match=cause):
        vet(dataset(labels), OPTIONS)


def test_lung_cancer_runs_on_every_seed(mirror):
    data = open_dataset(Source(name="lung-cancer"), "labels", offline=False)
    for seed in range(10):
        metrics = task.run(trial("kica_kfcmnne", data, seed=seed, n_estimators=50)).metrics
        assert (metrics["n_train"], metrics["n_test"]) == (22, 10)
        assert 1 <= metrics["selected"] <= 8
