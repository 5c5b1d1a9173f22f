"""A table as CSV, Markdown and LaTeX."""

import re
from bisect import bisect_right
from itertools import accumulate, pairwise

from kcx.common.names import file_stem
from kcx.papers.tables import Number, Spread, Table
from kcx.report.escaping import csv_text, latex, markdown
from kcx.report.layout import Panel, TextColumn, centre, panels, text_columns, wrap

# What fits the text block of LaTeX's article class in \footnotesize.
_LATEX_CHARACTERS = 82
_LATEX_LINES = 42
_NUMBERED = re.compile(r"(Table \d+)[.:] (.)(.*)")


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


def _pages(panel: Panel, n_rows: int) -> list[range]:
    """Spans of rows, of about equal height, that each fit a page."""
    heights = [max(len(wrap(column.texts[row], width)) for column, width in panel) for row in range(n_rows)]
    total = sum(heights)
    n_pages = -(-total // _LATEX_LINES)
    ends = list(accumulate(heights))
    breaks = sorted({bisect_right(ends, total * page / n_pages) for page in range(1, n_pages + 1)} - {0})
    return [range(start, stop) for start, stop in pairwise([0, *breaks])]


def _caption(title: str) -> str:
    """LaTeX numbers its tables itself."""
    found = _NUMBERED.fullmatch(title)
    return latex(f"{found[2].upper()}{found[3]} (the paper's {found[1]})" if found else title)


def table_latex(table: Table) -> str:
    """Floats that need only booktabs. A table too wide or long for a page continues in further floats."""
    for blank_repeats in (True, False):  # a second page needs its keys
        found = panels(text_columns(table, blank_repeats=blank_repeats), table.key_columns, _LATEX_CHARACTERS)
        parts = [(panel, rows) for panel in found for rows in _pages(panel, len(table.rows))]
        if len(parts) == len(found):
            break
    label = re.sub(r"[^A-Za-z0-9-]", "-", file_stem(table.name))
    lines = [r"% Needs \usepackage{booktabs}"]
    for i, (panel, rows) in enumerate(parts):
        lines += [r"\begin{table}[htbp]", r"\centering"]
        if i == 0:
            lines.append(rf"\caption{{{_caption(table.title)}}}\label{{tab:{label}}}")
        else:
            lines.append(r"\tablename~\thetable, continued\par")
        lines += [r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}", *_tabular(panel, rows)]
        if i == len(parts) - 1:
            lines += [rf"\par\smallskip\raggedright {latex(note)}" for note in table.notes]
        lines.append(r"\end{table}")
    return "\n".join(lines) + "\n"
