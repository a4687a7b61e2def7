"""How results show themselves in a terminal, in a notebook and on matplotlib axes."""

from typing import TYPE_CHECKING, Any

from regreport.document.blocks import Figure
from regreport.document.compose import theme_of
from regreport.document.theme import Theme
from regreport.document.views import blocks_of
from regreport.errors import UndefinedError
from regreport.render.bundle import mimebundle
from regreport.render.text import plain
from regreport.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def as_text(result: Result) -> str:
    return plain(blocks_of(result))


def as_mimebundle(result: Result) -> dict[str, Any]:
    return mimebundle(blocks_of(result), _theme(result))


def plot(result: Result, ax: "Axes | None") -> "Axes":
    from regreport.render.matplotlib_axes import draw  # matplotlib is slow to import

    for block in blocks_of(result):
        if isinstance(block, Figure):
            return draw(block.chart, _theme(result), ax)
    raise UndefinedError(
        f"This {type(result).__name__} has no figure to plot. Its numbers are in .table."
    )


def _theme(result: Result) -> Theme:
    problem = getattr(result, "problem", None)
    return Theme() if problem is None else theme_of(problem.spec.report)
