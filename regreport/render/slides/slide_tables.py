"""Tables and heat maps as native tables, split over slides by columns and by rows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from regreport.render.layout.column_widths import TablePart, fit_grid
from regreport.render.layout.pagination import paginate
from regreport.render.layout.palette import Align
from regreport.render.layout.tabular import YES, GridCell, TableGrid
from regreport.render.office.drawing import Box, LineStyle, Paint, StyledParagraph, para
from regreport.render.office.typeface import LEADING
from regreport.render.slides.canvas import Canvas, Piece
from regreport.render.slides.deck import Deck

ZOOMS = ((1.5, 7.0), (1.45, 5.0), (1.35, 3.5), (1.25, 2.5), (1.15, 1.5))
"""Type size against the printed page's, and a cell's margin above and below."""
SLACK = 1.08
"""In Arial a word of narrow letters grows by more than the average when it is bold."""
STRETCH = 1.025
"""Columns are wider than they were measured, as no two programs break lines quite alike."""
TEXT_COLUMN_GAP = 10
"""Room before a column of words, which would otherwise run on from the one before."""
MARKS = {"▲": "accent1", "▼": "accent2"}
"""A marked cell is tinted, besides having its mark."""

_StyledCell = tuple[StyledParagraph, Paint | None]
_LazyRow = tuple[float, Callable[[], Iterable[_StyledCell]]]
"""Its height, and a way to make its cells: most layouts that are tried are never drawn."""


def _table(
    rows: Sequence[_LazyRow], widths: Sequence[float], left: float, **style: object
) -> Piece:
    """`style` has the other values that the XML template needs."""
    total = sum(height for height, _ in rows)

    def draw(canvas: Canvas, top: float) -> None:
        made = [(height, list(cells())) for height, cells in rows]
        # The last columns are blank in the top of a triangular matrix.
        used = (c for _, cells in made[1:] for c, (text, _) in enumerate(cells, 1) if text.text)
        kept = widths[: max(used, default=None)]
        shown = [(height, cells[: len(kept)]) for height, cells in made]
        box = Box(left, top, sum(kept), total)
        canvas.append("table", box=box, rows=shown, widths=kept, **style)

    return Piece(total, [draw])


def table_pieces(
    deck: Deck, grid: TableGrid, room: Box, name: str, alt: str, density: int = 0
) -> list[Piece]:
    """A piece for each slide, in the largest type that needs no more slides than the smallest.

    A `density` above 0 rules out that many of the largest sizes.
    """
    best: list[Piece] = []
    under_rows = LineStyle("paper") if grid.style == "heat" else LineStyle("rule", 0.5)
    table = partial(_table, rules=(LineStyle("brand", 1.25), under_rows), name=name, alt=alt)
    reserved = min(room.width / 8, TEXT_COLUMN_GAP * grid.aligns[grid.stub :].count("left"))
    for zoom, margin in reversed(ZOOMS[density:]):
        pieces, stretch = [], STRETCH * zoom
        for part in fit_grid(grid, (room.width - reserved) / stretch, deck.typeface.face, SLACK):
            wordy = [c >= grid.stub and align == "left" for c, align in enumerate(part.aligns)]
            indents = [reserved / sum(wordy) if apart else 0 for apart in wordy]
            widths = [stretch * w + indent for w, indent in zip(part.widths, indents, strict=True)]
            header, *rows = _rows(deck, part, indents, zoom, margin, room.height)
            for chunk in paginate([height for height, _ in rows], room.height - header[0]):
                shown = [header, *(rows[index] for index in chunk)]
                pieces.append(
                    table(shown, widths, room.left, across=zoom * part.padding, down=margin)
                )
        if best and len(pieces) > len(best):
            break
        best = pieces
    return best


def _rows(
    deck: Deck, part: TablePart, indents: Sequence[float], zoom: float, margin: float, room: float
) -> list[_LazyRow]:
    size, typeface = round(2 * zoom * part.size - 0.5) / 2, deck.typeface
    widths = [zoom * (width - 2 * part.padding) for width in part.widths]
    most_lines = max(1, room / 2.5 // (LEADING * size))

    def row(entries: Sequence[GridCell], paint: str) -> _LazyRow:
        texts, depth = [], 1
        for entry, width in zip(entries, widths, strict=True):
            text = " ".join(entry.text.split())
            lines = len(typeface.wrap(text, size, width, entry.strong))
            if lines > most_lines:
                text = " ".join(typeface.shortened(text, size, 0.9 * width, most_lines))
            depth = max(depth, min(lines, int(most_lines)))
            texts.append(text)
        height = LEADING * size * depth + 2 * margin + 0.5
        return height, partial(map, partial(cell, paint), entries, texts, part.aligns, indents)

    def cell(paint: str, entry: GridCell, text: str, align: Align, indent: float) -> _StyledCell:
        slot = "accent1" if entry.shade > 0 else "accent2"
        fill = Paint(slot, opacity=0.48 * abs(entry.shade)) if abs(entry.shade) > 0.01 else None
        if slot := MARKS.get(text[:1], ""):
            fill = fill or Paint(slot, opacity=0.2)
        ink = deck.legible_on(fill) if fill else "brand" if text == YES else paint
        return replace(para(text, size, ink, entry.strong, align), indent=indent), fill

    header = row([GridCell(text, strong=True) for text in part.header], "brand")
    return [header, *(row(entries, "ink") for entries in part.rows)]
