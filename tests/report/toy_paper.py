"""A small paper, and results for it made from lists of numbers."""

import hashlib

from kcx.data.description import Description
from kcx.papers.claims import Below, Claim, Series
from kcx.papers.presentation import Plot, Presentation, Reading
from kcx.papers.results import Cell, Results, StoredTrial
from kcx.papers.spec import Experiment, Method, Paper
from kcx.papers.summaries import Column, summary_table
from kcx.report.tidy import cell_name
from kcx.runner.manifest import Manifest, PlannedCell
from kcx.runner.store import ResultsFolder
from kcx.tasks.spec import Task

HOSTILE = [
    "=A1",
    "<b>x</b>",
    "[red]",
    "a_b%&",
    "$x$",
    "../x",
    "a|b\\#{}~^",
    "*",
    "'q",
    'a,"b"\nc',
    "\x1b[31m",
]
ORIGINS = {"real": "real", "other": "real", "drawn": "rebuilt"}

TASK = Task("toy", "none:none", "labels", True, {"error": False})
PAPER = Paper(
    "toy",
    "A toy paper",
    "Nobody, 2000",
    tuple(Method(name, name.upper(), f"none:{name}", {"k": 1}) for name in ("new", "old")),
    (
        Experiment("main", "Main", TASK, tuple(ORIGINS), ("new", "old"), 20),
        Experiment("leaky", "Leaky", TASK, ("real",), ("new", "old"), 20, leak="scaling sees test rows."),
    ),
    f"{__name__}:PRESENTATION",
)


def series(method, dataset="real", experiment="main", **params):
    return Series(experiment, dataset, method, "error", params)


def tables(results):
    for dataset, group in results.by("dataset").items():
        yield summary_table(group, f"errors-{dataset}", f"Errors on {dataset}", [Column("Error", "error")])


def plots(results):
    def draw(figure):
        axes = figure.subplots()
        for each in results:
            axes.semilogy(list(each.values("error").values()), label=each.title)
        axes.legend()

    yield Plot("errors", "Error by seed", draw)


PRESENTATION = Presentation(
    tables,
    plots,
    (Claim("lower", "NEW has the lower error.", (Below(series("new"), series("old")),)),),
    (Reading("k", "One.", "The paper is silent."),),
)


def cell(method, values, dataset="real", experiment="main", protocol="clean", start=0, extra=None, **params):
    """A value is the error, a dict of metrics, or None for a failed trial."""
    trials = tuple(
        StoredTrial(seed, "failed", 0.0, {}, {}, "ValueError: no")
        if value is None
        else StoredTrial(
            seed,
            "ok",
            0.5,
            (value if isinstance(value, dict) else {"error": float(value)}) | (extra or {}),
            {},
        )
        for seed, value in enumerate(values, start)
    )
    label = method.upper() if PAPER.method(method) else method
    return Cell(
        experiment,
        dataset,
        method,
        label,
        f"none:{method}",
        {"k": 1} | params,
        params,
        {},
        protocol,
        True,
        trials,
    )


def results(*cells, paper=PAPER):
    names = dict.fromkeys(each.dataset for each in cells)
    return Results(paper, cells, {name: Description(name, ORIGINS.get(name, "user")) for name in names})


def store(path, found):
    """Write results as a run would."""
    folder, planned = ResultsFolder(path), []
    for each in found:
        key = hashlib.sha256(repr(cell_name(each)).encode()).hexdigest()[:24]
        fields = {name: value for name, value in vars(each).items() if name != "trials"}
        planned.append(PlannedCell(key=key, seeds=[trial.seed for trial in each.trials], **fields))
        origin = {"key": key, "config": "", "data": "", "code": "", "libraries": {}}
        for trial in each.trials:
            outcome = {name: getattr(trial, name) for name in StoredTrial.__slots__}
            folder.write_trial(fields | outcome | origin)
    folder.write_manifest(
        Manifest(
            paper=found.paper.name,
            name="toy",
            command="kcx run toy",
            config={},
            config_folder=".",
            versions={"kcx": "0"},
            platform="test",
            datasets=dict(found.datasets),
            cells=planned,
        )
    )
    return folder
