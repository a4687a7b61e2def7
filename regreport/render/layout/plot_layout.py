"""Lays out a chart with two axes at a given size: its guides, lines, points and labels."""

import math
from collections.abc import Sequence
from itertools import product
from typing import assert_never

from regreport.document.charts import Guide, Line, Lines, Panel, Scatter
from regreport.render.layout.axis_scales import is_finite
from regreport.render.layout.palette import BAND_OPACITY, TONES, Align
from regreport.render.layout.plots import (
    Annotation,
    Curve,
    Marker,
    Medium,
    Plot,
    Point,
    Points,
    Ribbon,
    finite_point,
    is_period,
    is_trend,
    line_style,
    scale_of,
)
from regreport.render.layout.point_labels import Rectangle, knots, place_labels
from regreport.render.layout.trends import add_trends, end_labels

MOST_NAMED_POINTS = 24
FEW_NAMED_POINTS, HIGHEST_POINTS = 6, 3


def lay_out_plot(
    chart: Panel, width: float, height: float, medium: Medium, names_inside: bool = False
) -> Plot:
    """The chart's marks, for an area of this size inside the axes.

    A trend's names lie to the right of the axes. With `names_inside`, `width` includes them.
    """
    names = end_labels(chart, width, height, medium)
    width -= names.width if names_inside else 0
    x, y = scale_of(chart, "x", width, medium), scale_of(chart, "y", height, medium)
    plot = Plot(x, y, width, height)
    guides = [guide for guide in chart.guides if is_finite(guide.at)]
    plot.marks += [_band(plot, guide) for guide in guides if guide.has_band]
    for guide in guides:
        if is_period(chart, guide):
            plot.marks += _period_name(plot, guide, medium)
        else:
            ends = _across(plot, guide, guide.at)
            plot.marks.append(Curve(guide.label or "Guide", ends, "guide", 1, dashed=True))
    match chart:
        case Lines() if is_trend(chart):
            add_trends(plot, chart, names, medium)
        case Lines():
            _add_lines(plot, chart)
        case Scatter():
            _add_scatter(plot, chart, medium)
        case _:
            assert_never(chart)
    return plot


def _across(plot: Plot, guide: Guide, at: float) -> list[Point]:
    """The ends of a line that is parallel to the guide."""
    x, y = plot.x, plot.y
    return [(at, y.low), (at, y.high)] if guide.axis == "x" else [(x.low, at), (x.high, at)]


def _band(plot: Plot, guide: Guide) -> Ribbon:
    low, high = (_across(plot, guide, end) for end in guide.ends)
    return Ribbon("Band", low, high, "muted", BAND_OPACITY, rectangular=True)


def _period_name(plot: Plot, guide: Guide, medium: Medium) -> list[Annotation]:
    """Empty if the band is too narrow for its words."""
    width = 2 * guide.margin / (plot.x.high - plot.x.low) * plot.width
    if not guide.label or medium.size(guide.label.split())[0] > width:
        return []
    lines = medium.face.wrap(guide.label, medium.text_size, width)
    between_gridlines = (round(plot.y.high / plot.y.step) - 1.5) * plot.y.step
    return [
        Annotation(lines, (guide.at, plot.y.inside(between_gridlines)), (0, 0), "center", "soft")
    ]


def _add_lines(plot: Plot, chart: Lines) -> None:
    several = len(chart.lines) > 1
    for index, line in enumerate(chart.lines):
        shape, color = line_style(index, line)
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
        _add_labels(plot, labelled, muted, taken, _guide_lines(plot, chart.guides), medium)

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


def _guide_lines(plot: Plot, guides: Sequence[Guide]) -> list[Rectangle]:
    wide, tall = plot.width / 2, plot.height / 2
    pixels = ((guide.axis, plot.pixel((guide.at, guide.at))) for guide in guides)
    return [(x, tall, 0, tall) if axis == "x" else (wide, y, wide, 0) for axis, (x, y) in pixels]


def _add_labels(
    plot: Plot,
    labelled: list[tuple[Point, str]],
    muted: set[str],
    taken: list[Rectangle],
    guides: list[Rectangle],
    medium: Medium,
) -> None:
    """Name as many points as can be named without a flaw, and number the rest, with a key.

    Muted and overlapping points lose their names first, unless they are the highest; then all but
    the highest few. Numbered points that overlap share a number.
    """
    pixels = [plot.pixel(point) for point, _ in labelled]
    names = {index: name for index, (_, name) in enumerate(labelled) if name.strip()}
    by_height = sorted(names, key=lambda index: pixels[index][1])
    highest = by_height[:HIGHEST_POINTS]
    alone = {knot[0] for knot in knots(pixels, list(names), guides) if len(knot) == 1}
    chief = [i for i in by_height if i in highest or (i in alone and names[i] not in muted)]
    choices = [by_height, chief, chief[:FEW_NAMED_POINTS], highest, []]
    # Points that are named by small numbers keep them: a key from numbers to numbers would mislead.
    are_numbers = all(name.isdecimal() and len(name) < 3 for name in names.values())

    area, widths, tried = (plot.width, plot.height), (min(190, plot.width / 2.6), 105), []
    for named, line_width in product(choices, widths):
        numbered = knots(pixels, [index for index in names if index not in named], guides)
        texts = {i: medium.face.wrap(names[i], medium.text_size, line_width) for i in sorted(named)}
        for number, knot in enumerate(numbered, 1):
            texts[knot[0]] = (", ".join(names[i] for i in knot) if are_numbers else str(number),)
        crowded = len(named) > MOST_NAMED_POINTS or any(len(lines) > 3 for lines in texts.values())
        if crowded or texts in tried:
            continue
        tried.append(texts)
        spots = [pixels[i] for i in (*texts, *(i for i in range(len(pixels)) if i not in texts))]
        sizes = [medium.size(lines) for lines in texts.values()]
        places = place_labels(spots, sizes, area, taken, guides, [i in named for i in texts])
        if all(places) or not named:
            break
    keyed = [] if are_numbers else numbered
    plot.key = [(texts[knot[0]][0], "; ".join(names[i] for i in knot)) for knot in keyed]

    for (index, lines), place in zip(texts.items(), places, strict=True):
        point, (x, y) = labelled[index][0], pixels[index]
        if place is None:
            continue
        # Text is anchored at the side nearest its point, so a narrower font leaves no gap there.
        half = medium.size(lines)[0] / 2
        side = 1 if place.x - half >= x else -1 if place.x + half <= x else 0
        align: Align = "left" if side > 0 else "right" if side < 0 else "center"
        if place.leader:
            end = plot.moved(point, (place.leader[0] - x, place.leader[1] - y))
            plot.marks.append(Curve("Leader line", [point, end], "guide", 0.8))
        plot.marks.append(Annotation(lines, point, (place.x - side * half - x, place.y - y), align))
