"""Liu and Chen: one-class classification by several SVDD spheres on maximum-tree clusters."""

from typing import Any

from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.one_class import ONE_CLASS

_SPHERES = "kcx.methods.spheres:MultiSphereSVDD"
_SWARM = {"tuning": "swarm", "n_particles": 20, "n_iterations": 30}

METHODS = (
    Method("svdd", "Single sphere", _SPHERES, {"n_spheres": 1, **_SWARM}, fit_params={"n_spheres": 1}),
    Method("multisphere", "Multi-sphere", _SPHERES, {"min_cluster_size": 1, **_SWARM}, fit_params={}),
    Method("multisphere_auto", "Multi-sphere, kcx defaults", _SPHERES, {"n_spheres": "auto"}, fit_params={}),
    Method("one_class_svm", "OneClassSVM", "sklearn.svm:OneClassSVM", {"nu": 0.05}),
    Method("isolation_forest", "IsolationForest", "sklearn.ensemble:IsolationForest"),
    # The default of 20 neighbours is more than the rotor tables' training rows.
    Method("lof", "LocalOutlierFactor", "sklearn.neighbors:LocalOutlierFactor", {"n_neighbors": 10}),
)


def _experiment(name: str, title: str, dataset: str, **options: Any) -> Experiment:
    leak = "scaling and PCA see every row, and the swarm is scored on the test rows."
    names = tuple(method.name for method in METHODS)
    return Experiment(name, title, ONE_CLASS, (dataset,), names, 20, options, leak)


def _sonar(name: str, normal: str) -> Experiment:
    title = f"Table 2: sonar, with {normal}s as normal"
    return _experiment(name, title, "sonar", normal=normal, scaling="none", clusters=3, tree_alpha=0.2)


def _rotor(fault: str, clusters: int) -> Experiment:
    options = {"normal": fault, "spectrum": True, "clusters": clusters, "tree_alpha": 0.6}
    return _experiment(fault.replace(" ", "-"), f"Table 3: {fault} as normal", "rotor-faults", **options)


PAPER = Paper(
    name="multisphere",
    title="Multi-hypersphere one-class classification on maximum-tree clusters",
    citation="Liu Lijuan and Chen Guo, 基于最大树聚类的多超球体一类分类算法及其应用研究 (Nanjing University "
    "of Aeronautics and Astronautics)",
    methods=METHODS,
    experiments=(
        _experiment("main", "One class as normal, on any data", "new-thyroid"),
        _experiment(
            "clusters",
            "Table 1: three simulated clusters",
            "three-clusters",
            scaling="none",
            variance=1.0,
            clusters=3,
            tree_alpha=0.5,
        ),
        _sonar("sonar1", "rock"),
        _sonar("sonar2", "mine"),
        _rotor("unbalance", 1),
        _rotor("misalignment", 2),
        _rotor("rub", 2),
        _rotor("oil whirl", 2),
    ),
    presentation="kcx.papers.multisphere.presentation:PRESENTATION",
)
