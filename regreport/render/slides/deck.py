"""A presentation that slides are added to, on our own master or a client's."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from regreport.document.blocks import Document
from regreport.document.theme import contrast, mix
from regreport.errors import OutputError
from regreport.render.layout.line_breaks import two_line_width
from regreport.render.layout.palette import SERIES, mark_order
from regreport.render.office.drawing import PAINTS, Box, Paint, Shape, para
from regreport.render.office.markup import xml_safe
from regreport.render.office.packages import reproducible
from regreport.render.office.typeface import LEADING, Typeface
from regreport.render.slides import house_style
from regreport.render.slides.canvas import SLIDE_HEIGHT, Canvas, Slide, slide_templates
from regreport.render.slides.masters import (
    HEADERS_AND_FOOTERS,
    TITLES,
    Placeholder,
    clear,
    open_template,
    placeholders,
    theme_of,
)

SMALLEST_TITLE = 12
LARGEST_TITLE = 24
"""A finding is a sentence, which a template's size for short titles would not suit."""
OVERSTATED = 1.02
"""How much the width of bold text is overstated, to be safe where it has to fit."""


@dataclass(frozen=True)
class SlideLayout:
    source: Any
    slots: list[Placeholder]

    def slot(self, *kinds: str) -> Placeholder | None:
        return next((slot for slot in self.slots if slot.kind in kinds), None)

    def numbered(self, index: int) -> Placeholder:
        return next(slot for slot in self.slots if slot.attributes.get("idx") == str(index))

    @property
    def content(self) -> list[Placeholder]:
        return [slot for slot in self.slots if slot.kind not in (*TITLES, *HEADERS_AND_FOOTERS)]


