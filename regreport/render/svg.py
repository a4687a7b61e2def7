"""A plot as SVG, the same in HTML and PDF. Its text stays text, and it has no ids to clash.

Each colour is both an attribute, for Typst, and a class, by which a dark theme restyles it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple, assert_never

from regreport.document.charts import Panel
from regreport.render.layout import plots
from regreport.render.layout.fonts import FontFace
from regreport.render.layout.palette import Align
from regreport.render.layout.plot_layout import lay_out_plot
from regreport.render.layout.plots import LEADING, MEASURED_SIZE, TEXT_SIZE, Marker, Plot, Point
from regreport.render.layout.trends import end_labels

# XML cannot hold these at all.
_ILLEGAL = re.compile("[\x00-\x1f\ufffe\uffff]")
_LAYERS = 5
# The corners of the markers that are polygons, for a radius of 1.
OUTLINES: dict[str, tuple[Point, ...]] = {
    "diamond": ((0, -1.3), (1.3, 0), (0, 1.3), (-1.3, 0)),
    "square": ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    "frame": ((-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)),
    "triangle": ((0, -1.2), (1.2, 0.9), (-1.2, 0.9)),
}


class Drawing(NamedTuple):
    svg: str
    plot: Plot


def draw_svg(
    chart: Panel, width: float, height: float, face: FontFace, colors: dict[str, str]
) -> Drawing:
    """A drawing of this width, whose area inside the axes has this height."""
    medium = plots.Medium(face)
    height = max(height, end_labels(chart, width, height, medium).height)
    ticks = plots.scale_of(chart, "y", height, medium).ticks
    left = max([18, *(medium.size(tick.lines)[0] for tick in ticks)]) + 7
    plot = lay_out_plot(chart, width - left - 4, height, medium, names_inside=True)
    below = height + 6 + LEADING * plot.x.depth
    y_title = face.wrap(plot.y.title, MEASURED_SIZE, width)
    x_title = face.wrap(plot.x.title, MEASURED_SIZE, plot.width)
    top = 8 + LEADING * len(y_title)
    whole = top + below + 2 + LEADING * len(x_title)

    pen = _Pen(colors)
    parts = [
        pen.text(y_title, -left, -top / 2 - 3, "left", "soft"),
        pen.text(x_title, plot.width / 2, below + LEADING * len(x_title) / 2, "center", "soft"),
        *_axes(plot, pen, medium, width - left),
        *_marks(plot, pen),
    ]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-left:.1f} {-top:.1f} {width:.0f} '
        f'{whole:.0f}" width="{width:.0f}" height="{whole:.0f}" font-size="{TEXT_SIZE}" '
        f'stroke-linejoin="round">{"".join(parts)}</svg>'
    )
    return Drawing(svg, plot)


@dataclass(frozen=True)
class _Pen:
    colors: dict[str, str]

    def paint(self, color: str) -> str:
        return f'class="rr-{color}" color="{self.colors[color]}"'

    def stroke(self, path: str, color: str, width: float = 1, more: str = "") -> str:
        style = f'fill="none" stroke="currentColor" stroke-width="{width:g}"{more}'
        return f'<path d="{path}" {self.paint(color)} {style}/>' if path else ""

    def text(
        self,
        lines: Sequence[str],
        x: float,
        middle: float,
        align: Align,
        color: str,
        bold: bool = False,
    ) -> str:
        first = middle - LEADING * (len(lines) - 1) / 2 + 0.33 * TEXT_SIZE
        anchor = {"left": "start", "center": "middle", "right": "end"}[align]
        weight = ' font-weight="600"' if bold else ""
        return "".join(
            f'<text x="{x:.1f}" y="{first + LEADING * index:.1f}" text-anchor="{anchor}"{weight} '
            f'{self.paint(color)} fill="currentColor">{escape(_ILLEGAL.sub(" ", line))}</text>'
            for index, line in enumerate(lines)
        )


def _path(points: Sequence[Point]) -> str:
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _axes(plot: Plot, pen: _Pen, medium: plots.Medium, edge: float) -> Iterator[str]:
    width, height = plot.width, plot.height
    lines = f"M0 0H{width:.1f}V{height}H0z" if not plot.grid else ""
    for tick in plot.y.ticks:
        y = (1 - plot.y.at(tick.value)) * height
        lines += f"M0 {y:.1f}" + (f"H{width:.1f}" if plot.grid else "h-3")
        yield pen.text(tick.lines, -6, y, "right", "soft")
    base = f"M0 {height}H{width:.1f}"
    for tick in plot.x.ticks:
        x = plot.x.at(tick.value) * width
        base += f"M{x:.1f} {height}v4"
        rightmost = edge - medium.size(tick.lines)[0] / 2
        middle = height + 5 + LEADING * len(tick.lines) / 2
        yield pen.text(tick.lines, min(x, rightmost), middle, "center", "soft")
    yield pen.stroke(lines, "rule")
    yield pen.stroke(base, "muted")


def _marks(plot: Plot, pen: _Pen) -> Iterator[str]:
    for mark in plot.marks:
        match mark:
            case plots.Curve():
                runs = [[plot.pixel(point) for point in run] for run in mark.runs]
                dashes = ' stroke-dasharray="4 3"' if mark.dashed else ""
                faint = f' stroke-opacity="{mark.opacity:g}"' if mark.opacity < 1 else ""
                path = "".join(_path(run) for run in runs if len(run) > 1)
                yield pen.stroke(path, mark.color, mark.width, dashes + faint)
                if mark.marker:
                    yield from _markers(mark.marker, [at for run in runs for at in run], pen)
            case plots.Ribbon():
                fill = f'fill="currentColor" fill-opacity="{mark.opacity:g}"'
                path = _path([*map(plot.pixel, mark.outline)])
                yield f'<path d="{path}z" {pen.paint(mark.color)} {fill}/>'
            case plots.Points():
                yield from _markers(mark.marker, [*map(plot.pixel, mark.points)], pen)
            case plots.Annotation():
                (x, y), (right, down) = plot.pixel(mark.point), mark.offset
                yield pen.text(mark.lines, x + right, y + down, mark.align, mark.color, mark.bold)
            case _:
                assert_never(mark)


def _markers(marker: Marker, pixels: list[Point], pen: _Pen) -> Iterator[str]:
    color, r = marker.color, marker.radius
    if marker.shape == "circle":
        # A round-capped stroke of no length is the shortest way to write a dot. Overlaps within
        # a path do not darken, so translucent dots are dealt into several paths to show density.
        dots = [f"M{x:.1f} {y:.1f}h.01" for x, y in pixels]
        style = f' stroke-linecap="round" stroke-opacity="{marker.opacity:g}"'
        layers = _LAYERS if marker.opacity < 1 else 1
        for layer in range(layers):
            yield pen.stroke("".join(dict.fromkeys(dots[layer::layers])), color, 2 * r, style)
    elif marker.shape == "ring":
        arcs = f"a{r} {r} 0 1 0 {2 * r} 0a{r} {r} 0 1 0 {-2 * r} 0"
        yield pen.stroke("".join(f"M{x - r:.1f} {y:.1f}{arcs}" for x, y in pixels), color, 1.4)
    elif pixels:
        outline = OUTLINES[marker.shape]
        path = "".join(
            _path([(x + r * dx, y + r * dy) for dx, dy in outline]) + "z" for x, y in pixels
        )
        filled = f'<path d="{path}" {pen.paint(color)} fill="currentColor"/>'
        yield pen.stroke(path, color, 1.4) if marker.shape == "frame" else filled
