"""The parts of a Word file: our own, or a client's template with whatever it lacks added."""

import datetime
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote

from docx.opc.constants import CONTENT_TYPE as CT
from docx.opc.constants import RELATIONSHIP_TYPE as RT
from docx.opc.oxml import serialize_part_xml
from docx.opc.packuri import PackURI
from docx.opc.part import PartFactory
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.package import Package

from regreport.document.blocks import Document
from regreport.document.plain import Image
from regreport.document.theme import DEFAULT_COLORS, Theme, contrast
from regreport.errors import OutputError
from regreport.render.layout.fonts import FALLBACK
from regreport.render.layout.palette import WHITE, palette
from regreport.render.office.drawing import PAINTS, Paint
from regreport.render.office.markup import EMU_PER_POINT, XmlTemplates, xml_safe
from regreport.render.office.office_theme import NEUTRAL_INK, OfficeTheme, theme_xml
from regreport.render.office.packages import reproducible
from regreport.render.office.pictures import picture_file
from regreport.render.office.typeface import Typeface
from regreport.render.word.content import ChartFrame, Content, InlinePicture
from regreport.render.word.equations import equation_xml
from regreport.render.word.letterhead import open_letterhead, running_parts
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.page_setup import (
    measure_page,
    missing_page_numbers,
    own_running_text,
    set_up_page,
)
from regreport.render.word.style_sheet import LANGUAGE, StyleSheet
from regreport.render.word.word_charts import ZOOM

LONGEST_LINK = 2000
"""Word cannot follow a longer address."""
_RIGHT_TO_LEFT = re.compile(r"([\u0590-\u08ff](?:[\u0590-\u08ff\W]*[\u0590-\u08ff])?)")
_AFTER_UPDATE_FIELDS = "w:compat w:themeFontLang w:clrSchemeMapping w:decimalSymbol w:listSeparator"

# The name, relationship and content type of each of a chart's parts.
_CHART = ("/word/charts/chart{}.xml", RT.CHART, CT.DML_CHART)
_WORKBOOK = ("/word/embeddings/Microsoft_Excel_Sheet{}.xlsx", RT.PACKAGE, CT.SML_SHEET)
_CHART_SHAPES = ("/word/drawings/drawing{}.xml", RT.CHART_USER_SHAPES, CT.DML_CHARTSHAPES)


