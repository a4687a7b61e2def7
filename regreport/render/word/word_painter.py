"""Paints a section's blocks as Word's paragraphs and tables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

from regreport.document.blocks import (
    Block,
    Callout,
    Equation,
    Figure,
    Heading,
    KeyFigure,
    KeyFigures,
    Listing,
    Paragraph,
    Preformatted,
    Prose,
    Quotation,
    Span,
    Table,
    Text,
    lines_of,
    summary_parts,
)
from regreport.render.pages import Exhibit
from regreport.render.word.content import (
    Content,
    Run,
    WordCell,
    WordParagraph,
    WordRow,
    WordTable,
    plain,
    run,
)
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.word_exhibits import ExhibitPainter
from regreport.render.word.word_file import WordFile
from regreport.render.word.word_styles import LIST_INDENT, STYLES

GAP = 12
"""The least space around a table, which has none of its own."""
TALLEST_WHOLE_CALLOUT = 160
MOST_KEY_FIGURES_ACROSS = 5
KEY_FIGURE_GUTTER = 14
DEEPEST_LIST, LARGEST_LIST_NUMBER = 8, 32767
"""Word's own limits."""


@dataclass(frozen=True)
class WordPainter:
    file: WordFile
    flow: PageFlow

    def add(self, items: Iterable[Content]) -> None:
        """Add each in turn, with space after a table or a chart. The first starts a page."""
        for item in items:
            last = self.flow.content[-1] if self.flow.content else None
            if isinstance(item, WordParagraph):
                self._place(item, last)
            elif not isinstance(last, WordParagraph):
                # Word would join two tables that touch.
                keep = last is None or last.rows[-1].cells[0].paragraphs[0].keep
                self.add([WordParagraph("spacer", keep=keep, before=GAP - 4)])
            self.flow.add([item])

    def _place(self, item: WordParagraph, last: Content | None) -> None:
        style = self.flow.styles[item.style]
        if self.file.is_ours and item.style == "headline":
            self.flow.balance(item)
        if style.outline:
            item.bookmark = f"_Toc{900_000_000 + len(self.flow.content)}"
        if last is None:
            item.new_page, item.before = True, 0
        elif (isinstance(last, WordTable) or last.style == "figure") and item.style != "note":
            item.before = item.before or (GAP if style.before < GAP else None)

    def paint(self, blocks: Sequence[Block | Exhibit]) -> None:
        """Add a section's blocks."""
        opening = True
        for index, block in enumerate(blocks):
            rest = blocks[index + 1 :]
            if isinstance(block, Exhibit):
                self.add(ExhibitPainter(self.file, self.flow, self._closing(rest)).paint(block))
            elif opening and rest and isinstance(block, Text):
                self.add(self._opening(block, rest))
            else:
                self.add(self._block(block))
            opening = isinstance(block, Heading) or (opening and isinstance(block, Text))

    def _opening(self, text: Text, rest: Sequence[Block | Exhibit]) -> list[Content]:
        """A few words under a heading stay with what they introduce.

        In the appendix they do so only near the foot of a page.
        """
        content = list(self._block(text))
        low = self.flow.room(content)[0] < self.flow.height / 6
        kept = low or any(isinstance(block, Exhibit) and block.front for block in rest)
        for item in content if kept and self.flow.height_of(content) < self.flow.height / 8 else ():
            item.keep_with_next()
        return content

    def _closing(self, blocks: Sequence[Block | Exhibit]) -> float:
        """About how tall the rest of the section is, if it is only words."""
        texts = [block for block in blocks if isinstance(block, Text)]
        lines = (plain("body", line) for text in texts for line in lines_of(text.content))
        return self.flow.height_of(lines) if len(texts) == len(blocks) else 0

    def _block(self, block: Block) -> Iterator[Content]:
        match block:
            case Heading():
                spans = block.spans or (Span(text=block.text),)
                yield WordParagraph(f"heading{block.level}", [*map(Run, spans)])
            case Text(role="summary"):
                for heading, content in summary_parts(block.content):
                    yield from [plain("summary", heading)] if heading else []
                    yield from self._prose(content, "body")
            case Text():
                yield from self._prose(block.content, block.role)
            case Callout():
                yield from self._callout(block)
            case KeyFigures():
                lines = math.ceil(len(block.items) / MOST_KEY_FIGURES_ACROSS)
                across = math.ceil(len(block.items) / max(1, lines))
                for line in range(lines):
                    yield self._key_figures(block.items[line * across :][:across], across)
            case Table() | Figure():
                raise TypeError("A table or a figure has to be prepared as an exhibit.")
            case _:
                assert_never(block)

    def _prose(
        self, content: Iterable[Prose], style: str, depth: int = 0
    ) -> Iterator[WordParagraph]:
        """`depth` is the number of lists that it is inside."""
        indent = LIST_INDENT * min(depth, DEEPEST_LIST + 1)
        for part in content:
            match part:
                case Paragraph():
                    yield WordParagraph(style, _runs(part.spans), indent=indent)
                case Listing():
                    yield from self._list(part, style, depth)
                case Preformatted():
                    yield WordParagraph("code", [run(part.text.rstrip("\n"))], indent=indent)
                case Equation():
                    yield WordParagraph("equation", [Run(Span(text=part.text, math=part.math))])
                case Quotation():
                    for quoted in self._prose(part.content, "quote", depth):
                        level = quoted.numbering[1] + 1 if quoted.numbering else 0
                        if inside := quoted.indent or LIST_INDENT * level:
                            quoted.indent = inside + STYLES["quote"].indent
                        yield quoted
                case _:
                    assert_never(part)

    def _list(self, listing: Listing, style: str, depth: int) -> Iterator[WordParagraph]:
        level = min(depth, DEEPEST_LIST)
        typed = listing.ordered and listing.start + len(listing.items) > LARGEST_LIST_NUMBER
        own = self.file.add_list(listing.start if listing.ordered and not typed else None, level)
        # In body text a list has Word's list styles. Elsewhere it keeps the size of its setting.
        rest = "continued" if style in ("body", "lead") else style
        marked = ("number" if listing.ordered else "bullet") if rest == "continued" else style
        paragraphs: list[WordParagraph] = []
        for number, item in enumerate(listing.items, listing.start):
            opens = bool(item) and isinstance(item[0], Paragraph)
            inner = [*([] if opens else [plain(rest, "")]), *self._prose(item, rest, depth + 1)]
            if typed:
                inner[0].runs = [run(f"{number}. "), *inner[0].runs]
                inner[0].style, inner[0].indent = style, LIST_INDENT * level
            else:
                inner[0].style, inner[0].indent, inner[0].numbering = marked, 0, (own, level)
            paragraphs += inner
        if paragraphs and not depth:
            paragraphs[-1].after = STYLES[style].after
        yield from paragraphs

    def _callout(self, callout: Callout) -> Iterator[WordTable]:
        """A table of one cell, as a paragraph's own border and fill would break at a list."""
        warning, comment = callout.tone == "warning", callout.tone == "comment"
        title = [run(callout.title, "alert" if warning else None)] if callout.title else []
        paragraphs = [WordParagraph("callout_title", title)] if title else []
        paragraphs += self._prose(callout.content, "body" if comment else "callout")
        if not paragraphs:
            return
        paragraphs[-1].after = 0
        fill = None if comment else self.file.colors["alert-wash" if warning else "wash"]
        splits = self.flow.height_of(paragraphs) > TALLEST_WHOLE_CALLOUT
        down = 2 if comment else 8
        yield WordTable(
            [self.flow.width],
            [WordRow([WordCell(paragraphs, fill)], splits=splits)],
            margins=(down, 12, down, 12),
            bar="series1" if warning else "series0",
        )

    def _key_figures(self, items: Sequence[KeyFigure], across: int) -> WordTable:
        width = self.flow.width / across

        def value(text: str) -> WordParagraph:
            size = STYLES["key_number"].size or 0
            fits = self.flow.typeface.width(text, size, True) < width - KEY_FIGURE_GUTTER
            return plain("key_number" if fits and len(text) <= 10 else "key_words", text, True)

        rows = [
            WordRow([WordCell([plain("key_label", item.label, True)]) for item in items]),
            WordRow([WordCell([value(item.cell.text)], anchor="center") for item in items]),
            WordRow([WordCell([plain("key_detail", item.detail or "")]) for item in items]),
        ]
        for cell in rows[0].cells:
            cell.paragraphs[0].before = 6
        return WordTable([width] * len(items), rows, margins=(0, 0, 0, KEY_FIGURE_GUTTER))


def _runs(spans: Sequence[Span]) -> list[Run]:
    """A paragraph that has lost its bold opening starts with a space, which Word would show."""
    first = [span.model_copy(update={"text": span.text.lstrip(" ")}) for span in spans[:1]]
    return [*map(Run, (*first, *spans[1:]))]
