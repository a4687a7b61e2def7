"""A code cell's outputs, as blocks. What cannot be kept is said in its place."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nbconvert.filters import strip_ansi
from pydantic import TypeAdapter, ValidationError

from regreport.document.blocks import (
    MIME_TYPE,
    Block,
    Callout,
    Figure,
    Preformatted,
    Text,
    paragraph,
)
from regreport.document.charts import Picture
from regreport.document.from_html import Title
from regreport.document.parts import warnings
from regreport.errors import OutputError
from regreport.notebook import APP_KEY
from regreport.notebook.images import IMAGE_TYPES, NotKept, decoded
from regreport.notebook.plotly_figures import redrawn
from regreport.notebook.rich_text import RichText, not_kept
from regreport.notebook.vega_figures import drawn, vega_spec

Output = Mapping[str, Any]
_WIDGET = "application/vnd.jupyter.widget-view+json"
_PLOTLY = "application/vnd.plotly.v1+json"
_SILENT = re.compile(r"text/plain|application/(javascript|vnd\.\w+_load\..*)")
_BLOCKS = TypeAdapter(tuple[Block, ...])
_ADDRESS = re.compile(r"<[^<>\n]* at 0x[0-9a-fA-F]+>|<IPython\.[\w.]+ object>")
_ARTIST = re.compile(
    r"<(?:Axes\w*[:>]|Figure size |(?:matplotlib|mpl_toolkits|seaborn)\.|\w+Container object)"
    r"|^[\s\[(]*Text\(",
    re.MULTILINE,
)
_PROGRESS = re.compile(r"\d%|it/s|s/it|\d/\d")
_CANVAS = re.compile(r"<div\b[^<>]*\bid=[^<>]*>\s*</div>")


def output_blocks(outputs: Sequence[Output], reader: RichText) -> Iterator[Block | Title]:
    """The app's widget is passed over, because a later output of its cell holds its results."""
    has_app = any(APP_KEY in output.get("metadata", {}) for output in outputs)
    for output in outputs:
        if output["output_type"] == "error":
            missing = "The calculation that belongs here did not finish."
            yield from warnings("A result is missing", [missing])
        elif output["output_type"] == "stream":
            yield from _printed(output["text"]) if output["name"] == "stdout" else ()
        elif not (has_app and _WIDGET in output["data"]):
            yield from _shown(output["data"], output.get("metadata", {}), reader)


def _shown(data: Output, metadata: Output, reader: RichText) -> Sequence[Block | Title]:
    """The richest form of an output that needs no script."""
    if MIME_TYPE in data:
        return _own(data[MIME_TYPE])
    html, text = data.get("text/html", ""), data.get("text/plain", "")
    scripted = "<script" in html or "<iframe" in html
    if html and not scripted and (blocks := _minor(reader.html(html))):
        return blocks
    if "text/markdown" in data:
        return list(reader.markdown(data["text/markdown"], {}))
    if "text/latex" in data and not html:
        return list(reader.latex(data["text/latex"]))
    try:
        if figure := _figure(data, metadata):
            return [figure]
    except NotKept as reason:
        return _notice(f"a figure, which {reason}")
    if html:
        live = scripted and _CANVAS.search(html) and not re.search("<table|Loading BokehJS", html)
        return [*_minor(reader.html(html)), *(_notice("an interactive output") if live else ())]
    if _WIDGET in data:
        return () if _PROGRESS.search(text) else _notice("an interactive control or figure")
    if "application/json" in data:
        return _printed(json.dumps(data["application/json"], indent=2, ensure_ascii=False))
    if text and not _ADDRESS.fullmatch(text.strip("[]")) and not _ARTIST.search(text):
        return _printed(text)
    others = [kind for kind in data if not _SILENT.fullmatch(kind)]
    return _notice(f"an output of the type {others[0]}") if others else ()


def _minor(parts: Iterator[Block | Title]) -> list[Block]:
    """The headings inside a library's HTML start no sections."""
    return [p.heading(minor=p.depth > 2) if isinstance(p, Title) else p for p in parts]


def _figure(data: Output, metadata: Output) -> Figure | None:
    for kind in IMAGE_TYPES:
        if kind in data:
            alt = str(metadata.get(kind, {}).get("alt") or "Figure")
            return Figure(finding="", title="", alt=alt, chart=Picture(image=decoded(data[kind])))
    if _PLOTLY in data:
        return redrawn(data[_PLOTLY])
    return drawn(spec) if (spec := vega_spec(data)) else None


def _notice(what: str) -> tuple[Block, ...]:
    return (Callout(tone="note", content=(paragraph(not_kept(what)),)),)


def _own(bundle: Output) -> tuple[Block, ...]:
    if bundle.get("version") == 1:
        with suppress(ValidationError):
            # Through JSON, which is how images in blocks are decoded.
            return _BLOCKS.validate_json(TypeAdapter(Any).dump_json(bundle.get("blocks")))
    raise OutputError(
        "This notebook holds results from another version of regreport. Run it again, or export "
        "it with --execute."
    )


def _printed(text: str) -> tuple[Block, ...]:
    """A line that a carriage return redraws keeps its last state, unless it is a progress bar."""
    lines = strip_ansi(text).replace("\r\n", "\n").split("\n")
    shown = (line for line in lines if "\r" not in line or not _PROGRESS.search(line))
    kept = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in shown).strip("\n")
    return (Text(content=(Preformatted(text=kept),)),) if kept.strip() else ()
