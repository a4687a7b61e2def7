"""A table or a figure with its caption and footnotes, cut into what one slide holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import assert_never

from regreport.document.blocks import Figure, Table
from regreport.document.charts import Heatmap, Picture
from regreport.render.layout.exhibits import lay_out
from regreport.render.layout.plots import PlotPanels
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import GridCell, TableGrid
from regreport.render.office.drawing import Box, Shape, StyledParagraph, para
from regreport.render.slides.canvas import Canvas, Piece
from regreport.render.slides.deck import Deck
from regreport.render.slides.slide_charts import Key, plot_pieces, row_pieces
from regreport.render.slides.slide_tables import LARGE_ZOOMS, ZOOMS, table_pieces

CAPTION_SIZE, FOOTNOTE_SIZE = 13, 9.5
LONGEST_FOOTNOTES = 7
"""In lines."""
LONGEST_IN_APPENDIX = 3
"""In slides. Of a longer exhibit, only the first is shown."""
CUT_SHORT = "Only the first part is shown here. The full report and the workbook have it all."


def is_tabular(block: Table | Figure) -> bool:
    return isinstance(block, Table) or isinstance(block.chart, Heatmap)


def exhibit_pieces(
    deck: Deck,
    block: Table | Figure,
    room: Box,
    *,
    captioned: bool,
    density: int,
    abridged: bool,
    large: bool,
) -> list[Piece]:
    """A piece for each slide. If `abridged`, a long exhibit is cut to its first, with a note."""
    typeface = deck.typeface
    caption = [para(block.title, CAPTION_SIZE, "soft", bold=True)] if captioned else []
    above = typeface.height(caption, room.width) + 6 if captioned else 0

    def footnotes(*more: str) -> list[StyledParagraph]:
        texts = (*block.footnotes, *more)
        lines = (typeface.shortened(t, FOOTNOTE_SIZE, room.width, LONGEST_FOOTNOTES) for t in texts)
        return [para(" ".join(each), FOOTNOTE_SIZE, "soft") for each in lines]

    def bodies(notes: Sequence[StyledParagraph]) -> tuple[list[Piece], list[Piece]]:
        below = typeface.height(notes, room.width) + 8 if notes else 0
        return exhibit_bodies(deck, block, room.inset(top=above, bottom=below), density, large)

    notes = footnotes()
    pieces, keys = bodies(notes)
    most = 1 if abridged and len(pieces) > LONGEST_IN_APPENDIX else None
    if most:
        notes = footnotes(CUT_SHORT)
        pieces, keys = bodies(notes)
    below = typeface.height(notes, room.width)

    def framed(piece: Piece) -> Piece:
        height = above + piece.height + (below + 8 if notes else 0)

        def draw(canvas: Canvas, top: float) -> None:
            if caption:
                canvas.add(Shape("Caption", replace(room, top=top, height=above - 4), caption))
            piece.draw(canvas, top + above)
            if notes:
                foot = top + height if is_tabular(block) else room.bottom
                canvas.add(Shape("Footnote", replace(room, top=foot - below, height=below), notes))

        return Piece(height if is_tabular(block) else room.height, [draw])

    return [*map(framed, pieces[:most] + keys)]


def exhibit_bodies(
    deck: Deck, block: Table | Figure, room: Box, density: int = 0, large: bool = False
) -> tuple[list[Piece], list[Piece]]:
    """The exhibit itself, and the key to any numbers that stand for long names.

    If `large`, it fills the room, in type that can be read from afar.
    """
    key: Key = ()
    alt = block.alt if isinstance(block, Figure) else block.finding or block.title
    match layout := lay_out(block if isinstance(block, Table) else block.chart):
        case TableGrid():
            zooms = LARGE_ZOOMS if large else ZOOMS[density:]
            pieces, key = table_pieces(deck, layout, room, block.title, alt, zooms), layout.key
        case RowChart():
            pieces = row_pieces(deck, layout, room, block.title, alt, large)
        case PlotPanels():
            pieces, key = plot_pieces(deck, layout, room, block.title, alt, large)
        case Picture():
            image, box = layout.image, replace(room, top=0)
            pieces = [
                Piece(box.height, [lambda on, top: on.add_picture(image, box.moved(top), alt)])
            ]
        case _:
            assert_never(layout)
    return pieces, _key_pieces(deck, key, replace(room, width=deck.body.width), block.title)


def _key_pieces(deck: Deck, key: Key, room: Box, title: str) -> list[Piece]:
    """The key, as two tables side by side on each slide."""
    if not key:
        return []
    rows = tuple((GridCell(number), GridCell(name)) for number, name in key)
    grid = TableGrid(("Key", ""), rows, 2, ("right", "left"))
    half = replace(room, width=room.width / 2 - 10)
    lefts, rights = (
        table_pieces(deck, grid, side, "Key", f"The key to: {title}")
        for side in (half, replace(half, left=room.right - half.width))
    )

    pairs = ([lefts[at], *rights[at + 1 : at + 2]] for at in range(0, len(lefts), 2))
    return [Piece(max(p.height for p in pair), [p.draw for p in pair]) for pair in pairs]
