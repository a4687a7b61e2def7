"""Reading a presentation's master: its layouts, their placeholders, its fonts and colours."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pptx.opc.constants import CONTENT_TYPE as CT
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml.ns import nsmap
from pptx.package import Package

from regreport.render.office.client_files import keep_only_the_look, open_main_part
from regreport.render.office.drawing import Box
from regreport.render.office.office_theme import OfficeTheme

TITLES = ("title", "ctrTitle")
HEADERS_AND_FOOTERS = ("dt", "ftr", "sldNum", "hdr")


def open_template(path: Path) -> Any:
    """A client's .pptx or .potx file as a presentation."""
    types = (CT.PML_PRESENTATION_MAIN, CT.PML_TEMPLATE_MAIN)
    advice = "Save it from PowerPoint as .pptx or .potx."
    return open_main_part(Package, path, "slide template", types, advice).presentation


def clear(presentation: Any) -> None:
    """Leave only the masters and their layouts: no slide, note, comment or property."""
    keep_only_the_look(presentation.part.package)


@dataclass(frozen=True)
class Placeholder:
    """A layout's placeholder, with what it inherits from the master filled in."""

    kind: str
    attributes: dict[str, str]
    box: Box
    text_box: Box
    size: float
    bold: bool
    capitals: bool
    spacing: float


def placeholders(layout: Any, unit: float) -> list[Placeholder]:
    return [
        _resolved(shape, layout.slide_master, unit)
        for shape in layout.placeholders
        if shape.width and shape.height
    ]


def _resolved(shape: Any, master: Any, unit: float) -> Placeholder:
    attributes = dict(shape.element.ph.attrib)
    attributes.pop("hasCustomPrompt", None)
    kind = attributes.get("type", "obj")
    family = "title" if kind in TITLES else kind if kind in HEADERS_AND_FOOTERS else "body"
    parents = master.element.xpath(f".//p:sp[.//p:ph/@type = '{family}']")
    chain = [shape.element, *parents]
    styles = [level for sp in chain for level in sp.xpath("p:txBody/a:lstStyle/a:lvl1pPr")]
    styles += master.element.xpath(f"p:txStyles/p:{family}Style/a:lvl1pPr")
    frames = [frame for sp in chain for frame in sp.xpath("p:txBody/a:bodyPr")]

    def inherited(sources: list[Any], path: str, name: str, default: str) -> str:
        found = (source.find(path, nsmap("a")) for source in sources)
        return next((e.get(name) for e in found if e is not None and e.get(name)), default)

    box = Box(*(length / unit for length in (shape.left, shape.top, shape.width, shape.height)))
    defaults = {"lIns": "91440", "tIns": "45720", "rIns": "91440", "bIns": "45720"}
    insets = (int(inherited(frames, ".", *default)) / unit for default in defaults.items())
    return Placeholder(
        kind,
        attributes,
        box,
        box.inset(*insets),
        size=int(inherited(styles, "a:defRPr", "sz", "1800")) * 127 / unit,
        bold=inherited(styles, "a:defRPr", "b", "0") in ("1", "true"),
        capitals=inherited(styles, "a:defRPr", "cap", "none") == "all",
        spacing=int(inherited(styles, "a:lnSpc/a:spcPct", "val", "100000")) / 100_000,
    )


def theme_of(master: Any) -> tuple[dict[str, str], str, str]:
    """The colours by slot, the headings' font and the body's."""
    theme = OfficeTheme.read(master.part.part_related_by(RT.THEME).blob)
    colors = {
        name: theme.colors.get(slot, "#ffffff" if name.startswith("bg") else "#000000")
        for name, slot in master.element.xpath("p:clrMap")[0].items()
    }
    return colors, theme.heading_font, theme.body_font
