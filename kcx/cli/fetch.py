"""`kcx fetch`, and the progress bar of any download."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, Any

import typer

from kcx.cli.console import console, say
from kcx.common.errors import DataUnavailableError, InputError


@contextmanager
def download_progress() -> Iterator[Callable[[str, int, int | None], None]]:
    """Yield a `progress` for `open_dataset`: a bar in a terminal, one line for each set in a pipe."""
    tasks: dict[str, Any] = {}
    bar = None

    def show(name: str, done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None:
            from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn

            columns = TextColumn("{task.description}", markup=False), BarColumn(), DownloadColumn()
            screen = console(stderr=True)
            bar = Progress(*columns, console=screen, transient=True, redirect_stdout=sys.stdout.isatty())
            if screen.is_terminal:
                stack.enter_context(bar)
        if name not in tasks:
            say(f"downloading {name}")
            tasks[name] = bar.add_task("")
        bar.update(tasks[name], completed=done, total=total, visible=done != total)

    with ExitStack() as stack:
        yield show


def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME...", help="Catalog sets, or ids such as uci-17 and openml-40."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Fetch every set in the catalog.")] = False,
) -> None:
    """Download datasets into the cache, so that later runs need no network."""
    from kcx.data.catalog import catalog_entry, catalog_names
    from kcx.data.catalog_sets import open_entry
    from kcx.data.repositories import require_repository_file
    from kcx.data.summary import describe
    from kcx.data.supply import Search

    if bool(names) == every:
        raise InputError("name the datasets to fetch, or give --all; `kcx list datasets` shows them")
    names = names or [name for name in catalog_names() if not catalog_entry(name).generator]
    ids = {name: re.fullmatch(r"(uci|openml)[-:]([1-9][0-9]{0,9})", name) for name in names}
    entries = {name: catalog_entry(name) for name, found in ids.items() if not found}
    failed = False
    with download_progress() as progress:
        for name, found in ids.items():
            search = Search(name, progress=progress)
            try:
                if found:
                    print(f"{name}: {require_repository_file(found[1], int(found[2]), search)[0]}")
                else:
                    print(f"{name}: {describe(open_entry(entries[name], search)).summary}")
            except DataUnavailableError as error:
                say(f"error: {error}", "red")
                failed = True
    if failed:
        raise typer.Exit(1)
