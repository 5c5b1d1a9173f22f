"""`kcx run`."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kcx.cli.console import console, say
from kcx.cli.report import Format
from kcx.common.errors import InputError

if TYPE_CHECKING:
    from kcx.runner.overrides import Overrides
    from kcx.runner.run import Execution, Run


def run(
    configs: Annotated[
        list[str], typer.Argument(metavar="CONFIG...", help="A file or a shipped config's name.")
    ],
    seeds: Annotated[str | None, typer.Option(metavar="0..19", help="Seeds, as a range or 1,2,3.")] = None,
    seed: Annotated[list[int] | None, typer.Option(min=0, help="One seed; may be repeated.")] = None,
    dataset: Annotated[
        list[str] | None, typer.Option(metavar="NAME_OR_FILE", help="Run only this dataset; may be repeated.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The target column of --dataset.")
    ] = None,
    method: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Run only this method.")] = None,
    experiment: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this experiment.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Set a parameter (m=3, fcm.m=3), an option or protocol."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: results/<config name>.")] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Workers. Default: all cores.")
    ] = None,
    shard: Annotated[str, typer.Option(metavar="I/N", help="Run part I of N.", show_default=False)] = "1/1",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(min=0.001, max=1e6, metavar="SECONDS", help="Fail a trial that takes longer."),
    ] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Skip datasets that are not at hand.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and compute nothing.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Compute stored trials again.")] = False,
    fail_fast: Annotated[bool, typer.Option("--fail-fast", help="Stop at the first failed trial.")] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Skip the figures and report.html.")] = False,
    format: Annotated[Format, typer.Option(help="What to print.")] = Format.table,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="No progress or remarks.")] = False,
) -> None:
    """Run a config's trials, and write its tables and report."""
    from kcx.runner.overrides import Overrides
    from kcx.runner.run import Execution, Shard

    overrides = Overrides(
        _seeds(seeds, seed), experiment or [], dataset or [], target, method or [], settings or []
    )
    # A dry run downloads nothing.
    execution = Execution(
        jobs, scheduler, Shard.parse(shard), offline or dry_run, force, fail_fast, time_limit
    )
    runs = _prepare(configs, overrides, execution, out, quiet)

    from kcx.cli import remarks
    from kcx.cli.report import show
    from kcx.report.publish import publish

    if dry_run:
        for each in runs:
            remarks.show_plan(each)
        return
    asked, complete = [], True
    for each in runs:
        remarks.before(each, quiet)
        try:
            with _progress(each, quiet) as advance:
                snapshot = each.execute(advance)
        except KeyboardInterrupt:
            say(f"Interrupted. {each.computed} new trials are stored; run the same command to go on.")
            raise typer.Exit(130) from None
        publish(each.folder, snapshot, page=not no_report)
        asked.append(snapshot.asked())
        remarks.after(each, asked[-1], quiet, page=not no_report)
        complete &= not each.failed and (offline or not each.plan.data.problems)
        if each.failed and fail_fast:
            break
    show(asked, format, quiet=quiet)
    if not complete or not any(each.wanted for each in runs):
        raise typer.Exit(1)


def _seeds(grid: str | None, single: list[int] | None) -> list[int | str]:
    from kcx.runner.seeds import parse_seeds, spell_seeds

    try:
        return spell_seeds(sorted({*(parse_seeds(grid) if grid is not None else ()), *(single or ())}))
    except ValueError as error:
        advice = f" (or --seed {grid})" if str(grid).isdecimal() else ""
        raise InputError(f"--seeds: {error}{advice}") from None


def _prepare(
    references: list[str], overrides: "Overrides", execution: "Execution", out: Path | None, quiet: bool
) -> list["Run"]:
    """Check every config before any of them runs."""
    from contextlib import nullcontext

    from kcx.cli.fetch import download_progress
    from kcx.common.files import relative_path
    from kcx.common.names import file_stem
    from kcx.runner.config import load_config
    from kcx.runner.run import Run

    configs = [load_config(reference) for reference in references]
    names = [file_stem(config.name) for config in configs]
    if len(set(names)) < len(names):
        raise InputError(
            "two of the configs have the same name; run them one at a time, each with its own --out"
        )
    runs = []
    with nullcontext() if quiet else download_progress() as progress:
        for reference, name, config in zip(references, names, configs, strict=True):
            datasets = [
                f"./{relative_path(Path(text), config.folder)}" if Path(text).is_file() else text
                for text in overrides.datasets
            ]
            folder = out / name if out and len(configs) > 1 else out
            moved = replace(overrides, datasets=datasets)
            runs.append(Run(config, moved, execution, folder, _command(reference, overrides), progress))
    return runs


def _command(reference: str, overrides: "Overrides") -> str:
    """The command that repeats a run."""
    flags = {
        "--seeds": [",".join(map(str, overrides.seeds))]
        if any(".." in str(s) for s in overrides.seeds)
        else [],
        "--experiment": overrides.experiments,
        "--dataset": overrides.datasets,
        "--target": [overrides.target] if overrides.target else [],
        "--method": overrides.methods,
        "--set": overrides.settings,
    }
    given = [word for flag, values in flags.items() for value in values for word in (flag, value)]
    return shlex.join(["kcx", "run", reference, *given])


@contextmanager
def _progress(run: "Run", quiet: bool) -> Iterator[Callable[[], None]]:
    if quiet or not run.pending or not console(stderr=True).is_terminal:
        yield lambda: None
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = [TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()]
    with Progress(
        *columns, TimeElapsedColumn(), console=console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task(run.manifest.paper, total=run.n_pending)
        yield lambda: bar.advance(task)