class WordFile:
    """Pictures and lists are added as they are painted, and the rest when it is saved."""

    def __init__(self, document: Document, template: Path | None) -> None:
        self.document, self.is_ours = document, template is None
        self._xml = XmlTemplates(__package__)
        self._numbers: Counter[str] = Counter()
        self._ids = count(100_001)  # clear of those in a template's headers
        if template:
            self._main = open_letterhead(template, document)
        else:
            xml = self._xml.fill("blank", root="document").encode()
            name, package = PackURI("/word/document.xml"), Package()
            self._main = PartFactory(name, CT.WML_DOCUMENT_MAIN, RT.OFFICE_DOCUMENT, xml, package)
            package.relate_to(self._main, RT.OFFICE_DOCUMENT)
        self._section = self._main.document.sections[0]
        set_up_page(self._section, document.theme.paper)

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
            measure_page(self._section).text_width,
            self.is_ours,
        )
        self._add_running_text()
        self.page = measure_page(self._section)
        font = self._sheet.body_font() or theme.body_font
        self._typeface = Typeface.named(font)
        self.has_font = self._typeface.face.family != FALLBACK or font == FALLBACK
        self.knows_pages = self.is_ours and self.has_font
        """Whether pages can be worked out closely. A template has more that could move them."""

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
        page = self.page
        return PageFlow(self._typeface, self._sheet.styles, page.text_width, page.text_height)

    def add_list(self, start: int | None, level: int) -> int:
        """A list that counts from `start`, or has bullets."""
        return self._sheet.add_list(start, level)

    def heading_list(self, appendix: bool) -> tuple[int, int] | None:
        """What numbers a section's heading. A template's own style decides that for itself."""
        return (self._sheet.heading_lists[appendix], 0) if self.is_ours else None

    def _add_chart(self, frame: ChartFrame) -> str:
        chart = frame.draw(frame.height)
        part, key = self._attach(self._main, *_CHART, b"")
        root = parse_xml(chart.xml(self._chart_xml))
        fill = partial(self._chart_xml.fill, font=self._sheet.body_font() or "+mn-lt")
        root.append(parse_xml(fill("chart_font", size=chart.size)))
        keys = {"c:externalData": self._attach(part, *_WORKBOOK, chart.workbook())[1]}
        if chart.shapes:
            shapes = fill("chart_shapes", shapes=chart.shapes, frame=chart.box)
            keys["c:userShapes"] = self._attach(part, *_CHART_SHAPES, shapes.encode())[1]
        root.extend(root.makeelement(qn(tag), {qn("r:id"): own}) for tag, own in keys.items())
        part._blob = serialize_part_xml(root)
        return key

    def add_picture(
        self, image: Image, width: float, height: float, alt: str, enlarged: bool = False
    ) -> InlinePicture:
        """At its own size or, if that is too large or it is `enlarged`, as large as fits."""
        try:
            content, pixels = picture_file(image)
        except ValueError as error:
            message = f"The Word report cannot show an image ({alt}). Save it as PNG."
            raise OutputError(message) from error
        key, _ = self._main.get_or_add_image(BytesIO(content))
        scale = min(width / pixels[0], height / pixels[1], *([] if enlarged else [0.75]))
        return InlinePicture(key, scale * pixels[0], scale * pixels[1], alt)

    def save(self, content: Sequence[Content], has_contents: bool) -> bytes:
        body = self._written(self._main, content)
        body.append(self._section._sectPr)
        self._main.element.replace(self._main.element.body, body)
        settings = self._part(RT.SETTINGS, CT.WML_SETTINGS).element
        if has_contents and not self.knows_pages:
            update = OxmlElement("w:updateFields", {qn("w:val"): "true"})
            settings.insert_element_before(update, *_AFTER_UPDATE_FIELDS.split())
        self._describe()
        self._main.package.save(stream := BytesIO())
        return reproducible(stream.getvalue())

    def _written(self, part: Any, content: Sequence[Content]) -> Any:
        """The content as XML, with its links entered in `part`."""

        def link(address: str | None) -> str | None:
            address = quote(xml_safe(address or ""), safe="%/:?#[]@!$&'()*+,;=")
            usable = 0 < len(address) <= LONGEST_LINK
            return part.relate_to(address, RT.HYPERLINK, True) if usable else None

        xml = self._xml.fill(
            "content",
            content=content,
            sheet=self._sheet,
            link=link,
            equation=partial(equation_xml, self._xml),
            add_chart=self._add_chart,
            by_direction=_RIGHT_TO_LEFT.split,
            next_id=self._ids.__next__,
        )
        return parse_xml(xml)

    def _add_running_text(self) -> None:
        section = self._section
        lines = own_running_text(section, self.document)
        if self.is_ours:
            section.different_first_page_header_footer = True
        else:
            # The template may be an earlier report, whose own lines name its title and client.
            for running in running_parts(self._main):
                for _, line in lines:
                    path = f"//w:p[w:bookmarkStart/@w:name = '{line.bookmark}']"
                    for old in running.element.xpath(path):
                        old.getparent().replace(old, self._written(running, [line])[0])
            facing_pages = self._main.settings.odd_and_even_pages_header_footer
            lines = missing_page_numbers(section, facing_pages)
        for running, line in lines:
            new, root = running.is_linked_to_previous, running.part.element
            root[:] = [*([] if new else root), *self._written(running.part, [line])]

    def _describe(self) -> None:
        document, properties = self.document, self._main.package.core_properties
        properties.title = xml_safe(document.title)[:255]
        properties.author = properties.last_modified_by = xml_safe(document.author or "")[:255]
        midnight = datetime.datetime.combine(document.date, datetime.time())
        properties.created = properties.modified = midnight
        properties.language = LANGUAGE
