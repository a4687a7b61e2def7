"""Tables and heat maps as one kind of grid: text, alignment and shades, ready to be set."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from regreport.document.blocks import Cell, Span, Table
from regreport.document.charts import Heatmap
from regreport.document.formats import show
from regreport.render.layout.palette import Align

YES, NO = "■", "·"
MANY_COLUMNS = 7
LONG_HEADING = 44
_DECIMAL = re.compile(r"(?:[▲▼]\s)?−?[\d,]+(\.\d+)?")
_FIGURES = re.compile(r"(?:[-−–+<>≤≥±$€£%.,()\d\s]|to|(?<=\d)[eE](?=[-−+]?\d))*")


class GridCell(NamedTuple):
    text: str
    strong: bool = False
    shade: float = 0.0
    pad: float = 0.0
    """The room to leave after it, in digits, so that decimal points line up."""
    mark: str | None = None
    """The cell's ▲ or ▼, with which `text` starts."""
    spans: tuple[Span, ...] = ()


@dataclass(frozen=True)
class TableGrid:
    header: tuple[str, ...]
    rows: tuple[tuple[GridCell, ...], ...]
    stub: int
    """How many of the first columns label the rows."""
    aligns: tuple[Align, ...]
    style: Literal["table", "heat", "marks"] = "table"
    key: tuple[tuple[str, str], ...] = ()
    """What the headings stand for, where they were too long to print."""
    header_spans: tuple[tuple[Span, ...], ...] = ()
    numbered: bool = False
    """Whether the first column numbers the rows, and the headings are those numbers."""
    kind: Literal["grid"] = "grid"

    def is_indented(self, column: int) -> bool:
        """Whether it is a column of text that would run on from the numbers to its left."""
        return column > self.stub and self.aligns[column - 1 : column + 1] == ("right", "left")


def alignments(table: Table) -> tuple[Align, ...]:
    """Columns of numbers, after the row labels, are aligned to the right, and others left."""

    def numeric(column: int) -> bool:
        values = [row[column].value for row in table.rows]
        words = [v for v in values if isinstance(v, str) and not _FIGURES.fullmatch(v)]
        if any(type(value) in (int, float) for value in values):
            return all(len(word) <= 16 for word in words)
        return not words and not any(isinstance(value, bool) for value in values)

    columns = range(len(table.header))
    return tuple("right" if c >= table.stub and numeric(c) else "left" for c in columns)


def table_grid(table: Table) -> TableGrid:
    aligns = alignments(table)
    columns = (
        _entries([row[column] for row in table.rows], align) for column, align in enumerate(aligns)
    )
    rows = tuple(zip(*columns, strict=True))
    grid = TableGrid(table.header, rows, min(table.stub, len(aligns)), aligns)
    if table.header_spans:
        return replace(grid, header_spans=table.header_spans)
    return _shorten_headings(grid)


def _entries(cells: list[Cell], align: str) -> list[GridCell]:
    entries = [
        GridCell(c.text, c.strong, _shade(c.shade), mark=c.mark, spans=c.spans) for c in cells
    ]
    # Only "number" varies its decimals. A decimal point is half as wide as a digit.
    tails = {
        row: len(match[1]) - 0.5 if match[1] else 0
        for row, cell in enumerate(cells)
        if cell.format == "number" and (match := _DECIMAL.fullmatch(entries[row].text))
    }
    longest = max(tails.values(), default=0)
    for row, tail in tails.items() if align == "right" else ():
        entries[row] = entries[row]._replace(pad=longest - tail)
    return entries


def heatmap_grid(chart: Heatmap) -> TableGrid:
    # The empty half of a triangular matrix is left blank: its values are not undefined.
    above = [value for index, row in enumerate(chart.values) for value in row[index + 1 :]]
    triangular = set(chart.columns) & set(chart.rows) and all(value is None for value in above)

    def entry(row: int, column: int, value: float | None) -> GridCell:
        if value is None and triangular and column >= row:
            return GridCell("")
        if value is not None and chart.scale == "marks":
            return GridCell(YES if value else NO)
        return GridCell(show(value, chart.format), shade=_shade(value))

    rows = tuple(
        (GridCell(label), *(entry(row, column, value) for column, value in enumerate(values)))
        for row, (label, values) in enumerate(zip(chart.rows, chart.values, strict=True))
    )
    centred: tuple[Align] = ("center",)
    grid = TableGrid(("", *chart.columns), rows, 1, ("left", *centred * len(chart.columns)))
    return _shorten_headings(replace(grid, style="marks" if chart.scale == "marks" else "heat"))


def _shade(value: float | None) -> float:
    return max(-1.0, min(1.0, value)) if value and math.isfinite(value) else 0.0


def _shorten_headings(grid: TableGrid) -> TableGrid:
    """Number a large matrix's rows and columns alike; give other very long headings a key."""
    headings = grid.header[grid.stub :]
    labels = [row[0].text for row in grid.rows] if grid.stub == 1 else []
    longest = max(map(len, headings), default=0)
    crowded = len(headings) >= MANY_COLUMNS and longest > 6
    if (crowded or longest > LONG_HEADING) and set(headings) <= set(labels):
        in_order = list(headings) == labels[: len(headings)]
        numbers = range(len(headings)) if in_order else map(labels.index, headings)
        return replace(
            grid,
            header=("", grid.header[0], *(str(number + 1) for number in numbers)),
            rows=tuple((GridCell(str(number)), *row) for number, row in enumerate(grid.rows, 1)),
            stub=2,
            numbered=True,
            aligns=("right", *grid.aligns),
        )
    if sum(len(heading) > LONG_HEADING for heading in headings) < 3:
        return grid
    key: list[tuple[str, str]] = []
    header = list(grid.header)
    for column, heading in enumerate(headings, grid.stub):
        if len(heading) > 16:
            header[column] = f"({len(key) + 1})"
            key.append((header[column], heading))
    return replace(grid, header=tuple(header), key=tuple(key))
