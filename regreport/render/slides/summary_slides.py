"""The story's first slide, which sums it up, and its last, which has the cautions."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from regreport.document.blocks import (
    Block,
    Callout,
    Figure,
    Heading,
    KeyFigures,
    Listing,
    Paragraph,
    Prose,
    Span,
    Table,
    Text,
    lines_of,
    paragraph,
    summary_parts,
)
from regreport.document.language.wording import count
from regreport.render.office.drawing import Box, LineStyle, Shape, para
from regreport.render.slides.canvas import Piece, Slide
from regreport.render.slides.deck import Deck
from regreport.render.slides.finding_slides import footnote
from regreport.render.slides.slide_prose import (
    GAP,
    TextBlock,
    prose_pieces,
    stacked,
    styled_paragraphs,
    unbounded,
)
from regreport.render.slides.story import Chapter, items_of, role, sentences_of, spoken

CLOSING_TITLE = "About these results"
SIZES = (18, 17, 16, 15, 14, 13, 12)
COMFORTABLE = 14
"""The summary is set no smaller than this to make room for whole warnings, or for commentary."""
KEY_FIGURE_SIZE, CALLOUT_SIZE = 15, 14
GUTTER, SPACE = 28, 18
BRIEF_WARNINGS = (2, 1, 0)
"""How many sentences are quoted, in turn, where the warnings do not fit whole."""
LABEL_SHARE = 0.2

_Topic = tuple[str, Sequence[Prose]]


def summary_slide(deck: Deck, chapter: Chapter) -> tuple[Slide, list[Block]]:
    """The slide, and those of the warnings and the commentary that it does not show whole."""
    section, words = chapter.section, chapter.opening
    small = spoken(block for block in words if role(block) == "small")
    foot = footnote(deck, *small)
    body = deck.body.inset(bottom=foot.height)
    figures = [block for block in words if isinstance(block, KeyFigures)]
    cards = stacked(prose_pieces(deck, figures, body, KEY_FIGURE_SIZE))
    room = body.inset(top=cards.height + SPACE * bool(figures))
    topics = _topics(words)

    warnings: list[TextBlock] = [*chapter.warnings]
    comments = [block for block in chapter.commentary if not isinstance(block, Table | Figure)]
    comments = comments if len(comments) == len(chapter.commentary) else []
    forms = [warnings, *(_brief(chapter.warnings, most) for most in BRIEF_WARNINGS)]
    for shown in (*(form + comments for form in forms[:-1] if comments), *forms):
        boxes = stacked(prose_pieces(deck, shown, unbounded(room), CALLOUT_SIZE), GAP / 2)
        height = room.height - boxes.height - GAP * bool(shown)
        text = _largest_columns(deck, topics, replace(room, height=height))
        if text.size >= COMFORTABLE and text.height <= height:
            break
    text = (
        _cut_columns(deck, topics, replace(room, height=height)) if text.height > height else text
    )

    slide = Slide.part(section.headline or section.title, section.title)
    slide.placed += [(cards, body.top), (text, room.top), (boxes, room.bottom - boxes.height)]
    slide.placed.append((foot, body.bottom))
    required = [*chapter.warnings, *chapter.commentary]
    slide.notes = spoken([*words, *required])
    return slide, [block for block in required if block not in shown]


def _topics(words: Sequence[TextBlock]) -> list[_Topic]:
    """The summary's headed parts, with any other words at the end of the last."""
    blocks = [b for b in words if isinstance(b, Text | Callout) and role(b) != "small"]
    summary = [part for block in blocks if role(block) == "summary" for part in block.content]
    others = [part for block in blocks if role(block) != "summary" for part in block.content]
    *topics, (name, content) = summary_parts(summary) or [("", [])]
    return [*topics, (name, content + others)]


def _brief(warnings: Sequence[Callout], most: int) -> list[TextBlock]:
    """The first `most` sentences of the gravest warning, and where to find the rest."""
    items = [item for callout in warnings for item in items_of(callout.content)]
    if not items:
        return []
    quoted = sentences_of(" ".join(lines_of(items[0])))[:most]
    others = count(len(items) - 1, "more caution")
    where = f"See “{CLOSING_TITLE}”" + f" for {others}" * (len(items) > 1 and most > 0)
    said = " ".join([*quoted, f"{where}."])
    title = Span(text=f"{warnings[0].title or 'Caution'}: ", bold=True)
    return [Callout(tone="warning", content=(Paragraph(spans=(title, Span(text=said))),))]


def _largest_columns(deck: Deck, topics: Sequence[_Topic], room: Box) -> Piece:
    for size in SIZES:
        if (columns := _columns(deck, topics, room, size)).height <= room.height:
            break
    return columns


