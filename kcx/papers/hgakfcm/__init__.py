"""Kernel fuzzy c-means started by a hierarchical genetic algorithm, against four rivals."""

from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.clustering import CLUSTERING

_FUZZY = "kcx.methods.fuzzy"
# `search_rows` is above the size of the paper's sets. It keeps a user's large file affordable.
_COMMON = {"m": 2, "tol": 1e-5, "max_iter": 1000, "init": "random", "search_rows": 10_000}
_ONE_START = _COMMON | {"n_init": 1}
_KERNEL = {"gamma": "variance", "relative_width": 1}
_GENETIC = _COMMON | {"patience": 20, "max_generations": 200, "refine_steps": 0}
_HIERARCHICAL = _GENETIC | _KERNEL | {"n_populations": 4, "population_size": 20, "exchange_every": 5}

DATASETS = ("iris", "page-blocks")
RIVALS = ("fcm", "kfcm", "gafcm", "fcs")

PAPER = Paper(
    name="hgakfcm",
    title="Kernel fuzzy c-means started by a hierarchical genetic algorithm",
    citation="Wu Shengping, Ma Yongguang, Zhuang Hengyue, Zhao Wei, Chang Zhiwei, "
    "基于分层遗传的新聚类算法应用于数据分类.",
    methods=(
        Method("fcm", "FCM", f"{_FUZZY}:FuzzyCMeans", _ONE_START, {}),
        Method("kfcm", "KFCM", f"{_FUZZY}:KernelFuzzyCMeans", _ONE_START | _KERNEL, {}),
        Method("gafcm", "GAFCM", f"{_FUZZY}:GAFCM", _GENETIC | {"population_size": 80}, {}),
        Method(
            "fcs",
            "FCS (reconstruction)",
            f"{_FUZZY}:FuzzySubspaceClustering",
            _ONE_START | {"tau": 2, "smoothing": 0.001},
            {},
        ),
        Method("hgakfcm", "HGAKFCM", f"{_FUZZY}:HGAKFCM", _HIERARCHICAL, {}),
        Method(
            "kfcm_restarts", "KFCM restarts", "kcx.papers.hgakfcm.restarts:EqualCostRestarts", _HIERARCHICAL
        ),
    ),
    experiments=(
        Experiment(
            "main",
            "Five methods and a control",
            CLUSTERING,
            DATASETS,
            (*RIVALS, "hgakfcm", "kfcm_restarts"),
            20,
        ),
        Experiment(
            "widths", "Other readings of the kernel's width", CLUSTERING, DATASETS, ("kfcm", "hgakfcm"), 20
        ),
    ),
    presentation="kcx.papers.hgakfcm.presentation:PRESENTATION",
)
