"""What `kcx run` says about a run, apart from its results."""

from collections import Counter
from collections.abc import Iterable

from kcx.cli.console import say
from kcx.common.names import printable
from kcx.papers.results import Results
from kcx.runner.run import Run
from kcx.runner.seeds import spell_seeds

_MOST_LINES = 10


def show_plan(run: Run) -> None:
    """Print what a run would compute, by experiment and dataset."""
    before(run, quiet=True)
    wanted: Counter[tuple[str, str]] = Counter()
    pending: Counter[tuple[str, str]] = Counter()
    methods: dict[tuple[str, str], dict[str, None]] = {}
    for index, job in enumerate(run.plan.jobs):
        if job.cell.requested:
            row = job.cell.experiment, job.cell.dataset
            methods.setdefault(row, {})[job.cell.method] = None
            wanted[row] += len(run.wanted.get(index, job.cell.seeds))
            pending[row] += len(run.pending.get(index, ()) if index in run.wanted else job.cell.seeds)
    total, to_compute = wanted.total(), pending.total()
    print(printable(f"{run.manifest.name}: {total} trials, {to_compute} to compute, into {run.folder.path}"))
    for (experiment, dataset), names in methods.items():
        counts = f"{pending[experiment, dataset]} of {wanted[experiment, dataset]} to compute"
        download = "; needs a download" if dataset in run.plan.data.problems else ""
        print(printable(f"  {experiment}, {dataset}: {counts}{download} ({', '.join(names)})"))


def before(run: Run, quiet: bool) -> None:
    for name, description in run.manifest.datasets.items():
        if description.origin == "user" and description.summary and not quiet:
            say(
                description.summary
                if description.summary.startswith(name)
                else f"{name}: {description.summary}"
            )
    _say_some((f"{path} is damaged; its trial counts as not run" for path in run.before.damaged), "yellow")
    if run.pending and not quiet:
        say(f"{run.manifest.name}: computing {run.n_pending} of {run.n_wanted} trials")


def after(run: Run, asked: Results, quiet: bool, *, page: bool) -> None:
    for name, problem in run.plan.data.problems.items():
        if not run.execution.offline:
            say(f"error: {problem}", "red")
        elif not quiet or not run.wanted:
            say(f"{name} is not at hand, so --offline skipped it", "yellow")
    failures: dict[str, list[int]] = {}
    warnings: dict[tuple[str, str], tuple[int, str]] = {}
    for cell in asked:
        for trial in cell.trials:
            if trial.status == "failed":
                failures.setdefault(f"{cell.title} on {cell.dataset}: {trial.error}", []).append(trial.seed)
            if trial.warnings:
                warnings.setdefault((cell.title, cell.dataset), (trial.seed, trial.warnings[0]))
    _say_some((f"failed: {what} (seeds {_spelled(seeds)})" for what, seeds in failures.items()), "red")
    if quiet:
        return
    if run.computed:
        lines = (f"warning: {m} on {d} (seed {seed}): {text}" for (m, d), (seed, text) in warnings.items())
        _say_some(lines, "yellow")
    counts = [f"{run.computed} computed", f"{run.n_wanted - run.n_pending} already stored"]
    counts += [f"{run.failed} failed"] * bool(run.failed)
    counts += [f"{run.n_pending - run.computed} not started"] * (run.computed < run.n_pending)
    where = run.folder.path / "report.html" if page else run.folder.path
    say(f"{run.manifest.name}: {run.n_wanted} trials, {', '.join(counts)}. See {where}")


def _spelled(seeds: list[int]) -> str:
    parts = spell_seeds(sorted(set(seeds)))
    return ", ".join(map(str, parts[:8])) + ", ..." * (len(parts) > 8)


def _say_some(lines: Iterable[str], style: str) -> None:
    listed = list(lines)
    for line in listed[:_MOST_LINES]:
        say(line, style)
    if len(listed) > _MOST_LINES:
        say(f"... and {len(listed) - _MOST_LINES} more like these", style)
