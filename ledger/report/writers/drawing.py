"""A figure as a picture. matplotlib is imported only to render one."""

import io
import warnings
from typing import Any, Literal

from ledger.report.document import Figure, one_line

WIDTH = 6.4  # inches
INK = "#1f2933"
GREY = "#7b8794"
BLUE = "#0b6aa2"
ORANGE = "#c65a00"

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,  # users' text stays text
    "svg.fonttype": "none",
    "svg.hashsalt": "study-ledger",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
}
# These are left out, so that a figure is the same whenever and wherever it is drawn.
_METADATA = {"svg": ["Creator", "Date", "Format", "Type"], "png": ["Software"]}


def render(figure: Figure, file_format: Literal["svg", "png"]) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure as Canvas

    buffer = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):  # about glyphs and crowding
        canvas = Canvas(figsize=(WIDTH, figure.height), layout="constrained")
        figure.draw(canvas.add_subplot())
        canvas.savefig(buffer, format=file_format, dpi=200, metadata=dict.fromkeys(_METADATA[file_format]))
    return buffer.getvalue()


def svg_element(figure: Figure) -> str:
    """Render a figure as SVG, without the XML prologue."""
    svg_file = render(figure, "svg").decode()
    return svg_file[svg_file.index("<svg") :]


def shortened(text: str, most: int) -> str:
    """Make a user's text into a label of at most so many characters."""
    label = one_line(text)
    return label if len(label) <= most else label[: most - 1] + "…"