def _cut_columns(deck: Deck, topics: Sequence[_Topic], room: Box) -> Piece:
    """Text that is too long even in small type loses its last sentences. The notes have them."""
    split = [(name, sentences_of(" ".join(lines_of(content)))) for name, content in topics]
    for most in range(max(len(sentences) for _, sentences in split), 0, -1):
        cut = [(name, [paragraph(" ".join(sentences[:most]))]) for name, sentences in split]
        if (columns := _columns(deck, cut, room, SIZES[-1])).height <= room.height:
            break
    return columns


def _by_sentence(content: Sequence[Prose]) -> Iterator[Prose]:
    """Plain paragraphs with each sentence set apart, as that is quicker to take in."""
    for part in content:
        text = "".join(lines_of([part]))
        yield from map(paragraph, sentences_of(text)) if part == paragraph(text) else [part]


def _columns(deck: Deck, topics: Sequence[_Topic], room: Box, size: float) -> Piece:
    width = (room.width + GUTTER) / len(topics) - GUTTER
    style = replace(para("", size), before=0.45 * size)
    shapes, tallest = [], 0.0
    for index, (name, content) in enumerate(topics):
        paras = [para(name, min(size + 2, 20), "brand", bold=True)] * bool(name)
        paras += (each.stripped() for each in styled_paragraphs(_by_sentence(content), style))
        height = deck.typeface.height(paras, width)
        box = Box(room.left + index * (width + GUTTER), 0, width, max(height, room.height))
        shapes += [Shape("Summary", box, paras)] * bool(paras)
        if index:
            rule = Box(box.left - GUTTER / 2, 0, 0, room.height)
            shapes.append(Shape("Rule", rule, stroke=LineStyle("rule")))
        tallest = max(tallest, height)
    return Piece(tallest, shapes, size)


def closing_slide(deck: Deck, chapters: Sequence[Chapter]) -> Slide:
    """The base, and every chapter's cautions. Any that do not fit are left to the notes."""
    blocks = (block for chapter in chapters for block in chapter.section.blocks)
    bases = Counter(block.base for block in blocks if isinstance(block, Figure) and block.base)
    cautions = [(own, block) for own in chapters for block in (*own.warnings, *own.notices)]
    named: dict[tuple[Prose, ...], str] = {}  # two chapters may give the same warning
    for chapter, callout in cautions:
        for item in items_of(callout.content):
            named.setdefault(item, "Cautions" if chapter.is_summary else chapter.section.title)
    items = [(name, item) for item, name in named.items()]
    base = [("Base", [paragraph(text.removeprefix("Base: "))]) for text, _ in bases.most_common(1)]

    def topics(most: int) -> list[_Topic]:
        grouped: dict[str, list[tuple[Prose, ...]]] = {}
        for name, item in items[:most]:
            grouped.setdefault(name, []).append(item)
        listed = [(n, [Listing(items=tuple(i))] if i[1:] else [*i[0]]) for n, i in grouped.items()]
        more = f"The speaker notes and the full report have {len(items) - most} more."
        return [*base, *listed, *[("More cautions", [paragraph(more)])] * (most < len(items))]

    attempts = [(len(items), size) for size in SIZES]
    for most, size in attempts + [(most, SIZES[-1]) for most in reversed(range(len(items)))]:
        if (rows := _rows(deck, topics(most), size)).height <= deck.body.height:
            break
    slide = Slide.part(CLOSING_TITLE, "")
    slide.placed.append((rows, deck.body.top))
    slide.notes = spoken(
        block for own, callout in cautions for block in (Heading(text=own.section.title), callout)
    )
    return slide


def _rows(deck: Deck, topics: Sequence[_Topic], size: float) -> Piece:
    """Each topic under a rule, with its name in the margin."""
    body = replace(deck.body, top=0.7 * size)
    margin, main = (
        replace(body, width=LABEL_SHARE * body.width - GAP),
        body.inset(LABEL_SHARE * body.width),
    )
    rows = []
    for name, content in topics:
        label = [para(name, size, "brand", bold=True)]
        paras = list(styled_paragraphs(content, replace(para("", size), before=0.45 * size)))
        paras[:1] = [replace(first, before=0) for first in paras[:1]]
        height = max(
            deck.typeface.height(label, margin.width), deck.typeface.height(paras, main.width)
        )
        shapes = [
            Shape("Rule", replace(body, top=0, height=0), stroke=LineStyle("rule")),
            Shape("Topic", replace(margin, height=height), label),
            Shape("Text", replace(main, height=height), paras),
        ]
        rows.append(Piece(body.top + height, shapes))
    return stacked(rows, 0.7 * size)
