"""One exhibit under its finding, to be read from across a room. Other words are speaker notes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from regreport.document.blocks import (
    Block,
    Callout,
    Figure,
    Heading,
    KeyFigures,
    Table,
    Text,
    paragraph,
)
from regreport.document.charts import Scatter
from regreport.render.office.drawing import Box, LineStyle, Shape, para
from regreport.render.slides.canvas import Piece, Slide
from regreport.render.slides.deck import Deck
from regreport.render.slides.slide_exhibits import CUT_SHORT, exhibit_bodies
from regreport.render.slides.slide_prose import (
    GAP,
    TextBlock,
    prose_pieces,
    stacked,
    stacked_height,
    unbounded,
)
from regreport.render.slides.story import items_of, role, sentences_of, spoken

CAPTION_SIZE, FOOTNOTE_SIZE = 14, 10.5
FOOTNOTE_LINES = 2
ASIDE_SHARE, GUTTER = 0.28, 36
ASIDE_SIZES, STRIP_SIZES = (16, 15, 14), (16, 15, 14)
STRIP_HEIGHT = 68
SPARSE = 0.4
"""A column of words that fills less of its height looks empty."""
LEGIBLE = 13
"""An exhibit's type is made no smaller than this to leave room for words."""
MOST_PARTS = 3
SEE_CAUTIONS = "See the cautions under “About these results”."


class FindingSlides(NamedTuple):
    slides: list[Slide]
    shown: Sequence[Block]
    """The words that found room on the slide."""
    whole: bool


class _Words(NamedTuple):
    """Words in their place, and the room that they leave for the exhibit."""

    blocks: Sequence[TextBlock]
    piece: Piece
    top: float
    room: Box
    sparse: bool = False
    insists: bool = False
    """Whether the exhibit has to give way, even if its type is then smaller."""


def finding_slides(
    deck: Deck,
    exhibit: Table | Figure,
    title: str,
    topic: str,
    required: Sequence[Block],
    remarks: Sequence[TextBlock],
) -> FindingSlides:
    """One slide, unless the rows need more.

    The `required` blocks, which are warnings and commentary, have the first claim to its room.
    """
    caption = [para(exhibit.title, CAPTION_SIZE, "soft", bold=True)] * (exhibit.title != title)
    warnings = [b for b in required if isinstance(b, Callout) and b.tone == "warning"]
    comments = [b for b in required if b not in warnings and not isinstance(b, Table | Figure)]
    if len(comments) + len(warnings) < len(required):
        comments = []  # commentary that has a table keeps together, on a slide of its own
    optional = list(_paragraphs(remarks))
    if not optional and exhibit.finding and exhibit.finding != title:
        optional = [Text(content=(paragraph(f"{exhibit.finding.rstrip('.')}."),))]

    def bodies(room: Box) -> list[Piece]:
        above = deck.typeface.height(caption, room.width) + 8 * bool(caption)
        heading = [Shape("Caption", replace(room, top=0, height=above - 4), caption)] * bool(
            caption
        )
        pieces, keys = exhibit_bodies(deck, exhibit, room.inset(top=above), large=True)
        return [replace(p, parts=[*heading, p.lowered(above)]) for p in (*pieces, *keys)]

    def room_above(*more: str) -> Box:
        return deck.body.inset(bottom=footnote(deck, *more, *exhibit.footnotes).height)

    body = room_above(*[SEE_CAUTIONS] * bool(warnings))
    pieces, words = bodies(body), None
    if len(pieces) == 1:
        places = _places(deck, body, warnings, comments, optional)
        # A map needs its height, so its words go beside it even if they are few.
        is_map = isinstance(exhibit, Figure) and isinstance(exhibit.chart, Scatter)
        places.sort(key=lambda own: (own.insists, -len(own.blocks), own.sparse and not is_map))
        pieces[0], words = _best_place(places, bodies, pieces[0])
    shown = words.blocks if words else ()
    more = [SEE_CAUTIONS] * any(warning not in shown for warning in warnings)
    if not (whole := len(pieces) <= MOST_PARTS):
        more.insert(0, CUT_SHORT)
        pieces = bodies(room_above(*more))[:1]

    slides, foot = [], footnote(deck, *more, *exhibit.footnotes)
    for part, piece in enumerate(pieces, 1):
        slide = Slide.part(title, topic, part, len(pieces))
        slide.placed += [(piece, body.top), *([(words.piece, words.top)] if words else [])]
        slide.placed.append((foot, deck.body.bottom - foot.height))
        slides.append(slide)
    for slide in slides[:1]:
        described = exhibit.alt if isinstance(exhibit, Figure) else exhibit.finding or exhibit.title
        slide.notes = [*spoken([*required, *remarks]), described, *exhibit.footnotes]
    return FindingSlides(slides, shown, whole)


