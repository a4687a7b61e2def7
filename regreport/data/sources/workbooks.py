"""Excel and OpenDocument workbooks."""

import datetime
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from regreport.data.dataset import Dataset
from regreport.data.sources.excerpt import EXCERPT_ROWS, TextRows, quoted
from regreport.data.sources.grids import Grid
from regreport.data.sources.headers import Header, find_header, holds_table
from regreport.data.sources.parsing import Convention
from regreport.data.sources.spelling import spell
from regreport.data.sources.streams import File, Options, choose_table, reading_as
from regreport.data.sources.tables import KeptTable, no_rows
from regreport.errors import DataError

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and the last cell, each as a row and a column counted from 0."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read(file: File, options: Options) -> Dataset:
    with reading_as("a workbook", file.name), _opened(file) as book:
        sheet = _choose_sheet(book, file.name, options.sheet)
        cells, merges = _cells(book, file, sheet)
        several = len(book.sheet_names) > 1
    _mend_times(cells)
    rows = [[spell(cell) for cell in row] for row in cells]

    header = find_header(rows[:EXCERPT_ROWS], file.name, options.header_row)
    if len(rows) <= header.end:
        raise no_rows(file.name)
    header = replace(header, notes=(*header.notes, *_fill_merged(rows, merges, header)))
    columns = [pa.array(cells, pa.string()) for cells in zip(*rows[header.end :], strict=True)]
    body = pa.table(columns, [str(place) for place in range(len(columns))])
    grid = Grid(file.name, header, lambda: [body])
    description = grid.describe(Convention(options.decimal))
    chosen = (f"The data are from the sheet {sheet!r}.",) if several else ()
    description = replace(description, notes=chosen + description.notes, digest=file.digest())
    return KeptTable(description, pa.concat_tables(grid.pieces()))


def _opened(file: File) -> CalamineWorkbook:
    """Given a stream, Calamine goes by the content. Only given a path does it say why it fails."""
    try:
        try:
            with file.path.open("rb") as stream:
                return CalamineWorkbook.from_filelike(stream)
        except CalamineError:
            return CalamineWorkbook.from_path(file.path)
    except PasswordError:
        raise DataError(f"{file.name} has a password. Save a copy without one.") from None


def _cells(book: CalamineWorkbook, file: File, name: str) -> tuple[list[list[Any]], list[Merge]]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        merges = list(_open_document_merges(file.path, name))
    return sheet.to_python(skip_empty_area=False), merges


def _mend_times(rows: list[list[Any]]) -> None:
    """Calamine makes a number below 1 a time and any other a date, whatever its format shows.

    So 25 hours shown as h:mm:ss arrive as a date in 1900, and the code 0 among dates as midnight.
    """
    for place, column in enumerate(zip(*rows, strict=True)):
        if datetime.time not in set(map(type, column)):
            continue
        dates = {at: cell for at, cell in enumerate(column) if isinstance(cell, datetime.date)}
        if all(date.year in (1900, 1904) for date in dates.values()):
            for at, date in dates.items():
                rows[at][place] = _elapsed(date)
        else:
            for row in rows:
                row[place] = None if row[place] == datetime.time() else row[place]


def _elapsed(date: datetime.date) -> datetime.timedelta:
    """Since a workbook's day 0. The calendar that starts in 1900 has a false 29 February."""
    moment = datetime.datetime.fromisoformat(date.isoformat())
    if date.year == 1904:
        return moment - datetime.datetime(1904, 1, 1)
    return moment - datetime.datetime(1899, 12, 31 if date.month < 3 else 30)


def _first_rows(book: CalamineWorkbook, name: str) -> TextRows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    cells = sheet.to_python(skip_empty_area=False, nrows=EXCERPT_ROWS)
    return [[spell(cell) for cell in row] for row in cells]


def _choose_sheet(book: CalamineWorkbook, name: str, asked: str | None) -> str:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if asked is not None:
        return choose_table([sheet.name for sheet in sheets], name, asked, "sheet")
    shown = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    if len(shown) > 1:
        excerpts = {sheet: _first_rows(book, sheet) for sheet in shown}
        filled = [sheet for sheet in shown if excerpts[sheet]]
        shown = [sheet for sheet in filled if holds_table(excerpts[sheet])] or filled
    return choose_table(shown, name, None, "sheet")


def _fill_merged(rows: list[list[str | None]], merges: list[Merge], header: Header) -> list[str]:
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


def _open_document_merges(path: Path, sheet: str) -> Iterator[Merge]:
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
