"""Tables and heat maps as native tables, split over slides by columns and by rows."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from regreport.render.layout.column_widths import DENSE, TablePart, fit_grid
from regreport.render.layout.pagination import paginate
from regreport.render.layout.palette import Align
from regreport.render.layout.tabular import YES, GridCell, TableGrid
from regreport.render.office.drawing import Box, LineStyle, Paint, StyledParagraph, para
from regreport.render.office.markup import xml_safe
from regreport.render.office.typeface import LEADING
from regreport.render.slides.canvas import Canvas, Piece
from regreport.render.slides.deck import Deck

ZOOMS = ((1.5, 12.0), (1.5, 7.0), (1.45, 5.0), (1.35, 3.5), (1.25, 2.5), (1.15, 1.5))
"""Type size against the printed page's, and a cell's margin above and below."""
LARGE_ZOOMS = ((2.05, 6.0), (1.85, 4.0), *((zoom, 1.5) for zoom in (1.65, 1.5, 1.35, 1.25, 1.15)))
"""In the story, type comes before margins, and the rows then share the height that is left."""
MOST_STRETCH = 30
SLACK = 1.08
"""In Arial a word of narrow letters grows by more than the average when it is bold."""
STRETCH = 1.025
"""Columns are wider than they were measured, as no two programs break lines quite alike."""
TEXT_COLUMN_GAP = 10
"""Room before a column of words, which would otherwise run on from the one before."""

_TEXT = "\ufdd0"
"""Stands for a cell's text, so that the XML of each style is written once. It is no character."""

_StyledCell = tuple[str, StyledParagraph, Paint | None]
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
        used = (c for _, cells in made[1:] for c, (text, *_) in enumerate(cells, 1) if text)
        kept = widths[: max(used, default=None)]
        shown = [(height, cells[: len(kept)]) for height, cells in made]
        box = Box(left, top, sum(kept), total)
        canvas.append("table", box=box, rows=shown, widths=kept, cache=cache, blank=_TEXT, **style)

    return Piece(total, [draw])


def table_pieces(
    deck: Deck,
    grid: TableGrid,
    room: Box,
    name: str,
    alt: str,
    zooms: Sequence[tuple[float, float]] = ZOOMS,
) -> list[Piece]:
    """A piece for each slide, in the largest type that needs no more slides than the smallest."""
    under_rows = LineStyle("paper") if grid.style == "heat" else LineStyle("rule", 0.5)
    table = partial(_table, rules=(LineStyle("brand", 1.25), under_rows), name=name, alt=alt)
    reserved = min(room.width / 8, TEXT_COLUMN_GAP * grid.aligns[grid.stub :].count("left"))

    @cache
    def attempt(choice: int) -> list[Piece]:
        (zoom, margin), pieces = zooms[choice], []
        stretch = STRETCH * zoom
        for part in fit_grid(grid, (room.width - reserved) / stretch, deck.typeface.face, SLACK):
            wordy = [c >= grid.stub and align == "left" for c, align in enumerate(part.aligns)]
            indents = [reserved / sum(wordy) if apart else 0 for apart in wordy]
            widths = [stretch * w + indent for w, indent in zip(part.widths, indents, strict=True)]
            header, *rows = _rows(deck, part, indents, zoom, margin, room.height)
            for chunk in paginate([height for height, _ in rows], room.height - header[0]):
                shown = [header, *(rows[index] for index in chunk)]
                if zooms == LARGE_ZOOMS:
                    shown = _stretched(shown, room.height)
                piece = table(shown, widths, room.left, across=zoom * part.padding, down=margin)
                pieces.append(replace(piece, size=zoom * part.size))
        return pieces

    def least_height(choice: int) -> float:
        zoom, margin = zooms[choice]
        return (len(grid.rows) + 1) * (LEADING * zoom * DENSE[0] + 2 * margin)

    # Most tables fit one slide at the first size that has room for a line in each row.
    last = len(zooms) - 1
    first = next((choice for choice in range(last) if least_height(choice) <= room.height), None)
    if first is not None and len(attempt(first)) == 1:
        return attempt(first)
    fewest = len(attempt(last))
    start = first + 1 if first is not None and fewest == 1 else 0
    return attempt(bisect_left(range(last), True, start, key=lambda at: len(attempt(at)) <= fewest))


def _stretched(rows: Sequence[_LazyRow], room: float) -> list[_LazyRow]:
    """The rows under the header made taller, towards filling the room."""
    spare = (room - sum(height for height, _ in rows)) / max(1, len(rows) - 1)
    more = max(0, min(spare, MOST_STRETCH))
    return [rows[0], *((height + more, cells) for height, cells in rows[1:])]


def _rows(
    deck: Deck, part: TablePart, indents: Sequence[float], zoom: float, margin: float, room: float
) -> list[_LazyRow]:
    size, typeface = round(2 * zoom * part.size - 0.5) / 2, deck.typeface
    widths = [zoom * (width - 2 * part.padding) for width in part.widths]
    legible_on = cache(deck.legible_on)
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

    @cache
    def style(ink: str, strong: bool, align: Align, indent: float) -> StyledParagraph:
        return replace(para(_TEXT, size, ink, strong, align), indent=indent)

    def cell(paint: str, entry: GridCell, text: str, align: Align, indent: float) -> _StyledCell:
        slot = "accent1" if entry.shade > 0 else "accent2"
        opacity = round(0.48 * abs(entry.shade), 2)
        fill = Paint(slot, opacity=opacity) if opacity else None
        if entry.mark:
            fill = fill or deck.mark_tint(entry.mark)
        ink = legible_on(fill) if fill else "brand" if text == YES else paint
        styled = style(ink, entry.strong, align, indent)
        if entry.spans and text == entry.text:
            styled = replace(styled, spans=entry.spans)
        return xml_safe(text), styled if text else styled.with_text(""), fill

    header = row([GridCell(text, strong=True) for text in part.header], "brand")
    return [header, *(row(entries, "ink") for entries in part.rows)]
