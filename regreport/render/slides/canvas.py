"""Puts shapes, pictures and charts on a slide, a layout or the master."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from types import SimpleNamespace
from typing import Any

import typst
from pptx.opc.constants import RELATIONSHIP_TYPE as RT
from pptx.oxml import parse_xml

from regreport.document.plain import Image
from regreport.errors import OutputError
from regreport.render.office.drawing import Box, Shape
from regreport.render.office.markup import XmlTemplates, xml_safe
from regreport.render.office.native_charts import NativeChart

SLIDE_HEIGHT = 540
"""Lengths are in points on a slide of this height. A template of another height is scaled."""

_SVG_PAGE = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#image(bytes(sys.inputs.svg), format: "svg", width: 8in)
"""


@dataclass(frozen=True)
class Canvas:
    slide: Any
    templates: XmlTemplates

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
        moved = replace(shape, box=shape.box.moved(down)) if shape.box else shape
        self.append("shape", shape=moved, links=links)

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
            content: Any = image.content
            if image.media_type == "image/svg+xml":  # only recent versions of PowerPoint read SVG
                inputs = {"svg": content.decode()}
                content = typst.compile(_SVG_PAGE, format="png", ppi=200, sys_inputs=inputs)
            part, reference = self.slide.part.get_or_add_image_part(BytesIO(content))
        except (OSError, ValueError, typst.TypstError) as error:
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

    def draw(self, canvas: Canvas, top: float) -> None:
        for part in self.parts:
            if isinstance(part, Shape):
                canvas.add(part, top)
            else:
                part(canvas, top)
