import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from kcx import FuzzyCRegression
from kcx.common.errors import InputError
from kcx.data.dataset import Dataset
from kcx.data.loading import open_dataset
from kcx.data.source import Source
from kcx.tasks.switching.run import run, vet
from kcx.tasks.switching.scores import nearest_line_mse, perplexity, recovers
from kcx.tasks.trial import Trial

OPTIONS = {"test_share": 0.25}


def outcome(dataset, estimator=FuzzyCRegression, seed=0, **params):
    return run(Trial(dataset.for_seed(seed), estimator, params, OPTIONS, "clean", seed))


def catalog(name):
    return open_dataset(Source(name=name), "numbers", offline=True)


def users_table(rows=400):
    random = np.random.default_rng(0)
    features = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    features["site"] = pd.Categorical(random.choice(["north", "south", "west"], rows))
    y = np.where(random.random(rows) < 0.6, 3 * features["a"], 4 - 2 * features["b"])
    features.loc[1, "c"] = np.nan
    return Dataset("mine", features, pd.Series(y + random.normal(0, 0.2, rows), name="y"), "user")


@pytest.mark.parametrize(
    ("name", "rows"), [("parallel-lines", 100), ("crossed-lines", 100), ("four-lines", 200)]
)
def test_line_sets_follow_their_description(name, rows):
    drawn = catalog(name).for_seed(3)
    intercepts, slopes = np.repeat(drawn.extras["lines"], 50, axis=0).T
    assert (len(drawn.target), drawn.origin) == (rows, "rebuilt")
    assert np.std(drawn.target - intercepts - slopes * drawn.features["x"]) == pytest.approx(0.3, rel=0.2)


def test_the_outlier_set_is_the_four_lines_and_one_point():
    plain, spoilt = (catalog(name).for_seed(1) for name in ("four-lines", "four-lines-outlier"))
    assert spoilt.target.tolist() == [*plain.target, 7]
    assert spoilt.features["x"].tolist() == [*plain.features["x"], -4]


def test_recovery_pairs_each_line_once():
    truth = np.array([[0.0, 0.0], [0.6, 0.0]])
    assert recovers(np.array([[0.2, 0], [-0.2, 0]]), truth)
    assert not recovers(np.array([[0.3, 0], [5, 0]]), truth)
    assert not recovers(truth[:1], truth)


def test_mse_takes_each_rows_nearest_line():
    assert nearest_line_mse(np.array([[1.0, -3.0], [5.0, -2.0]])) == 2.5


def test_perplexity_is_the_exponential_of_the_entropy():
    train, test = 3 * np.random.default_rng(0).standard_t(4, (2, 5000, 1))
    assert perplexity(train, test, 1e-6) == pytest.approx(np.exp(stats.t(4, scale=3).entropy()), rel=0.03)


def test_figures_for_recovered_runs_exist_only_for_them():
    found = outcome(catalog("four-lines")).metrics
    assert (found["recovered"], found["missed"], found["regimes"]) == (1, 0, 4)
    assert found["mse_if_recovered"] == found["mse"] == pytest.approx(0.085, rel=0.3)
    missed = outcome(catalog("four-lines"), n_components=2).metrics
    assert (missed["recovered"], missed["missed"]) == (0, 1)
    assert "mse_if_recovered" not in missed


def test_spare_lines_lower_the_papers_mse_but_not_the_perplexity():
    one, two, six = (outcome(users_table(), n_components=count).metrics for count in (1, 2, 6))
    assert one["mse"] > two["mse"] > six["mse"]
    assert two["test_perplexity"] < min(one["test_perplexity"] / 3, six["test_perplexity"])


def test_the_papers_methods_get_the_number_of_regimes_that_the_defaults_choose():
    result = outcome(users_table(), init="random", alpha="adaptive")
    assert (result.metrics["regimes"], result.metrics["n_train"], result.metrics["n_test"]) == (2, 300, 100)
    assert result.traces["names"] == ("a", "b", "c", "site=north", "site=south", "site=west")


def test_held_out_rows_do_not_reach_the_fit():
    dataset = users_table()
    held = Trial(dataset, FuzzyCRegression, {}, OPTIONS, "clean", 0).random("split").permutation(400)[:100]
    before = outcome(dataset)
    dataset.target.iloc[held] += 50
    dataset.features.iloc[held, :3] *= 9
    after = outcome(dataset)
    assert np.array_equal(before.traces["lines"], after.traces["lines"])
    assert after.metrics["test_mse"] > 100 * before.metrics["test_mse"]


def test_any_regressor_is_one_regime():
    theirs, ours = outcome(users_table(), LinearRegression), outcome(users_table(), n_components=1)
    for metric in ("regimes", "mse", "test_mse", "test_perplexity"):
        assert theirs.metrics[metric] == pytest.approx(ours.metrics[metric])
    assert outcome(catalog("four-lines"), LinearRegression).metrics["recovered"] == 0


def test_too_few_rows_are_refused():
    with pytest.raises(InputError, match="mine has 4 rows"):
        vet(users_table(4), OPTIONS)
