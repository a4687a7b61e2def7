"""Merged cells, whose value a workbook stores in the first of them only."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from regreport.data.sources.excerpt import quoted
from regreport.data.sources.headers import Header

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column counted from 0."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def fill_merged(rows: list[list[str | None]], merges: list[Merge], header: Header) -> list[str]:
    """Give each merged cell under the header its value, and return notes on what was set aside."""
    named = [place for place, name in enumerate(header.names) if name]
    headings = []
    for (top, left), (bottom, right) in sorted(merges):
        if not (header.end <= top < len(rows) and left < len(rows[top])):
            continue
        value = rows[top][left]
        # A column without a name only widens its neighbour.
        places = [left, *(place for place in named if left < place <= right)]
        if len(places) > 1 and sum(cell is not None for cell in rows[top]) == 1 and value:
            headings.append(value)
            rows[top][left] = None
            continue
        for row in rows[top : bottom + 1]:
            for place in places:
                row[place] = value
    if not headings:
        return []
    return [f"Text merged across a row of its own ({quoted(headings)}) was set aside."]


def open_document_merges(path: Path, sheet: str) -> Iterator[Merge]:
    """Calamine gives the merges of Excel's formats only."""

    def count(element: ElementTree.Element, attribute: str) -> int:
        return int(element.get(f"{_TABLE}number-{attribute}", 1))

    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        row, is_wanted = 0, False
        for event, element in ElementTree.iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                row, is_wanted = 0, element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                column = 0
                for cell in element if is_wanted else ():
                    down, across = count(cell, "rows-spanned"), count(cell, "columns-spanned")
                    if down * across > 1:
                        yield (row, column), (row + down - 1, column + across - 1)
                    column += count(cell, "columns-repeated")
                row += count(element, "rows-repeated")
                element.clear()
