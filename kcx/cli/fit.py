"""`kcx fit`."""

from pathlib import Path
from typing import Annotated

import typer

from kcx.cli.console import console, say
from kcx.cli.file_options import DataFile, Header, Separator, Sheet, checked_output, plain_messages

_INPUTS = {"minmax": "columns scaled to 0..1", "standard": "standardised columns", "none": "unscaled columns"}


def fit(
    method: Annotated[
        str, typer.Argument(metavar="METHOD", help="A name from `kcx list methods`, or an estimator's class.")
    ],
    file: DataFile,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    target: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN", help="The column to predict, or of classes; RBF networks take several."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Set a parameter; may be repeated.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For the method's random draws.")] = 0,
    normal: Annotated[
        list[str] | None, typer.Option(metavar="CLASS", help="A class of --target that a detector learns.")
    ] = None,
    scaling: Annotated[
        str | None, typer.Option(metavar="minmax|standard|none", help="Of numeric columns. Default: minmax.")
    ] = None,
    spectrum: Annotated[
        bool, typer.Option("--spectrum", help="Each row is a signal: use its normalised spectrum.")
    ] = False,
    drop: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out.")] = None,
    categorical: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="A column to read as categories.")
    ] = None,
    separator: Separator = None,
    header: Header = None,
    sheet: Sheet = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print only warnings and errors.")] = False,
) -> None:
    """Fit a method to your file, and save it as a model for `kcx predict`."""
    from kcx.data.source import Source
    from kcx.models import save
    from kcx.models.examples import read_examples
    from kcx.models.fitting import fit_model
    from kcx.models.methods import build, find_method
    from kcx.models.outputs import kind_of
    from kcx.models.summary import findings, headline
    from kcx.report.terminal import terminal_body
    from kcx.runner.overrides import parse_setting

    destination = checked_output(out, data=file)
    chosen = find_method(method)
    estimator = build(chosen, dict(map(parse_setting, settings or [])), seed)
    source = Source(
        path=file,
        drop=tuple(drop or ()),
        categorical=tuple(categorical or ()),
        separator=separator,
        header=header,
        sheet=sheet,
    )
    with plain_messages():
        examples = read_examples(source, kind_of(estimator), target or [], normal or [])
        if not quiet:
            say(f"{file}: {examples.summary}")
        model = fit_model(chosen.name, estimator, examples, scaling, spectrum)
    save(model, destination)
    if quiet:
        return
    inputs = "spectra" if spectrum else _INPUTS[scaling or "minmax"]
    say(f"{chosen.name}: {headline(model)}, fitted to {inputs}. Saved {out}")
    if found := findings(model):
        print(terminal_body(found, console(stderr=False).width))
