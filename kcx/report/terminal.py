"""A table as lines of plain text."""

from itertools import zip_longest

from rich.cells import cell_len

from kcx.papers.tables import Table
from kcx.report.escaping import one_line
from kcx.report.layout import GAP, Panel, panels, text_columns, total_width, wrap


def _lines(panel: Panel, texts: list[str], *, sink: bool = False) -> list[str]:
    """One row, on as many lines as its texts need. With `sink`, short texts sit on the last line."""
    step = -1 if sink else 1
    wrapped = [wrap(text, width)[::step] for text, (_, width) in zip(texts, panel, strict=True)]
    lines = []
    for line, parts in enumerate(zip_longest(*wrapped, fillvalue="")):
        padded = []
        for part, (column, width) in zip(parts, panel, strict=True):
            if line and not sink:  # indented, so that it does not look like another row
                part = " " * min(GAP, width - cell_len(part)) + part
            padding = " " * (width - cell_len(part))
            padded.append(padding + part if column.numeric else part + padding)
        lines.append((" " * GAP).join(padded).rstrip())
    return lines[::step]


def terminal_body(table: Table, width: int) -> str:
    """The table without its title. If it is too wide, the first key becomes a heading."""
    columns = text_columns(table, blank_repeats=True)
    found, headings, indent = panels(columns, table.key_columns, width), [""] * len(table.rows), ""
    if table.key_columns > 1 and total_width([column.width for column in columns]) > width:
        first, indent = columns[0], " "
        found = panels(columns[1:], table.key_columns - 1, width - len(indent))
        headings = [text and f"{first.header}: {text}" for text in first.texts]

    lines: list[str] = []
    for panel in found:
        lines += [""] * bool(lines)
        lines += [indent + line for line in _lines(panel, [c.header for c, _ in panel], sink=True)]
        lines.append("─" * (len(indent) + total_width([given for _, given in panel])))
        for row, heading in enumerate(headings):
            lines += wrap(heading, width) if heading else []
            lines += [indent + line for line in _lines(panel, [c.texts[row] for c, _ in panel])]
    for note in table.notes:
        lines += wrap(one_line(note), width)
    return "\n".join(lines)
