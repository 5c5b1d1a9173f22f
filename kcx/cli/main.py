"""The `kcx` command. Each command imports what it needs when it runs, which keeps `--help` quick."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated

import typer

import kcx
from kcx.cli import check, fetch, fit, init, listing, predict, report, run, status
from kcx.cli.console import say
from kcx.common.errors import KcxError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.run)
app.command("report")(report.report)
app.command("check")(check.check)
app.command("status")(status.status)
app.command("list")(listing.listing)
app.command("fetch")(fetch.fetch)
app.command("init")(init.init)
app.command("schema")(init.schema)
app.command("fit")(fit.fit)
app.command("predict")(predict.predict)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"kcx {kcx.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Rerun a paper's experiments, see which results hold, and try its methods on your data.

    Start with: kcx run quickstart
    """


def main() -> None:
    # Collecting among the libraries' objects, as they load and at exit, takes a fifth of a short command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Tables hold ± and α, which a pipe's default encoding on Windows or in the C locale may lack.
    # Flushing each line lets typer end quietly when a reader such as `head` leaves.
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    # A scheduler's SIGTERM ends a run as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="kcx")
    except KcxError as error:
        say(f"error: {error}", "red")
        sys.exit(error.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        place = f"{os.fsdecode(error.filename)}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}", "red")
        sys.exit(1)
