"""The marks that any painter can draw for a chart with two axes, and the scales that place them.

Positions are in the data's units. Offsets and sizes are in pixels, with y running down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple, TypeGuard

from regreport.document.charts import Guide, Line, Lines, Panel, Scatter
from regreport.render.layout.axis_scales import AxisScale, fit_scale, is_finite, named_scale
from regreport.render.layout.fonts import FontFace, face
from regreport.render.layout.palette import (
    TONES,
    Align,
    LegendEntry,
    MarkerShape,
    guide_legend,
    series_style,
)

TEXT_SIZE = 12.5
LEADING = 14.0
# Notebooks set figures in their own font, which may be wider than the one that was measured.
MEASURED_SIZE = TEXT_SIZE * 1.14

Point = tuple[float, float]


class Marker(NamedTuple):
    shape: MarkerShape
    color: str
    radius: float
    opacity: float = 1.0


class Curve(NamedTuple):
    """A line through points, which is broken at each None. It may have a marker at every point."""

    name: str
    points: Sequence[Point | None]
    color: str
    width: float = 1.8
    dashed: bool = False
    marker: Marker | None = None
    opacity: float = 1.0

    @property
    def runs(self) -> list[list[Point]]:
        """The unbroken stretches."""
        return [list(filter(None, run)) for defined, run in groupby(self.points, bool) if defined]


class Ribbon(NamedTuple):
    """A pale band between two edges. An Office chart, which cannot fill it, draws the edges."""

    name: str
    low: Sequence[Point]
    high: Sequence[Point]
    color: str
    opacity: float = 0.18
    rectangular: bool = False
    """Then a plain shape can stand in for it."""

    @property
    def outline(self) -> list[Point]:
        return [*self.low, *reversed(self.high)]


class Points(NamedTuple):
    name: str
    points: Sequence[Point]
    marker: Marker
    labels: Sequence[str] = ()
    """What each point is, for an editable chart's data. The text that is drawn is an Annotation."""


class Annotation(NamedTuple):
    """Lines of text, anchored at `offset` from a point and vertically centred there."""

    lines: tuple[str, ...]
    point: Point
    offset: Point
    align: Align
    color: str = "ink"
    bold: bool = False


PlotMark = Curve | Ribbon | Points | Annotation


@dataclass(frozen=True)
class PlotPanels:
    """One plot, or several under their titles. A painter sizes each, and calls `lay_out_plot`."""

    panels: tuple[tuple[str, Panel], ...]

    @property
    def columns(self) -> int:
        return 2 if len(self.panels) == 4 else max(1, min(len(self.panels), 3))


class Medium(NamedTuple):
    """How a format measures text, whether its axes must end on ticks, and if it fills areas."""

    face: FontFace
    text_size: float = MEASURED_SIZE
    snaps: bool = False
    fills: bool = True

    def size(self, lines: Sequence[str]) -> Point:
        width = max((self.face.width(line, self.text_size) for line in lines), default=0)
        return width, LEADING * len(lines)


@dataclass
class Plot:
    """The area inside the axes. Later marks are drawn over earlier ones."""

    x: AxisScale
    y: AxisScale
    width: float
    height: float
    marks: list[PlotMark] = field(default_factory=list)
    key: list[tuple[str, str]] = field(default_factory=list)
    """Each number that stands for a name that did not fit, with that name."""
    grid: bool = True

    def pixel(self, point: Point) -> Point:
        return self.x.at(point[0]) * self.width, (1 - self.y.at(point[1])) * self.height

    def moved(self, point: Point, offset: Point) -> Point:
        """The point that lies at this offset from another."""
        across = offset[0] / self.width * (self.x.high - self.x.low)
        return point[0] + across, point[1] - offset[1] / self.height * (self.y.high - self.y.low)


def is_trend(chart: Panel) -> TypeGuard[Lines]:
    return isinstance(chart, Lines) and bool(chart.x_axis.ticks)


def scale_of(
    chart: Panel, name: Literal["x", "y"], length: float, medium: Medium | None = None
) -> AxisScale:
    """The scale of one axis. Labelled points get wider margins, to make room for their labels."""
    medium = medium or Medium(face(None))
    sources = chart.lines if isinstance(chart, Lines) else (chart,)
    values = [value for source in sources for value in getattr(source, name)]
    if isinstance(chart, Lines) and name == "y":
        lines = with_intervals(chart) if is_trend(chart) else chart.lines
        values += [end for line in lines for end in (*(line.low or ()), *(line.high or ()))]
    values += [end for guide in chart.guides if guide.axis == name for end in guide.ends]
    axis = chart.x_axis if name == "x" else chart.y_axis
    if axis.ticks:
        along = 0 if name == "x" else 1
        return named_scale(axis, values, length, lambda text: medium.size(text.split("\n"))[along])
    labelled = isinstance(chart, Scatter) and bool(chart.labels or chart.corners)
    margin = 0.14 if labelled else 0.06
    scale = fit_scale(axis, values, length, margins=(margin, margin), vertical=name == "y")
    # Ending on ticks adds a margin of its own, so less is asked for.
    least = labelled * (0.04 if name == "x" else 0.12)
    if axis.format.startswith("percent") and axis.covers == (0, 1) and scale.extent == (0, 1):
        least = 0  # a whole scale of chances has no room beyond its ends
    return scale.snapped(least, least) if medium.snaps else scale


def with_intervals(trend: Lines) -> list[Line]:
    """The lines whose intervals are drawn. Those of muted lines would hide the one that matters."""
    return [line for line in trend.lines if line.tone != "muted"] or list(trend.lines)


def line_style(index: int, line: Line) -> tuple[MarkerShape, str]:
    shape, color = series_style(index)
    return shape, TONES[line.tone] if line.tone else color


def legend_of(chart: Panel) -> list[LegendEntry]:
    """A trend's lines are named where they end instead."""
    lines = chart.lines if isinstance(chart, Lines) and len(chart.lines) > 1 else ()
    entries = [LegendEntry(*line_style(index, line), line.name) for index, line in enumerate(lines)]
    guides = [guide for guide in chart.guides if not is_period(chart, guide)]
    return ([] if is_trend(chart) else entries) + guide_legend(guides)


def is_period(chart: Panel, guide: Guide) -> bool:
    """A band across a trend's time has no line, and its name is written in it."""
    return is_trend(chart) and guide.axis == "x" and guide.has_band


def finite_point(x: float | None, y: float | None) -> Point | None:
    return (x, y) if is_finite(x) and is_finite(y) else None
