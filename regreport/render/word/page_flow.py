"""Works out where Word will break the pages, which a Word file does not record.

That gives the contents their page numbers, and lets a chart take the room that is left on a page.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby

from regreport.render.layout.line_breaks import two_line_width, with_whole_periods
from regreport.render.office.typeface import Typeface
from regreport.render.word.content import (
    ChartFrame,
    Content,
    InlinePicture,
    Run,
    WordParagraph,
    WordRow,
    WordTable,
)
from regreport.render.word.word_styles import BODY_SIZE, LIST_INDENT, Style

RULE = 0.5
"""The thickness of the line under a table's row."""
MOST_STRETCH = 0.7
TALLEST_SHAPE = 1.15
UNFILLED = 40
"""The points that a stretched chart leaves free at the foot of its page."""
NOTICEABLE_GAP, MOST_ROW_STRETCH = 70, 9
"""In points: the gap past which a page's tables are opened up, and the most that a row gains."""
_MONOSPACE_WIDTH = 0.6


@dataclass(frozen=True)
class _Line:
    """A line of text or a row of a table, which no page break can cut."""

    height: float
    keep: bool
    before: float = 0
    after: float = 0
    new_page: bool = False
    repeated: float = 0
    """The height of the headings that are repeated above it, if it opens a page."""
    bookmark: str | None = None
    charts: tuple[ChartFrame, ...] = ()
    """Those on it that may stretch."""
    table: WordTable | None = None
    """The table of data that it is a row of."""


