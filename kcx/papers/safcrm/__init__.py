"""Guo, Chen and Pan (2016): fuzzy c-regression with a self-adapting alpha cut."""

from kcx.papers.spec import Experiment, Method, Paper
from kcx.tasks.switching import SWITCHING

EXPERIMENT = "lines"
PARALLEL, CROSSED, FOUR, OUTLIER = "parallel-lines", "crossed-lines", "four-lines", "four-lines-outlier"

_ESTIMATOR = "kcx.methods.switching:FuzzyCRegression"
# One random start, which a seed makes the same for every method. The task supplies n_components.
_PAPERS = {"m": 2, "init": "random", "n_init": 1, "tol": 1e-4, "max_iter": 1000}
_ADAPTIVE = {"alpha": "adaptive", "similarity": "predictions"}

PAPER = Paper(
    name="safcrm",
    title="SAFCRM: fuzzy c-regression with a self-adapting alpha cut",
    citation=(
        "Guo Huafeng, Chen Dehua and Pan Xiuqiang, A switching regression clustering algorithm with "
        "adaptive parameters, 2016, doi:10.3969/j.issn.1000-386x.2016.01.078"
    ),
    methods=(
        Method("safcrm", "SAFCRM", _ESTIMATOR, _PAPERS | _ADAPTIVE, {"alpha": "adaptive"}),
        Method("fcrm", "FCRM", _ESTIMATOR, _PAPERS | {"alpha": 1}, {"alpha": 1}),
        Method("fcrm_alpha", "FCRMα", _ESTIMATOR, _PAPERS | {"alpha": 0.7}, {"alpha": 0.7}),
        Method("fcrm_tuned", "FCRM, kcx defaults", _ESTIMATOR, {"n_components": "auto"}, {}),
        Method("least_squares", "One line", "kcx.papers.safcrm.one_line:OneLine"),
    ),
    experiments=(
        Experiment(
            EXPERIMENT,
            "Finding the lines",
            SWITCHING,
            (PARALLEL, CROSSED, FOUR, OUTLIER),
            ("fcrm", "fcrm_alpha", "safcrm", "fcrm_tuned", "least_squares"),
            n_seeds=100,
        ),
    ),
    presentation="kcx.papers.safcrm.presentation:PRESENTATION",
)
