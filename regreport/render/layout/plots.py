"""Charts with two axes, laid out at a given size as marks that any painter can draw.

Positions are in the data's units. Offsets and sizes are in pixels, with y running down.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, product
from typing import Literal, NamedTuple, assert_never

import numpy as np

from regreport.document.charts import Line, Lines, Panel, Scatter
from regreport.render.layout.axis_scales import AxisScale, fit_scale, is_finite
from regreport.render.layout.fonts import FontFace
from regreport.render.layout.palette import (
    TONES,
    Align,
    LegendEntry,
    MarkerShape,
    guide_legend,
    series_style,
)
from regreport.render.layout.point_labels import Rectangle, place_labels

TEXT_SIZE = 12.5
LEADING = 14.0
# Notebooks set figures in their own font, which may be wider than the one that was measured.
MEASURED_SIZE = TEXT_SIZE * 1.14
MOST_NAMED_POINTS = 36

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
    """How a format measures text, and whether its axes must end on ticks."""

    face: FontFace
    text_size: float = MEASURED_SIZE
    snaps: bool = False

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


def scale_of(chart: Panel, name: Literal["x", "y"], length: float, snap: bool = False) -> AxisScale:
    """The scale of one axis. Labelled points get wider margins, to make room for their labels."""
    sources = chart.lines if isinstance(chart, Lines) else (chart,)
    values = [value for source in sources for value in getattr(source, name)]
    if isinstance(chart, Lines) and name == "y":
        values += [end for line in chart.lines for end in (*(line.low or ()), *(line.high or ()))]
    values += [guide.at for guide in chart.guides if guide.axis == name]
    labelled = isinstance(chart, Scatter) and bool(chart.labels or chart.corners)
    axis, margin = chart.x_axis if name == "x" else chart.y_axis, 0.14 if labelled else 0.06
    scale = fit_scale(axis, values, length, margins=(margin, margin), vertical=name == "y")
    # Ending on ticks adds a margin of its own, so less is asked for.
    least = labelled * (0.04 if name == "x" else 0.12)
    return scale.snapped(least, least) if snap else scale


def legend_of(chart: Panel) -> list[LegendEntry]:
    lines = chart.lines if isinstance(chart, Lines) and len(chart.lines) > 1 else ()
    entries = [LegendEntry(*series_style(index), line.name) for index, line in enumerate(lines)]
    return entries + guide_legend(chart.guides)


def lay_out_plot(chart: Panel, width: float, height: float, medium: Medium) -> Plot:
    """The chart's marks, for an area of this size inside the axes."""
    x, y = scale_of(chart, "x", width, medium.snaps), scale_of(chart, "y", height, medium.snaps)
    plot = Plot(x, y, width, height)
    for guide in chart.guides:
        if is_finite(at := guide.at):
            ends = [(at, y.low), (at, y.high)] if guide.axis == "x" else [(x.low, at), (x.high, at)]
            plot.marks.append(Curve(guide.label or "Guide", ends, "guide", 1, dashed=True))
    match chart:
        case Lines():
            _add_lines(plot, chart)
        case Scatter():
            _add_scatter(plot, chart, medium)
        case _:
            assert_never(chart)
    return plot


def finite_point(x: float | None, y: float | None) -> Point | None:
    return (x, y) if is_finite(x) and is_finite(y) else None


def _add_lines(plot: Plot, chart: Lines) -> None:
    several = len(chart.lines) > 1
    for index, line in enumerate(chart.lines):
        shape, color = series_style(index)
        points = [finite_point(x, y) for x, y in zip(line.x, line.y, strict=True)]
        if line.low is not None:
            plot.marks += [*_ribbon(line, color), Curve(line.name, points, color, 2.2)]
            continue
        shown = list(filter(None, points))
        every = math.ceil(len(shown) / (plot.width / 18)) or 1
        marker = Marker(shape, color, 3.2 if several else 2.3)
        curve = Curve(line.name, points, color, marker=marker if every == 1 else None)
        plot.marks.append(curve)
        if every > 1:
            # Too dense to mark them all: mark the isolated points, and enough to tell lines apart.
            isolated = [run[0] for run in curve.runs if len(run) == 1]
            if some := isolated + (shown[::every] if several else []):
                plot.marks.append(Points(f"{line.name}: markers", some, marker))
        if line.marked is not None and (marked := points[line.marked]):
            ring, dot = Marker("ring", color, 7.5), Marker("circle", TONES["accent"], 4.5)
            plot.marks.append(Points(f"{line.name}: marked", [marked], ring if several else dot))


def _ribbon(line: Line, color: str) -> list[Ribbon]:
    """Empty if the interval is nowhere defined."""
    low, high = (
        list(filter(None, map(finite_point, line.x, edge or ()))) for edge in (line.low, line.high)
    )
    return [Ribbon(line.name, low, high, color)] if low and high else []


