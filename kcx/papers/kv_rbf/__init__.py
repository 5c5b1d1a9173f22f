"""Zhai, Zuo and Zhang (2020): an RBF network with density-seeded centres and variance-scaled widths."""

from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.clustering import CLUSTERING
from kcx.tasks.regression import REGRESSION

_MKMEANS = "kcx.methods.rbf:MKMeans"
_KMEANS = "sklearn.cluster:KMeans"
_KV_RBF = "kcx.methods.rbf:KVRBFRegressor"
# The paper's network: its widths as they come, plain least squares, every row, and no safeguard.
_PLAIN = {
    "n_centers": 50,
    "width_scale": 1,
    "ridge": 0,
    "scale_columns": False,
    "subsample": False,
    "clip": False,
}
_KV = _PLAIN | {"init": "density", "width_rule": "max"}
_EXACT = {"sample_size": 16_384, "tol": 0}  # the paper's sets are smaller, so every row counts
_CENTERS_ONLY = {"width_rule": "common"}
_WIDTHS_ONLY = {"init": "greedy-k-means++"}
_CLASSIC_SEEDING = {"init": "k-means++"}
_RIDGE_TERMS = [10.0**power for power in range(-4, 5)]

_CLUSTERERS = ("kmeans_random", "kmeans_pp", "kmeans_greedy", "mkmeans")
_NETWORKS = ("rbf", "vs_rbf", "kv_rbf")

PAPER = Paper(
    name="kv_rbf",
    title="KV-RBF: an RBF network with density-seeded centres and variance-scaled widths",
    citation="Y. Zhai, L. Zuo and E. Zhang, Journal of Northeastern University (Natural Science), 2020",
    methods=(
        Method("kv_rbf", "KV-RBF", _KV_RBF, _KV, {}),
        Method("rbf", "RBF", "kcx.methods.rbf:RBFRegressor", _PLAIN, {}),
        Method("vs_rbf", "VS-RBF (reconstruction)", "kcx.methods.rbf:VSRBFRegressor", _PLAIN, {}),
        Method("centers_only", "MKM++ centres only", _KV_RBF, _KV | _CENTERS_ONLY, _CENTERS_ONLY),
        Method("widths_only", "Variance widths only", _KV_RBF, _KV | _WIDTHS_ONLY, _WIDTHS_ONLY),
        Method("kv_rbf_tuned", "KV-RBF, kcx defaults", _KV_RBF, {}, {}),
        Method("rbf_tuned", "RBF, kcx defaults", "kcx.methods.rbf:RBFRegressor", {}, {}),
        Method("ridge", "Ridge regression", "sklearn.linear_model:RidgeCV", {"alphas": _RIDGE_TERMS}),
        Method("boosting", "Gradient boosting", "sklearn.ensemble:HistGradientBoostingRegressor"),
        Method("mkmeans", "MKM++", _MKMEANS, _EXACT | {"init": "density", "n_neighbors": "sqrt"}, {}),
        Method("kmeans_pp", "k-means++", _MKMEANS, _EXACT | _CLASSIC_SEEDING, _CLASSIC_SEEDING),
        Method("kmeans_greedy", "Greedy k-means++", _KMEANS, {"init": "k-means++", "n_init": 1, "tol": 0}),
        Method("kmeans_random", "Random starts", _KMEANS, {"init": "random", "n_init": 1, "tol": 0}),
    ),
    experiments=(
        Experiment(
            "regression",
            "Test error on real data",
            REGRESSION,
            ("boston", "ccpp", "air-quality"),
            ("rbf", "kv_rbf", "kv_rbf_tuned", "ridge", "boosting"),
            n_seeds=20,
        ),
        Experiment(
            "sse", "SSE on 15 Gaussian clusters", CLUSTERING, ("s1",), _CLUSTERERS, 10, {"scaling": "none"}
        ),
        Experiment(
            "indices",
            "Agreement of clusters with classes",
            CLUSTERING,
            ("iris", "seeds", "pima", "wine", "new-thyroid"),
            _CLUSTERERS,
            n_seeds=30,
            options={"scaling": "none"},
        ),
        Experiment(
            "curve",
            "The 1-D function",
            REGRESSION,
            ("rbf-curve",),
            _NETWORKS,
            n_seeds=20,
            options={"scaling": "none", "keep_fits": [50]},
        ),
        Experiment(
            "surface",
            "The 2-D function",
            REGRESSION,
            ("rbf-surface",),
            ("kv_rbf",),
            n_seeds=20,
            options={"scaling": "none", "keep_fits": [50, "auto"]},
        ),
    ),
    presentation="kcx.papers.kv_rbf.presentation:PRESENTATION",
)
