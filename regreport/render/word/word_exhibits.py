"""Paints a table or a figure, with its caption, key and notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import assert_never

from regreport.document.blocks import Span
from regreport.document.charts import Panel, Picture
from regreport.render.layout.column_widths import DENSE, TablePart, fit_grid
from regreport.render.layout.palette import tint
from regreport.render.layout.plots import PlotPanels
from regreport.render.layout.row_charts import RowChart
from regreport.render.layout.tabular import YES, GridCell, TableGrid
from regreport.render.office.chart_painter import ChartPainter
from regreport.render.pages import Exhibit, SvgPlots
from regreport.render.word.content import (
    ChartFrame,
    Content,
    Run,
    VerticalAlign,
    WordCell,
    WordParagraph,
    WordRow,
    WordTable,
    plain,
    run,
)
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.word_charts import Key, Room, plot_chart, row_charts
from regreport.render.word.word_file import WordFile

SAFETY, WIDE_SAFETY = 8, 24
"""The points that a chart leaves free at the foot of a page: more if text is only estimated."""
ROWS_KEPT_TOGETHER = 3
"""At each end of a table that runs over pages."""
WIDEST_GAP = 0.26
"""The share of a page that may be left empty to keep a table whole."""
TALLEST_WHOLE = 0.76
"""The share of a page up to which a table on the front pages is kept whole."""
CLOSEST_ROWS = 1.2
"""The least margin above and below a row."""
HEADING_SLACK = 1.04
GUTTER = 10
MARK_COLORS = {"▲": "higher", "▼": "lower"}


@dataclass(frozen=True)
class ExhibitPainter:
    file: WordFile
    flow: PageFlow
    closing: float = 0
    """The height of the words after the exhibit, if they close its section."""

    def paint(self, exhibit: Exhibit) -> Iterator[Content]:
        """Each piece has to be added to the flow before the next is asked for."""
        if exhibit.heading:
            yield plain("finding", exhibit.heading)
        match body := exhibit.body:
            case TableGrid():
                yield from self._grid(exhibit, body)
            case RowChart():
                yield from self._rows(exhibit, body)
            case SvgPlots():
                yield from self._plots(exhibit, body.layout)
            case Picture():
                yield from self._caption(exhibit)
                room = (self.flow.width, 0.7 * self.flow.height)
                picture = self.file.add_picture(body.image, *room, exhibit.alt)
                yield WordParagraph("figure", [picture], keep=bool(exhibit.footnotes))
                yield from _notes(exhibit)
            case _:
                assert_never(body)

    def _caption(self, exhibit: Exhibit, part: int = 1, parts: int = 1) -> list[WordParagraph]:
        """The number is a field, so Word renumbers the rest when an exhibit is added or cut."""
        title = exhibit.title + f" (part {part} of {parts})" * (parts > 1)
        runs = [run(title)] if title else []
        if exhibit.label:
            name, number = exhibit.label.split()
            field = f"SEQ {name} \\* ARABIC" if part == 1 else f"SEQ {name} \\c"
            color = "brand" if self.file.is_ours else None
            label = [run(f"{name} ", color, True), run(number, color, True, field)]
            runs = [*label, *([run("  ")] if runs else []), *runs]
        before = 0 if exhibit.heading and part == 1 else None
        return [WordParagraph("caption", runs, before=before)] if runs else []

    def _room(self, notes: Sequence[Content], caption: Sequence[Content] = ()) -> Room:
        here, fresh = self.flow.room([*caption, *notes])
        spare = SAFETY if self.file.knows_pages else WIDE_SAFETY
        return Room(here - spare, fresh - spare, self.flow.height_of(notes), self.closing)

    def _grid(self, exhibit: Exhibit, grid: TableGrid) -> Iterator[Content]:
        face = self.flow.typeface.face
        width = exhibit.share * self.flow.width
        parts = fit_grid(grid, width, face, HEADING_SLACK) if grid.header else []
        for number, part in enumerate(parts, 1):
            yield from self._caption(exhibit, number, len(parts))
            key = [entry for entry in grid.key if entry[0] in part.header]
            notes = _notes(exhibit) if number == len(parts) else []
            table = self._table(grid, part)
            self._keep_together(table, notes, bool(key or notes), exhibit.front)
            yield replace(table, title=exhibit.title or exhibit.heading, alt=exhibit.alt)
            yield from self._key(key, bool(notes))
            yield from notes

    def _keep_together(
        self, table: WordTable, notes: Sequence[Content], followed: bool, front: bool
    ) -> None:
        """A table closes up its rows if it then fits. Or else it moves whole to the next page,
        unless it is long or, in the appendix, would leave a wide gap.
        """
        room, height = self._room(notes), self.flow.height_of([table])
        down, across, *_ = table.margins
        closer = math.floor(10 * (down - (height - room.here) / (2 * len(table.rows) or 1))) / 10
        if CLOSEST_ROWS <= closer < down:
            table.margins = (closer, across, closer, across)
            height = self.flow.height_of([table])
        gap = room.here > WIDEST_GAP * self.flow.height
        runs_on = height > room.fresh / 2 or (gap and height > room.here)
        runs_on &= not front or height > TALLEST_WHOLE * room.fresh
        for index, row in enumerate(table.rows):
            left = len(table.rows) - 1 - index
            at_an_end = index < ROWS_KEPT_TOGETHER or left < ROWS_KEPT_TOGETHER
            if (left or followed) and (at_an_end or not runs_on) and not row.splits:
                row.keep_with_next()

    def _table(self, grid: TableGrid, part: TablePart) -> WordTable:
        style = "dense" if part.size <= DENSE[0] else "cell"
        digit = self.flow.typeface.width("0", part.size - 0.2)

        def cell(entry: GridCell, column: int, heading: bool) -> WordCell:
            text = WordParagraph(style, _cell_runs(entry), align=part.aligns[column])
            text.indent, text.right_indent = part.indents[column], entry.pad * digit
            fill = tint(self.file.colors, entry.shade) if entry.shade else None
            anchor: VerticalAlign = "top" if grid.style == "table" else "center"
            return WordCell([text], fill, "bottom" if heading else anchor)

        spans = dict(zip(grid.header, grid.header_spans, strict=False))
        header = [GridCell(text, True, spans=spans.get(text, ())) for text in part.header]
        rows = [WordRow([cell(e, c, True) for c, e in enumerate(header)], heading=True)]
        rows = rows if any(part.header) or not part.rows else []
        for entries in part.rows:
            cells = [cell(entry, column, False) for column, entry in enumerate(entries)]
            rows.append(WordRow(cells, splits=part.deep))
        down = 2 if len(rows) > 24 else 3
        margins = (down, part.padding, down, part.padding)
        return WordTable(part.widths, rows, "heat" if grid.style == "heat" else "ruled", margins)

    def _rows(self, exhibit: Exhibit, chart: RowChart) -> Iterator[Content]:
        painter, notes = ChartPainter(self.flow.typeface), _notes(exhibit)
        room = self._room(notes, self._caption(exhibit))
        charts = list(row_charts(painter, chart, self.flow.width, room)) if chart.labels else []
        for number, frame in enumerate(charts, 1):
            yield from self._caption(exhibit, number, len(charts))
            yield _figure(frame, exhibit, keep=bool(notes) and number == len(charts))
        yield from notes

    def _plots(self, exhibit: Exhibit, plots: PlotPanels) -> Iterator[Content]:
        """One plot is a paragraph. Several are the cells of a table without lines."""
        painter, notes, columns = ChartPainter(self.flow.typeface), _notes(exhibit), plots.columns
        yield from self._caption(exhibit)
        gutter = GUTTER * (columns > 1)
        width = self.flow.width / columns - gutter
        lines = [plots.panels[at : at + columns] for at in range(0, len(plots.panels), columns)]
        longest = (max((title for title, _ in line), key=len) for line in lines)
        above = self.flow.height_of((plain("panel", title) for title in longest if title), width)
        room = self._room(notes)
        room = room._replace(here=room.here - above, fresh=room.fresh - above)
        key: dict[str, str] = {}

        def cell(title: str, panel: Panel) -> WordCell:
            frame, own = plot_chart(painter, panel, width, len(lines), room)
            key.update(own)
            heading = [plain("panel", title)] if title else []
            return WordCell([*heading, _figure(frame, exhibit, title)], anchor="bottom")

        blanks = [WordCell([plain("spacer", "")])] * columns
        rows = [WordRow([*starmap(cell, line), *blanks][:columns]) for line in lines]
        grid = WordTable([width + gutter] * columns, rows, margins=(0, 0, 0, gutter))
        body: list[Content] = [grid] if rows else []
        body = [*rows[0].cells[0].paragraphs] if len(plots.panels) == 1 else body
        height = self.flow.height_of([*body, *self._key(list(key.items()), False)]) - above
        followed = bool(notes) and not (room.is_ample and 0 < height - room.here <= room.notes)
        for row in rows:
            # More than two rows of panels may run over a page break.
            if (key or followed) if row is rows[-1] else len(rows) == 2:
                row.keep_with_next()
        yield from (*body, *self._key(list(key.items()), followed), *notes)

    def _key(self, key: Key, followed: bool) -> Iterator[WordTable]:
        """What each number stands for, in two columns."""
        if not key:
            return
        entries = [WordParagraph("key", [run(n, bold=True), run(f"\t{name}")]) for n, name in key]
        half = (len(entries) + 1) // 2
        entries.append(plain("key", ""))
        rows = [
            WordRow([WordCell([entries[at]]), WordCell([entries[half + at]])]) for at in range(half)
        ]
        for opening in rows[0].cells:
            opening.paragraphs[0].before = 6
        if followed:
            rows[-1].keep_with_next()
        yield WordTable([self.flow.width / 2] * 2, rows, margins=(0, 0, 0, GUTTER))


def _figure(
    frame: ChartFrame, exhibit: Exhibit, panel: str = "", keep: bool = False
) -> WordParagraph:
    frame.name = panel or exhibit.title or exhibit.heading
    frame.alt = f"{panel}. {exhibit.alt}" if panel else exhibit.alt
    return WordParagraph("figure", [frame], keep)


def _notes(exhibit: Exhibit) -> list[WordParagraph]:
    return [plain("note", "\n".join(exhibit.footnotes))] if exhibit.footnotes else []


def _cell_runs(entry: GridCell) -> list[Run]:
    text = entry.text.removeprefix(entry.mark or "")
    spans = entry.spans or (Span(text=text),)
    color = "series0" if text == YES else None
    mark = [run(entry.mark, MARK_COLORS[entry.mark])] if entry.mark else []
    strong = (span.model_copy(update={"bold": True}) if entry.strong else span for span in spans)
    return [*mark, *(Run(span, color) for span in strong)]
