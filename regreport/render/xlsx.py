"""A document as an Excel workbook: a contents sheet, then a sheet for each table and figure."""

import datetime
import math
import re
import sys
from bisect import bisect_left
from collections import Counter
from io import BytesIO
from itertools import accumulate, count
from typing import Any, assert_never

import PIL.Image
import PIL.ImageOps
from xlsxwriter import Workbook
from xlsxwriter.utility import quote_sheetname

from regreport.document.blocks import (
    Block,
    Callout,
    Cell,
    Document,
    Figure,
    Heading,
    KeyFigures,
    Table,
    Text,
    summary_parts,
)
from regreport.document.formats import show
from regreport.document.plain import Image
from regreport.document.simulator import Simulator
from regreport.errors import OutputError
from regreport.render.layout.axis_scales import is_finite
from regreport.render.layout.palette import WHITE, palette, tint
from regreport.render.layout.tabular import alignments
from regreport.render.office.chart_data import figure_table
from regreport.render.office.drawing import DEFAULT_FONT
from regreport.render.office.markup import xml_safe
from regreport.render.office.pictures import bitmap
from regreport.render.office.simulator_sheets import SimulatorSheets
from regreport.render.office.spreadsheet import new_workbook, number_format, write_cell
from regreport.render.text import prose

CONTENTS = "Contents"
HEADER_ROW = 3
"""Counted from 0. Above it are the title, the finding and the note."""
LONGEST_NAME = 31
LINE = 13
TALLEST_ROW = 409
NARROWEST, WIDEST = 9, 60
KEY_WIDTH, TEXT_WIDTH = 34, 110
LOGO_BOX = 220, 52
"""In pixels, of which there are 96 to the inch."""
UNWRAPPED = sys.maxsize
# Small words that a shortened sheet name should not end on.
_DANGLING = re.compile(r"( (a|and|by|each|for|how|in|of|that|the|to|was|what|which|with))+$", re.I)


def render_xlsx(document: Document) -> bytes:
    font = {"font_name": document.theme.font or DEFAULT_FONT, "font_size": 10}
    with new_workbook(stream := BytesIO(), default_format_properties=font) as book:
        created = datetime.datetime.combine(document.date, datetime.time())
        names = {"title": document.title, "author": document.author or ""}
        book.set_properties({key: xml_safe(v) for key, v in names.items()} | {"created": created})
        _WorkbookWriter(book, palette(document.theme)).write(document)
    return stream.getvalue()


