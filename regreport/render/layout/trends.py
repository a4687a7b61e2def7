"""Lines over named places, such as waves: each is named, with its last value, where it ends."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from regreport.document.charts import Line, Lines, Panel
from regreport.document.formats import show
from regreport.render.layout.plots import (
    LEADING,
    Annotation,
    Curve,
    Marker,
    Medium,
    Plot,
    PlotMark,
    Point,
    Ribbon,
    finite_point,
    is_trend,
    line_style,
    with_intervals,
)

MOST_BANDS = 3
"""More would hide each other, so they become whiskers."""
MOST_MARKED = 5
"""More muted lines than this are drawn thin and without markers, so as not to hide the others."""
NAMES_SHARE = 0.32
"""Of the chart's width, the most that the lines' names take."""
_INDENT = 4
_TEXT_COLORS = {"main": "brand", "accent": "alert", "muted": "soft", None: "ink"}


class EndLabels(NamedTuple):
    """The text to the right of the axes for each line, the room for it, and a key to long names."""

    texts: Sequence[tuple[str, ...]] = ()
    width: float = 0
    key: Sequence[tuple[str, str]] = ()

    @property
    def height(self) -> float:
        return sum(LEADING * len(lines) + 1 for lines in self.texts if lines)


def end_labels(chart: Panel, width: float, height: float, medium: Medium) -> EndLabels:
    """The labels for a chart of this whole width. A name that does not fit is numbered."""
    if not is_trend(chart):
        return EndLabels()
    latest = max((point[0] for line in chart.lines for point in _shown(line)), default=0)
    most_lines = min(3, max(1, int(height / (LEADING + 1) / max(1, len(chart.lines)))))
    texts: list[tuple[str, ...]] = []
    key: list[tuple[str, str]] = []
    for line in chart.lines:
        if not (shown := _shown(line)):
            texts.append(())
            continue
        # The value of a line that stops early is printed at its last point instead.
        value = show(shown[-1][1], chart.y_axis.format) if shown[-1][0] == latest else ""
        name = line.name if len(chart.lines) > 1 else ""
        room = max(70, NAMES_SHARE * width)
        lines = medium.face.wrap(f"{value} {name}", medium.text_size, room)
        if name and len(lines) > most_lines:
            key.append((str(len(key) + 1), name))
            lines = (f"{value} ({len(key)})".strip(),)
        texts.append(lines)
    widest = max((medium.size(lines)[0] for lines in texts), default=0)
    return EndLabels(texts, 1.06 * widest + _INDENT, key)


def add_trends(plot: Plot, chart: Lines, labels: EndLabels, medium: Medium) -> None:
    """Muted lines lie beneath the others, and have intervals only if all the lines are muted."""
    prominent = with_intervals(chart)
    banded = medium.fills and sum(line.low is not None for line in prominent) <= MOST_BANDS
    crowd = len(chart.lines) - len(prominent) > MOST_MARKED
    intervals: list[PlotMark] = []
    curves: list[PlotMark] = []
    for index, line in sorted(enumerate(chart.lines), key=lambda own: own[1] in prominent):
        shape, color = line_style(index, line)
        points = list(map(finite_point, line.x, line.y))
        radius = min(
            3.8 if line in prominent else 2.8, max(1.8, plot.width / (len(points) + 1) / 4)
        )
        width = 1.3 if line not in prominent else 2.6 if len(prominent) <= MOST_BANDS else 1.8
        curve = Curve(line.name, points, color, width, marker=Marker(shape, color, radius))
        # A point with no neighbour has no line, so it keeps its marker.
        if crowd and line not in prominent and all(len(run) > 1 for run in curve.runs):
            curve = curve._replace(width=0.8, marker=None)
        curves.append(curve)
        if line in prominent:
            intervals += _interval(line, color, banded)
    plot.marks += [*intervals, *curves, *_names(plot, chart, labels)]
    plot.key = list(labels.key)


def _shown(line: Line) -> list[Point]:
    return sorted(filter(None, map(finite_point, line.x, line.y)))


def _interval(line: Line, color: str, banded: bool) -> Iterator[PlotMark]:
    """A band along each unbroken stretch, and a whisker where there can be no band."""
    ends = (
        (finite_point(x, low), finite_point(x, high))
        for x, low, high in zip(line.x, line.low or (), line.high or (), strict=False)
    )
    whiskers: list[Point | None] = []
    for _, stretch in groupby(ends, all):
        pairs = [(low, high) for low, high in stretch if low and high]
        if banded and len(pairs) > 1:
            lows, highs = zip(*pairs, strict=True)
            yield Ribbon(line.name, lows, highs, color, 0.15)
        else:
            whiskers += [end for pair in pairs for end in (*pair, None)]
    if whiskers:
        yield Curve(f"{line.name}: interval", whiskers, color, 3, opacity=0.3)


def _names(plot: Plot, chart: Lines, labels: EndLabels) -> Iterator[PlotMark]:
    lasts = {index: _shown(line)[-1] for index, line in enumerate(chart.lines) if _shown(line)}
    order = sorted(lasts, key=lambda index: -lasts[index][1])
    wanted = [plot.pixel(lasts[index])[1] for index in order]
    heights = [LEADING * len(labels.texts[index]) + 1 for index in order]
    latest = max((x for x, _ in lasts.values()), default=0)
    for index, middle in zip(order, spread(wanted, heights, plot.height), strict=True):
        line, last = chart.lines[index], lasts[index]
        x, y = plot.pixel(last)
        color, bold = _TEXT_COLORS[line.tone], line.tone == "main" or len(chart.lines) == 1
        if last[0] < latest:
            value = show(last[1], chart.y_axis.format)
            yield Annotation((value,), last, (0, -LEADING), "center", color, bold)
        if not labels.texts[index]:
            continue
        edge = plot.moved(last, (plot.width - x - 0.5, middle - y))
        if len(chart.lines) > 1:
            start = plot.moved(last, (min(6, plot.width - x - 1), 0))
            # A long leader in the line's own colour would look like more of the line.
            leader = "muted" if last[0] < latest else line_style(index, line)[1]
            yield Curve("Leader line", [start, edge], leader, 0.7, dashed=True)
        yield Annotation(labels.texts[index], edge, (_INDENT, 0), "left", color, bold)


def spread(wanted: Sequence[float], sizes: Sequence[float], room: float) -> list[float]:
    """The middles of items in this order, as near to `wanted` as they can be without overlap."""
    stacks: list[list[float]] = []  # for each item, where it would have its stack start
    lengths: list[float] = []

    def start(at: int) -> float:
        return max(0, min(sum(stacks[at]) / len(stacks[at]), room - lengths[at]))

    for middle, size in zip(wanted, sizes, strict=True):
        stacks.append([middle - size / 2])
        lengths.append(size)
        while len(stacks) > 1 and start(-2) + lengths[-2] > start(-1):
            lower, length = stacks.pop(), lengths.pop()
            stacks[-1] += [top - lengths[-1] for top in lower]
            lengths[-1] += length
    middles: list[float] = []
    for at, stack in enumerate(stacks):
        top = start(at)
        for size in sizes[len(middles) : len(middles) + len(stack)]:
            middles.append(top + size / 2)
            top += size
    return middles