class Deck:
    """Slides are added in order. `body` is the room for content on each."""

    def __init__(self, document: Document, template: Path | None) -> None:
        self.document = document
        self._ours = template is None
        self.presentation = (
            open_template(template) if template else house_style.new_presentation(document.theme)
        )
        clear(self.presentation)
        unit = self.presentation.slide_height / SLIDE_HEIGHT
        self._width = self.presentation.slide_width / unit
        layouts = [
            SlideLayout(layout, placeholders(layout, unit))
            for master in self.presentation.slide_masters
            for layout in master.slide_layouts
        ]
        titled = [layout for layout in layouts if layout.slot(*TITLES)]
        headed = [layout for layout in titled if _has_title_on_top(layout, self._width)]
        if not headed:
            raise OutputError(
                f"The slide template {template} has no layout with a title along the top. "
                "Add one, such as Title Only, in PowerPoint's Slide Master view."
            )
        self._content = min(headed, key=lambda own: (_kind(own) != "titleOnly", len(own.content)))
        self._cover = _first(titled, "title", lambda layout: layout.slot("ctrTitle", "subTitle"))
        self._divider = _first([self._cover, *titled], "secHead", lambda layout: False)
        self.body = self._body(titled)

        self._colors, headings, text = theme_of(self._content.source.slide_master)
        self._headings, self.typeface = Typeface.named(headings), Typeface.named(text)
        paper, ink = (contrast(self._colors[slot], "#000000") for slot in ("bg1", "tx1"))
        brand = house_style.BRAND if self._ours else PAINTS["series0"]
        brand = brand if self._contrast(brand, PAINTS["paper"]) >= 3 else PAINTS["ink"]
        self._templates = slide_templates(unit, brand, paper < ink)

    def mark_tint(self, mark: str) -> Paint:
        """The fill of a cell that has a ▲ or a ▼."""
        slots = [PAINTS[name].slot for name in SERIES]
        higher, lower = mark_order([self._colors.get(slot, "#000000") for slot in slots])
        chosen = higher if mark == "▲" else lower
        return Paint("tx1" if chosen is None else slots[chosen], opacity=0.2)

    def legible_on(self, paint: Paint) -> str:
        return max("ink", "paper", key=lambda text: self._contrast(PAINTS[text], paint))

    def _contrast(self, text: Paint, ground: Paint) -> float:
        share = ground.strength * ground.opacity
        behind = mix(self._colors["bg1"], self._colors[ground.slot], share)
        return contrast(self._colors[text.slot], behind)

    def _body(self, layouts: Sequence[SlideLayout]) -> Box:
        """Where the template puts content, kept clear of the title and the footer."""
        title = self._content.slot(*TITLES)
        assert title is not None
        master = self._content.source.slide_master
        areas = [
            slot.text_box
            for layout in sorted(layouts, key=lambda layout: _kind(layout) != "obj")
            for slot in layout.content
            if layout.source.slide_master == master
            and slot.box.width > 0.6 * self._width
            and slot.box.height > 0.5 * SLIDE_HEIGHT
        ]
        body = areas[0] if areas else Box(40, 0, self._width - 80, SLIDE_HEIGHT - 40)
        feet = [
            s.box.top
            for s in self._content.slots
            if s.kind in HEADERS_AND_FOOTERS and s.box.top > 400
        ]
        top = max(body.top, title.box.bottom + 4)
        return Box(body.left, top, body.width, min([body.bottom, *feet, SLIDE_HEIGHT - 26]) - top)

    def cover(self) -> None:
        document = self.document
        canvas = self._new_slide(self._cover, document.title)
        facts = document.provenance.facts if document.provenance else {}
        self._add_notes(canvas, [*map(": ".join, facts.items())])
        credits = [*map(" ".join, document.credits), document.date_in_words]
        if self._ours:
            self._fill(canvas, self._cover.slot("subTitle"), "Subtitle", [document.subtitle])
            self._fill(canvas, self._cover.numbered(house_style.CREDITS), "Credits", credits)
            return
        lines = [*filter(None, (document.subtitle, *credits))]
        if slot := self._cover.slot("subTitle") or self._cover.slot("body", "obj"):
            self._fill(canvas, slot, "Subtitle", lines)
        else:
            box = Box(self.body.left, 430, 0.7 * self.body.width, 90)
            canvas.add(Shape("Subtitle", box, [para(line, 14) for line in lines]))
        if logo := document.theme.logo:
            room = Box(self._width - 180, SLIDE_HEIGHT - 70, 150, 44)
            canvas.add_picture(logo, room, "Logo", across=1)

    def _add_notes(self, canvas: Canvas, lines: Sequence[str]) -> None:
        if not lines:
            return
        frame = canvas.slide.notes_slide.notes_text_frame
        if frame is not None:  # a template's notes page may have no room for notes
            frame.text = xml_safe("\n".join(lines))
        root = self.presentation.element
        if not root.xpath("p:notesMasterIdLst"):  # python-pptx adds the part but does not list it
            key = self.presentation.part.relate_to(
                self.presentation.notes_master.part, RT.NOTES_MASTER
            )
            listing = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{key}"/>'
            root.sldMasterIdLst.addnext(parse_xml(f"{listing}</p:notesMasterIdLst>"))

    def divider(self, title: str, text: str) -> None:
        canvas = self._new_slide(self._divider, title)
        self._fill(canvas, self._divider.slot("subTitle", "body"), "Text", [text])

    def add(self, slide: Slide) -> None:
        canvas = self._content_slide(slide.title, slide.topic)
        for piece, top in slide.placed:
            piece.draw(canvas, top)
        self._add_notes(canvas, slide.notes)

    def _content_slide(self, title: str, section: str) -> Canvas:
        """Add a content slide, with its title, the name of its section, a footer and a number."""
        layout = self._content
        canvas = self._new_slide(layout, title, LARGEST_TITLE)
        if self._ours and section != title:
            self._fill(canvas, layout.numbered(house_style.SECTION_LABEL), "Section", [section])
        if footer := layout.slot("ftr"):
            names = [*filter(None, (self.document.title, self.document.client))]
            texts = (" ".join(text.split()) for text in (" · ".join(names), *names))
            room = footer.text_box.width
            if text := next((t for t in texts if self.typeface.width(t, footer.size) < room), ""):
                paras = [para(text, paint=None)]
                canvas.add(Shape("Footer", None, paras, placeholder=footer.attributes))
        if number := layout.slot("sldNum"):
            canvas.add(Shape("Number", None, placeholder=number.attributes, numbered=True))
        else:
            canvas.add(Shape("Number", Box(self._width - 70, 518, 50, 14), numbered=True))
        return canvas

    def _new_slide(self, layout: SlideLayout, title: str, largest: float = 100) -> Canvas:
        # `slides.add_slide` would copy every placeholder, and an empty one shows its prompt.
        key, slide = self.presentation.part.add_slide(layout.source)
        self.presentation.element.get_or_add_sldIdLst().add_sldId(key)
        canvas = Canvas(slide, self._templates, self.typeface)
        self._fill(canvas, layout.slot(*TITLES), "Title", [title], largest)
        return canvas

    def _fill(
        self,
        canvas: Canvas,
        slot: Placeholder | None,
        name: str,
        texts: Sequence[str | None],
        largest: float = 100,
    ) -> None:
        """Put text in a placeholder, made smaller until it fits, and as a last resort shorter."""
        lines = [" ".join(text.split()) for text in texts if text]
        if slot is None or not lines:
            return
        typeface = self._headings if slot.kind in TITLES else self.typeface
        width = slot.text_box.width * (0.78 if slot.capitals else 1)
        height = slot.text_box.height / max(slot.spacing, 0.9) - 6 * (len(lines) - 1)
        size = min(slot.size, largest)

        def overflows() -> bool:
            return typeface.height((para(t, size, bold=slot.bold) for t in lines), width) > height

        while overflows() and size > SMALLEST_TITLE:
            size -= 1
        if overflows():
            most = max(1, height / (LEADING * size) / len(lines))
            lines = [" ".join(typeface.shortened(t, size, 0.88 * width, most)) for t in lines]
        paras = [para(line, 0 if size == slot.size else size, None) for line in lines]
        box = None
        if self._ours and slot.kind in TITLES:
            best = two_line_width(
                lines[0], width, lambda text: typeface.width(text, size, True) / OVERSTATED
            )
            box = slot.box.inset(right=width - best) if best < width else None
        canvas.add(Shape(name, box, paras, placeholder=slot.attributes))

    def save(self) -> bytes:
        properties = self.presentation.core_properties
        properties.title = xml_safe(self.document.title)[:255]
        properties.author = properties.last_modified_by = xml_safe(self.document.author or "")[:255]
        day = datetime.datetime.combine(self.document.date, datetime.time())
        properties.created = properties.modified = day
        self.presentation.save(stream := BytesIO())
        return reproducible(stream.getvalue())


def _kind(layout: SlideLayout) -> str | None:
    return layout.source.element.get("type")


def _first(
    layouts: Sequence[SlideLayout], kind: str, fits: Callable[[SlideLayout], object]
) -> SlideLayout:
    """The first layout of this kind; or else the first that `fits`; or else the first."""
    return min(layouts, key=lambda layout: (_kind(layout) != kind, not fits(layout)))


def _has_title_on_top(layout: SlideLayout, width: float) -> bool:
    title = layout.slot("title")
    return bool(title and title.box.bottom < 0.42 * SLIDE_HEIGHT and title.box.width > width / 2)
