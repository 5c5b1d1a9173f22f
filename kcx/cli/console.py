"""Messages and progress go to standard error; results go to standard output."""

from functools import cache
from typing import TYPE_CHECKING

from kcx.common.names import printable

if TYPE_CHECKING:
    from rich.console import Console


@cache
def console(*, stderr: bool) -> "Console":
    """A console on which text is never markup. It shows no colour or animation in a pipe."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(message: str, style: str | None = None) -> None:
    """Print a message to standard error."""
    console(stderr=True).print(printable(message), style=style, soft_wrap=True)
