"""Markdown becomes blocks. Raw HTML stays literal text, and nothing is ever fetched."""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from regreport.document.blocks import (
    Block,
    Cell,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Preformatted,
    Prose,
    Span,
    Table,
    Text,
)
from regreport.document.charts import Picture
from regreport.document.plain import Image

_EMBEDDED = re.compile(r"data:(image/(?:png|jpeg|gif|webp|svg\+xml));base64,(.+)", re.DOTALL)
_STYLES = {"strong": "bold", "em": "italic"}


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """Every link is parsed, so that one which is not allowed still keeps its text."""
        return True


def parse(text: str) -> tuple[Block, ...]:
    """Headings, text, tables and embedded images, in order."""
    blocks: list[Block] = []
    for is_prose, run in groupby(_parts(text), lambda part: isinstance(part, tuple)):
        parts: list[Any] = list(run)
        if not is_prose:
            blocks += parts
        elif content := tuple(item for part in parts for item in part):
            blocks.append(Text(content=content))
    return tuple(blocks)


def prose(text: str) -> tuple[Prose, ...]:
    """Running text only: a heading becomes a bold line, a table its rows, an image its name."""
    return _prose(_tree(text))


def _tree(text: str) -> list[SyntaxTreeNode]:
    parser = _Parser("commonmark", {"html": False}).enable("table")
    return SyntaxTreeNode(parser.parse(text)).children


def _parts(text: str) -> Iterator[Block | tuple[Prose, ...]]:
    """A block, or a run of prose, for each top-level node; then a figure for each image in it."""
    for node in _tree(text):
        figures = {child: figure for child in node.walk() if (figure := _figure(child))}
        for image in figures:
            image.children = []  # drop the alt text, which would be repeated in the prose
        if node.type == "heading":
            yield Heading(text=_literal(node), level=2 if node.tag <= "h2" else 3)
        elif node.type == "table":
            header, *rows = _rows(node)
            cells = tuple(tuple(Cell(value=value) for value in row) for row in rows)
            yield Table(title="", header=header, rows=cells)
        else:
            yield _prose([node])
        yield from figures.values()


def _figure(node: SyntaxTreeNode) -> Figure | None:
    if node.type != "image" or not (match := _EMBEDDED.fullmatch(str(node.attrs["src"]))):
        return None
    try:
        image = Image(media_type=match[1], content=base64.b64decode(match[2], validate=True))
    except binascii.Error:
        return None
    title = str(node.attrs.get("title", ""))
    alt = _literal(node) or title or "Image"
    return Figure(finding="", title=title, alt=alt, chart=Picture(image=image))


def _prose(nodes: Iterable[SyntaxTreeNode]) -> tuple[Prose, ...]:
    content: list[Prose] = []
    for node in nodes:
        match node.type:
            case "paragraph" | "heading":
                spans = tuple(_spans(node, bold=node.type == "heading"))
                if any(span.text.strip() for span in spans):
                    content.append(Paragraph(spans=spans))
            case "bullet_list" | "ordered_list":
                items = tuple(_prose(item.children) for item in node.children)
                start = int(node.attrs.get("start", 1))
                content.append(
                    Listing(items=items, ordered=node.type == "ordered_list", start=start)
                )
            case "fence" | "code_block":
                content.append(Preformatted(text=node.content.rstrip("\n")))
            case "table":
                content += [Paragraph(spans=(Span(text=" | ".join(row)),)) for row in _rows(node)]
            case "blockquote":
                content += _prose(node.children)
    return tuple(content)


def _spans(parent: SyntaxTreeNode, **style: Any) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield Span(text=" " if node.type == "softbreak" else "\n", **style)
        elif node.type in ("text", "code_inline"):
            if node.content:
                yield Span(text=node.content, code=node.type == "code_inline", **style)
        elif node.type in _STYLES:
            yield from _spans(node, **style | {_STYLES[node.type]: True})
        elif node.type == "link":
            yield from _spans(node, **style | {"link": node.attrs["href"]})
        else:
            yield from _spans(node, **style)


def _literal(node: SyntaxTreeNode) -> str:
    return "".join(span.text for span in _spans(node))


def _rows(table: SyntaxTreeNode) -> list[tuple[str, ...]]:
    return [tuple(map(_literal, row.children)) for row in table.walk() if row.type == "tr"]
