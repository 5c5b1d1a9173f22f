"""Plain listings in the terminal."""

from collections.abc import Sequence

from kcx.cli.console import console
from kcx.common.names import printable


def print_grid(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print rows under a header. Long text wraps, and nothing is cut off."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, label in enumerate(header):
        numeric = bool(rows) and isinstance(rows[0][index], int)
        table.add_column(label, justify="right" if numeric else "left", overflow="fold", no_wrap=index == 0)
    for row in rows:
        table.add_row(*(printable(str(entry)) for entry in row))
    console(stderr=False).print(table)
