"""A Word file's styles and lists. A template's own are used, and any that it lacks are added."""

import re
from dataclasses import replace
from typing import Any

from docx.oxml import parse_xml
from docx.oxml.ns import qn

from regreport.document.theme import contrast, legible
from regreport.render.layout.palette import WHITE
from regreport.render.office.markup import XmlTemplates
from regreport.render.office.typeface import LEADING
from regreport.render.word.word_styles import (
    BODY_SIZE,
    LIST_INDENT,
    MONOSPACE,
    ON_COVER,
    STYLES,
    Style,
)

LANGUAGE = "en-GB"
_OTHER_STYLES = {
    "normal": "Normal",
    "link": "Hyperlink",
    "mono": "Code Text",
    "table": "Report Table",
}
_TYPES = {"link": "character", "mono": "character", "table": "table"}


class StyleSheet:
    """`ids` has the file's identifier for each style. In a German template it may be "Titel"."""

    def __init__(
        self,
        styles: Any,
        numbering: Any,
        templates: XmlTemplates,
        colors: dict[str, str],
        width: float,
        ours: bool,
    ) -> None:
        self._styles, self._numbering, self._templates = styles, numbering, templates
        self.colors, self.ours = colors, ours
        self.ids: dict[str, str] = {}
        self._add_lists()
        missing = self._match_styles()
        added = templates.fill(
            "styles",
            sheet=self,
            styles=STYLES | (ON_COVER if ours else {}),
            missing=missing,
            width=width,
            monospace=MONOSPACE,
        )
        styles.extend(parse_xml(added))
        self._set_language()
        self._by_id = {own.styleId: own for own in styles.style_lst if own.styleId}
        self.styles = STYLES if ours else {key: self._measured(key) for key in STYLES}

    def _match_styles(self) -> set[str]:
        """Give each style an identifier, and return those that the file lacks.

        In every language, a file names Word's built-in styles in English.
        """
        found = {
            ((own.name_val or "").casefold(), own.get(qn("w:type"), "paragraph")): own
            for own in self._styles.style_lst
            if own.styleId
        }
        taken = {own.styleId.casefold() for own in found.values()}
        missing = set()
        for key, name in (_OTHER_STYLES | {k: style.name for k, style in STYLES.items()}).items():
            if (own := found.get((name.casefold(), _TYPES.get(key, "paragraph")))) is not None:
                self.ids[key] = own.styleId
                self._adapt(key, own)
                continue
            self.ids[key] = name.title().replace("Toc", "TOC").replace(" ", "")
            while self.ids[key].casefold() in taken:
                self.ids[key] += "1"
            missing.add(key)
        return missing

    def _adapt(self, key: str, own: Any) -> None:
        """Change a template's style only where the report would otherwise be hard to read."""
        if key in STYLES and STYLES[key].keep:
            own.get_or_add_pPr().keepNext_val = True
        # A pale title was meant for a picture on the template's cover, which is gone.
        for color in own.xpath("w:rPr/w:color[not(../../w:pPr/w:shd)]"):
            value = color.get(qn("w:val"), "")
            hexadecimal = re.fullmatch("[0-9A-Fa-f]{6}", value)
            if hexadecimal and contrast(f"#{value}", WHITE) < 1.4:
                color.attrib.clear()
                color.set(qn("w:val"), self.colors["brand"][1:])
            elif key == "heading1" and value.upper() != "000000" and hexadecimal:
                self.colors["brand"] = legible(f"#{value}")
        if key == "bullet" and (listed := own.xpath("w:pPr/w:numPr/w:numId/@w:val")):
            self._top_bullets = int(listed[0])

    def _set_language(self) -> None:
        """The report is in English, whatever the template's language, or Word would flag it all."""
        if not self._styles.xpath("w:docDefaults//w:lang/@w:val"):
            for normal in self._styles.xpath(
                "w:style[w:name/@w:val = 'Normal' and not(w:rPr/w:lang)]"
            ):
                language = normal.makeelement(qn("w:lang"))
                normal.get_or_add_rPr().insert_element_before(
                    language, "w:eastAsianLayout", "w:specVanish", "w:oMath"
                )
        for language in self._styles.iter(qn("w:lang")):
            if not language.get(qn("w:val"), "").startswith("en"):
                language.set(qn("w:val"), LANGUAGE)

    def body_font(self) -> str | None:
        """None if it is the theme's."""
        fonts = self._inherited("body", "w:rPr/w:rFonts[@w:ascii or @w:asciiTheme]")
        return None if fonts is None or fonts.get(qn("w:asciiTheme")) else fonts.get(qn("w:ascii"))

    def _inherited(self, key: str, path: str) -> Any:
        """What the path finds in a style, or else in those that it is based on, or the defaults."""
        chain = [self._by_id[self.ids[key]]]
        while (
            parent := self._by_id.get(chain[-1].basedOn_val)
        ) is not None and parent not in chain:
            chain.append(parent)
        found = [each for style in chain for each in style.xpath(path)]
        return next(iter(found + self._styles.xpath(f"w:docDefaults/*/{path}")), None)

    def _measured(self, key: str) -> Style:
        """The style with the size and spacing that it has in this file."""

        def number(path: str, default: float) -> float:
            value = self._inherited(key, path) or ""
            return float(value) if value.isdigit() else default

        size = number("w:rPr/w:sz/@w:val", 20) / 2 or BODY_SIZE
        before, after = (
            number(f"w:pPr/w:spacing/@w:{side}", 0) / 20 for side in ("before", "after")
        )
        line = number("w:pPr/w:spacing/@w:line", 240)
        in_points = self._inherited(key, "w:pPr/w:spacing[@w:line]/@w:lineRule") not in (
            None,
            "auto",
        )
        leading = max(LEADING, line / 20 / size) if in_points else LEADING * line / 240
        page_break = self._inherited(key, "w:pPr/w:pageBreakBefore")
        new_page = page_break is not None and page_break.val
        return replace(
            STYLES[key], size=size, before=before, after=after, leading=leading, new_page=new_page
        )

    def _add_lists(self) -> None:
        first = 1 + max(
            map(int, self._numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0
        )
        xml = self._templates.fill("numbering", sheet=self, first=first, indent=LIST_INDENT)
        for definition in list(parse_xml(xml)):
            self._numbering.insert_element_before(definition, "w:num", "w:numIdMacAtCleanup")
        self._counting = first + 1
        self.bullets, self.numbers, *self.heading_lists = (
            self._numbering.add_num(first + offset).numId for offset in range(4 if self.ours else 2)
        )
        self._top_bullets = self.bullets

    def add_list(self, start: int | None, level: int) -> int:
        """The identifier of a list that counts from `start`, or has bullets."""
        if start is None:
            return self.bullets if level else self._top_bullets
        own = self._numbering.add_num(self._counting)
        own.add_lvlOverride(level).add_startOverride(max(0, start))
        return own.numId
