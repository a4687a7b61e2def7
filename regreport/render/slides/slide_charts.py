"""Fits charts to slides: how large their text is, and which rows or panels go on each."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import NamedTuple

from regreport.document.charts import Panel
from regreport.render.layout.pagination import paginate
from regreport.render.layout.plots import PlotPanels
from regreport.render.layout.row_charts import RowChart
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.office.drawing import Box, Shape, para
from regreport.render.office.native_charts import TICK_SIZE, NativeChart
from regreport.render.office.typeface import LEADING
from regreport.render.slides.canvas import Canvas, Piece
from regreport.render.slides.deck import Deck

LABEL_SIZES, LABEL_SHARES = (13, 12, 11, 10), (0.36, 0.52)
"""The sizes that are tried for the labels of rows, and the shares of the width."""
WIDEST_LABELS = 0.66
"""A share that is taken only to save a slide, or a cut."""
LARGE_LABELS, LARGE_TICKS = (16, 15, 14), 13
MOST_LABEL_LINES = 3
TALLEST_ROW = 46
NARROWEST_TRACK = 330
MOST_PANELS = 6
GUTTER = 18
LEAST_WIDTH_WITH_KEY = 650

Key = Sequence[tuple[str, str]]


class _RowFit(NamedTuple):
    """A way to set the labels of rows."""

    cuts: int
    slides: int
    size: float
    labels: list[str]
    runs: list[range]


def row_pieces(
    deck: Deck, chart: RowChart, room: Box, name: str, alt: str, large: bool = False
) -> list[Piece]:
    """A piece for each slide, in the largest type that needs the fewest cuts and slides."""
    painter = ChartPainter(deck.typeface, LARGE_TICKS if large else TICK_SIZE)
    above, below, beside = painter.row_margins(chart, room.width)
    height = room.height - above - below

    def attempt(size: float, share: float) -> _RowFit:
        width = share * (room.width - beside)
        wrapped = [deck.typeface.shortened(t, size, width, MOST_LABEL_LINES) for t in chart.labels]
        text_height = LEADING * size * max(map(len, wrapped)) + 0.5 * size - 3.5
        row = max(min(0.45 * chart.height, TALLEST_ROW), text_height)
        runs, labels = paginate([row] * len(wrapped), height), [*map("\n".join, wrapped)]
        cuts = "".join(labels).count("…") - "".join(chart.labels).count("…")
        return _RowFit(cuts, len(runs), size, labels, runs)

    def draw(run: range, box: Box, canvas: Canvas, top: float) -> None:
        canvas.add_chart(painter.rows(chart, fit.labels, run, size, box), top, name, alt)

    if not chart.labels:
        return []
    fits = []
    sizes = LARGE_LABELS + LABEL_SIZES if large else LABEL_SIZES
    for choice in chain(product(sizes, LABEL_SHARES), product(LABEL_SIZES, [WIDEST_LABELS])):
        fits.append(attempt(*choice))
        if fits[-1][:2] == (0, 1):
            break
    fit = min(fits, key=lambda own: (own.cuts, own.slides))
    size, depth = fit.size, 1 + max(text.count("\n") for text in fit.labels)
    tallest = max(TALLEST_ROW * (2 if large else 1), LEADING * size * depth + 3)
    row = min(tallest, height / max(map(len, fit.runs)))
    track = room.width - beside - max(deck.typeface.width(text, size) for text in fit.labels)
    cramped = fit.cuts > 0 or track < NARROWEST_TRACK
    boxes = [replace(room, top=0, height=above + row * len(run) + below) for run in fit.runs]
    return [
        Piece(box.height, [partial(draw, run, box)], size, cramped)
        for run, box in zip(fit.runs, boxes, strict=True)
    ]


def plot_pieces(
    deck: Deck, plots: PlotPanels, room: Box, name: str, alt: str, large: bool = False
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
        titles = [para(title, 14 if large else 12, "brand", bold=True) for title, _ in shown.panels]
        above = max(deck.typeface.height([t], width) + 2 if t.text else 0 for t in titles)
        cells, cuts = [], 0
        size: float = TICK_SIZE if not large or len(shown.panels) > 2 else LARGE_TICKS
        for index, (title, panel) in enumerate(shown.panels):
            row, column = divmod(index, shown.columns)
            box = Box(room.left + column * (width + GUTTER), row * height, width, height - 4)
            chart, key, numbered = _plot_with_key(deck, panel, box.inset(top=above), size)
            cuts += numbered
            if title:
                heading = Shape("Panel's title", replace(box, height=above), [titles[index]])
                chart.shapes.append(heading)
            cells.append((title, chart))
            keys.update(key)
        size = min(chart.size for _, chart in cells)
        pieces.append(Piece(rows * height, [partial(draw, cells)], size, cuts > 0))
    return pieces, list(keys.items())


def _plot_with_key(deck: Deck, panel: Panel, box: Box, size: float) -> tuple[NativeChart, Key, int]:
    """The chart, any key that has no room beside it, and how many of its names are numbered."""
    painter = ChartPainter(deck.typeface, size)
    whole, apart = painter.plot(panel, box)
    if apart and size > TICK_SIZE:  # names in smaller type are better than numbers
        painter = ChartPainter(deck.typeface)
        whole, apart = painter.plot(panel, box)
    widest = max((deck.typeface.width(name, size) for _, name in apart), default=0)
    narrow = min(0.26, (widest + 3 * size) / box.width)
    for share in (narrow, 0.42) if apart and box.width > LEAST_WIDTH_WITH_KEY else ():
        column = box.inset(left=(1 - share) * box.width)
        chart, key = painter.plot(panel, box.inset(right=column.width + 6))
        for own in range(round(size), 8 if share > 0.4 else 10, -1):
            style = replace(para("", own), indent=2.2 * own, hang=2.2 * own, bullet=1, before=2)
            names = [style.with_text(" ".join(text.split())) for _, text in key]
            if deck.typeface.height(names, column.width) <= column.height:
                chart.shapes += [Shape("Key", column, names)] * bool(names)
                return chart, [], len(key)
    return whole, apart, len(apart)
