"""One offline HTML file, and the same blocks as fragments for notebooks."""

import re
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment
from markupsafe import Markup, escape

from regreport.document.blocks import Block
from regreport.document.plain import Image
from regreport.document.theme import Theme
from regreport.render.layout import fonts
from regreport.render.layout.palette import NIGHT, palette
from regreport.render.layout.tabular import NO, YES, GridCell, TableGrid
from regreport.render.pages import Pages, prepare
from regreport.render.templating import run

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
    return run("html/report.html.j2", _setup, templates, context).encode()


def fragment(blocks: Iterable[Block], theme: Theme = DEFAULT_THEME) -> str:
    """Blocks with their own scoped styles, in the font and the light or dark of their host."""
    colors = palette(theme)
    context = {
        "blocks": prepare(blocks, fonts.face(None), colors),
        "colors": colors,
        "dark": palette(theme, NIGHT),
    }
    return run("html/fragment.html.j2", _setup, None, context)


def _setup(environment: Environment) -> None:
    environment.filters |= {"data_uri": _image_uri, "percent": "{:z.2%}".format, "cells": _cells}
    environment.filters |= {"marked": _marked}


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


def _cells(row: tuple[GridCell, ...], grid: TableGrid) -> Markup:
    """A row's cells as HTML. It is short, and not a macro, as there may be tens of thousands.

    Text is aligned inline, which survives the sanitiser of an untrusted notebook.
    """
    cells = []
    for column, (entry, align) in enumerate(zip(row, grid.aligns, strict=True)):
        tag, attributes = ("th", ' scope="row"') if column < grid.stub else ("td", "")
        text = str(_marked(entry.text) if entry.mark else escape(entry.text))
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