@dataclass
class PageFlow:
    """Content is added in order. `width` and `height` are those inside a page's margins."""

    typeface: Typeface
    styles: Mapping[str, Style]
    width: float
    height: float
    content: list[Content] = field(default_factory=list)
    _lines: list[_Line] = field(default_factory=list)

    def add(self, items: Iterable[Content]) -> None:
        for item in items:
            self._keep_periods_whole(item, self.width)
            self.content.append(item)
            self._lines += self._measure(item, self.width)

    def room(self, coming: Sequence[Content] = ()) -> tuple[float, float]:
        """The height that is left on this page besides `coming`, and that left on a new page.

        Both allow for the headings that have to stay with what comes next.
        """
        settled = len(self._lines)
        while settled and self._lines[settled - 1].keep:
            settled -= 1
        lines = [line for item in coming for line in self._measure(item, self.width)]
        waiting = self._lines[settled:] + lines
        used = max([(0, 0.0), *self._places(self._lines[:settled])])[1]
        used *= not any(line.new_page for line in waiting)
        needed = _height(waiting)
        return self.height - used - needed, self.height - needed

    def pages(self) -> dict[str, int]:
        """The page of each bookmark, counted from 0."""
        places = zip(self._lines, self._places(self._lines), strict=True)
        return {line.bookmark: page for line, (page, _) in places if line.bookmark}

    def last_page(self) -> int:
        return max([(0, 0.0), *self._places(self._lines)])[0]

    def fill_pages(self) -> None:
        """Stretch each page's charts, then its tables, into a gap at its foot. No break moves."""
        places = zip(self._lines, self._places(self._lines), strict=True)
        pages = [list(group) for _, group in groupby(places, key=lambda own: own[1][0])]
        for page in pages[:-1]:
            rows = [line.charts for line, _ in page if line.charts]
            _, (_, filled) = page[-1]
            gap, natural = self.height - UNFILLED - filled, sum(row[0].height for row in rows)
            share = gap / (natural or 1)
            for chart in chain(*rows):
                stretched = chart.height * (1 + min(MOST_STRETCH, share))
                chart.height = max(chart.height, min(stretched, TALLEST_SHAPE * chart.width))
            gap -= sum(row[0].height for row in rows) - natural
            if gap > NOTICEABLE_GAP:
                _open_rows([line.table for line, _ in page if line.table], gap)

    def height_of(self, items: Iterable[Content], width: float | None = None) -> float:
        lines = [line for item in items for line in self._measure(item, width or self.width)]
        return _height(lines) + (lines[-1].after if lines else 0)

    def balance(self, headline: WordParagraph) -> WordParagraph:
        """Narrow a headline of two lines, so that it breaks at a good place."""
        style = self.styles[headline.style]
        size = headline.size or style.size or BODY_SIZE
        measure = partial(self.typeface.width, size=size, bold=style.bold)
        headline.right_indent = self.width - two_line_width(headline.text, self.width, measure)
        return headline

    def _keep_periods_whole(self, item: Content, width: float) -> None:
        if isinstance(item, WordTable):
            _, left, _, right = item.margins
            for row in item.rows:
                for cell, own in zip(row.cells, item.widths, strict=True):
                    for paragraph in cell.paragraphs:
                        self._keep_periods_whole(paragraph, own - left - right)
            return
        style = self.styles[item.style]
        size, width = item.size or style.size or BODY_SIZE, width - _indents(item, style)
        if not style.font and self.typeface.may_break_period(item.text, size, width, style.bold):
            item.runs = [_unbroken(own) if isinstance(own, Run) else own for own in item.runs]

    def _places(self, lines: Sequence[_Line]) -> Iterator[tuple[int, float]]:
        """The page of each line, and how far down it the line ends."""
        page, down, after = 0, 0.0, 0.0
        for index, line in enumerate(lines):
            together = [line]
            while (index == 0 or not lines[index - 1].keep) and together[-1].keep:
                if not (following := lines[index + len(together) :][:1]):
                    break
                together += following
            gap = max(after, line.before)
            if down and (line.new_page or down + _height(together, after) > self.height):
                page, down, gap = page + 1, line.repeated, line.before * line.new_page
            down, after = down + gap + line.height, line.after
            yield page, down

    def _measure(self, item: Content, width: float) -> list[_Line]:
        if isinstance(item, WordParagraph):
            return self._text_lines(item, width)
        heights = [self._row_height(item, row) for row in item.rows]
        repeated = heights[0] if item.rows and item.rows[0].heading else 0
        lines = []
        for row, height in zip(item.rows, heights, strict=True):
            keep = row.cells[0].paragraphs[0].keep
            pieces = max(1, int(height // 14)) if row.splits else 1
            charts = _stretching(each for cell in row.cells for each in cell.paragraphs)
            above = repeated * (not row.heading)
            table = None if item.look == "plain" or row.splits else item
            lines += [
                _Line(height / pieces, keep, repeated=above, charts=charts, table=table)
            ] * pieces
        return lines

    def _row_height(self, table: WordTable, row: WordRow) -> float:
        top, left, bottom, right = table.margins
        cells = zip(row.cells, table.widths, strict=True)
        tallest = max(self.height_of(cell.paragraphs, own - left - right) for cell, own in cells)
        return top + tallest + bottom + RULE * (table.look != "plain")

    def _text_lines(self, item: WordParagraph, width: float) -> list[_Line]:
        style = self.styles[item.style]
        style = replace(style, size=item.size) if item.size else style
        width -= _indents(item, style)
        size, text = style.size or BODY_SIZE, item.text
        if style.font:
            across = max(1, int(width / (_MONOSPACE_WIDTH * size)))
            count = sum(1 + max(0, len(line) - 1) // across for line in text.split("\n"))
        else:
            runs = (each.span for each in item.runs if isinstance(each, Run))
            bold = style.bold or 2 * sum(len(s.text) for s in runs if s.bold) > len(text)
            text = text.partition("\t")[2] if style.hang and "\t" in text else text
            count = len(self.typeface.wrap(text, size, width, bold))
        graphics = [each for each in item.runs if isinstance(each, InlinePicture | ChartFrame)]
        height = max([style.line, *(each.height for each in graphics)])
        whole = style.whole or style.keep or item.keep
        # Word leaves no first or last line alone on a page.
        lines = [_Line(height, whole or n in (0, count - 2)) for n in range(count)]
        border = style.border
        lines[0] = replace(
            lines[0],
            height=height + (border.width + border.gap if border and border.side == "top" else 0),
            before=style.before if item.before is None else item.before,
            new_page=item.new_page or style.new_page,
            bookmark=item.bookmark,
            charts=_stretching([item]),
        )
        after = style.after if item.after is None else item.after
        lines[-1] = replace(lines[-1], keep=style.keep or item.keep, after=after)
        return lines


def _open_rows(tables: Sequence[WordTable], gap: float) -> None:
    """Share the gap among the tables that are whole on a page. Each is listed once for each row."""
    groups = (list(group) for _, group in groupby(tables, key=id))
    whole = [own[0] for own in groups if len(own) == len(own[0].rows)]
    for table in whole:
        more = min(MOST_ROW_STRETCH, gap / sum(len(own.rows) for own in whole)) / 2
        top, left, bottom, right = table.margins
        table.margins = (top + more, left, bottom + more, right)


def _indents(item: WordParagraph, style: Style) -> float:
    listed = LIST_INDENT * (item.numbering[1] + 1) if item.numbering else 0
    return (item.indent or listed or style.indent) + (item.right_indent or style.right_indent)


def _unbroken(run: Run) -> Run:
    return replace(
        run, span=run.span.model_copy(update={"text": with_whole_periods(run.span.text)})
    )


def _stretching(paragraphs: Iterable[WordParagraph]) -> tuple[ChartFrame, ...]:
    runs = (each for paragraph in paragraphs for each in paragraph.runs)
    return tuple(each for each in runs if isinstance(each, ChartFrame) and each.stretches)


def _height(lines: Iterable[_Line], after: float = 0) -> float:
    """Between two paragraphs, Word leaves the larger of the spaces that they ask for."""
    total = 0.0
    for line in lines:
        total, after = total + max(after, line.before) + line.height, line.after
    return total