def _add_scatter(plot: Plot, chart: Scatter, medium: Medium) -> None:
    plot.grid = not chart.corners
    low, high = max(plot.x.low, plot.y.low), min(plot.x.high, plot.y.high)
    if chart.diagonal and low < high:
        plot.marks.append(Curve("Diagonal", [(low, low), (high, high)], "guide", 1, dashed=True))
    pairs = enumerate(zip(chart.x, chart.y, strict=True))
    points = {index: point for index, (x, y) in pairs if (point := finite_point(x, y))}

    taken = _add_corners(plot, chart.corners or (), medium)
    if chart.labels:
        labelled = [(point, chart.labels[index]) for index, point in points.items()]
        tones = zip(chart.labels, chart.tones or (), strict=False)
        muted = {name for name, tone in tones if tone == "muted"}
        _add_labels(plot, labelled, muted, taken, medium)

    most = max(chart.counts or (1,))
    radius = 4.5 if chart.labels else 2.8 if len(points) < 150 else 1.8
    groups: dict[Marker, list[int]] = {}
    for index in points:
        tone = chart.tones[index] if chart.tones else "main"
        # A point that stands for many rows is darker, in a few steps.
        weight = math.log(max(chart.counts[index], 1), most) if chart.counts and most > 1 else 0
        opacity = 1 if chart.labels else 0.4 + round(5 * weight) / 10
        dot = Marker("circle", TONES[tone], radius, opacity)
        marker = Marker("diamond", dot.color, max(radius, 2.8)) if tone == "accent" else dot
        groups.setdefault(marker, []).append(index)
    for marker in sorted(groups, key=lambda own: -list(TONES.values()).index(own.color)):
        labels = [chart.labels[index] for index in groups[marker]] if chart.labels else []
        plot.marks.append(Points("", [points[index] for index in groups[marker]], marker, labels))


def _add_corners(plot: Plot, captions: Sequence[str], medium: Medium) -> list[Rectangle]:
    """Add the quadrants' captions, and return the room that they take."""
    taken = []
    for index, caption in enumerate(captions):
        right, bottom = index % 2, index // 2
        lines = medium.face.wrap(caption, medium.text_size, plot.width / 2 - 14)
        width, height = medium.size(lines)
        corner = (plot.x.high if right else plot.x.low, plot.y.low if bottom else plot.y.high)
        inward = (-1 if right else 1, -1 if bottom else 1)
        offset = (6 * inward[0], (4 + height / 2) * inward[1])
        align: Align = "right" if right else "left"
        plot.marks.append(Annotation(lines, corner, offset, align, "brand", bold=True))
        x, y = plot.pixel(corner)
        taken.append((x + offset[0] + inward[0] * width / 2, y + offset[1], width / 2, height / 2))
    return taken


def _add_labels(
    plot: Plot,
    labelled: list[tuple[Point, str]],
    muted: set[str],
    taken: list[Rectangle],
    medium: Medium,
) -> None:
    """Name the points if the names fit. If not, number the muted ones, or else all, with a key."""
    labelled.sort(key=lambda pair: not pair[1].strip())
    pixels = [plot.pixel(point) for point, _ in labelled]
    names = [name for _, name in labelled if name.strip()]

    curves = (run for mark in plot.marks if isinstance(mark, Curve) for run in mark.runs)
    ends = np.reshape([plot.pixel(point) for run in curves for point in run], (-1, 2, 2))
    along_axes = ends[(ends[:, 0] == ends[:, 1]).any(axis=1)]
    guides = np.hstack([along_axes.mean(axis=1), np.ptp(along_axes, axis=1) / 2])

    area, everyone = (plot.width, plot.height), set(names)
    widths = (min(170, plot.width / 2.6), 100, 130)
    for named, line_width in product((everyone, everyone - muted, set()), widths):
        numbers = map(str, count(1))
        texts = [
            medium.face.wrap(name, medium.text_size, line_width)
            if name in named
            else (next(numbers),)
            for name in names
        ]
        if len(named) > MOST_NAMED_POINTS or any(len(lines) > 3 for lines in texts):
            continue
        sizes = [medium.size(lines) for lines in texts]
        places = place_labels(pixels, sizes, area, taken, guides, 80 if named else max(area))
        if all(places) or not named:
            break
    plot.key = [(t[0], name) for t, name in zip(texts, names, strict=True) if name not in named]

    for (point, _), (x, y), lines, place in zip(labelled, pixels, texts, places, strict=False):
        if place is None:
            continue
        # Text is anchored at the side nearest its point, so a narrower font leaves no gap there.
        half = medium.size(lines)[0] / 2
        side = 1 if place.x - half >= x else -1 if place.x + half <= x else 0
        align: Align = "left" if side > 0 else "right" if side < 0 else "center"
        if place.leader:
            end = plot.moved(point, (place.leader[0] - x, place.leader[1] - y))
            plot.marks.append(Curve("Leader line", [point, end], "muted", 0.8))
        plot.marks.append(Annotation(lines, point, (place.x - side * half - x, place.y - y), align))
