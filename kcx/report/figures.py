"""Draw a paper's figures, as SVG for the page and PDF for print."""

import io
import warnings
from dataclasses import dataclass

import matplotlib as mpl
from matplotlib.collections import Collection
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation

from kcx.common.names import printable
from kcx.papers.presentation import Plot
from kcx.report.contents import Contents

_STYLE = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8.5,
    "savefig.dpi": 150,
    "svg.fonttype": "none",  # the browser's fonts then show any script
    "svg.hashsalt": "kcx",  # the same trials give the same bytes
}
_MOST_VECTOR_SHAPES = 1000
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Drawing:
    plot: Plot
    svg: bytes
    pdf: bytes


class _PlainLogFormatter(LogFormatterSciNotation):
    """Labels the ticks that matplotlib would, without the math markup that literal text would show."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        if not super().__call__(x, pos):
            return ""
        if x == 0 or 1e-3 <= abs(x) < 1e5:
            return f"{x:g}"
        mantissa, exponent = f"{x:e}".split("e")
        power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
        return power if float(mantissa) == 1 else f"{float(mantissa):g}×{power}"


def _finish(figure: Figure) -> None:
    for legend in figure.legends:  # the layout makes room beside the axes, but never widens the figure
        figure.set_figwidth(max(figure.get_figwidth(), legend.get_window_extent().width / figure.dpi + 0.3))
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                axis.set_major_formatter(_PlainLogFormatter())
            if isinstance(axis.get_minor_formatter(), LogFormatterSciNotation):
                axis.set_minor_formatter(_PlainLogFormatter())
        for shapes in axes.collections:
            if _n_shapes(shapes) > _MOST_VECTOR_SHAPES:
                shapes.set_rasterized(True)


def _n_shapes(shapes: Collection) -> int:
    return max(len(shapes.get_offsets()), len(shapes.get_paths()), len(shapes.get_facecolor()))  # type: ignore[arg-type]


def _draw(plot: Plot) -> Drawing:
    figure = Figure(figsize=plot.size, layout="constrained")
    plot.draw(figure)
    _finish(figure)
    svg, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    figure.set_layout_engine(None)  # laid out once
    figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
    # XML allows no control characters, and a name may hold one.
    return Drawing(plot, printable(svg.getvalue().decode()).encode(), pdf.getvalue())


def draw_figures(contents: Contents, plots: list[Plot]) -> list[Drawing]:
    drawings = []
    with mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        for plot in plots:
            with contents.attempt(f"figure {plot.name}"):
                drawings.append(_draw(plot))
    return drawings
