"""What the HTML and PDF templates are given: numbered sections, and exhibits laid out once."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

from regreport.document.blocks import Block, Document, Figure, Heading, Table
from regreport.document.charts import Panel, Picture, Scatter
from regreport.document.simulator import Simulator
from regreport.render.layout.exhibits import lay_out
from regreport.render.layout.fonts import FontFace, face
from regreport.render.layout.palette import LegendEntry, palette
from regreport.render.layout.plots import PlotPanels, legend_of
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import TableGrid
from regreport.render.paper import Paper
from regreport.render.svg import Drawing, draw_svg

WIDE, NARROW, GUTTER = 690, 350, 24
SHORT_MAPS = (340, 245)


class DrawnPanels(NamedTuple):
    """Titled drawings in a grid, with one legend and one key for all."""

    panels: tuple[tuple[str, Drawing], ...]
    columns: int
    legend: tuple[LegendEntry, ...]
    key: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class SvgPlots:
    """Plots drawn for a page, and again for a phone, where the same drawing would be illegible."""

    layout: PlotPanels
    face: FontFace
    colors: dict[str, str]
    kind: str = "plots"

    @cached_property
    def wide(self) -> DrawnPanels:
        return self._draw(WIDE, self.layout.columns)

    @cached_property
    def narrow(self) -> DrawnPanels:
        return self._draw(NARROW, 2 if len(self.layout.panels) > 3 else 1)

    @cached_property
    def shorter(self) -> list[DrawnPanels]:
        """A map at lesser heights, which may then fit in what is left of a page."""
        is_map = [_is_map(chart) for _, chart in self.layout.panels] == [True]
        return [self._draw(WIDE, 1, height) for height in SHORT_MAPS] if is_map else []

    def _draw(self, width: float, columns: int, height: int | None = None) -> DrawnPanels:
        width = (width - GUTTER * (columns - 1)) / columns
        panels = tuple(
            (
                title,
                draw_svg(
                    chart, width, height or self._height(chart, width), self.face, self.colors
                ),
            )
            for title, chart in self.layout.panels
        )
        legend = dict.fromkeys(each for _, chart in self.layout.panels for each in legend_of(chart))
        key = dict.fromkeys(entry for _, drawing in panels for entry in drawing.plot.key)
        return DrawnPanels(panels, columns, tuple(legend), tuple(key))

    def _height(self, chart: Panel, width: float) -> int:
        if isinstance(chart, Scatter) and chart.labels:
            return 440 if len(chart.labels) < 80 else 560
        if len(self.layout.panels) > 4:
            return 100
        shape = 0.75 if isinstance(chart, Scatter) else 0.55
        return round(min(max(shape * width, 110), 250 if len(self.layout.panels) == 1 else 190))


def _is_map(chart: Panel) -> bool:
    return isinstance(chart, Scatter) and 0 < len(chart.labels or ()) < 25


class Exhibit(NamedTuple):
    """A table or a figure, with its captions. The templates paint the body by its `kind`."""

    label: str
    heading: str
    title: str
    alt: str
    footnotes: tuple[str, ...]
    body: TableGrid | RowChart | SvgPlots | Picture
    simulator: Simulator | None = None
    paper: Paper | None = None
    """The page that it is printed on. A notebook's output has none."""
    share: float = 1.0
    """Of the text's width."""
    front: bool = False
    """Whether it is on the front pages."""
    opening: bool = False
    """Whether nothing but text comes before it in its section."""
    kind: str = "exhibit"


class NumberedSection(NamedTuple):
    """A section with its number, which in the appendix starts with A."""

    name: str
    number: str
    title: str
    headline: str | None
    appendix: bool
    opens_appendix: bool
    blocks: tuple[Block | Exhibit, ...]


def prepare(
    blocks: Iterable[Block],
    text_face: FontFace,
    colors: dict[str, str],
    numbers: Counter[str] | None = None,
    headline: str | None = None,
    paper: Paper | None = None,
    appendix: bool = False,
) -> tuple[Block | Exhibit, ...]:
    """The blocks with tables and figures as exhibits, numbered on from `numbers` if it is given.

    An exhibit does not repeat a finding that is already the section's `headline`.
    """
    blocks = tuple(blocks)
    first = next((block for block in blocks if block.kind not in ("heading", "text")), None)

    def exhibit(block: Table | Figure) -> Exhibit:
        label = ""
        if numbers is not None and block.title:
            numbers[block.numbered_as] += 1
            label = f"{block.numbered_as} {numbers[block.numbered_as]}"
        heading = block.finding if block.finding and block.finding != headline else ""
        title = "" if block.title == heading else block.title
        alt = block.title if isinstance(block, Table) else block.alt
        layout = lay_out(block if isinstance(block, Table) else block.chart)
        body = SvgPlots(layout, text_face, colors) if isinstance(layout, PlotPanels) else layout
        simulator = block.simulator if isinstance(block, Figure) else None
        # A long note is set to the table's width, and would run to many lines.
        brief = sum(map(len, block.footnotes)) < 120
        share = paper.share(body) if paper and brief and isinstance(body, TableGrid) else 1.0
        place = paper, share, not appendix, block is first
        return Exhibit(label, heading, title, alt, block.footnotes, body, simulator, *place)

    return tuple(exhibit(b) if isinstance(b, Table | Figure) else b for b in blocks)


def _in_order(blocks: Iterable[Block]) -> Iterator[Block]:
    """A screen reader's outline may skip no level, so a minor heading needs a major one first."""
    opened = False
    for block in blocks:
        if isinstance(block, Heading):
            opened = opened or block.level == 2
            block = block if opened else block.model_copy(update={"level": 2})
        yield block


@dataclass(frozen=True)
class Pages:
    """What the HTML and the PDF of one document share. Nothing is laid out until it is needed."""

    document: Document

    @cached_property
    def face(self) -> FontFace:
        return face(self.document.theme.font)

    @cached_property
    def context(self) -> dict[str, object]:
        """The variables of every report template."""
        document = self.document
        colors = palette(document.theme)
        paper = Paper(document.theme.paper, self.face)
        numbers: Counter[str] = Counter()
        front, back = count(1), count(1)
        sections: list[NumberedSection] = []
        # With nothing before it, an appendix is just the report.
        divided = not all(section.appendix for section in document.sections)
        for section in document.sections:
            appendix = divided and section.appendix
            sections.append(
                NumberedSection(
                    name=section.name,
                    number=f"A{next(back)}" if appendix else str(next(front)),
                    title=section.title,
                    headline=section.headline,
                    appendix=appendix,
                    opens_appendix=appendix and not any(earlier.appendix for earlier in sections),
                    blocks=prepare(
                        _in_order(section.blocks),
                        self.face,
                        colors,
                        numbers,
                        section.headline,
                        paper,
                        appendix,
                    ),
                )
            )
        day = document.date_in_words
        return {"document": document, "sections": sections, "colors": colors, "date": day}