class _WorkbookWriter:
    def __init__(self, book: Workbook, colors: dict[str, str]) -> None:
        self.book, self.colors = book, colors
        self.styles: dict[tuple[Any, ...], Any] = {}
        self.numbers: Counter[str] = Counter()
        self.contents = self.sheet(CONTENTS)
        self.rows = count()

    def style(self, color: str = "ink", **properties: Any) -> Any:
        key = (color, *properties.items())
        if key not in self.styles:
            own = {"font_color": self.colors.get(color, color), "valign": "top"}
            self.styles[key] = self.book.add_format(own | properties)
        return self.styles[key]

    def sheet(self, name: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        return sheet

    def write(self, document: Document) -> None:
        self.contents.set_column(0, 0, KEY_WIDTH)
        self.contents.set_column(1, 1, TEXT_WIDTH)
        self.contents.fit_to_pages(1, 0)
        if document.theme.logo:
            self.logo(document.theme.logo)
        self.banner(document.title, font_size=16)
        if document.subtitle:
            self.entry("About", document.subtitle)
        for key, text in (*document.credits, ("Date", document.date.isoformat())):
            self.entry(key, text)
        for section in document.sections:
            next(self.rows)
            self.banner(section.title, font_size=12)
            if section.headline:
                self.entry("", section.headline, bold=True)
            for block in section.blocks:
                self.block(block)
        if provenance := document.provenance:
            next(self.rows)
            self.banner("How to make this report again", font_size=12)
            for key, text in provenance.facts.items():
                self.entry(key, text)

    def block(self, block: Block) -> None:
        match block:
            case Heading():
                self.entry("", block.text, bold=True)
            case Text(role="summary"):
                for heading, content in summary_parts(block.content):
                    self.entry(heading, prose(content, UNWRAPPED), lead=True)
            case Text():
                self.entry("", prose(block.content, UNWRAPPED))
            case Callout():
                self.entry(block.title or block.tone.capitalize(), prose(block.content, UNWRAPPED))
            case KeyFigures():
                for item in block.items:
                    label = f"{item.label} ({item.detail})" if item.detail else item.label
                    self.entry(label, item.cell)
            case Table() | Figure():
                self.numbers[block.numbered_as] += 1
                table = block if isinstance(block, Table) else figure_table(block)
                if table is not None:
                    label = f"{block.numbered_as} {self.numbers[block.numbered_as]}"
                    self.table(name := _sheet_name(label, table.title), table)
                    self.link(name, ". ".join(filter(None, (table.title, table.finding))))
                if isinstance(block, Figure) and block.simulator:
                    self.simulator(block.simulator)
            case _:
                assert_never(block)

    def link(self, name: str, description: str) -> None:
        row, target = self.entry(name, description), f"internal:{quote_sheetname(name)}!A1"
        self.contents.write_url(row, 0, target, self.style("brand", underline=1), name)

    def simulator(self, simulator: Simulator) -> None:
        self.numbers["simulator"] += 1
        name = "Simulator" + (f" {number}" if (number := self.numbers["simulator"]) > 1 else "")
        sheets = self.sheet(name), self.sheet(f"{name} workings")
        SimulatorSheets(simulator, *sheets, self.style, self.colors).write()
        self.link(name, f"{simulator.title}: type each driver’s move, and see what is predicted")
        self.link(sheets[1].name, "The averages and formulas behind it")

    def logo(self, image: Image) -> None:
        """Drawn again as a plain PNG, which drops its metadata and any resolution of its own."""
        try:
            picture = PIL.ImageOps.exif_transpose(PIL.Image.open(BytesIO(bitmap(image)))).convert(
                "RGBA"
            )
        except (OSError, ValueError) as error:
            raise OutputError("The workbook cannot show the logo. Save it as PNG.") from error
        picture.thumbnail((4 * LOGO_BOX[0], 4 * LOGO_BOX[1]))
        picture.save(drawn := BytesIO(), "PNG")
        scale = min(LOGO_BOX[0] / picture.width, LOGO_BOX[1] / picture.height)
        place = {"x_scale": scale, "y_scale": scale, "x_offset": 2, "y_offset": 8}
        self.contents.set_row_pixels(row := next(self.rows), LOGO_BOX[1] + 18)
        self.contents.insert_image(
            row, 0, "logo.png", {"image_data": drawn, "description": "Logo", **place}
        )

    def banner(self, text: str, font_size: int) -> None:
        row = next(self.rows)
        rule = {"bottom": 1, "bottom_color": self.colors["brand"]}
        style = self.style("brand", bold=True, font_size=font_size, **rule)
        self.contents.set_row(row, 1.5 * font_size + 2)
        write_cell(self.contents, row, 0, text, style)
        write_cell(self.contents, row, 1, None, style)

    def entry(self, key: str, value: str | Cell, bold: bool = False, lead: bool = False) -> int:
        """A line of the contents. Text too long for one row's height goes on in the next.

        With `lead` the key is a heading.
        """
        texts = () if isinstance(value, Cell) else _parts(value)
        parts = [value] if isinstance(value, Cell) else [Cell(value=t, strong=bold) for t in texts]
        rows = [next(self.rows) for _ in parts]
        style = self.style("brand" if lead else "soft", bold=lead, text_wrap=True)
        write_cell(self.contents, rows[0], 0, key or None, style)
        for row, part in zip(rows, parts, strict=True):
            write_cell(self.contents, row, 1, _stored(part), self.cell_style(part, "left"))
            depth = max(_line_count(key, KEY_WIDTH), _line_count(show(part.value), TEXT_WIDTH))
            self.contents.set_row(row, min(TALLEST_ROW, LINE * depth + 4))
        return rows[0]

    def cell_style(self, cell: Cell, align: str, **properties: Any) -> Any:
        if isinstance(cell.value, str):
            properties["text_wrap"] = True
        elif is_finite(cell.value) and not isinstance(cell.value, bool):
            properties["num_format"] = number_format(cell.value, cell.format, cell.mark)
        if cell.shade and is_finite(cell.shade):
            # Shades are rounded to twentieths, as a workbook's number of styles is limited.
            properties["bg_color"] = tint(self.colors, round(20 * max(-1, min(1, cell.shade))) / 20)
        return self.style(align=align, bold=cell.strong, **properties)

    def table(self, name: str, table: Table) -> None:
        sheet = self.sheet(name)
        write_cell(sheet, 0, 0, table.title, self.style("brand", bold=True, font_size=13))
        sheet.set_row(0, 20)
        banner = {"bold": True, "bg_color": self.colors["brand"], "text_wrap": True}
        rule = {"bottom": 1, "bottom_color": self.colors["rule"]}
        widths, aligns = [], alignments(table)
        for column, (heading, align) in enumerate(zip(table.header, aligns, strict=True)):
            cells = [row[column] for row in table.rows]
            longest = max((len(cell.text) for cell in cells), default=0)
            word = max(map(len, heading.split()), default=0)
            widths.append(min(WIDEST, 3 + max(NARROWEST, longest, word, len(heading) // 4)))
            sheet.set_column(column, column, widths[-1])
            indent = {"indent": 1} if column and align == "left" else {}
            style = self.style(WHITE, align=align, valign="bottom", **banner, **indent)
            write_cell(sheet, HEADER_ROW, column, heading, style)
            for row, cell in enumerate(cells, HEADER_ROW + 1):
                style = self.cell_style(cell, align, **rule, **indent)
                write_cell(sheet, row, column, _stored(cell), style)
        self.caption(sheet, 1, table.finding, "ink", widths)
        self.caption(sheet, 2, table.note, "soft", widths)
        depth = max(map(_line_count, table.header, [0.85 * width for width in widths]), default=1)
        sheet.set_row(HEADER_ROW, min(TALLEST_ROW, LINE * depth + 5))
        sheet.freeze_panes(HEADER_ROW + 1, table.stub if sum(widths[: table.stub]) <= 70 else 0)
        sheet.repeat_rows(HEADER_ROW)
        if sum(widths) < 200:
            sheet.fit_to_pages(1, 0)

    def caption(
        self, sheet: Any, row: int, text: str | None, color: str, widths: list[int]
    ) -> None:
        """A long one wraps over the first columns, or it would run off the screen and the page."""
        edges = list(accumulate([*widths, *[NARROWEST] * (TEXT_WIDTH // NARROWEST + 1)]))
        last = bisect_left(edges, TEXT_WIDTH)
        lines = _line_count(text or "", edges[last])
        style = self.style(color, text_wrap=lines > 1)
        if lines > 1:
            sheet.merge_range(row, 0, row, last, "", style)
        write_cell(sheet, row, 0, text, style)
        sheet.set_row(row, min(TALLEST_ROW, LINE * lines + 5))


def _stored(cell: Cell) -> float | str | None:
    """A number's mark is in its format. Text has to hold its own."""
    return cell.text if cell.mark and isinstance(cell.value, bool | str) else cell.value


def _sheet_name(label: str, title: str) -> str:
    """The label and the title's first words. Excel allows 31 characters, and bars a few."""
    opening = re.split(r"[:,(]", xml_safe(title))[0]
    name = " ".join([label, *re.sub(r"[][*?/\\'\U00010000-\U0010ffff]", " ", opening).split()])
    if len(name) > LONGEST_NAME:
        name = _DANGLING.sub("", name[: LONGEST_NAME + 1].rpartition(" ")[0])
    return name


def _line_count(text: str, width: float) -> int:
    return sum(max(1, math.ceil(len(line) / width)) for line in text.split("\n"))


def _parts(text: str) -> list[str]:
    """The text in runs of lines, each of which fits the tallest row."""
    most = int(TALLEST_ROW // LINE) - 1
    parts: list[str] = []
    for line in re.findall(f"(?m)^$|.{{1,{most * TEXT_WIDTH}}}", text):
        if parts and _line_count(f"{parts[-1]}\n{line}", TEXT_WIDTH) <= most:
            parts[-1] += f"\n{line}"
        else:
            parts.append(line)
    return parts