def _best_place(
    places: Sequence[_Words], bodies: Callable[[Box], list[Piece]], alone: Piece
) -> tuple[Piece, _Words | None]:
    """The first place that leaves the exhibit legible, unless the next leaves it larger."""
    best: tuple[Piece, _Words] | None = None
    for place in places:
        if best and (best[0].size >= alone.size or len(place.blocks) < len(best[1].blocks)):
            break
        piece, *more = bodies(place.room)
        legible = piece.size >= min(alone.size, LEGIBLE) and not piece.cramped
        if not more and (legible or place.insists) and (not best or piece.size > best[0].size):
            best = piece, place
    return best or (alone, None)


def _paragraphs(remarks: Sequence[TextBlock]) -> Iterator[TextBlock]:
    """Each remark as a block of its own, so that as many as fit can be shown."""
    for block in remarks:
        if isinstance(block, Text):
            items = items_of(block.content) if role(block) != "small" else ()
            yield from (Text(content=item) for item in items)
        elif not isinstance(block, KeyFigures | Heading):
            yield block


def _places(
    deck: Deck,
    body: Box,
    warnings: Sequence[TextBlock],
    comments: Sequence[TextBlock],
    remarks: Sequence[TextBlock],
) -> list[_Words]:
    """Where the words can go, beside the exhibit or below it."""
    aside = body.inset(left=(1 - ASIDE_SHARE) * body.width)
    strip = replace(body, height=STRIP_HEIGHT * (1.5 if warnings or comments else 1))
    places = []
    blocks, pieces = _fitting(deck, aside, ASIDE_SIZES, warnings, comments, remarks)
    if blocks:
        rule = replace(aside, left=aside.left - GUTTER / 2, top=0, width=0)
        column = stacked(pieces)
        piece = replace(column, parts=[Shape("Rule", rule, stroke=LineStyle("rule")), column.draw])
        room = body.inset(right=aside.width + GUTTER)
        places.append(_Words(blocks, piece, body.top, room, column.height < SPARSE * aside.height))
    for insists in (False, True):
        blocks, pieces = _fitting(deck, strip, STRIP_SIZES, warnings, comments, remarks)
        if blocks:
            piece = stacked(pieces)
            room = body.inset(bottom=piece.height + GAP)
            places.append(_Words(blocks, piece, body.bottom - piece.height, room, insists=insists))
        # As a last resort, a line or two that would otherwise be alone on a slide.
        strip, remarks = replace(body, height=STRIP_HEIGHT), []
    return places


def _fitting(
    deck: Deck,
    room: Box,
    sizes: Sequence[float],
    warnings: Sequence[TextBlock],
    comments: Sequence[TextBlock],
    remarks: Sequence[TextBlock],
) -> tuple[list[TextBlock], list[Piece]]:
    """The most words that fit at the smallest size, set at the largest size that holds them."""

    def set_at(size: float, blocks: Sequence[TextBlock]) -> list[Piece]:
        """Empty if they do not fit. The remarks come first, though they were the last chosen."""
        ordered = sorted(blocks, key=lambda block: block not in remarks)
        pieces = prose_pieces(deck, ordered, unbounded(room), size)
        return pieces if stacked_height(pieces) - GAP <= room.height else []

    chosen: list[TextBlock] = []
    for group in filter(None, (warnings, comments)):
        chosen += group if set_at(sizes[-1], [*chosen, *group]) else []
    for remark in remarks:
        if not set_at(sizes[-1], [*chosen, remark]):
            break
        chosen.append(remark)
    return chosen, next(filter(None, (set_at(size, chosen) for size in sizes)), [])


def footnote(deck: Deck, *texts: str) -> Piece:
    """The first sentence of each text, and as many of the next as fit."""
    if not texts:
        return Piece(0, [])
    width, split = 0.98 * deck.body.width, [sentences_of(text) for text in texts]
    for most in range(max(map(len, split)), 0, -1):
        said = " ".join(sentence for sentences in split for sentence in sentences[:most])
        if len(deck.typeface.wrap(said, FOOTNOTE_SIZE, width)) <= FOOTNOTE_LINES:
            break
    lines = deck.typeface.shortened(said, FOOTNOTE_SIZE, width, 2 * FOOTNOTE_LINES)
    paras = [para(" ".join(lines), FOOTNOTE_SIZE, "soft")]
    box = replace(deck.body, top=10, height=deck.typeface.height(paras, deck.body.width))
    return Piece(box.bottom, [Shape("Footnote", box, paras, anchor="b")])
