"""Blocks as plain text, for terminals."""

import textwrap
import unicodedata
from collections.abc import Iterable
from typing import assert_never

from regreport.document.blocks import (
    Block,
    Callout,
    Figure,
    Heading,
    KeyFigures,
    Listing,
    Paragraph,
    Prose,
    Quotation,
    Table,
    Text,
    summary_parts,
)
from regreport.render.layout.pagination import split_columns
from regreport.render.layout.tabular import alignments

WIDTH = 100
WIDEST_CELL = 48
GAP = "  "


def plain(blocks: Iterable[Block]) -> str:
    """Wrapped text and aligned tables. Figures are left out."""
    text = "\n\n".join(filter(None, map(_block, blocks)))
    # A control character in a label must not reach the terminal as a command.
    return "".join(c if c == "\n" or unicodedata.category(c) != "Cc" else " " for c in text)


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{block.text}\n{('=' if block.level == 2 else '-') * _width(block.text)}"
        case Text(role="summary"):
            return "\n\n".join(
                f"{heading}\n{textwrap.indent(prose(content, WIDTH - len(GAP)), GAP)}".strip("\n")
                for heading, content in summary_parts(block.content)
            )
        case Text():
            return prose(block.content, WIDTH)
        case Callout():
            title = block.title or block.tone.capitalize()
            return f"{title}:\n{textwrap.indent(prose(block.content, WIDTH - len(GAP)), GAP)}"
        case KeyFigures():
            return "\n".join(
                f"{item.label}: {item.cell.text}" + (f" ({item.detail})" if item.detail else "")
                for item in block.items
            )
        case Table():
            parts = (_fill(block.finding or ""), _fill(block.title), _table(block))
            return "\n".join(filter(None, (*parts, _fill(block.note or ""))))
        case Figure():
            return ""
        case _:
            assert_never(block)


def _fill(text: str, width: int = WIDTH) -> str:
    return "\n".join(textwrap.fill(line, max(width, 20)) for line in text.splitlines())


def prose(content: Iterable[Prose], width: int) -> str:
    """Paragraphs, lists and code, wrapped to `width` characters."""
    parts = []
    for part in content:
        if isinstance(part, Paragraph):
            parts.append(_fill("".join(span.text for span in part.spans).strip(), width))
        elif isinstance(part, Listing):
            items = []
            for number, item in enumerate(part.items, part.start):
                mark = f"{number}. " if part.ordered else "- "
                text = prose(item, width - len(mark))
                items.append(mark + text.replace("\n", "\n" + " " * len(mark)))
            parts.append("\n".join(items))
        elif isinstance(part, Quotation):
            parts.append(textwrap.indent(prose(part.content, width - 2), "> "))
        else:
            parts.append(part.text)
    return "\n\n".join(parts)


def _table(table: Table) -> str:
    """Columns that do not fit follow in further groups, each with the stub."""
    texts = [table.header, *([c.text for c in row] for row in table.rows)]
    cells = [[textwrap.wrap(text, WIDEST_CELL) or [""] for text in row] for row in texts]
    widths = [
        max(_width(x) for cell in column for x in cell) for column in zip(*cells, strict=True)
    ]
    aligns = alignments(table)
    groups = split_columns(
        [w + len(GAP) for w in widths], min(table.stub, len(widths)), WIDTH + len(GAP)
    )

    def pad(cell: list[str], depth: int, column: int) -> str:
        text = cell[depth] if depth < len(cell) else ""
        space = " " * (widths[column] - _width(text))
        return space + text if aligns[column] == "right" else text + space

    cells.insert(1, [["-" * width] for width in widths])
    return "\n\n".join(
        "\n".join(
            GAP.join(pad(row[column], depth, column) for column in group).rstrip()
            for row in cells
            for depth in range(max((len(row[column]) for column in group), default=0))
        )
        for group in groups
    )


def _width(text: str) -> int:
    """In a terminal's columns, of which a Chinese character takes two."""
    if text.isascii():
        return len(text)
    shown = (c for c in text if not unicodedata.combining(c))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)
