"""Find papers: kcx's own packages, and other packages' `kcx.papers` entry points."""

from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import iter_modules

from kcx.common.errors import InputError
from kcx.common.names import match_name, unknown_name
from kcx.papers.spec import Paper

_GROUP = "kcx.papers"


def _built_in() -> list[str]:
    return [module.name for module in iter_modules([str(Path(__file__).parent)]) if module.ispkg]


def paper_names() -> list[str]:
    return list(dict.fromkeys([*_built_in(), *sorted(entry_points(group=_GROUP).names)]))


def find_paper(name: str) -> Paper:
    """The paper of this name, in any letter case and punctuation."""
    if found := match_name(name, _built_in()):
        return import_module(f"kcx.papers.{found}").PAPER
    added = entry_points(group=_GROUP)
    if not (found := match_name(name, added.names)):
        raise InputError(unknown_name("paper", name, paper_names()))
    try:
        paper = added[found].load()
    except Exception as error:
        raise InputError(f"paper {found!r} ({added[found].value}) cannot be loaded: {error!r}") from error
    if not isinstance(paper, Paper) or paper.name != found:
        raise InputError(f"entry point {added[found].value} must be a Paper named {found!r}")
    return paper
