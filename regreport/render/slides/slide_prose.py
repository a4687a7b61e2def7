"""Headings, text, callouts and key figures, as pieces that stack down a slide."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import assert_never

from regreport.document.blocks import (
    Callout,
    Equation,
    Heading,
    KeyFigures,
    Listing,
    Paragraph,
    Prose,
    Quotation,
    Span,
    Text,
)
from regreport.render.layout.pagination import paginate
from regreport.render.office.drawing import Box, Shape, StyledParagraph, para
from regreport.render.office.typeface import LEADING
from regreport.render.slides.canvas import Piece
from regreport.render.slides.deck import Deck

TextBlock = Heading | Text | Callout | KeyFigures

GAP = 12
PADDING, CARD_PADDING = (12, 7), (10, 9)
MOST_KEY_FIGURES = 5
LIST_NUMBERS = range(1, 32768)
"""Those that the file format can count. Any other is written as text."""
_BARS = {"note": "muted", "warning": "series1", "comment": "series0"}


def prose_pieces(deck: Deck, blocks: Iterable[TextBlock], room: Box, size: float) -> list[Piece]:
    """No piece is taller than `room`. Text that runs on is one box, so it is edited as one."""
    pieces = []
    for runs_on, run in groupby(blocks, lambda block: isinstance(block, Heading | Text)):
        paras = []
        for block in run:
            match block:
                case Heading():
                    style = para(block.text, size + (block.level == 2), "brand", True)
                    paras.append(replace(style, before=size, spans=block.spans or style.spans))
                case Text():
                    styles = {"lead": para("", size + 1), "small": para("", size - 2, "soft")}
                    style = styles.get(block.role, para("", size))
                    paras += styled_paragraphs(block.content, replace(style, before=0.6 * size))
                case KeyFigures():
                    pieces += _key_figures(deck, block, room, size)
                case Callout():
                    style = replace(para("", size - 1), before=4)
                    content = list(styled_paragraphs(block.content, style))
                    if block.title:
                        content.insert(0, replace(style.with_text(block.title), bold=True))
                    pieces += _boxes(deck, content, room, block.tone)
                case _:
                    assert_never(block)
        if runs_on:
            pieces += _boxes(deck, paras, room, None)
    return pieces


def stacked_height(pieces: Sequence[Piece]) -> float:
    return sum(piece.height + GAP for piece in pieces)


def stacked(pieces: Sequence[Piece], gap: float = GAP) -> Piece:
    """The pieces as one, each under the one before."""
    tops = [0, *accumulate(piece.height + gap for piece in pieces)]
    parts = [piece.lowered(top) for piece, top in zip(pieces, tops, strict=False)]
    return Piece(max(0, tops[-1] - gap), parts)


def unbounded(room: Box) -> Box:
    """The room with no limit to its height, in which text is set whole and then measured."""
    return replace(room, height=1e6)


def styled_paragraphs(
    content: Iterable[Prose], style: StyledParagraph
) -> Iterator[StyledParagraph]:
    for part in content:
        if isinstance(part, Paragraph):
            yield replace(style, spans=part.spans)
        elif isinstance(part, Listing):
            hang = style.size * (1.8 if part.ordered else 1.1)
            inner = replace(style, indent=min(style.indent + hang, 8 * style.size))
            for number, item in enumerate(part.items, part.start):
                for position, each in enumerate(styled_paragraphs(item, inner)):
                    if position == 0 and each.bullet is None:
                        each = _bulleted(each, number if part.ordered else "•", hang)
                    yield each
        elif isinstance(part, Quotation):
            indent = min(style.indent + style.size, 8 * style.size)
            yield from styled_paragraphs(part.content, replace(style, indent=indent, paint="soft"))
        elif isinstance(part, Equation):
            yield replace(style, spans=(Span(text=part.text, italic=True),), align="center")
        else:
            for position, line in enumerate(part.text.rstrip("\n").split("\n")):
                spans, before = (Span(text=line, code=True),), 0 if position else style.before
                yield replace(style, spans=spans, size=style.size - 2, before=before)


def _bulleted(item: StyledParagraph, bullet: str | int, hang: float) -> StyledParagraph:
    if isinstance(bullet, int) and bullet not in LIST_NUMBERS:
        return replace(item, hang=hang, spans=(Span(text=f"{bullet}. "), *item.spans))
    return replace(item, hang=hang, bullet=bullet)


def _boxes(
    deck: Deck, paras: Sequence[StyledParagraph], room: Box, tone: str | None
) -> list[Piece]:
    """Text boxes that each fit the room. With a `tone` they are a callout's."""
    across, down = PADDING if tone else (0, 0)
    width, height = room.width - 2 * across, room.height - 2 * down
    paras = [part for whole in paras for part in _cut(deck, whole, width, height)]

    pieces = []
    heights = [deck.typeface.height([each], width) for each in paras]
    runs = [list(paras[run.start : run.stop]) for run in paginate(heights, height - 40)]
    for run, following in zip(runs, [*runs[1:], None], strict=True):
        if following and len(run) > 1 and run[-1].bold:  # a heading stays with its text
            following.insert(0, run.pop())
        if run:
            shown = _numbered([replace(run[0], before=0), *run[1:]])
            box = replace(room, top=0, height=deck.typeface.height(shown, width) + 2 * down)
            shapes = [Shape("Text", box, shown)]
            if tone:
                background = "alert-wash" if tone == "warning" else "wash"
                callout = Shape(tone.capitalize(), box, shown, background, inset=PADDING)
                shapes = [callout, Shape("Rule", replace(box, width=3), paint=_BARS[tone])]
            pieces.append(Piece(box.height, shapes))
    return pieces


