"""Parsed HTML becomes blocks. Only text, its structure and embedded images are taken from it."""

import binascii
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from bs4 import NavigableString, PageElement, Tag

from regreport.document.blocks import (
    Block,
    Cell,
    Equation,
    Figure,
    Heading,
    Listing,
    Paragraph,
    Preformatted,
    Prose,
    Quotation,
    Span,
    Table,
    Text,
    lines_of,
)
from regreport.document.charts import Picture
from regreport.document.formulas import scripted
from regreport.document.plain import Image

Style = dict[str, Any]
MOST_SPANNED = 1000
_EMBEDDED = re.compile(r"data:(image/(?:png|jpeg|gif|webp|svg\+xml));base64,(.+)", re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_MISSING = ("NaN", "<NA>", "NaT")
_TAGS: dict[str, Style] = {
    "b strong mark dt summary": {"bold": True},
    "i em cite var dfn": {"italic": True},
    "code kbd samp tt": {"code": True},
    "s del strike": {"strike": True},
    "u ins": {"underline": True},
    "sup": {"script": "super"},
    "sub": {"script": "sub"},
}
_STYLES = {tag: style for tags, style in _TAGS.items() for tag in tags.split()}
_BREAKING = re.compile(
    "p|div|center|section|article|aside|header|footer|main|nav|address|figure|figcaption|details"
    "|summary|dl|dt|dd|li|hr|form|fieldset|legend|table|caption|tr|td|th"
)


class Title(NamedTuple):
    """A heading, at its depth from 1 to 6."""

    depth: int
    spans: tuple[Span, ...]

    @property
    def text(self) -> str:
        return _plain(self.spans)

    def heading(self, minor: bool) -> Heading:
        return Heading(text=self.text, level=3 if minor else 2, spans=_if_styled(self.spans))


Part = Prose | Title | Table | Figure


def blocks_of(page: Tag) -> Iterator[Block | Title]:
    """Running text stays together. A table or an image inside a list follows the list."""
    parts = _parts(page.children, {})
    for apart, run in groupby(parts, lambda part: isinstance(part, Title | Table | Figure)):
        own: tuple[Any, ...] = tuple(run)
        yield from own if apart else [Text(content=own)]


def prose_of(page: Tag) -> tuple[Prose, ...]:
    """Running text only: a heading becomes a bold line, a table its rows, an image its name."""
    content, exhibits = _split(page, {}, flatten=True)
    assert not exhibits
    return content


def _parts(nodes: Iterable[PageElement], style: Style) -> Iterator[Part]:
    """Each run of spans is one paragraph."""
    pieces = (piece for node in nodes for piece in _pieces(node, style))
    for inline, run in groupby(pieces, lambda piece: isinstance(piece, Span)):
        own: list[Any] = list(run)
        if not inline:
            yield from (part for part in own if part is not None)
        elif spans := _collapsed(own):
            yield Paragraph(spans=spans)


def _pieces(node: PageElement, style: Style) -> Iterator[Span | Part | None]:
    """None ends a paragraph."""
    if type(node) is NavigableString:  # and not a comment or a script
        yield Span(text=_SPACE.sub(" ", node), **style)
    if not isinstance(node, Tag):
        return
    match node.name:
        case "br":
            yield Span(text="\n", **style)
        case "math" if node.has_attr("data-latex"):
            latex, text = str(node["data-latex"]), node.get_text()
            display = node.get("display") == "block"
            yield (
                Equation(math=latex, text=text) if display else Span(text=text, math=latex, **style)
            )
        case "img":
            yield _figure(node) or Span(text=str(node.get("alt", "")), **style)
        case "pre":
            for line_break in node("br"):
                line_break.replace_with("\n")
            yield Preformatted(text=text) if (text := node.get_text().strip("\n")) else None
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            spans, exhibits = _line(node)
            yield from [Title(int(node.name[1]), spans) if spans else None, *exhibits]
        case "ul" | "ol":
            yield from _listing(node, style)
        case "blockquote":
            content, exhibits = _split(node, style)
            yield from [Quotation(content=content) if content else None, *exhibits]
        case "table" if not node.find("table"):  # one that holds tables only lays them out
            yield from _table(node)
        case _:
            style = style | _STYLES.get(node.name, {})
            if node.name == "a":
                style["link"] = str(node.get("href", ""))
            edge = [None] if _BREAKING.fullmatch(node.name) else []
            yield from edge
            for child in node.children:
                yield from _pieces(child, style)
            yield from edge


def _collapsed(spans: Sequence[Span]) -> tuple[Span, ...]:
    """Without the spaces that a browser would not show."""
    kept: list[Span] = []
    for span in spans:
        fresh = not kept or kept[-1].text[-1] in " \n"
        if text := span.text.lstrip(" " if kept else " \n") if fresh else span.text:
            kept.append(span.model_copy(update={"text": text}))
    while kept and not kept[-1].text.strip():
        kept.pop()
    return (
        *kept[:-1],
        *(last.model_copy(update={"text": last.text.rstrip()}) for last in kept[-1:]),
    )


def _split(
    node: Tag, style: Style, flatten: bool = False
) -> tuple[tuple[Prose, ...], list[Table | Figure]]:
    """The prose inside an element, and the exhibits, unless these are flattened into it."""
    content: list[Prose] = []
    exhibits: list[Table | Figure] = []
    for part in _parts(node.children, style):
        match part:
            case Title():
                bold = tuple(span.model_copy(update={"bold": True}) for span in part.spans)
                content.append(Paragraph(spans=bold))
            case Table() if flatten:
                rows = [part.header, *([cell.text for cell in row] for row in part.rows)]
                content += [Paragraph(spans=(Span(text=" | ".join(row)),)) for row in rows]
            case Figure() if flatten:
                content.append(Paragraph(spans=(Span(text=part.alt),)))
            case Table() | Figure():
                exhibits.append(part)
            case _:
                content.append(part)
    return tuple(content), exhibits


def _line(node: Tag) -> tuple[tuple[Span, ...], list[Table | Figure]]:
    """What a heading or a cell holds, as spans with a line break between its paragraphs."""
    content, exhibits = _split(node, {})
    spans: list[Span] = []
    for part in content:
        spans.append(Span(text="\n"))
        if isinstance(part, Paragraph):
            spans += part.spans
        elif isinstance(part, Equation):
            spans.append(Span(text=part.text, math=part.math))
        else:
            spans.append(Span(text="\n".join(lines_of([part]))))
    return tuple(spans[1:]), exhibits


def _plain(spans: Iterable[Span]) -> str:
    return "".join(scripted(s.text, s.script) if s.script else s.text for s in spans)


def _if_styled(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    return spans if any(span != Span(text=span.text) or span.text == "\n" for span in spans) else ()


def _listing(node: Tag, style: Style) -> Iterator[Part | None]:
    items: list[tuple[Prose, ...]] = []
    after: list[Table | Figure] = []
    for child in list(node.children):
        is_item = isinstance(child, Tag) and child.name == "li"
        content, exhibits = _split(child.wrap(Tag(name="div")), style)
        after += exhibits
        if is_item or (content and not items):
            items.append(content)
        elif content:  # such as a list that is nested beside its item, and not inside it
            items[-1] += content
    start = _number(node.get("start"), 1)
    yield Listing(items=tuple(items), ordered=node.name == "ol", start=start) if items else None
    yield from after


def _figure(node: Tag) -> Figure | None:
    if not (match := _EMBEDDED.fullmatch(str(node.get("src", "")))):
        return None
    try:
        image = Image(media_type=match[1], content=b64decode(match[2], validate=True))
    except binascii.Error:
        return None
    title = str(node.get("title", ""))
    alt = str(node.get("alt", "")).strip() or title or "Image"
    return Figure(finding="", title=title, alt=alt, chart=Picture(image=image))


def _table(table: Tag) -> Iterator[Part | None]:
    """Cells keep the text that is shown, so the author's rounding is kept too."""
    rows = [row for row in table("tr") if row.find(["th", "td"])]
    if not rows:
        yield from [None, *_parts(table.children, {})]
        return
    heads = sum(row.find_parent("thead") is not None for row in rows)
    heads = heads or int(len(rows) > 1 and not any(td.text.strip() for td in rows[0]("td")))
    grid, exhibits = _spread(rows, heads)
    header = [_heading(row[column] for row in grid[:heads]) for column in range(len(grid[0]))]
    first = rows[heads](["th", "td"]) if rows[heads:] else []
    yield Table(
        title=_plain(_line(table.caption)[0]) if table.caption else "",
        header=tuple(map(_plain, header)),
        header_spans=tuple(header) if any(map(_if_styled, header)) else (),
        rows=tuple(tuple(map(_cell, row)) for row in grid[heads:]),
        stub=next((place for place, cell in enumerate(first) if cell.name == "td"), 1) or 1,
        note=str(table.get("data-note", "")) or None,
    )
    yield from exhibits


def _heading(levels: Iterable[tuple[Span, ...]]) -> tuple[Span, ...]:
    distinct = dict.fromkeys(filter(None, levels))
    return tuple(span for level in distinct for span in (Span(text=" "), *level))[1:]


def _cell(spans: tuple[Span, ...]) -> Cell:
    text = _plain(spans)
    if spans and all(span == Span(text=span.text, bold=True) for span in spans):
        return Cell(value=text, strong=True)
    return Cell(value=None if text in _MISSING else text, spans=_if_styled(spans))


def _spread(
    rows: list[Tag], heads: int
) -> tuple[list[list[tuple[Span, ...]]], list[Table | Figure]]:
    """A label that spans rows or columns is repeated in each. A value stands once."""
    cells: dict[tuple[int, int], tuple[Span, ...]] = {}
    after: list[Table | Figure] = []
    for top, row in enumerate(rows):
        left = 0
        for cell in row(["th", "td"]):
            while (top, left) in cells:
                left += 1
            tall = min(_number(cell.get("rowspan"), 1) or 1, len(rows) - top)
            wide = min(_number(cell.get("colspan"), 1) or 1, MOST_SPANNED)
            spans, exhibits = _line(cell)
            after += exhibits
            for y in range(tall):
                for x in range(wide):
                    repeats = top < heads or (cell.name == "th" and x == 0) or x == y == 0
                    cells[top + y, left + x] = spans if repeats else ()
    # A span past the last cell of every row makes no columns.
    width = max((left + 1 for (_, left), spans in cells.items() if spans), default=1)
    grid = [[cells.get((top, left), ()) for left in range(width)] for top in range(len(rows))]
    return grid, after


def _number(attribute: object, default: int) -> int:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text := str(attribute)) else default
