"""One offline HTML file, and the same blocks as fragments for notebooks."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup, escape

from regreport.document.blocks import Block, Span
from regreport.document.plain import Image
from regreport.document.theme import Theme
from regreport.render import unstyled
from regreport.render.layout import fonts
from regreport.render.layout.line_breaks import PERIOD
from regreport.render.layout.palette import NIGHT, palette
from regreport.render.layout.tabular import NO, YES, GridCell, TableGrid
from regreport.render.pages import Pages, prepare
from regreport.render.templating import run
from regreport.render.typeset import MATH_FONT, math_markup, math_web_font

DEFAULT_THEME = Theme()
_MARKS = {YES: "Yes", NO: "No"}
_CHANGES = {"▲": "higher", "▼": "lower"}


def render_html(pages: Pages, templates: Path | None = None) -> bytes:
    """The report as one HTML file, with its fonts and images embedded."""
    own_font = pages.document.theme.font and pages.face.family
    embedded = [(fonts.SANS, "Regular", 400), (fonts.SANS, "Semibold", 600)]
    if own_font in (None, "", fonts.SERIF):
        embedded.append((fonts.SERIF, "Regular", 400))
    context = pages.context | {
        # The name goes inside a style element, where escaping would not make it safe.
        "font": re.sub(r"[^\w .-]", "", own_font or ""),
        "web_fonts": [
            (family, weight, _data_uri("font/woff", fonts.web_font(family, style)))
            for family, style, weight in embedded
        ],
    }
    page = run("html/report.html.j2", _setup, templates, context)
    if "<math " in page:  # its font is large, so only a page with a formula carries it
        source = _data_uri("font/woff", math_web_font())
        style = f'<style>@font-face {{ font-family: "{MATH_FONT}"; src: url({source}); }}</style>'
        page = page.replace("</head>", f"{style}\n</head>", 1)
    return page.encode()


def fragment(blocks: Iterable[Block], theme: Theme = DEFAULT_THEME) -> str:
    """Blocks with their own scoped styles, in the font and the light or dark of their host."""
    colors = palette(theme)
    context = {
        "blocks": prepare(blocks, fonts.face(None), colors),
        "colors": colors,
        "dark": palette(theme, NIGHT),
    }
    return run("html/fragment.html.j2", _setup_fragment, None, context)


def _setup(environment: Environment) -> None:
    environment.filters |= {"data_uri": _image_uri, "percent": "{:z.2%}".format, "cells": _cells}
    environment.filters["whole_periods"] = _whole_periods
    environment.filters |= {"marked": _marked, "spans": _spans, "css_string": _css_string}
    environment.globals["formula"] = _formula


def _setup_fragment(environment: Environment) -> None:
    _setup(environment)
    environment.globals |= {
        "bare": palette(DEFAULT_THEME),
        "glyphs": unstyled.GLYPHS,
        "image_uri": unstyled.image_uri,
        "track_uri": unstyled.track_uri,
        "axis_uri": unstyled.axis_uri,
    }


def _css_string(text: str) -> Markup:
    """The inside of a CSS string, in which nothing can end the string or the style element."""
    return Markup(re.sub(r"[^\w ]", lambda match: f"\\{ord(match[0]):x} ", text))


def _formula(latex: str, text: str, display: bool) -> Markup:
    return Markup(math_markup(latex, display) or escape(text))


def _spans(spans: Iterable[Span]) -> Markup:
    pieces = []
    for span in spans:
        html = _formula(span.math, span.text, False) if span.math else escape(span.text)
        tags = {"strong": span.bold, "em": span.italic, "code": span.code, "s": span.strike}
        tags |= {"u": span.underline, "sup": span.script == "super", "sub": span.script == "sub"}
        for tag in filter(tags.get, reversed(tags)):
            html = Markup("<{0}>{1}</{0}>").format(tag, html)
        if span.link:
            html = Markup('<a href="{}" rel="noreferrer">{}</a>').format(span.link, html)
        pieces.append(html)
    return Markup().join(pieces)


def _whole_periods(text: str) -> Markup:
    return Markup(PERIOD.sub(r'<span class="rr-period">\g<0></span>', str(escape(text))))


def _marked(text: str) -> Markup:
    """Text whose ▲ and ▼ have their colours, and names for a screen reader."""
    html = str(escape(text))
    for mark, name in _CHANGES.items():
        tag = f'<span class="rr-{name}" role="img" aria-label="{name}">{mark}</span>'
        html = html.replace(mark, tag)
    return Markup(html)


def _data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _image_uri(image: Image) -> str:
    return _data_uri(image.media_type, image.content)


def _cells(row: tuple[GridCell, ...], grid: TableGrid, columns: Sequence[int] = ()) -> Markup:
    """A row's cells as HTML. It is short, and not a macro, as there may be tens of thousands.

    Text is aligned inline, which survives the sanitiser of an untrusted notebook.
    """
    cells = []
    for column, entry in zip(columns or range(len(row)), row, strict=True):
        align = grid.aligns[column]
        tag, attributes = ("th", ' scope="row"') if column < grid.stub else ("td", "")
        text = str(_marked(entry.text) if entry.mark else escape(entry.text))
        text = str(_spans(entry.spans)).replace("\n", "<br>") if entry.spans else text
        text = f"<b>{text}</b>" if entry.strong else text
        classes, styles = [], []
        if column == grid.stub - 1:
            classes.append("rr-stub")
        if align == "left":
            classes.append("rr-long" if len(entry.text) > 22 else "rr-short")
            styles.append("text-align:left")
        if grid.is_indented(column):
            classes.append("rr-after")
        if entry.pad:
            text = f'<span style="padding-right:{entry.pad:g}ch">{text}</span>'
        if entry.shade:
            classes.append("rr-up" if entry.shade > 0 else "rr-down")
            styles.append(f"--s:{abs(entry.shade):.0%}")
        if grid.style == "marks" and tag == "td" and entry.text in _MARKS:
            classes.append("rr-series0" if entry.text == YES else "rr-muted")
            attributes += f' aria-label="{_MARKS[entry.text]}"'
        attributes += f' class="{" ".join(classes)}"' if classes else ""
        attributes += f' style="{";".join(styles)}"' if styles else ""
        cells.append(f"<{tag}{attributes}>{text}</{tag}>")
    return Markup("".join(cells))
