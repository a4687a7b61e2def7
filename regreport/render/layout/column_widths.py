"""Fits a table to a page or a slide, in points. One that is too wide is split into parts."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from regreport.render.layout.fonts import WORD, FontFace
from regreport.render.layout.pagination import split_columns
from regreport.render.layout.palette import Align
from regreport.render.layout.tabular import GridCell, TableGrid

LONGEST_WORD = 24
"""The template lets a longer word break anywhere."""
BOLD = 1.1
"""How much wider bold text is."""
ROOMY, DENSE = (8.8, 5.0), (7.6, 2.6)
"""Type size and the padding on each side of a cell."""
INDENT = 9.0
TALL_TABLE, DEEP_ROW = 210, 150
"""Estimated heights past which moving whole to the next page would leave too much of one empty."""


@dataclass(frozen=True)
class TablePart:
    """Some of a grid's columns, after its stub."""

    header: tuple[str, ...]
    rows: tuple[tuple[GridCell, ...], ...]
    aligns: tuple[Align, ...]
    widths: tuple[float, ...]
    indents: tuple[float, ...]
    size: float
    padding: float
    height: float
    """An estimate."""
    tall: bool
    """Whether it may run over a page break."""
    deep: bool
    """Whether a single row may."""
    columns: tuple[int, ...]
    """Their places in the whole grid."""


class _ColumnWidths(NamedTuple):
    """A column's least width, and those at which its cells, and then its heading, do not wrap."""

    least: float
    cells: float
    heading: float


def fit_grid(grid: TableGrid, width: float, face: FontFace, slack: float = 1.0) -> list[TablePart]:
    """The parts of the table, each `width` wide.

    `slack` scales the room for each word of a heading, because Office breaks one that is too wide.
    """
    for size, padding in (ROOMY, DENSE):
        needs = [
            _measure(grid, column, size, padding, face, slack) for column in range(len(grid.header))
        ]
        # Smaller type reads better than labels that run to many short lines.
        if sum(max(need.least, min(need.cells / 2, width / 3)) for need in needs) <= width:
            break
    groups = split_columns([need.least for need in needs], grid.stub, width)
    if len(groups) > 1:
        # Every part repeats the row labels, so widen them to save lines in each.
        for column in range(grid.stub):
            roomier = max(needs[column].least, min(needs[column].cells, 0.36 * width))
            needs[column] = needs[column]._replace(least=roomier)
        groups = split_columns([need.least for need in needs], grid.stub, width)

    parts = []
    for columns in groups:
        widths = _widths([needs[c] for c in columns], grid, width)
        rows = tuple(
            tuple(row[c] for c in columns)
            for row in grid.rows
            if len(groups) == 1 or any(row[c].text for c in columns[grid.stub :])
        )
        wrapping = [i for i, c in enumerate(columns) if needs[c].cells > widths[i]]
        heights = [
            1.2 * padding + 1.2 * size * _depth(row, wrapping, widths, size, face) for row in rows
        ]
        parts.append(
            TablePart(
                header=tuple(grid.header[c] for c in columns),
                rows=rows,
                aligns=tuple(grid.aligns[c] for c in columns),
                widths=widths,
                indents=tuple(INDENT * grid.is_indented(c) for c in columns),
                size=size,
                padding=padding,
                height=(height := sum(heights) + 2.4 * size),
                tall=height > TALL_TABLE,
                columns=tuple(columns),
                deep=max(heights, default=0) > DEEP_ROW,
            )
        )
    return parts


def natural_width(grid: TableGrid, face: FontFace) -> float:
    """The width at which nothing wraps."""
    return sum(_measure(grid, c, *ROOMY, face, 1.0).heading for c in range(len(grid.header)))


def _depth(
    row: tuple[GridCell, ...],
    wrapping: list[int],
    widths: tuple[float, ...],
    size: float,
    face: FontFace,
) -> int:
    """About how many lines the row takes; ragged lines waste some of their width."""
    lines = (1.15 * face.width(row[column].text, size) / widths[column] for column in wrapping)
    return math.ceil(max([1, *lines]))


def _measure(
    grid: TableGrid, column: int, size: float, padding: float, face: FontFace, slack: float
) -> _ColumnWidths:
    def widest(texts: Iterable[str], bold: bool) -> float:
        return max((face.width(text, size) for text in texts), default=0) * (BOLD if bold else 1)

    def words(texts: Iterable[str]) -> set[str]:
        return {word.strip()[:LONGEST_WORD] for text in texts for word in WORD.findall(text)}

    texts = {row[column].text for row in grid.rows}
    strong = any(row[column].strong for row in grid.rows)
    cells, heading = widest(texts, strong), widest([grid.header[column]], True)
    digit = face.width("0", size)
    padded = (row[column] for row in grid.rows if row[column].pad)
    cells = max([cells, *(widest([entry.text], strong) + entry.pad * digit for entry in padded)])
    least = cells
    if grid.aligns[column] == "left":
        least = max(widest(words(texts), strong), min(cells, 100))
    least = max(least, slack * widest(words([grid.header[column]]), True), min(heading / 3.2, 70))
    extra = 2 * padding + 0.6 + INDENT * grid.is_indented(column)
    return _ColumnWidths(
        least + extra, max(least, cells) + extra, max(least, cells, heading) + extra
    )


def _widths(needs: list[_ColumnWidths], grid: TableGrid, width: float) -> tuple[float, ...]:
    """Spare room goes to cells that would wrap, then to headings, and then to all alike."""
    widths = [need.least for need in needs]
    body = range(grid.stub, len(needs))
    steps = [[need.cells for need in needs]]
    if sum(need.heading for need in needs) <= width:
        steps.append([need.heading for need in needs])
    if grid.style != "table" and body:
        even = max(widths[grid.stub :])
        steps = [
            [min(need.cells, max(need.cells / 2, width / 4), 0.36 * width) for need in needs],
            [even if c in body else least for c, least in enumerate(widths)],
            [even if c in body else need.cells for c, need in enumerate(needs)],
        ]
    steps.append([width * (c >= grid.stub - 1) for c in range(len(needs))])
    for targets in steps:
        wants = [max(0, target - own) for target, own in zip(targets, widths, strict=True)]
        share = min(1, max(0, width - sum(widths)) / (sum(wants) or 1))
        widths = [own + share * want for own, want in zip(widths, wants, strict=True)]
    return tuple(round(own * width / sum(widths), 2) for own in widths)
