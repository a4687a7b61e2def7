"""Formulas for pages: MathML and its font for HTML, and drawings for the PDF."""

import re
from functools import cache
from importlib.metadata import distribution
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from regreport.document.formulas import INVISIBLE, mathml
from regreport.render.layout.fonts import FontFace

MATH_FONT = "STIX Two Math"
_SIZE = 100


class DrawnFormula(NamedTuple):
    """Its width, and its depth below the baseline, are in ems."""

    svg: str
    width: float
    depth: float


@cache
def _face() -> FontFace:
    """The font that ziamath brings and draws with."""
    path = distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")
    return FontFace(MATH_FONT, Path(str(path)))


@cache
def math_web_font() -> bytes:
    """Without a font for mathematics, a browser cannot stretch a bracket or a root."""
    from fontTools.ttLib import TTFont

    with TTFont(BytesIO(_face().path.read_bytes()), recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(packed := BytesIO(), reorderTables=None)
    return packed.getvalue()


def math_markup(latex: str, display: bool) -> str | None:
    if (formula := mathml(latex, display)) is None:
        return None
    for element in formula.iter():
        for name in ("id", "href"):
            element.attrib.pop(name, None)
    formula.set("alttext", latex)
    return ElementTree.tostring(formula, encoding="unicode", method="html")


def draw_formula(latex: str, display: bool, color: str) -> DrawnFormula | None:
    """None if it cannot be drawn, as when the font lacks one of its characters."""
    import ziamath  # slow to import

    if (formula := mathml(latex, display)) is None:
        return None
    formula.attrib |= {"mathcolor": color, "display": "block" if display else "inline"}
    for element in formula.iter():
        element.text = element.text and INVISIBLE.sub("", element.text)
        # MathML Core aligns cells by CSS, and ziamath by the older attribute.
        if side := re.search(r"text-align:\s*(left|right)", element.get("style", "")):
            element.set("columnalign", side[1])
    if not set("".join(formula.itertext())) <= _face().advances.keys():
        return None
    try:
        drawing = ziamath.Math(formula, size=_SIZE, margin=3).svgxml()
    except Exception:  # it asserts and indexes its way through MathML that it does not expect
        return None
    _, top, width, height = map(float, drawing.attrib["viewBox"].split())
    svg = ElementTree.tostring(drawing, encoding="unicode")
    return DrawnFormula(svg, width / _SIZE, (top + height) / _SIZE)
