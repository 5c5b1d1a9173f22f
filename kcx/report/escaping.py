"""Keep text as text in CSV, Markdown and LaTeX."""

import csv
import re
import unicodedata
from collections.abc import Iterable
from types import SimpleNamespace

from kcx.common.names import printable

# A spreadsheet runs a cell that starts like this. The apostrophe is here so that guarding can be undone.
_FORMULA = re.compile(r"\s*[=+\-@]|['\t\r]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(\.\d+)?(e[+-]?\d+)?")
# An underscore inside a word is not emphasis, so `kv_rbf` can stay readable.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])")

_GREEK = {
    char: unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda")
    for char in "αβγδεζηθικλμνξπρστυφχψω"
}
_GREEK |= {char: _GREEK[char.lower()].title() for char in "ΓΔΘΛΞΠΣΦΨΩ"}
_SYMBOLS = {
    "±": "pm", "×": "times", "·": "cdot", "≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty",
    "√": "surd", "∝": "propto", "∈": "in", "→": "rightarrow", "←": "leftarrow", "‖": "|", "⌊": "lfloor",
    "⌋": "rfloor", "∑": "Sigma",
}  # fmt: skip
_LATEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    # A row may not start with [ or *, which the \\ before it would take as its own.
    | {char: f"{{{char}}}" for char in "[]*"}
    | {char: f"${char}$" for char in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}"}
    | {"−": "$-$", '"': r'\texttt{"}'}
    | {char: f"$\\{name}$" for char, name in (_GREEK | _SYMBOLS).items()}
    | {char: f"$^{{{unicodedata.normalize('NFKC', char).replace('−', '-')}}}$" for char in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"}
    | {char: f"$_{unicodedata.normalize('NFKC', char)}$" for char in "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖ"}
)


def one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def guard_cell(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run.

    >>> guard_cell("=A1"), guard_cell("-0.5")
    ("'=A1", '-0.5')
    """
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard_cell(text: str) -> str:
    return text.removeprefix("'")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV, with text guarded and numbers in full."""
    guarded = ([guard_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    lines: list[str] = []
    # The writer quotes a carriage return only if its own lines end in one.
    csv.writer(SimpleNamespace(write=lines.append)).writerows(guarded)
    return "".join(line.removesuffix("\r\n") + "\n" for line in lines)


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def latex(text: str) -> str:
    r"""Text that pdfLaTeX prints as it stands.

    >>> print(latex("a_b 5% α"))
    a\_b 5\% $\alpha$
    """
    return re.sub("-(?=-)", "-{}", one_line(text)).translate(_LATEX)
