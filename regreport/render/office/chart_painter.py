"""Paints the shared layouts as editable Office charts. A pixel of a layout is a point here."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import assert_never

from regreport.document.charts import Panel
from regreport.render.layout.axis_scales import AxisScale
from regreport.render.layout.palette import LegendEntry
from regreport.render.layout.plot_layout import lay_out_plot
from regreport.render.layout.plots import (
    Annotation,
    Curve,
    Marker,
    Medium,
    Plot,
    Point,
    Points,
    Ribbon,
    legend_of,
    scale_of,
)
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.drawing import Box, LineStyle, Shape, para, translucent
from regreport.render.office.native_charts import (
    TICK_SIZE,
    DataLabel,
    NativeAxis,
    NativeChart,
    NativeSeries,
)
from regreport.render.office.row_series import add_bars, add_dots
from regreport.render.office.typeface import Typeface

WIDEST_GROUP_NAME = 150


@dataclass(frozen=True)
class ChartPainter:
    typeface: Typeface
    size: float = TICK_SIZE
    """Of ticks, legends and the labels of points. Markers and margins grow with it."""

    @property
    def _zoom(self) -> float:
        return self.size / TICK_SIZE

    def plot(self, source: Panel, box: Box) -> tuple[NativeChart, list[tuple[str, str]]]:
        """A scatter chart that fills the box, and the key to any points that are numbered."""
        zoom, names, legend = self._zoom, *self._legend(legend_of(source), box)
        x_title, y_title = (
            self.typeface.shortened(axis.title, self.size, 0.8 * length, 2) if axis.title else []
            for axis, length in ((source.x_axis, box.width), (source.y_axis, box.height))
        )
        left, bottom = (14 * len(lines) + 8 * bool(lines) for lines in (y_title, x_title))
        area = box.inset(zoom * (left + 16), legend.height + 14, 18, zoom * (bottom + 22))
        medium = Medium(self.typeface.face, 1.04 * TICK_SIZE, snaps=True, fills=False)
        ticks = scale_of(source, "y", area.height / zoom, medium).ticks
        area = area.inset(left=max(self.typeface.width(tick.text, self.size) for tick in ticks))
        lay_out = partial(lay_out_plot, source, area.width / zoom, medium=medium, names_inside=True)
        if (plot := lay_out(area.height / zoom)).x.depth > 1:
            area = area.inset(bottom=14 * zoom)
            plot = lay_out(area.height / zoom)
        area = replace(area, width=zoom * plot.width)
        y = self._axis(plot.y, y_title, gridlines=plot.grid and not plot.y.names)
        chart = NativeChart(
            box, area, self._axis(plot.x, x_title), y, names, legend, self.size, self.size
        )
        self._add_marks(chart, plot)
        self._add_tick_names(chart)
        return chart, plot.key

    def _add_marks(self, chart: NativeChart, plot: Plot) -> None:
        def zoomed(marker: Marker) -> Marker:
            return marker._replace(radius=self._zoom * marker.radius)

        # Text is the data label of its own point, if there is one, so that it follows an edit.
        unlabelled: dict[Point, list[tuple[NativeSeries, int]]] = defaultdict(list)
        for mark in sorted(plot.marks, key=lambda mark: isinstance(mark, Annotation)):
            match mark:
                case Curve():
                    series = chart.add_points((plot.x.title, mark.name), mark.points)
                    paint = translucent(mark.color, mark.opacity)
                    series.stroke = LineStyle(paint, self._zoom * mark.width, mark.dashed)
                    series.marker = zoomed(mark.marker) if mark.marker else None
                case Ribbon(rectangular=True):
                    (left, right), (top, bottom) = (
                        (self._zoom * min(along), self._zoom * max(along))
                        for along in zip(*map(plot.pixel, mark.outline), strict=True)
                    )
                    area = chart.area
                    box = Box(area.left + left, area.top + top, right - left, bottom - top)
                    paint = translucent(mark.color, mark.opacity)
                    chart.shapes.append(Shape(mark.name, box, paint=paint))
                case Ribbon():
                    for side, edge in (("low", mark.low), ("high", mark.high)):
                        series = chart.add_points((plot.x.title, f"{mark.name}: {side}"), edge)
                        series.stroke = LineStyle(mark.color, 1, dashed=True)
                case Points():
                    if mark.labels:
                        chart.add_column("", mark.labels)
                    headings = (plot.x.title, mark.name or plot.y.title)
                    series = chart.add_points(headings, mark.points)
                    series.marker = zoomed(mark.marker)
                    for index, point in enumerate(mark.points if mark.labels else ()):
                        unlabelled[point].append((series, index))
                case Annotation():
                    if not (own := unlabelled[mark.point]):
                        at = plot.x.inside(mark.point[0]), plot.y.inside(mark.point[1])
                        own.append((chart.add_points(("Caption", "Caption"), [at]), 0))
                    series, index = own.pop(0)
                    series.labels[index] = self._label(mark)
                case _:
                    assert_never(mark)

    def _add_tick_names(self, chart: NativeChart) -> None:
        """A scatter's axes show only numbers, so named places are labels of invisible points."""
        assert chart.y is not None
        x, y = chart.x.scale, chart.y.scale
        for scale, side, shift in ((x, "b", (0, 2)), (y, "l", (-2, 0))):
            if not scale.names:
                continue
            chart.add_column(scale.title, (" ".join(tick.lines) for tick in scale.names))
            points = [(t.value, y.low) if scale is x else (x.low, t.value) for t in scale.names]
            inside = [(x.inside(across), y.inside(up)) for across, up in points]
            series = chart.add_points(("Place", "Place"), inside)
            for index, tick in enumerate(scale.names):
                text = para(tick.text, self.size, "soft", align="center" if scale is x else "right")
                series.labels[index] = DataLabel(side, shift, text)

    def row_margins(self, rows: RowChart, width: float) -> tuple[float, float, float]:
        """The room above the rows for the legend, below for the axis, and beside for groups."""
        names = [self.typeface.width(name, self.size, True) + 16 for name in rows.groups if name]
        beside = min(WIDEST_GROUP_NAME, max(names, default=0))
        # A legend lists only series, so the guides of a bar chart are named above their lines.
        guide_names = 16 * (not rows.ruled and any(guide.label for guide in rows.guides))
        entries = rows.legend if rows.ruled else rows.names
        above = self._legend(entries, Box(0, 0, width - beside, 0))[1].height
        below = 8 + 14 * rows.scale.depth + 20 * bool(rows.scale.title)
        return above + 6 * bool(above) + self._zoom * guide_names, self._zoom * below, beside

    def rows(
        self, rows: RowChart, labels: list[str], shown: range, size: float, box: Box
    ) -> NativeChart:
        """A bar or dot chart of the rows `shown`. `labels` is the wrapped text of every row."""
        above, below, beside = self.row_margins(rows, box.width)
        whole, box = box, box.inset(right=beside)
        left = 1.04 * max(self.typeface.width(text, size) for text in labels) + 14
        # In most fonts, bold digits are no wider than others.
        widths = [self.typeface.width(text, size) for text in rows.texts]
        printed = 1.1 * max(widths) + 14 if any(widths) else 0
        if rows.ruled:
            area, scale = box.inset(left + printed, above, 20, below), rows.scale.snapped()
        else:
            area = box.inset(left, above, 20 if rows.has_intervals else max(20, printed), below)
            # Values that are printed to the left of the bars have to be inside the axis.
            leftward = rows.has_intervals or rows.scale.extent[0] < 0
            scale = rows.scale.with_room_below(leftward * printed / max(printed + 20, area.width))
        x = self._axis(scale, [scale.title], gridlines=rows.ruled and not scale.names)
        if rows.has_intervals and not rows.ruled:
            x = x._replace(covered=printed / area.width)
        legend = self._legend(rows.legend if rows.ruled else rows.names, box)
        chart = NativeChart(box, area, x, None, *legend, size, self.size)
        chart.add_column("", (labels[row] for row in shown))
        if rows.ruled:
            add_dots(chart, rows, shown, printed)
            self._add_tick_names(chart)
        else:
            add_bars(chart, rows, shown, widths)
            bands = replace(area, left=whole.left, width=whole.width)
            self._add_bands(chart, [rows.groups[row] for row in shown], bands, beside)
        return chart

    def _axis(self, scale: AxisScale, title: Sequence[str], gridlines: bool = False) -> NativeAxis:
        styled = para("\n".join(title), self.size, "soft", align="center")
        return NativeAxis(scale, styled if styled.text else None, gridlines=gridlines)

    def _legend(self, entries: Sequence[LegendEntry], box: Box) -> tuple[list[str], Box]:
        """The names, and their room. If they wrap, Office gives each the width of the widest."""
        names = [entry.text for entry in entries if entry.text]
        widths = [self.typeface.width(name, self.size) + 56 for name in names]
        across = len(names) if sum(widths) < box.width else box.width // max(widths)
        height = 18 * self._zoom * math.ceil(len(names) / max(1, across))
        return names, replace(box, width=min(box.width, sum(widths) + 1), height=height)

    def _label(self, mark: Annotation) -> DataLabel:
        text, side = "\n".join(mark.lines), {"left": 1, "center": 0, "right": -1}[mark.align]
        right, down = (self._zoom * length for length in mark.offset)
        centre = right + side * self.typeface.width(text, self.size, mark.bold) / 2
        return DataLabel(
            "ctr", (centre, down), para(text, self.size, mark.color, mark.bold, mark.align)
        )

    def _add_bands(
        self, chart: NativeChart, groups: Sequence[str | None], area: Box, margin: float
    ) -> None:
        """A band behind each group of rows, with its name in the right margin."""
        top = area.top
        for group, members in groupby(groups):
            height = area.height * len(list(members)) / len(groups)
            if group:
                band = Box(area.left, top + 1.5, area.width, height - 3)
                most = max(1, height // (14 * self._zoom))
                lines = self.typeface.shortened(group, self.size, 0.88 * (margin - 8), most)
                name = para(" ".join(lines), self.size, "brand", True, "right")
                chart.shapes += [
                    Shape("Band", band, paint="wash"),
                    Shape("Group", band.inset(area.width - margin, right=8), [name], anchor="ctr"),
                ]
            top += height
