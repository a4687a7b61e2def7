"""Puts shapes, pictures and charts on a slide, a layout or the master."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from io import BytesIO
from types import SimpleNamespace
from typing import Any, Self

from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml

from regreport.document.plain import Image
from regreport.errors import OutputError
from regreport.render.layout.line_breaks import with_whole_periods
from regreport.render.office.drawing import Box, Paint, Shape, StyledParagraph
from regreport.render.office.markup import XmlTemplates, xml_safe
from regreport.render.office.native_charts import NativeChart
from regreport.render.office.pictures import bitmap
from regreport.render.office.typeface import Typeface

SLIDE_HEIGHT = 540
"""Lengths are in points on a slide of this height. A template of another height is scaled."""


@lru_cache(maxsize=8)
def slide_templates(unit: float, brand: Paint, dark: bool) -> XmlTemplates:
    """Kept, because compiling the templates takes longer than filling them."""
    return XmlTemplates(__package__, unit, brand, dark)


@dataclass(frozen=True)
class Canvas:
    slide: Any
    templates: XmlTemplates
    typeface: Typeface | None = None
    """That of a slide's text. A layout's or the master's is never measured."""

    def append(self, template: str, /, **values: Any) -> None:
        """Add the shape that an XML template describes."""
        tree = self.slide.element.cSld.spTree
        shape = parse_xml(self.templates.fill(template, id=tree.max_shape_id + 1, **values))
        tree.insert_element_before(shape, "p:extLst")

    def add(self, shape: Shape, down: float = 0) -> None:
        """Add a shape, moved `down` from its box."""
        addresses = sorted({span.link for p in shape.paras for span in p.spans if span.link})
        links = {
            to: self.slide.part.relate_to(xml_safe(to), RT.HYPERLINK, True) for to in addresses
        }
        if box := shape.box:
            paras = [self._with_whole_periods(own, box.width) for own in shape.paras]
            shape = replace(shape, box=box.moved(down), paras=paras)
        self.append("shape", shape=shape, links=links)

    def _with_whole_periods(self, para: StyledParagraph, width: float) -> StyledParagraph:
        setting = para.text, para.size, width - para.indent, para.bold
        if not (self.typeface and para.size and self.typeface.may_break_period(*setting)):
            return para
        spans = (
            own.model_copy(update={"text": with_whole_periods(own.text)}) for own in para.spans
        )
        return replace(para, spans=tuple(spans))

    def add_chart(self, chart: NativeChart, down: float, name: str, alt: str) -> None:
        for shape in chart.shapes:
            self.add(shape, down)
        xml = chart.xml(self.templates)
        data = SimpleNamespace(xml_bytes=lambda _: xml, xlsx_blob=chart.workbook())
        reference = self.slide.part.add_chart_part(None, data)
        self.append("frame", box=chart.box.moved(down), name=name, alt=alt, chart=reference)

    def add_picture(self, image: Image, room: Box, alt: str, across: float = 0.5) -> None:
        """Add it as large as fits in `room`; `across` is 0 for the left and 1 for the right."""
        try:
            part, reference = self.slide.part.get_or_add_image_part(BytesIO(bitmap(image)))
        except (OSError, ValueError) as error:
            message = f"The slides cannot show an image ({alt}). Save it as PNG."
            raise OutputError(message) from error
        width, height = part.image.size
        scale = min(room.width / width, room.height / height)
        spare_x, spare_y = room.width - width * scale, room.height - height * scale
        box = room.inset(spare_x * across, spare_y / 2, spare_x * (1 - across), spare_y / 2)
        self.append("picture", image=reference, box=box, alt=alt)


@dataclass(frozen=True)
class Piece:
    """Content whose size is settled, laid out as if its top were at 0."""

    height: float
    parts: Sequence[Shape | Callable[[Canvas, float], None]]
    """Shapes, and functions that draw a table, a chart or a picture at a given top."""
    size: float = 0
    """Of the type in an exhibit."""
    cramped: bool = False
    """Whether an exhibit's labels had to be shortened or numbered, or leave little for its data."""

    def lowered(self, down: float) -> Callable[[Canvas, float], None]:
        """This as a part of a larger piece."""
        return lambda canvas, top: self.draw(canvas, top + down)

    def draw(self, canvas: Canvas, top: float) -> None:
        for part in self.parts:
            if isinstance(part, Shape):
                canvas.add(part, top)
            else:
                part(canvas, top)


@dataclass
class Slide:
    """A slide that is laid out, but not yet drawn."""

    title: str
    topic: str
    """The line above the title."""
    placed: list[tuple[Piece, float]] = field(default_factory=list)
    """Each piece, with its top."""
    notes: list[str] = field(default_factory=list)

    @classmethod
    def part(cls, title: str, topic: str, part: int = 1, parts: int = 1) -> Self:
        return cls(title.rstrip(".") + (f" ({part}/{parts})" if parts > 1 else ""), topic)
