"""Paints the shared layouts as editable Office charts. A pixel of a layout is a point here."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import assert_never

from regreport.document.charts import Axis, Panel
from regreport.render.layout.axis_scales import AxisScale, is_finite
from regreport.render.layout.palette import LegendEntry
from regreport.render.layout.plots import (
    Annotation,
    Curve,
    Marker,
    Medium,
    Point,
    Points,
    Ribbon,
    finite_point,
    lay_out_plot,
    legend_of,
    scale_of,
)
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.drawing import Box, LineStyle, Shape, para
from regreport.render.office.native_charts import (
    TICK_SIZE,
    DataLabel,
    NativeAxis,
    NativeChart,
    NativeSeries,
)
from regreport.render.office.spreadsheet import number_format
from regreport.render.office.typeface import Typeface

WIDEST_GROUP_NAME = 150
GUIDE = LineStyle("guide", 1, dashed=True)


@dataclass(frozen=True)
class ChartPainter:
    typeface: Typeface

    def plot(self, source: Panel, box: Box) -> tuple[NativeChart, list[tuple[str, str]]]:
        """A scatter chart that fills the box, and the key to any points that are numbered."""
        names, legend = self._legend(legend_of(source), box)
        x_title, y_title = (
            self.typeface.shortened(axis.title, TICK_SIZE, 0.8 * length, 2) if axis.title else []
            for axis, length in ((source.x_axis, box.width), (source.y_axis, box.height))
        )
        left, bottom = (14 * len(lines) + 8 * bool(lines) for lines in (y_title, x_title))
        area = box.inset(left + 16, legend.height + 14, 18, bottom + 22)
        ticks = scale_of(source, "y", area.height, snap=True).ticks
        area = area.inset(left=max(self.typeface.width(tick.text, TICK_SIZE) for tick in ticks))
        medium = Medium(self.typeface.face, 1.04 * TICK_SIZE, snaps=True)
        plot = lay_out_plot(source, area.width, area.height, medium)
        x, y = _axis(plot.x, x_title), _axis(plot.y, y_title, gridlines=plot.grid)
        chart = NativeChart(box, area, x, y, names, legend)

        # Text is the data label of its own point, if there is one, so that it follows an edit.
        unlabelled: dict[Point, list[tuple[NativeSeries, int]]] = defaultdict(list)
        for mark in sorted(plot.marks, key=lambda mark: isinstance(mark, Annotation)):
            match mark:
                case Curve():
                    series = chart.add_points((plot.x.title, mark.name), mark.points)
                    series.stroke = LineStyle(mark.color, mark.width, mark.dashed)
                    series.marker = mark.marker
                case Ribbon():
                    for side, edge in (("low", mark.low), ("high", mark.high)):
                        series = chart.add_points((plot.x.title, f"{mark.name}: {side}"), edge)
                        series.stroke = LineStyle(mark.color, 1, dashed=True)
                case Points():
                    if mark.labels:
                        chart.add_column("", mark.labels)
                    headings = (plot.x.title, mark.name or plot.y.title)
                    series = chart.add_points(headings, mark.points)
                    series.marker = mark.marker
                    for index, point in enumerate(mark.points if mark.labels else ()):
                        unlabelled[point].append((series, index))
                case Annotation():
                    if not (own := unlabelled[mark.point]):
                        own.append((chart.add_points(("Caption", "Caption"), [mark.point]), 0))
                    series, index = own.pop(0)
                    series.labels[index] = self._label(mark)
                case _:
                    assert_never(mark)
        return chart, plot.key

    def row_margins(self, rows: RowChart, width: float) -> tuple[float, float, float]:
        """The room above the rows for the legend, below for the axis, and beside for groups."""
        names = [self.typeface.width(name, TICK_SIZE, True) + 16 for name in rows.groups if name]
        beside = min(WIDEST_GROUP_NAME, max(names, default=0))
        # A legend lists only series, so the guides of a bar chart are named above their lines.
        guide_names = 16 * (not rows.ruled and any(guide.label for guide in rows.guides))
        entries = rows.legend if rows.ruled else rows.names
        above = self._legend(entries, Box(0, 0, width - beside, 0))[1].height
        return above + 6 * bool(above) + guide_names, 42 if rows.scale.title else 22, beside

    def rows(
        self, rows: RowChart, labels: list[str], shown: range, size: float, box: Box
    ) -> NativeChart:
        """A bar or dot chart of the rows `shown`. `labels` is the wrapped text of every row."""
        above, below, beside = self.row_margins(rows, box.width)
        whole, box = box, box.inset(right=beside)
        left = 1.04 * max(self.typeface.width(text, size) for text in labels) + 14
        printed = max(self.typeface.width(text, size, True) for text in rows.texts) + 10
        area = box.inset(left, above, max(20, printed), below)
        # A negative bar's value is printed to its left, which has to be inside the axis.
        negative = rows.scale.extent[0] < 0 and not rows.ruled
        scale = rows.scale.snapped(below=negative * printed / max(20, area.width - printed))
        x = _axis(scale, [scale.title], gridlines=rows.ruled)
        legend = self._legend(rows.legend if rows.ruled else rows.names, box)
        chart = NativeChart(box, area, x, None, *legend, size)
        chart.add_column("", (labels[row] for row in shown))
        if rows.ruled:
            _add_dots(chart, rows, shown)
        else:
            _add_bars(chart, rows, shown)
            bands = replace(area, left=whole.left, width=whole.width)
            self._add_bands(chart, [rows.groups[row] for row in shown], bands, beside)
        return chart

    def _legend(self, entries: Sequence[LegendEntry], box: Box) -> tuple[list[str], Box]:
        """The names, and their room. If they wrap, Office gives each the width of the widest."""
        names = [entry.text for entry in entries if entry.text]
        widths = [self.typeface.width(name, TICK_SIZE) + 56 for name in names]
        across = len(names) if sum(widths) < box.width else box.width // max(widths)
        lines = math.ceil(len(names) / max(1, across))
        return names, replace(box, width=min(box.width, sum(widths) + 1), height=18 * lines)

    def _label(self, mark: Annotation) -> DataLabel:
        text, side = "\n".join(mark.lines), {"left": 1, "center": 0, "right": -1}[mark.align]
        centre = mark.offset[0] + side * self.typeface.width(text, TICK_SIZE, mark.bold) / 2
        styled = para(text, TICK_SIZE, mark.color, mark.bold, mark.align)
        return DataLabel("ctr", (centre, mark.offset[1]), styled, background="paper")

    def _add_bands(
        self, chart: NativeChart, groups: Sequence[str | None], area: Box, margin: float
    ) -> None:
        """A band behind each group of rows, with its name in the right margin."""
        top = area.top
        for group, members in groupby(groups):
            height = area.height * len(list(members)) / len(groups)
            if group:
                band = Box(area.left, top + 1.5, area.width, height - 3)
                most = max(1, height // 14)
                lines = self.typeface.shortened(group, TICK_SIZE, 0.88 * (margin - 8), most)
                name = para(" ".join(lines), TICK_SIZE, "brand", True, "right")
                chart.shapes += [
                    Shape("Band", band, paint="wash"),
                    Shape("Group", band.inset(area.width - margin, right=8), [name], anchor="ctr"),
                ]
            top += height


def _axis(scale: AxisScale, title: Sequence[str], gridlines: bool = False) -> NativeAxis:
    styled = para("\n".join(title), TICK_SIZE, "soft", align="center")
    return NativeAxis(scale, styled if styled.text else None, gridlines=gridlines)


def _add_bars(chart: NativeChart, rows: RowChart, shown: range) -> None:
    scale, area = chart.x.scale, chart.area
    for each in rows.series:
        values = {row: value for row in shown if is_finite(value := each.values[row])}
        column = chart.add_column(each.name or scale.title or "Value", map(values.get, shown))
        series = NativeSeries(chart.columns[0], column, column, each.color)
        below, above = {}, {}
        for row, value in values.items():
            low, high = each.low[row], each.high[row]
            if is_finite(low) and is_finite(high):
                below[row], above[row] = value - low, high - value
            # The value is printed clear of the interval.
            reach = max(0, above.get(row, 0)) if value >= 0 else -max(0, below.get(row, 0))
            shift = reach / (scale.high - scale.low) * area.width + (3 if value >= 0 else -3)
            code = number_format(value, scale.axis.format)
            series.labels[shown.index(row)] = DataLabel("outEnd", (shift, 0), format=code)
        if below:
            series.errors = (
                chart.add_column("Interval below", map(below.get, shown)),
                chart.add_column("Interval above", map(above.get, shown)),
            )
        chart.series.append(series)

    # A chart of horizontal bars cannot hold a vertical line, so guides are shapes.
    for guide in rows.guides:
        left = area.left + scale.at(guide.at) * area.width
        chart.shapes.append(Shape("Guide", replace(area, left=left, width=0), stroke=GUIDE))
        if guide.label:
            name = para(guide.label, TICK_SIZE - 1, "soft", align="center")
            half = min(left - chart.box.left, chart.box.right + 20 - left)
            room = Box(left - half, area.top - 14, 2 * half, 13)
            chart.shapes.append(Shape("Guide's name", room, [name]))


def _add_dots(chart: NativeChart, rows: RowChart, shown: range) -> None:
    """Dots are a scatter chart whose hidden y axis counts the rows."""
    count, scale = len(shown), chart.x.scale
    chart.y = NativeAxis(AxisScale(Axis(), (0, count), 0, count, 1), hidden=True, gridlines=True)
    tops = {row: count - position for position, row in enumerate(shown)}
    for each in rows.series:
        assert each.shape != "bar"
        points = [finite_point(each.values[row], top - each.lane) for row, top in tops.items()]
        series = chart.add_points((each.name, "Row"), points)
        radius = 4.5 if len(rows.series) < 3 else 3.5
        series.name, series.marker = series.x, Marker(each.shape, each.color, radius)
        # Intervals are one broken line, as LibreOffice draws no horizontal error bars on a scatter.
        ends = [
            finite_point(end, top - each.lane)
            for row, top in tops.items()
            for end in (each.low[row], each.high[row], None)
        ]
        if any(ends):
            series = chart.add_points((f"{each.name}: interval", "Row"), ends)
            series.name, series.stroke = series.x, LineStyle(each.color, 1.25)
    for guide in rows.guides:
        headings = ("Guide", guide.label or "Guide")
        chart.add_points(headings, [(guide.at, 0), (guide.at, count)]).stroke = GUIDE
    # A scatter has no category axis, so the names are the labels of invisible points at its edge.
    names = chart.add_points(("Edge", "Names"), [(scale.low, top - 0.5) for top in tops.values()])
    for index, text in enumerate(chart.columns[0].values):
        names.labels[index] = DataLabel("l", (-4, 0), para(str(text), chart.size, align="right"))
