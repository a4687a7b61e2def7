"""Fits editable charts to a page: how tall each is, and which rows or panels it holds."""

import math
from collections.abc import Iterator
from dataclasses import replace

from regreport.document.charts import Panel, Scatter
from regreport.render.layout.pagination import paginate
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.office.drawing import Box
from regreport.render.office.native_charts import NativeChart
from regreport.render.office.typeface import LEADING

ZOOM = 8.5 / 11
"""Charts are laid out as for a slide, with type of 11 points, and shrunk by this for a page."""
LABEL_SIZE = 11
LABEL_SHARES = (0.4, 0.52)
"""The shares of the width that are tried for the labels of rows."""
MOST_LABEL_LINES = 5
SQUEEZE = 0.75
"""A chart shrinks to this share of its height, rather than leave a gap and go to the next page."""
FEWEST_ROWS = 6
"""A long chart is cut at the foot of a page only if this many rows come before, and after."""

Room = tuple[float, float]
"""The height that is left on this page, and that which a new page would give."""


def row_charts(
    painter: ChartPainter, chart: RowChart, width: float, room: Room
) -> Iterator[NativeChart]:
    """One chart; or, for many rows, one for each page, all on the same scale."""
    width, count = width / ZOOM, len(chart.labels)
    above, below, beside = painter.row_margins(chart, width)
    here, fresh = (height / ZOOM - above - below for height in room)
    attempts = (
        [
            painter.typeface.shortened(
                label, LABEL_SIZE, share * (width - beside), MOST_LABEL_LINES
            )
            for label in chart.labels
        ]
        for share in LABEL_SHARES
    )
    wrapped = min(attempts, key=lambda labels: max(map(len, labels)))
    text_height = LEADING * LABEL_SIZE * max(map(len, wrapped)) + 4
    row = max(chart.height, text_height + 2)
    least = max(SQUEEZE * row, text_height)

    first = int(here // row)
    if count * least <= here:
        runs, row = [range(count)], min(row, here / count)
    else:
        long = count * row > fresh / 2 and first >= FEWEST_ROWS
        first = max(0, min(first, count - FEWEST_ROWS)) if long else 0
        row = min(row, fresh / count) if not first and count * least <= fresh else row
        rest = paginate([row] * (count - first), fresh + 0.01)
        runs = [range(first), *(range(first + run.start, first + run.stop) for run in rest)]
    labels = ["\n".join(lines) for lines in wrapped]
    for run in filter(None, runs):
        box = Box(0, 0, width, above + row * len(run) + below)
        yield _framed(painter.rows(chart, labels, run, LABEL_SIZE, box), box)


def plot_chart(
    painter: ChartPainter, panel: Panel, width: float, height: float
) -> tuple[NativeChart, list[tuple[str, str]]]:
    """The chart, and the key to any points that are numbered."""
    box = Box(0, 0, width / ZOOM, height / ZOOM)
    chart, key = painter.plot(panel, box)
    return _framed(chart, box), key


def _framed(chart: NativeChart, box: Box) -> NativeChart:
    """The frame takes in the shapes beside the chart. A legend's symbols do not shrink with it."""
    legend = replace(chart.legend_box, width=min(box.width, chart.legend_box.width / ZOOM))
    return replace(chart, box=box, legend_box=legend)


def plot_height(panel: Panel, width: float, rows: int, room: Room) -> float:
    """The height of each of so many rows of plots."""
    if isinstance(panel, Scatter) and panel.labels:
        height = 300.0 if len(panel.labels) < 10 else 350 if len(panel.labels) < 25 else 420
    else:
        height = min(max(0.8 * width, 165 if rows == 1 else 135), 230)
    here, fresh = (each / rows for each in room)
    if here >= SQUEEZE * height:
        return math.floor(min(height, here))
    return math.floor(max(min(height, fresh), SQUEEZE * min(height, 230)))
