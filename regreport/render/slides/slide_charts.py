"""Fits charts to slides: how large their text is, and which rows or panels go on each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from regreport.document.charts import Panel
from regreport.render.layout.pagination import paginate
from regreport.render.layout.plots import PlotPanels
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.drawing import Box, Shape, para
from regreport.render.office.native_charts import NativeChart
from regreport.render.office.typeface import LEADING
from regreport.render.slides.canvas import Canvas, Piece
from regreport.render.slides.deck import Deck

LABEL_SIZES, LABEL_SHARES = (13, 12, 11, 10), (0.36, 0.52)
"""The sizes that are tried for the labels of rows, and the shares of the width."""
MOST_LABEL_LINES = 3
TALLEST_ROW = 46
MOST_PANELS = 6
GUTTER = 18
LEAST_WIDTH_WITH_KEY = 650

Key = Sequence[tuple[str, str]]


def row_pieces(deck: Deck, chart: RowChart, room: Box, name: str, alt: str) -> list[Piece]:
    """A piece for each slide, in the largest type that needs the fewest cuts and slides."""
    above, below, beside = deck.charts.row_margins(chart, room.width)
    height = room.height - above - below

    def attempt(size: float, share: float) -> tuple[list[str], list[range], float]:
        width = share * (room.width - beside)
        wrapped = [deck.typeface.shortened(t, size, width, MOST_LABEL_LINES) for t in chart.labels]
        text_height = LEADING * size * max(map(len, wrapped)) + 0.5 * size - 3.5
        row = max(min(0.45 * chart.height, TALLEST_ROW), text_height)
        return ["\n".join(lines) for lines in wrapped], paginate([row] * len(wrapped), height), size

    def draw(run: range, box: Box, canvas: Canvas, top: float) -> None:
        native = deck.charts.rows(chart, labels, run, size, box)
        canvas.add_chart(native, top, name, alt)

    if not chart.labels:
        return []
    attempts = (attempt(*choice) for choice in product(LABEL_SIZES, LABEL_SHARES))
    labels, runs, size = min(attempts, key=lambda own: ("".join(own[0]).count("…"), len(own[1])))
    tallest = max(TALLEST_ROW, LEADING * size * (1 + max(text.count("\n") for text in labels)) + 3)
    row = min(tallest, height / max(map(len, runs)))
    boxes = [replace(room, top=0, height=above + row * len(run) + below) for run in runs]
    return [Piece(box.height, [partial(draw, r, box)]) for r, box in zip(runs, boxes, strict=True)]


def plot_pieces(
    deck: Deck, plots: PlotPanels, room: Box, name: str, alt: str
) -> tuple[list[Piece], Key]:
    """A piece for each slide, and any key to numbered points that needs a slide of its own."""

    def draw(cells: list[tuple[str, NativeChart]], canvas: Canvas, top: float) -> None:
        for title, chart in cells:
            canvas.add_chart(chart, top, name, f"{title}. {alt}" if title else alt)

    pieces: list[Piece] = []
    keys: dict[str, str] = {}
    for start in range(0, len(plots.panels), MOST_PANELS):
        shown = PlotPanels(plots.panels[start : start + MOST_PANELS])
        rows = math.ceil(len(shown.panels) / shown.columns)
        width = (room.width + GUTTER) / shown.columns - GUTTER
        height = min(room.height / rows, 1.15 * width)
        titles = [para(title, 12, "brand", bold=True) for title, _ in shown.panels]
        above = max(deck.typeface.height([t], width) + 2 if t.text else 0 for t in titles)
        cells = []
        for index, (title, panel) in enumerate(shown.panels):
            row, column = divmod(index, shown.columns)
            box = Box(room.left + column * (width + GUTTER), row * height, width, height - 4)
            chart, key = _plot_with_key(deck, panel, box.inset(top=above))
            if title:
                heading = Shape("Panel's title", replace(box, height=above), [titles[index]])
                chart.shapes.append(heading)
            cells.append((title, chart))
            keys.update(key)
        pieces.append(Piece(rows * height, [partial(draw, cells)]))
    return pieces, list(keys.items())


def _plot_with_key(deck: Deck, panel: Panel, box: Box) -> tuple[NativeChart, Key]:
    """The chart with its key beside it; or, if there is no room, the chart and its key apart."""
    whole, apart = deck.charts.plot(panel, box)
    for share in (0.3, 0.42) if apart and box.width > LEAST_WIDTH_WITH_KEY else ():
        column = box.inset(left=(1 - share) * box.width)
        chart, key = deck.charts.plot(panel, box.inset(right=column.width + 6))
        for size in (11, 10, 9):
            style = replace(para("", size), indent=2.2 * size, hang=2.2 * size, bullet=1)
            names = [style.with_text(" ".join(text.split())) for _, text in key]
            if deck.typeface.height(names, column.width) <= column.height:
                chart.shapes.append(Shape("Key", column, names))
                return chart, []
    return whole, apart
