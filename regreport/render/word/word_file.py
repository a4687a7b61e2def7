"""The parts of a Word file: our own, or a client's template with whatever it lacks added."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from docx.opc.constants import CONTENT_TYPE as CT
from docx.opc.constants import RELATIONSHIP_TYPE as RT
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import PartFactory
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.package import Package
from docx.shared import Pt

from regreport.document.blocks import Document
from regreport.document.plain import Image
from regreport.document.theme import DEFAULT_COLORS, Theme, contrast
from regreport.errors import OutputError
from regreport.render.layout.fonts import FALLBACK
from regreport.render.layout.palette import WHITE, palette
from regreport.render.office.drawing import PAINTS, Paint
from regreport.render.office.markup import EMU_PER_POINT, XmlTemplates, xml_safe
from regreport.render.office.native_charts import NativeChart
from regreport.render.office.office_theme import NEUTRAL_INK, OfficeTheme, theme_xml
from regreport.render.office.packages import reproducible
from regreport.render.office.pictures import picture_file
from regreport.render.office.typeface import Typeface
from regreport.render.word.content import Content, Graphic, WordParagraph, plain, run
from regreport.render.word.letterhead import open_letterhead, running_parts
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.style_sheet import LANGUAGE, StyleSheet
from regreport.render.word.word_charts import ZOOM

PAPERS = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
MARGINS = {"top": 68, "bottom": 62, "left": 56, "right": 56}
LONGEST_LINK = 2000
"""Word cannot follow a longer address."""
LONGEST_RUNNING_TEXT = 70
_RIGHT_TO_LEFT = re.compile(r"([\u0590-\u08ff](?:[\u0590-\u08ff\W]*[\u0590-\u08ff])?)")
_CHART_SHAPES = "application/vnd.openxmlformats-officedocument.drawingml.chartshapes+xml"


class Page(NamedTuple):
    width: float
    height: float
    top: float
    text_width: float
    text_height: float


class WordFile:
    """Charts, pictures and lists are added as they are painted, and the body when it is saved."""

    def __init__(self, document: Document, template: Path | None) -> None:
        self.document, self.is_ours = document, template is None
        self._xml = XmlTemplates(__package__)
        self._numbers: Counter[str] = Counter()
        if template:
            self._main = open_letterhead(template, document)
        else:
            xml = self._xml.fill("blank", root="document").encode()
            name, package = PackURI("/word/document.xml"), Package()
            self._main = PartFactory(name, CT.WML_DOCUMENT_MAIN, RT.OFFICE_DOCUMENT, xml, package)
            package.relate_to(self._main, RT.OFFICE_DOCUMENT)
        self._section = self._main.document.sections[0]
        self.page = self._set_up_page()

        theme = OfficeTheme.read(self._part(RT.THEME, CT.OFC_THEME, theme_xml(document.theme)).blob)
        accents = (theme.colors.get(f"accent{n}", own) for n, own in enumerate(DEFAULT_COLORS, 1))
        self.colors = palette(document.theme if self.is_ours else Theme(colors=tuple(accents)))
        self.colors["ink"] = NEUTRAL_INK
        legible = contrast(theme.colors.get("accent1", WHITE), WHITE) >= 3
        brand = Paint("tx2") if self.is_ours else PAINTS["series0" if legible else "ink"]
        self._chart_xml = XmlTemplates(__package__, ZOOM * EMU_PER_POINT, brand)
        self._sheet = StyleSheet(
            self._part(RT.STYLES, CT.WML_STYLES).element,
            self._part(RT.NUMBERING, CT.WML_NUMBERING).element,
            self._xml,
            self.colors,
            self.page.text_width,
            self.is_ours,
        )
        font = self._sheet.body_font() or theme.body_font
        self._typeface = Typeface.named(font)
        self.knows_pages = self.is_ours and (
            self._typeface.face.family != FALLBACK or font == FALLBACK
        )
        """Whether text can be measured as Word will set it."""

    def _set_up_page(self) -> Page:
        section = self._section
        if not (section.page_width and section.page_height):
            section.page_width, section.page_height = map(Pt, PAPERS[self.document.theme.paper])
        lengths = {f"{side}_margin": length for side, length in MARGINS.items()}
        for name, length in (
            lengths | {"header_distance": 34, "footer_distance": 30, "gutter": 0}
        ).items():
            if getattr(section, name) is None:
                setattr(section, name, Pt(length))
        top, bottom, left, right = (abs(getattr(section, name).pt) for name in lengths)
        width, height = section.page_width.pt, section.page_height.pt
        return Page(
            width, height, top, width - left - right - section.gutter.pt, height - top - bottom
        )

    def _part(self, kind: str, content_type: str, content: bytes | None = None) -> Any:
        """The document's part of this kind, which is made if the template has none."""
        for link in self._main.rels.values():
            if link.reltype == kind:
                return link.target_part
        name = kind.rpartition("/")[2]
        content = content or self._xml.fill("blank", root=name, language=LANGUAGE).encode()
        path = "/word/theme/theme1.xml" if kind == RT.THEME else f"/word/{name}.xml"
        return self._attach(self._main, path, kind, content_type, content)[0]

    def _attach(
        self, owner: Any, path: str, kind: str, content_type: str, content: bytes
    ) -> tuple[Any, str]:
        """A new part, and its owner's key for it. A {} in `path` is given a number."""
        self._numbers[path] += 1
        name = PackURI(path.format(self._numbers[path]))
        part = PartFactory(name, content_type, kind, content, self._main.package)
        return part, owner.relate_to(part, kind)

    def new_flow(self) -> PageFlow:
        return PageFlow(self._typeface, self.page.text_width, self.page.text_height)

    def add_list(self, start: int | None, level: int) -> int:
        """A list that counts from `start`, or has bullets."""
        return self._sheet.add_list(start, level)

    def heading_list(self, appendix: bool) -> tuple[int, int] | None:
        """What numbers a section's heading. A template's own style decides that for itself."""
        return (self._sheet.heading_lists[appendix], 0) if self.is_ours else None

    def add_chart(self, chart: NativeChart, name: str, alt: str) -> Graphic:
        path = "/word/charts/chart{}.xml"
        part, key = self._attach(self._main, path, RT.CHART, CT.DML_CHART, b"")
        root = parse_xml(chart.xml(self._chart_xml))
        path = "/word/embeddings/Microsoft_Excel_Sheet{}.xlsx"
        keys = {
            "externalData": self._attach(part, path, RT.PACKAGE, CT.SML_SHEET, chart.workbook())[1]
        }
        if chart.shapes:
            shapes = self._chart_xml.fill("chart_shapes", shapes=chart.shapes, frame=chart.box)
            path = "/word/drawings/drawing{}.xml"
            keys["userShapes"] = self._attach(
                part, path, RT.CHART_USER_SHAPES, _CHART_SHAPES, shapes.encode()
            )[1]
        for tag, own in keys.items():
            root.append(root.makeelement(qn(f"c:{tag}"), {qn("r:id"): own}))
        part._blob = serialize_part_xml(root)
        return Graphic("chart", key, ZOOM * chart.box.width, ZOOM * chart.box.height, name, alt)

    def add_picture(
        self, image: Image, width: float, height: float, alt: str, enlarged: bool = False
    ) -> Graphic:
        """At its own size or, if that is too large or it is `enlarged`, as large as fits."""
        try:
            content, pixels = picture_file(image)
        except ValueError as error:
            message = f"The Word report cannot show an image ({alt}). Save it as PNG."
            raise OutputError(message) from error
        key, _ = self._main.get_or_add_image(BytesIO(content))
        scale = min(width / pixels[0], height / pixels[1], *([] if enlarged else [0.75]))
        return Graphic("picture", key, scale * pixels[0], scale * pixels[1], "Picture", alt)

    def save(self, content: Sequence[Content], has_contents: bool) -> bytes:
        self._add_running_text()
        body = self._written(self._main, content)
        body.append(self._section._sectPr)
        self._main.element.replace(self._main.element.body, body)
        settings = self._part(RT.SETTINGS, CT.WML_SETTINGS).element
        if has_contents and not self.knows_pages:
            later = (
                "w:compat",
                "w:themeFontLang",
                "w:clrSchemeMapping",
                "w:decimalSymbol",
                "w:listSeparator",
            )
            settings.insert_element_before(
                OxmlElement("w:updateFields", {qn("w:val"): "true"}), *later
            )
        self._describe()
        self._main.package.save(stream := BytesIO())
        return reproducible(stream.getvalue())

    def _written(self, part: Any, content: Sequence[Content]) -> Any:
        """The content as XML, with its links entered in `part`."""

        def link(address: str | None) -> str | None:
            address = quote(xml_safe(address or ""), safe="%/:?#[]@!$&'()*+,;=")
            return (
                part.relate_to(address, RT.HYPERLINK, True)
                if 0 < len(address) <= LONGEST_LINK
                else None
            )

        xml = self._xml.fill(
            "content",
            content=content,
            sheet=self._sheet,
            link=link,
            by_direction=_RIGHT_TO_LEFT.split,
            next_id=count(100_001).__next__,  # clear of those in a template's headers
        )
        return parse_xml(xml)

    def _add_running_text(self) -> None:
        """Our own header and footer; on a template, only a page number, if it has none."""
        document, section = self.document, self._section
        number = [run("\t"), run("2", field="PAGE")]
        if self.is_ours:
            section.different_first_page_header_footer = True
            # The mark keeps a name that is written from right to left apart from the date.
            client = (
                f"{_shortened(document.client)}\N{LEFT-TO-RIGHT MARK}  ·  "
                if document.client
                else ""
            )
            lines = [
                (section.header, plain("header", _shortened(document.title))),
                (
                    section.footer,
                    WordParagraph("footer", [run(client + document.date_in_words), *number]),
                ),
            ]
        else:
            fields = "//w:instrText/text() | //w:fldSimple/@w:instr"
            found = " ".join(f for p in running_parts(self._main) for f in p.element.xpath(fields))
            footers = [section.footer]
            if self._main.settings.odd_and_even_pages_header_footer:
                footers.append(section.even_page_footer)
            line = WordParagraph("footer", number[1:], align="right")
            lines = (
                [] if re.search(r"\bPAGE\b", found, re.IGNORECASE) else [(f, line) for f in footers]
            )
        for running, line in lines:
            new, root = running.is_linked_to_previous, running.part.element
            root[:] = [*([] if new else root), *self._written(running.part, [line])]

    def _describe(self) -> None:
        document, properties = self.document, self._main.package.core_properties
        properties.title = xml_safe(document.title)[:255]
        properties.author = properties.last_modified_by = xml_safe(document.author or "")[:255]
        properties.created = properties.modified = datetime.datetime.combine(
            document.date, datetime.time()
        )
        properties.language = LANGUAGE


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_RUNNING_TEXT else f"{text[: LONGEST_RUNNING_TEXT - 1]}…"
