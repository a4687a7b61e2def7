"""A notebook's Markdown and outputs, as blocks. Nothing in them is run or fetched."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup, Tag
from nbconvert.filters import strip_ansi
from pydantic import TypeAdapter, ValidationError

from regreport.document import markdown
from regreport.document.blocks import (
    MIME_TYPE,
    Block,
    Cell,
    Figure,
    Preformatted,
    Table,
    Text,
    paragraph,
)
from regreport.document.charts import Picture
from regreport.document.compose import LOGO_TYPES
from regreport.document.plain import Image
from regreport.errors import OutputError

# Not from mimetypes, whose answers depend on the machine's own tables.
_SUFFIX_TYPES = LOGO_TYPES | {".gif": "image/gif", ".webp": "image/webp"}
IMAGE_TYPES = tuple(dict.fromkeys(_SUFFIX_TYPES.values()))
_WIDGET = "application/vnd.jupyter.widget-view+json"
_BLOCKS = TypeAdapter(tuple[Block, ...])
_CODE = r"(?P<code>^ {0,3}(?P<fence>```+|~~~+).*?^ {0,3}(?P=fence)|(?P<ticks>`+)[^`\n]+(?P=ticks))"
_HTML = re.compile(
    _CODE + r"|<!--.*?-->|<(?P<hidden>script|style)\b.*?</(?P=hidden)>"
    r"|</?(?P<tag>img|br|b|strong|i|em|p|div|center|span|font|u)(?:\s+[\w-]+=[^<>]*)?\s*/?>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_MARKS = {"br": "  \n", "b": "**", "strong": "**", "i": "*", "em": "*", "p": "\n\n", "div": "\n\n"}
_IMAGE = re.compile(r"(!\[[^\]]*\]\()(<[^>]+>|[^)\s]+)")
_OBJECT = re.compile(r"\[?<.*>\]?|.* at 0x[0-9a-fA-F]+>.*", re.DOTALL)


def plain_markdown(text: str, folder: Path, attachments: Mapping[str, Any]) -> str:
    """Markdown with its images inside it, its simple HTML translated and its comments gone."""

    def translate(match: re.Match[str]) -> str:
        if (tag := (match["tag"] or "").lower()) == "img":
            image = BeautifulSoup(match[0], "html.parser")("img")[0]
            return f"![{image.get('alt', '')}](<{image.get('src', '')}>)"
        return match["code"] or _MARKS.get(tag, "")

    def embed(match: re.Match[str]) -> str:
        name = unquote(match[2].strip("<>"))
        for kind, content in attachments.get(name.removeprefix("attachment:"), {}).items():
            return f"{match[1]}data:{kind};base64,{''.join(content.split())}"
        # Windows would fetch a path that starts with two slashes, of either kind, from that host.
        remote = name.replace("\\", "/").startswith("//")
        if (media_type := _SUFFIX_TYPES.get(Path(name).suffix.lower())) and not remote:
            with suppress(OSError, ValueError):
                content = b64encode((folder / name).read_bytes()).decode()
                return f"{match[1]}data:{media_type};base64,{content}"
        return match[0]

    return _IMAGE.sub(embed, _HTML.sub(translate, text))


def output_blocks(output: Mapping[str, Any], *, beside_image: bool) -> tuple[Block, ...]:
    """`beside_image` says that the cell drew something, so its plain value is only a by-product."""
    if output["output_type"] == "stream":
        return _printed(output["text"]) if output["name"] == "stdout" else ()
    data = output.get("data", {})
    if MIME_TYPE in data:
        return _own(data[MIME_TYPE])
    if _WIDGET in data:
        return ()
    for kind in IMAGE_TYPES:
        if kind in data:
            content = data[kind].encode() if "svg" in kind else b64decode(data[kind])
            alt = output.get("metadata", {}).get(kind, {}).get("alt") or "Figure"
            picture = Picture(image=Image(media_type=kind, content=content))
            return (Figure(finding="", title="", alt=alt, chart=picture),)
    if "text/html" in data:
        return tuple(_from_html(data["text/html"]))
    text = data.get("text/plain", "")
    return () if beside_image or _OBJECT.fullmatch(text) else _printed(text)


def _own(bundle: Mapping[str, Any]) -> tuple[Block, ...]:
    if bundle.get("version") == 1:
        with suppress(ValidationError):
            # Through JSON, which is how images in blocks are decoded.
            return _BLOCKS.validate_json(TypeAdapter(Any).dump_json(bundle.get("blocks")))
    raise OutputError(
        "This notebook holds results from another version of regreport. Run it again, or export "
        "it with --execute."
    )


def _printed(text: str) -> tuple[Block, ...]:
    """Printed text, without progress bars: the lines that a carriage return redraws."""
    lines = strip_ansi(text).replace("\r\n", "\n").split("\n")
    kept = "\n".join(line for line in lines if "\r" not in line).strip("\n")
    return (Text(content=(Preformatted(text=kept),)),) if kept.strip() else ()


def _from_html(html: str) -> Iterator[Block]:
    page = BeautifulSoup(html, "html.parser")
    for hidden in page(["script", "style", "progress"]):
        hidden.decompose()
    exhibits: list[Block] = []
    for image in page("img"):
        if str(image.get("src")).startswith("data:"):
            exhibits += markdown.parse(f"![](<{''.join(str(image['src']).split())}>)")
    for table in [table for table in page("table") if not table.find_parent("table")]:
        exhibits += _table(table.extract())
    if not exhibits and (words := _words(page)):
        yield Text(content=(paragraph(words),))
    yield from exhibits


def _table(table: Tag) -> Iterator[Table]:
    """Cells keep the text that the notebook shows, so the analyst's rounding is kept too."""
    rows = table("tr")
    heads = sum(row.find_parent("thead") is not None for row in rows) or 1
    grid = _spread(rows)
    if len(grid) <= heads or not grid[0]:
        return
    header = [" ".join(dict.fromkeys(filter(None, own))) for own in zip(*grid[:heads], strict=True)]
    body, stub = grid[heads:], max(len(rows[heads]("th")), 1)
    if not header[0] and [row[0] for row in body] == [str(number) for number in range(len(body))]:
        header, body, stub = header[1:] or header, [row[1:] or row for row in body], 0
    yield Table(
        title=_words(table.caption) if table.caption else "",
        header=tuple(header),
        rows=tuple(
            tuple(Cell(value=None if text in ("NaN", "<NA>", "NaT") else text) for text in row)
            for row in body
        ),
        stub=stub,
    )


def _spread(rows: list[Tag]) -> list[list[str]]:
    """A cell that spans several rows or columns is repeated in each."""
    texts: dict[tuple[int, int], str] = {}
    for top, row in enumerate(rows):
        left = 0
        for cell in row(["th", "td"], recursive=False):
            while (top, left) in texts:
                left += 1
            tall, wide = (_span(cell.get(name)) for name in ("rowspan", "colspan"))
            text = _words(cell)
            texts |= {(top + y, left + x): text for y in range(tall) for x in range(wide)}
    width = max((left + 1 for _, left in texts), default=0)
    return [[texts.get((top, left), "") for left in range(width)] for top in range(len(rows))]


def _span(attribute: object) -> int:
    return min(max(int(text), 1), 1000) if (text := str(attribute)).isdecimal() else 1


def _words(tag: Tag) -> str:
    return " ".join(tag.get_text(" ").split())
