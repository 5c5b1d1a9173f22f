"""A neural ensemble selected by kernel fuzzy clustering, on kernel ICA features."""

from typing import Any

from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.classification import CLASSIFICATION

DATASETS = ("breast-cancer", "credit-g", "lung-cancer", "sonar", "vehicle")
ENSEMBLES = ("nne", "fcmnne", "kfcmnne", "kica_nne", "kica_kfcmnne")
YARDSTICKS = ("majority", "svc", "random_forest")
CONTROLS = ("kica_best", "kica_random", "kica_kfcm_auto")

_POOL = {
    "n_estimators": 50,
    "trainers": ["bfgs", "br", "gdx", "lm", "cgf"],
    "scaling": "minmax",
    "validation_fraction": 0.5,  # of the 70% that is not tested
    "patience": 5,
    "max_epochs": 1000,
    "goal": 0.001,
    "learning_rate": 0.001,
    "damping": "fixed",
}
# A width σ is gamma = 1 / (2σ²): σ = 2 for KICA, and 32 for KFCM.
_KICA = {"kica": True, "kica_components": "columns", "kica_gamma": 0.125}
_FCM = {"n_clusters": 8, "m": 2, "init": "uniform", "tol": 0.001}
_KFCM = _FCM | {"gamma": 0.00048828125}
_LEAK = "KICA, and the scaling before it, are fitted on all rows. Methods without KICA are as under clean."


def _ensemble(name: str, label: str, selection: str, settings: dict[str, Any]) -> Method:
    own = {"selection": selection, "kica": settings.get("kica", False)}
    return Method(name, label, "kcx.methods.ensemble:KFCMEnsembleClassifier", _POOL | own | settings, own)


def _experiment(name: str, title: str, methods: tuple[str, ...]) -> Experiment:
    return Experiment(name, title, CLASSIFICATION, DATASETS, methods, n_seeds=10, leak=_LEAK)


PAPER = Paper(
    name="kica_kfcm",
    title="Neural network ensemble based on KICA and KFCM",
    citation="Li Yan, Wang Dong-feng and Han Pu, 2009. doi:10.3969/j.issn.1001-3695.2009.09.033",
    methods=(
        _ensemble("nne", "NNE", "all", {}),
        _ensemble("fcmnne", "FCMNNE", "fcm", _FCM),
        _ensemble("kfcmnne", "KFCMNNE", "kfcm", _KFCM),
        _ensemble("kica_nne", "KICA_NNE", "all", _KICA),
        _ensemble("kica_kfcmnne", "KICA_KFCMNNE", "kfcm", _KICA | _KFCM),
        Method("majority", "Majority class", "sklearn.dummy:DummyClassifier"),
        Method("svc", "SVC", "sklearn.svm:SVC"),
        Method("random_forest", "Random forest", "sklearn.ensemble:RandomForestClassifier"),
        _ensemble("kica_best", "KICA, best 8", "best", _KICA | {"n_clusters": 8}),
        _ensemble("kica_random", "KICA, random 8", "random", _KICA | {"n_clusters": 8}),
        _ensemble("kica_kfcm_auto", "KICA, KFCM at its defaults", "kfcm", _KICA | {"n_clusters": 8}),
    ),
    experiments=(
        _experiment("main", "Error and stability of five ensembles", ENSEMBLES + YARDSTICKS),
        _experiment("selection", "Other ways to pick the voters", ("kica_kfcmnne", *CONTROLS)),
        _experiment("clusters", "Error against the number of clusters", ("kica_kfcmnne",)),
        _experiment("components", "The number of KICA components", ("kica_nne", "kica_kfcmnne")),
    ),
    presentation="kcx.papers.kica_kfcm.presentation:PRESENTATION",
)
