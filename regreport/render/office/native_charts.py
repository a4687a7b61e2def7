"""An editable Office chart, as the two parts that a deck or a document embeds: XML and workbook.

The XML is ours because python-pptx's has no error bars, and writes `=SUM(A1)` as a formula.
"""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from typing import NamedTuple

from xlsxwriter.utility import xl_range_abs

from regreport.render.layout.axis_scales import AxisScale
from regreport.render.layout.plots import Marker
from regreport.render.office.drawing import Box, Color, LineStyle, Shape, StyledParagraph
from regreport.render.office.markup import XmlTemplates
from regreport.render.office.spreadsheet import format_code, new_workbook, write_cell

TICK_SIZE = 11
_CREATED = datetime.datetime(2000, 1, 1)
"""Fixed, so that the same chart gives the same bytes."""


class SheetColumn(NamedTuple):
    """A column of the chart's workbook. Its heading is in row 0."""

    position: int
    heading: str
    values: Sequence[float | str | None]

    def reference(self, first: int, last: int) -> str:
        return f"Sheet1!{xl_range_abs(first, self.position, last, self.position)}"


class DataLabel(NamedTuple):
    """Text at one `side` of a point, or else its value in a `format`; then moved by `shift`."""

    side: str
    shift: tuple[float, float]
    para: StyledParagraph | None = None
    format: str = ""
    background: Color | None = None


@dataclass
class NativeSeries:
    x: SheetColumn
    y: SheetColumn
    name: SheetColumn
    """The column whose heading names the series."""
    paint: Color | None = None
    stroke: LineStyle | None = None
    marker: Marker | None = None
    errors: tuple[SheetColumn, SheetColumn] | None = None
    """Error bars, as distances below and above the values."""
    labels: dict[int, DataLabel] = field(default_factory=dict)


class NativeAxis(NamedTuple):
    scale: AxisScale
    title: StyledParagraph | None = None
    hidden: bool = False
    gridlines: bool = False
    covered: float = 0
    """The share of it, from the low end, that lies under printed values and so has no numbers."""

    @property
    def format(self) -> str:
        """The ticks' format. A margin below zero has no numbers if no value is negative."""
        notation = self.scale.notation(max(self.scale.high, -self.scale.low))
        code = format_code(notation._replace(signed=False))
        plus = "+" * notation.signed
        if self.scale.low < 0 <= self.scale.extent[0]:
            return f"{plus}{code};;{code}"
        # Steps that add up to zero may miss it by a rounding error, which must get no sign.
        scale, decimals = self.scale, notation.decimals + 1 + 2 * (notation.style == "%")
        half = f"{scale.step / 2:.{decimals}f}"
        edge = min(0, scale.low + self.covered * (scale.high - scale.low))
        blank = [own.value for own in scale.ticks if own.value < edge]
        if self.covered and blank and notation.style != "e":
            limit = f"{max(blank) + scale.step / 2:.{decimals}f}"
            # A code has room for two conditions, so the plus signs give way.
            return f'[<{limit}]"";[<-{half}]-{code};{code}'
        return f"[>{half}]+{code};[<-{half}]-{code};{code}" if plus else code


@dataclass
class NativeChart:
    """A chart that fills `box`, and whose axes enclose `area`. It has bars if it has no y axis."""

    box: Box
    area: Box
    x: NativeAxis
    y: NativeAxis | None
    legend: Sequence[str]
    """The names of the series that the legend lists."""
    legend_box: Box
    size: float = TICK_SIZE
    """Of the rows' labels and values."""
    tick_size: float = TICK_SIZE
    series: list[NativeSeries] = field(default_factory=list)
    columns: list[SheetColumn] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    """What the chart itself cannot hold, for its host to draw first: bands, guides, a key."""

    @cached_property
    def depth(self) -> int:
        """The rows that every series spans. LibreOffice loses a series before a longer one."""
        return max([1, *(len(column.values) for column in self.columns)])

    def add_column(self, heading: str, values: Iterable[float | str | None]) -> SheetColumn:
        self.columns.append(SheetColumn(len(self.columns), heading, list(values)))
        return self.columns[-1]

    def add_points(
        self, headings: tuple[str, str], points: Sequence[tuple[float, float] | None]
    ) -> NativeSeries:
        """Add a scatter series, named by its second heading, which is invisible until styled."""
        x = self.add_column(headings[0], (point[0] if point else None for point in points))
        y = self.add_column(headings[1], (point[1] if point else None for point in points))
        self.series.append(NativeSeries(x, y, name=y))
        return self.series[-1]

    def xml(self, templates: XmlTemplates) -> bytes:
        return templates.fill("chart", plot=self, box=self.box, tick_size=self.tick_size).encode()

    def workbook(self) -> bytes:
        """The data that Edit Data opens."""
        with new_workbook(stream := BytesIO()) as book:
            book.set_properties({"created": _CREATED})
            sheet = book.add_worksheet()
            sheet.set_column(0, len(self.columns), 18)
            for column in self.columns:
                for row, value in enumerate([column.heading, *column.values]):
                    write_cell(sheet, row, column.position, value)
        return stream.getvalue()
