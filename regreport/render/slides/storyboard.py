"""A whole section as slides, as in the appendix: each exhibit, with all of its words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from regreport.document.blocks import Figure, Heading, KeyFigures, Section, Table
from regreport.document.charts import Heatmap, Panels
from regreport.render.layout.pagination import paginate
from regreport.render.office.drawing import Box, LineStyle, Shape
from regreport.render.slides.canvas import Piece, Slide
from regreport.render.slides.deck import Deck
from regreport.render.slides.slide_exhibits import exhibit_pieces, is_tabular
from regreport.render.slides.slide_prose import GAP, TextBlock, prose_pieces, stacked_height
from regreport.render.slides.slide_tables import ZOOMS

ASIDE_SHARE, GUTTER = 0.27, 32
TEXT_SIZES = (16, 15, 14, 13, 12)
LARGE_SIZES = (22, 20, 18)
ASIDE_SIZES = (14, 13, 12, 11)
SMALL_TEXT = 12
FEWEST_ROWS = 3
"""A table with fewer rows is not left alone on a slide if it can share one."""
SHARED_DENSITY = 4
"""Of a table of one row that is set under a chart."""
SPARSE = 0.66
"""A lone table that fills less of its slide is set large."""


@dataclass(frozen=True)
class _Arrangement:
    """An exhibit's slides, and the words on the first: in a column beside it, or on top."""

    pieces: Sequence[Piece]
    words: Sequence[Piece] = ()
    aside: Box | None = None


def section_slides(deck: Deck, section: Section, large: bool = False) -> list[Slide]:
    """A summary if it has key figures, then each exhibit. With `large`, text may be larger."""
    exhibits = [block for block in section.blocks if isinstance(block, Table | Figure)]
    runs: list[list[TextBlock]] = [[]]  # the words before each exhibit, and those after the last
    for block in section.blocks:
        if isinstance(block, Table | Figure):
            runs.append([])
        else:
            runs[-1].append(block)

    writer = _SectionWriter(deck, section, large)
    if not exhibits or any(isinstance(block, KeyFigures) for block in runs[0]):
        # If the text after the only exhibit fits on the summary slide, it moves there.
        if len(exhibits) == 1 and len(writer.text_slides(runs[0] + runs[1], TEXT_SIZES[:-1])) == 1:
            runs = [runs[0] + runs[1], []]
        writer.add_words(sorted(runs[0], key=lambda block: not isinstance(block, KeyFigures)))
        writer.slide, runs[0] = None, []
    position = 0
    while position < len(exhibits):
        exhibit, before = exhibits[position], runs[position]
        minor = takewhile(
            lambda at: isinstance(exhibits[at], Table) and not (exhibits[at].finding or runs[at]),
            range(position + 1, len(exhibits)),
        )
        sharing = writer.companions(before, exhibit, [exhibits[at] for at in minor])
        position += 1 + len(sharing)
        closing = runs[-1] if position == len(exhibits) else []
        after = writer.add_exhibit(exhibit, before, closing, sharing)
        for table in sharing:
            pieces = writer.pieces(table, deck.body, captioned=True)
            writer.top += max(0, min(3 * GAP, (writer.rest.height - stacked_height(pieces)) / 3))
            writer.place(pieces)
        writer.add_words(after)
    return writer.slides


