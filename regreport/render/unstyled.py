"""Charts as images, for an untrusted notebook: Jupyter removes its style sheets and inline SVG."""

from base64 import b64encode
from html import escape

from regreport.render.layout.row_charts import ChartRow, RowChart, RowMark

WIDTH, EDGE = 300, 16
GLYPHS = {"circle": "●", "diamond": "◆", "square": "■", "ring": "○", "triangle": "▲", "frame": "□"}
GLYPHS |= {"bar": "■", "rule-x": "┆", "rule-y": "┄"}
_STYLE = 'font-family="sans-serif" style="background:#fff"'


def image_uri(svg: str) -> str:
    """On white, because the image cannot follow a dark theme."""
    content = svg.replace("<svg ", f"<svg {_STYLE} ", 1).encode()
    return f"data:image/svg+xml;base64,{b64encode(content).decode()}"


def track_uri(chart: RowChart, row: ChartRow, colors: dict[str, str]) -> str:
    """One row's bars, intervals and markers."""
    bands = (
        f'<path d="M{WIDTH * low:.1f} 0H{WIDTH * high:.1f}v99H{WIDTH * low:.1f}z" opacity=".08"/>'
        for low, high in chart.bands
    )
    guides = (
        f'<path d="M{WIDTH * chart.scale.at(value):.1f} 0v99" stroke="{colors["guide"]}"/>'
        for value, kind in chart.rules
        if kind != "grid"
    )
    marks = (_mark(chart, mark, colors[mark.color]) for mark in row.marks)
    return _strip("".join([*bands, *guides, *marks]), chart.height)


def axis_uri(chart: RowChart) -> str:
    at = chart.scale.at
    ticks = (_text(WIDTH * at(tick.value), 9, tick.text) for tick in chart.scale.ticks)
    return _strip("".join(ticks), 18)


def _mark(chart: RowChart, mark: RowMark, color: str) -> str:
    start, end = (WIDTH * chart.scale.at(value) for value in (mark.start, mark.end))
    middle = mark.lane * chart.height
    if mark.shape in ("bar", "whisker", "range"):
        style = f'stroke="{color}" stroke-width="{14 if mark.shape == "bar" else 1.5}"'
        return f'<path d="M{start:.1f} {middle:.1f}H{end:.1f}" {style}/>'
    return _text(start, middle, GLYPHS[mark.shape], color)


def _text(x: float, middle: float, text: str, color: str = "#555") -> str:
    return f'<text x="{x:.1f}" y="{middle + 3.6:.1f}" fill="{color}">{escape(text)}</text>'


def _strip(content: str, height: float) -> str:
    width = WIDTH + 2 * EDGE
    return image_uri(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-EDGE} 0 {width} {height}" '
        f'width="{width}" height="{height}" font-size="11" text-anchor="middle">{content}</svg>'
    )
