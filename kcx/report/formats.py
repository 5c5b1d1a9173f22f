"""A table as CSV, Markdown and LaTeX."""

import re

from kcx.common.names import file_stem
from kcx.papers.tables import Number, Spread, Table
from kcx.report.escaping import csv_text, latex, markdown
from kcx.report.layout import Panel, TextColumn, centre, panels, text_columns, wrap

# What fits the text block of LaTeX's article class in \footnotesize.
_LATEX_CHARACTERS = 78
_LATEX_ROWS = 42


def table_csv(table: Table) -> str:
    """Numbers are in full. A column of mean ± sd becomes two."""
    columns: list[list[object]] = []
    for i, name in enumerate(table.header):
        entries = [row[i] for row in table.rows]
        columns.append([name, *(float(centre(e)) if isinstance(e, Number | Spread) else e for e in entries)])
        if any(isinstance(entry, Spread) for entry in entries):
            columns.append([f"{name} sd", *(e.sd if isinstance(e, Spread) else None for e in entries)])
    return csv_text(zip(*columns, strict=True))


def table_markdown(table: Table) -> str:
    padded = []
    for column in text_columns(table, blank_repeats=False):
        header, *texts = map(markdown, [column.header, *column.texts])
        width = max(3, len(header), *map(len, texts))
        pad = str.rjust if column.numeric else str.ljust
        rule = "-" * (width - 1) + (":" if column.numeric else "-")
        padded.append([pad(text, width) for text in (header, rule, *texts)])
    body = "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))
    return "\n\n".join([f"### {markdown(table.title)}", body, *map(markdown, table.notes)]) + "\n"


def _latex_cell(column: TextColumn, text: str, width: int, anchor: str) -> str:
    lines = [latex(line) for line in wrap(text, width)]
    if column.numeric:
        lines = [re.sub(r"(?<!\S)-(?=[\d.])", "$-$", line) for line in lines]
    if len(lines) < 2:
        return "".join(lines)
    stacked = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{_alignment(column)}@{{}}}}{stacked}\end{{tabular}}"


def _alignment(column: TextColumn) -> str:
    return "r" if column.numeric else "l"


def _tabular(panel: Panel, rows: range) -> list[str]:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    return [
        rf"\begin{{tabular}}{{{''.join(_alignment(column) for column, _ in panel)}}}",
        r"\toprule",
        line([_latex_cell(column, column.header, width, "b") for column, width in panel]),
        r"\midrule",
        *(line([_latex_cell(c, c.texts[row], width, "t") for c, width in panel]) for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def table_latex(table: Table) -> str:
    """Floats that need only booktabs. A table too wide or long for a page continues in further floats."""
    n_rows = len(table.rows)
    n_pages = -(-n_rows // _LATEX_ROWS) or 1
    pages = [range(n_rows * i // n_pages, n_rows * (i + 1) // n_pages) for i in range(n_pages)]
    columns = text_columns(table, blank_repeats=n_pages == 1)
    parts = [(p, rows) for p in panels(columns, table.key_columns, _LATEX_CHARACTERS) for rows in pages]
    label = re.sub(r"[^A-Za-z0-9-]", "-", file_stem(table.name))
    lines = [r"% Needs \usepackage{booktabs}"]
    for i, (panel, rows) in enumerate(parts):
        lines += [r"\begin{table}[htbp]", r"\centering"]
        if i == 0:
            lines.append(rf"\caption{{{latex(table.title)}}}\label{{tab:{label}}}")
        else:
            lines.append(r"\tablename~\thetable, continued\par")
        lines += [r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}", *_tabular(panel, rows)]
        if i == len(parts) - 1:
            lines += [rf"\par\smallskip\raggedright {latex(note)}" for note in table.notes]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"
