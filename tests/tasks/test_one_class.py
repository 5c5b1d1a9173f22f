from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor

from kcx import MultiSphereSVDD
from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.tasks.one_class import ONE_CLASS
from kcx.tasks.one_class.normal import normal_class
from kcx.tasks.one_class.run import run
from kcx.tasks.one_class.split import split_rows, vet
from kcx.tasks.trial import Trial

DEFAULTS = {name: option.default for name, option in ONE_CLASS.options.items()}
SWARM = {"tuning": "swarm", "n_particles": 5, "n_iterations": 3}


def dataset(**counts):
    labels = pd.Series(np.repeat(list(counts), list(counts.values())), dtype="category")
    values = np.random.default_rng(0).normal(size=(len(labels), 6)) + labels.cat.codes.to_numpy()[:, None]
    return Dataset("mine", pd.DataFrame(values, columns=list("abcdef")), labels, "user")


def trial(data, estimator=MultiSphereSVDD, params=SWARM, protocol="clean", **options):
    return Trial(data, estimator, params, DEFAULTS | options, protocol, 0)


def raw_split(data):
    raw = trial(data, scaling="none", variance=1)
    return split_rows(data, "a", raw.options, False, raw.random("split"))


@pytest.mark.parametrize("spectrum", [False, True])
@pytest.mark.parametrize(("protocol", "leaks"), [("clean", False), ("paper", True)])
def test_under_clean_no_test_row_reaches_pca_or_the_swarm(protocol, leaks, spectrum):
    shown = []

    class Spy(MultiSphereSVDD):
        def fit(self, X, y=None, negatives=None, positives=None):
            super().fit(X, negatives=negatives, positives=positives)
            shown.append((X.tobytes(), negatives.tobytes(), self.C_, self.gamma_[0], positives is None))
            return self

    data = dataset(a=45, b=30, c=9)
    split = raw_split(data)
    tested = np.isin(data.features["a"], np.vstack([split.test_normal, split.test_negative])[:, 0])
    changed = data.features.copy()
    changed[tested] = np.random.default_rng(1).normal(9, 50, (tested.sum(), 6))
    for features in (data.features, changed):
        outcome = run(trial(replace(data, features=features), Spy, protocol=protocol, spectrum=spectrum))
    assert outcome.metrics["n_test"] == tested.sum() == 15 + 10 + 3
    assert (shown[0] != shown[1]) == leaks
    assert shown[0][-1] != leaks


def test_rates_and_auc_of_a_scikit_learn_detector():
    data = dataset(a=60, b=30)
    split, metrics = (
        raw_split(data),
        run(trial(data, LocalOutlierFactor, {}, scaling="none", variance=1)).metrics,
    )
    model = LocalOutlierFactor(novelty=True).fit(split.train)
    scores = model.decision_function(np.vstack([split.test_normal, split.test_negative]))
    assert (metrics["t"], metrics["t1"], metrics["t2"]) == (40, 20, 10)
    assert metrics["auc"] == pytest.approx(roc_auc_score([1] * 20 + [0] * 10, scores))
    assert metrics["r"] == pytest.approx((np.mean(scores[:20] >= 0) + np.mean(scores[20:] < 0)) / 2)


@pytest.mark.parametrize("protocol", ["clean", "paper"])
def test_a_file_of_healthy_rows_alone_gives_r1(protocol):
    metrics = run(trial(replace(dataset(a=30), target=None), protocol=protocol)).metrics
    assert (metrics["t1"], metrics["t2"], "r1" in metrics, "r" in metrics) == (10, 0, True, False)


def test_the_normal_class():
    assert normal_class(dataset(a=5, b=9), None) == "b"
    assert normal_class(dataset(worn=9, Healthy=5), None) == "Healthy"
    assert normal_class(dataset(worn=9, Healthy=5), "WORN") == "worn"


@pytest.mark.parametrize(
    ("options", "message"), [({"normal": "rok"}, "did you mean 'rock'"), ({"normal": "rock"}, "it has 3")]
)
def test_unusable_data_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        vet(dataset(rock=3, mine=9), DEFAULTS | options)


def test_a_clusterer_is_not_scored_as_a_detector():
    with pytest.raises(ValueError, match="KMeans is no outlier detector"):
        run(trial(dataset(a=30, b=9), KMeans, {"n_clusters": 3}))