class _SectionWriter:
    def __init__(self, deck: Deck, section: Section, large: bool) -> None:
        self.deck, self.section, self.large = deck, section, large
        self.sizes = LARGE_SIZES + TEXT_SIZES if large else TEXT_SIZES
        self.small = TEXT_SIZES[0] if large else SMALL_TEXT
        """The size of words that share a slide with a table."""
        self.headline = section.headline
        """The title of the section's first slide. None once that slide is started."""
        self.slides: list[Slide] = []
        self.slide: Slide | None = None
        """The slide that more may be added to."""
        self.top = deck.body.top
        self.density = 0

    @property
    def rest(self) -> Box:
        """What is still free on the current slide."""
        return self.deck.body.inset(top=self.top - self.deck.body.top)

    def start(self, title: str, part: int, parts: int, topic: str = "") -> Slide:
        topic = " · ".join(filter(None, (self.section.title, topic)))
        self.slide = Slide.part(title, topic, part, parts)
        self.slides.append(self.slide)
        self.top, self.headline = self.deck.body.top, None
        return self.slide

    def place(self, pieces: Sequence[Piece], gap: float = GAP) -> None:
        for piece in pieces:
            assert self.slide is not None
            self.slide.placed.append((piece, self.top))
            self.top += piece.height + gap

    def text_slides(self, words: Sequence[TextBlock], sizes: Sequence[float]) -> list[list[Piece]]:
        """The pieces on each slide, in the largest type that needs the fewest slides."""
        layouts = []
        for size in sizes:
            pieces = prose_pieces(self.deck, words, self.deck.body, size)
            runs = paginate([piece.height + GAP for piece in pieces], self.deck.body.height + GAP)
            layouts.append([pieces[run.start : run.stop] for run in runs])
            if len(runs) == 1:
                break
        return min(layouts, key=len)

    def add_words(self, words: Sequence[TextBlock]) -> None:
        """Put text under the current slide's content if it fits, or else on slides of its own."""
        pieces = prose_pieces(self.deck, words, self.deck.body, self.small)
        if not (pieces or self.headline):
            return
        if self.slide and stacked_height(pieces) - GAP <= self.rest.height:
            self.place(pieces)
            return
        turn = next((at for at, own in enumerate(words) if at and isinstance(own, Heading)), 0)
        if turn and len(self.text_slides(words, TEXT_SIZES)) > 1:  # a new slide for a new topic
            self.add_words(words[:turn])
            self.add_words(words[turn:])
            return
        title = self.headline
        if title is None and isinstance(words[0], Heading):
            title, words = words[0].text, words[1:]
        slides = self.text_slides(words, self.sizes)
        for part, shown in enumerate(slides, 1):
            self.start(title or self.section.title, part, len(slides))
            spare = self.deck.body.height - stacked_height(shown)
            self.place(shown, GAP + min(GAP, max(0, spare) / (len(shown) + 1)))

    def companions(
        self, before: list[TextBlock], block: Table | Figure, minor: Sequence[Table | Figure]
    ) -> Sequence[Table | Figure]:
        """The `minor` tables that can share this one's slide. Sets `density` so that they fit."""
        body = self.deck.body
        if not is_tabular(block):
            self.density = SHARED_DENSITY
            small = [own for own in minor[:1] if isinstance(own, Table) and len(own.rows) == 1]
            room = self.above(small)
            if small and room.height > 0.7 * body.height and self.fits(block, before, room):
                return small
        words = prose_pieces(self.deck, self.lead(before, block), body, self.small)
        for count in range(len(minor) if is_tabular(block) else 0, 0, -1):
            left = sum(len(table.rows) for table in minor[count:] if isinstance(table, Table))
            for self.density in () if 0 < left < FEWEST_ROWS else range(len(ZOOMS) - 1):
                pieces = [
                    self.pieces(block, body),
                    *(self.pieces(t, body, True) for t in minor[:count]),
                ]
                whole = all(len(parts) == 1 for parts in pieces)
                if whole and stacked_height([*words, *(p[0] for p in pieces)]) - GAP <= body.height:
                    return minor[:count]
        self.density = 0
        return []

    def above(self, tables: Sequence[Table | Figure]) -> Box:
        """The room for a chart that has these tables under it."""
        pieces = [piece for table in tables for piece in self.pieces(table, self.deck.body, True)]
        return self.deck.body.inset(bottom=stacked_height(pieces))

    def fits(self, block: Table | Figure, before: list[TextBlock], room: Box) -> bool:
        arrangement = self.arrange(block, self.lead(before, block), room)
        return arrangement is not None and len(arrangement.pieces) == 1

    def lead(self, before: list[TextBlock], block: Table | Figure) -> list[TextBlock]:
        """The words on the exhibit's slide. An opening heading goes above the title instead."""
        words = before[1:] if before and isinstance(before[0], Heading) else before
        if block.finding and block.finding != self.title(block):
            return [Heading(text=block.finding, level=3), *words]
        return words

    def add_exhibit(
        self,
        block: Table | Figure,
        before: list[TextBlock],
        after: list[TextBlock],
        sharing: Sequence[Table | Figure],
    ) -> list[TextBlock]:
        """Add an exhibit with the text around it. Returns what is left of the text `after` it."""
        topic = before[0].text if before and isinstance(before[0], Heading) else ""
        lead = self.lead(before, block)
        room = self.deck.body if is_tabular(block) else self.above(sharing)
        arrangement = self.arrange(block, lead, room)
        alone = not (lead or after or sharing)
        if alone and arrangement and stacked_height(arrangement.pieces) < SPARSE * room.height:
            larger = self.pieces(block, room, large=True)
            arrangement = _Arrangement(larger) if len(larger) == 1 else arrangement
        if after and is_tabular(block):
            # Smaller type is better than a last remark alone on a slide.
            foot = stacked_height(prose_pieces(self.deck, after, self.deck.body, self.small))
            if arrangement and foot < 0.3 * self.deck.body.height:
                closer = self.arrange(block, lead, self.deck.body.inset(bottom=foot))
                if closer and len(closer.pieces) == len(arrangement.pieces):
                    arrangement = closer
        elif after and (fuller := self.arrange(block, lead + after, room)):
            arrangement, after = fuller, []
        if arrangement is None:
            self.add_words(before)
            arrangement = _Arrangement(self.pieces(block, self.deck.body))

        title = self.title(block)
        for part, piece in enumerate(arrangement.pieces, 1):
            slide = self.start(title, part, len(arrangement.pieces), topic)
            words = arrangement.words if part == 1 else ()
            if (aside := arrangement.aside) is None:
                self.place([*words, piece])
                continue
            slide.placed.append((piece, self.top))
            if words:
                rule = replace(aside, left=aside.left - GUTTER / 2, width=0)
                line = Shape("Rule", rule, stroke=LineStyle("rule", 0.5))
                slide.placed.append((Piece(0, [line]), 0))
            self.place(words)
            self.top = aside.bottom
        return after

    def title(self, block: Table | Figure) -> str:
        return self.headline or block.finding or block.title or self.section.title

    def pieces(
        self, block: Table | Figure, room: Box, captioned: bool = False, large: bool = False
    ) -> list[Piece]:
        captioned = bool(block.title) and (captioned or block.title != self.title(block))
        return exhibit_pieces(
            self.deck,
            block,
            room,
            captioned=captioned,
            density=self.density,
            abridged=self.section.appendix,
            large=large or self.large,
        )

    def arrange(
        self, block: Table | Figure, words: Sequence[TextBlock], body: Box
    ) -> _Arrangement | None:
        """Put the text beside or above the exhibit. None if that takes over one more slide."""
        alone = self.pieces(block, body)
        if not words:
            return _Arrangement(alone)
        options = []
        wide = any(isinstance(each, KeyFigures) for each in words)
        if isinstance(block, Figure) and not (wide or isinstance(block.chart, Heatmap | Panels)):
            aside = body.inset(left=(1 - ASIDE_SHARE) * body.width)
            columns = (prose_pieces(self.deck, words, aside, size) for size in ASIDE_SIZES)
            if column := next((c for c in columns if stacked_height(c) - GAP <= body.height), None):
                narrowed = body.inset(right=aside.width + GUTTER)
                options.append(_Arrangement(self.pieces(block, narrowed), column, aside))
        above = prose_pieces(self.deck, words, body, self.small)
        if stacked_height(above) <= (0.6 if is_tabular(block) else 0.3) * body.height:
            lowered = body.inset(top=stacked_height(above))
            options.append(_Arrangement(self.pieces(block, lowered), above))
        best = min(options, key=lambda option: len(option.pieces), default=None)
        return best if best and len(best.pieces) <= len(alone) + 1 else None
