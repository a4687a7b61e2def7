"""The theme of an Office file: the colours and fonts that its text and charts refer to."""

from dataclasses import dataclass
from typing import Self

from lxml import etree

from regreport.document.theme import Theme
from regreport.render.layout.palette import SERIES, WHITE, palette
from regreport.render.office.drawing import DEFAULT_FONT
from regreport.render.office.markup import XmlTemplates

NEUTRAL_INK = "#24272b"
"""Office's tints keep a colour's saturation, so a bluish ink would give blue greys."""


def theme_xml(theme: Theme) -> bytes:
    """The report's colours and font. The slot dk2 holds the main colour, made fit for text."""
    own = palette(theme)
    colors = {"dk1": NEUTRAL_INK, "lt1": WHITE, "dk2": own["brand"], "lt2": own["wash"]}
    colors |= {f"accent{number}": own[series] for number, series in enumerate(SERIES, 1)}
    colors |= {"hlink": own["brand"], "folHlink": own["brand"]}
    templates = XmlTemplates(__package__)
    return templates.fill("theme", colors=colors, font=theme.font or DEFAULT_FONT).encode()


@dataclass(frozen=True)
class OfficeTheme:
    colors: dict[str, str]
    """By slot, such as "accent1"."""
    heading_font: str
    body_font: str

    @classmethod
    def read(cls, xml: bytes) -> Self:
        root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
        colors = {
            etree.QName(slot).localname: f"#{color}"
            for slot in root.iterfind("{*}themeElements/{*}clrScheme/*")
            if len(slot) and len(color := slot[0].get("lastClr", slot[0].get("val", ""))) == 6
        }
        fonts = (root.find(f".//{{*}}{role}/{{*}}latin") for role in ("majorFont", "minorFont"))
        return cls(colors, *(DEFAULT_FONT if f is None else f.get("typeface") for f in fonts))
