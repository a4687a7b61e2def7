"""The series, labels and guides of an editable bar or dot chart."""

from collections.abc import Sequence
from dataclasses import replace

from regreport.document.charts import Axis
from regreport.render.layout.axis_scales import AxisScale, is_finite
from regreport.render.layout.palette import BAND_OPACITY
from regreport.render.layout.plots import Marker, finite_point
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.drawing import Box, LineStyle, Shape, para, translucent
from regreport.render.office.native_charts import DataLabel, NativeAxis, NativeChart, NativeSeries
from regreport.render.office.spreadsheet import number_format

GUIDE = LineStyle("guide", 1, dashed=True)
BAND = translucent("muted", BAND_OPACITY)
_LABEL_MARGIN = 4
"""Between a bar's base and a label that is set against it."""


def add_bars(chart: NativeChart, rows: RowChart, shown: range, widths: Sequence[float]) -> None:
    """`widths` are those of the printed values.

    With intervals the values are a column before the bars. At a whisker's end, a value would be
    read against the wrong tick.
    """
    scale, area = chart.x.scale, chart.area
    # From zero to the column's right edge, which is beside the labels if bars also run leftwards.
    to_column = max(widths) + 8 - scale.at(0) * area.width if scale.extent[0] < 0 else -7
    for each in rows.series:
        values = {row: value for row in shown if is_finite(value := each.values[row])}
        column = chart.add_column(each.name or scale.title or "Value", map(values.get, shown))
        series = NativeSeries(chart.columns[0], column, column, each.color)
        below, above = {}, {}
        for row, value in values.items():
            low, high = each.low[row], each.high[row]
            if is_finite(low) and is_finite(high):
                below[row], above[row] = value - low, high - value
            right_edge = widths[row] + _LABEL_MARGIN if value >= 0 else -_LABEL_MARGIN
            side, shift = (
                ("inBase", to_column - right_edge) if rows.has_intervals else ("outEnd", 0)
            )
            code = number_format(value, scale.axis.format)
            series.labels[shown.index(row)] = DataLabel(side, (shift, 0), format=code)
        if below:
            series.errors = (
                chart.add_column("Interval below", map(below.get, shown)),
                chart.add_column("Interval above", map(above.get, shown)),
            )
        chart.series.append(series)
    _add_bands(chart, rows)
    _add_guide_shapes(chart, rows)


def _add_bands(chart: NativeChart, rows: RowChart) -> None:
    scale, area = chart.x.scale, chart.area
    for guide in rows.guides:
        if guide.has_band:
            low, high = (area.left + scale.at(end) * area.width for end in guide.ends)
            chart.shapes.append(
                Shape("Band", replace(area, left=low, width=high - low), paint=BAND)
            )


def _add_guide_shapes(chart: NativeChart, rows: RowChart) -> None:
    """A chart of horizontal bars cannot hold a vertical line, so its guides are shapes."""
    scale, area = chart.x.scale, chart.area
    for guide in rows.guides:
        left = area.left + scale.at(guide.at) * area.width
        chart.shapes.append(Shape("Guide", replace(area, left=left, width=0), stroke=GUIDE))
        if guide.label:
            name = para(guide.label, chart.tick_size - 1, "soft", align="center")
            half = min(left - chart.box.left, chart.box.right + 20 - left)
            room = Box(left - half, area.top - 1.4 * name.size, 2 * half, 1.3 * name.size)
            chart.shapes.append(Shape("Guide's name", room, [name]))


def add_dots(chart: NativeChart, rows: RowChart, shown: range, printed: float) -> None:
    """A scatter chart whose hidden y axis counts the rows. `printed` is the room for values."""
    count, scale = len(shown), chart.x.scale
    chart.y = NativeAxis(AxisScale(Axis(), (0, count), 0, count, 1), hidden=True, gridlines=True)
    tops = {row: count - position for position, row in enumerate(shown)}
    _add_bands(chart, rows)
    for each in rows.series:
        assert each.shape != "bar"
        points = [finite_point(each.values[row], top - each.lane) for row, top in tops.items()]
        series = chart.add_points((each.name, "Row"), points)
        radius = 0.4 * max(chart.size, 11) if len(rows.series) < 3 else 3.8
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
    edge = [(scale.inside(scale.low), top - 0.5) for top in tops.values()]
    names = chart.add_points(("Edge", "Names"), edge)
    for index, text in enumerate(chart.columns[0].values):
        name = para(str(text), chart.size, align="right")
        names.labels[index] = DataLabel("l", (-4 - printed, 0), name)
    if printed:
        values = chart.add_points(("Edge", "Values"), edge)
        for index, row in enumerate(shown):
            value = para(rows.texts[row], chart.size, bold=True, align="right")
            values.labels[index] = DataLabel("l", (-4, 0), value)
