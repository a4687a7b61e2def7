"""The built-in slide master and layouts, in the report's colours and font."""

from dataclasses import dataclass, replace
from typing import Any

import pptx
from markupsafe import Markup
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn

from regreport.document.theme import Theme
from regreport.render.layout.palette import Align
from regreport.render.office.drawing import (
    Anchor,
    Box,
    Color,
    LineStyle,
    Paint,
    Shape,
)
from regreport.render.office.markup import EMU_PER_POINT, XmlTemplates
from regreport.render.office.office_theme import theme_xml
from regreport.render.slides.canvas import SLIDE_HEIGHT, Canvas, slide_templates

WIDTH, MARGIN = 960, 48
INNER = WIDTH - 2 * MARGIN
BRAND = Paint("tx2")
SECTION_LABEL, CREDITS = 13, 14
"""The indices of our own two placeholders."""


@dataclass(frozen=True)
class Slot:
    """A placeholder that a built-in layout is given."""

    name: str
    type: str
    index: int
    box: Box
    size: float = 0
    paint: Color | None = None
    bold: bool = False
    align: Align = "left"
    anchor: Anchor = "t"


_TITLE = Slot("Title", "title", 0, Box(MARGIN, 41, INNER, 56), 22, BRAND, bold=True)
_BODY = Slot("Text", "body", 1, Box(MARGIN, 106, INNER, 397))
_SECTION_LABEL = Slot("Section", "body", SECTION_LABEL, Box(MARGIN, 22, INNER, 16), 12, "soft")
_FOOTER = Slot("Footer", "ftr", 11, Box(MARGIN, 513, 680, 20), 9, "soft", anchor="ctr")
_NUMBER = Slot(
    "Number", "sldNum", 12, Box(882, 513, 30, 20), 9, "soft", align="right", anchor="ctr"
)
_COVER_TITLE = Slot("Title", "ctrTitle", 0, Box(72, 70, 800, 190), 40, "paper", True, anchor="b")
_BANNER = [Shape("Background", Box(0, 0, WIDTH, 408), paint=BRAND)]
_BANNER += [Shape("Rule", Box(72, 276, 72, 4), paint="series1")]
_SUBTITLE = Slot("Subtitle", "subTitle", 1, Box(72, 296, 800, 92), 18, "paper")

_LAYOUTS: dict[str, tuple[list[Slot], list[Shape]]] = {
    "title": (
        [
            _COVER_TITLE,
            _SUBTITLE,
            Slot("Credits", "body", CREDITS, Box(72, 428, 580, 92), 14, "ink", anchor="ctr"),
        ],
        _BANNER,
    ),
    "obj": ([_TITLE, _SECTION_LABEL, _BODY, _FOOTER, _NUMBER], []),
    "titleOnly": ([_TITLE, _SECTION_LABEL, _FOOTER, _NUMBER], []),
    "secHead": (
        [replace(_COVER_TITLE, type="title", size=32), replace(_SUBTITLE, type="body", size=16)],
        [replace(_BANNER[0], box=Box(0, 0, WIDTH, SLIDE_HEIGHT)), _BANNER[1]],
    ),
}


def new_presentation(theme: Theme) -> Any:
    """An empty 16:9 presentation."""
    presentation: Any = pptx.Presentation()
    templates = slide_templates(EMU_PER_POINT, BRAND, False)
    presentation.slide_width = templates.emu(WIDTH)
    presentation.slide_height = templates.emu(SLIDE_HEIGHT)
    del presentation.element.sldSz.attrib["type"]
    master = presentation.slide_master
    master.part.part_related_by(RT.THEME).blob = theme_xml(theme)

    rule = Shape("Rule", Box(MARGIN, 509, INNER, 0), stroke=LineStyle("rule", 0.5))
    _redraw(master, [_TITLE, _BODY, _FOOTER, _NUMBER], [rule], templates)
    for layout in list(master.slide_layouts):
        if (kind := layout.element.get("type")) not in _LAYOUTS:
            master.slide_layouts.remove(layout)
            continue
        _redraw(layout, *_LAYOUTS[kind], templates)
        if kind in ("title", "secHead"):
            layout.element.set("showMasterSp", "0")
        if kind == "title" and theme.logo:
            Canvas(layout, templates).add_picture(theme.logo, Box(688, 440, 200, 68), "Logo", 1)
    if theme.logo:
        Canvas(master, templates).add_picture(theme.logo, Box(760, 513, 116, 20), "Logo", 1)
    return presentation


def _redraw(page: Any, slots: list[Slot], decoration: list[Shape], templates: XmlTemplates) -> None:
    """Replace the shapes of python-pptx's default master, or of one of its layouts."""
    drawn = "".join(
        templates.fill("shape", id=number, shape=shape)
        for number, shape in enumerate(decoration, 2)
    )
    new = parse_xml(
        templates.fill(
            "master", name=page.name, slots=slots, decoration=Markup(drawn), title=_TITLE
        )
    )
    for tag in (qn("p:cSld"), qn("p:txStyles")):
        if (old := page.element.find(tag)) is not None:
            page.element.replace(old, new.find(tag))