def _numbered(paras: Sequence[StyledParagraph]) -> list[StyledParagraph]:
    """Give consecutive list items the first one's number, from which PowerPoint counts on."""
    result: list[StyledParagraph] = []
    for each, previous in zip(paras, [None, *paras], strict=False):
        if previous and isinstance(previous.bullet, int) and each.bullet == previous.bullet + 1:
            each = replace(each, bullet=result[-1].bullet)
        result.append(each)
    return result


def _cut(deck: Deck, whole: StyledParagraph, width: float, height: float) -> list[StyledParagraph]:
    """A paragraph too long for one slide, in parts without their emphasis."""
    lines = deck.typeface.lines(whole, width)
    most = max(1, math.floor((height - 60) / (LEADING * whole.size)))
    if len(lines) <= most + 2:
        return [whole]
    parts = [whole.with_text(" ".join(lines[at : at + most])) for at in range(0, len(lines), most)]
    return [parts[0], *(replace(part, bullet=None, hang=0) for part in parts[1:])]


def _key_figures(deck: Deck, block: KeyFigures, room: Box, size: float) -> list[Piece]:
    typeface, pieces = deck.typeface, []
    for run in paginate([1] * len(block.items), MOST_KEY_FIGURES) if block.items else ():
        width = (room.width + GAP) / len(run) - GAP
        inner = width - 2 * CARD_PADDING[0]
        cards = []
        items = block.items[run.start : run.stop]
        # Numbers share one size. A name may need a smaller one.
        numbers = (item.cell.text for item in items if not isinstance(item.cell.value, str))
        widest = max((typeface.width(number, 1, True) for number in numbers), default=1)
        largest = min(2.2 * size, 0.95 * inner / widest) // 1
        for item in items:
            value, sizes = item.cell.text, (largest, min(largest, 1.5 * size // 1))
            large = next((s for s in sizes if typeface.width(value, s, True) < 0.97 * inner), size)
            value = " ".join(typeface.shortened(value, large, inner / 1.1, 3))
            card = [para(value, large, "brand", True), para(item.label, size - 2, bold=True)]
            if item.detail:
                detail = " ".join(typeface.shortened(item.detail, size - 3, 0.95 * inner, 3))
                card.append(replace(para(detail, size - 3, "soft"), before=2))
            cards.append(card)
        height = max(typeface.height(card, inner) for card in cards) + 2 * CARD_PADDING[1]
        shapes = []
        for index, card in enumerate(cards):
            box = Box(room.left + index * (width + GAP), 0, width, height)
            shapes.append(Shape("Key figure", box, card, "wash", inset=CARD_PADDING))
            shapes.append(Shape("Rule", replace(box, height=2), paint="brand"))
        pieces.append(Piece(height + 2, shapes))
    return pieces
