"""Fits editable charts to a page: how tall each is, and which rows it holds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from regreport.document.charts import Panel, Scatter
from regreport.render.layout.pagination import paginate
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.office.drawing import Box
from regreport.render.office.native_charts import NativeChart
from regreport.render.office.typeface import LEADING
from regreport.render.word.content import ChartFrame

ZOOM = 8.5 / 11
"""Charts are laid out as for a slide, with type of 11 points, and shrunk by this for a page."""
LABEL_SIZE = 11
LABEL_SHARES = (0.4, 0.52, 0.62)
"""The shares of the width that are tried for the labels of rows."""
MOST_LABEL_LINES = 5
SQUEEZE = 0.7
"""A chart shrinks to this share of its height, rather than leave a gap and go to the next page."""
LABELLED_SQUEEZE = 130
"""The points that a map of named points may shrink by."""
AMPLE = 0.42
FEWEST_ROWS = 5
"""A long chart is cut at the foot of a page only if this many rows come before, and after."""

Key = list[tuple[str, str]]


class Room(NamedTuple):
    """Heights in points. The first two allow for the chart's headings and notes."""

    here: float
    fresh: float
    """What a new page would give."""
    notes: float = 0
    closing: float = 0
    """Of the words that close the section, which are best on the chart's page."""

    @property
    def is_ample(self) -> bool:
        """Whether too much of this page is left for a chart to move whole to the next."""
        return self.here + self.notes > AMPLE * self.fresh

    def fit(self, wanted: float, least: float) -> float | None:
        """The height to take on this page. None if not even the least fits."""
        choices = (self.here - self.closing, self.here)
        return next((min(wanted, each) for each in choices if each >= least), None)


def row_charts(
    painter: ChartPainter, chart: RowChart, width: float, room: Room
) -> Iterator[ChartFrame]:
    """One chart; or, for many rows, one for each page, all on the same scale."""
    above, below, beside = painter.row_margins(chart, width / ZOOM)
    labels = _wrapped(painter, chart, width / ZOOM - beside)
    text = ZOOM * (LEADING * LABEL_SIZE * max(label.count("\n") + 1 for label in labels) + 3)
    row, margins = max(ZOOM * chart.height, text + 2), ZOOM * (above + below)
    inside = room._replace(here=room.here - margins, fresh=room.fresh - margins)
    runs, row = _runs(len(labels), row, max(SQUEEZE * row, text), inside)

    def draw(run: range, height: float) -> NativeChart:
        box = Box(0, 0, width / ZOOM, height / ZOOM)
        return _framed(painter.rows(chart, labels, run, LABEL_SIZE, box), box)

    for run in runs:
        yield ChartFrame(partial(draw, run), width, margins + row * len(run), len(runs) == 1)


def _wrapped(painter: ChartPainter, chart: RowChart, width: float) -> list[str]:
    wrap = partial(painter.typeface.shortened, size=LABEL_SIZE, most=MOST_LABEL_LINES)
    attempts = (
        [wrap(text, width=share * width) for text in chart.labels] for share in LABEL_SHARES
    )
    return ["\n".join(lines) for lines in min(attempts, key=lambda own: max(map(len, own)))]


def _runs(count: int, row: float, least: float, room: Room) -> tuple[list[range], float]:
    """The rows on each page, and the height of a row."""
    if height := room.fit(count * row, count * least):
        return [range(count)], height / count
    # Only the last part has the notes.
    first = min(int((room.here + room.notes) // row), count - FEWEST_ROWS)
    if first < FEWEST_ROWS or not room.is_ample:
        first = 0
        if count * least <= room.fresh:
            return [range(count)], min(row, room.fresh / count)
    rest = paginate([row] * (count - first), max(row, room.fresh))
    runs = [range(first), *(range(first + run.start, first + run.stop) for run in rest)]
    return list(filter(None, runs)), row


def plot_chart(
    painter: ChartPainter, panel: Panel, width: float, rows: int, room: Room
) -> tuple[ChartFrame, Key]:
    """A plot in one of so many rows, and the key to any points that are numbered."""

    @cache
    def lay_out(height: float) -> tuple[NativeChart, Key]:
        box = Box(0, 0, width / ZOOM, height / ZOOM)
        chart, key = painter.plot(panel, box)
        return _framed(chart, box), key

    if isinstance(panel, Scatter) and panel.labels:
        wanted = 280 if len(panel.labels) < 10 else 330 if len(panel.labels) < 25 else 400
        least = max(190, wanted - LABELLED_SQUEEZE)
    else:
        wanted = round(min(max(0.8 * width, 165 if rows == 1 else 140), 230))
        least = round(max(SQUEEZE * wanted, 120))

    def tallest(space: float) -> int | None:
        """A shorter plot may number more of its points, so each height is tried with its key."""
        heights = range(min(wanted, int(space / rows)), least - 1, -20)
        return next((h for h in heights if rows * h + _key_height(lay_out(h)[1]) <= space), None)

    # The notes go overleaf only to save a wide gap.
    spaces = (room.here - room.closing, room.here, room.is_ample * (room.here + room.notes))
    fitting = filter(None, map(tallest, (*spaces, room.fresh)))
    height = next(fitting, max(least, min(wanted, int(room.fresh))))
    key = lay_out(height)[1]

    def draw(stretched: float) -> NativeChart:
        # At another height other points may be numbered, but the key is already written.
        chart, own = lay_out(stretched)
        return chart if own == key else lay_out(height)[0]

    return ChartFrame(draw, width, height, stretches=not key), key


def _key_height(key: Key) -> float:
    """Roughly: it is set in two columns, and a long name takes two lines."""
    return sum(6 * (1 + (len(name) > 50)) for _, name in key) + 12 * bool(key)


def _framed(chart: NativeChart, box: Box) -> NativeChart:
    """The frame takes in the shapes beside the chart. A legend's symbols do not shrink with it."""
    legend = replace(chart.legend_box, width=min(box.width, chart.legend_box.width / ZOOM))
    return replace(chart, box=box, legend_box=legend)
