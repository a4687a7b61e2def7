"""Spreadsheet cells, for the report's workbook and for the data behind an editable chart."""

import math
from typing import IO, Any

from xlsxwriter import Workbook

from regreport.document.formats import SMALLEST_P, UNDEFINED, Format, Notation, notation_of, show
from regreport.render.office.markup import xml_safe


def number_format(value: float, format: Format, mark: str | None = None) -> str:
    """The Office format code that shows this finite value as the pages do, after any mark."""
    notation, before = notation_of(value, format), f'"{mark} "' if mark else ""
    code = format_code(notation._replace(signed=False))
    if format == "p":
        return f'[<{SMALLEST_P}]{before}"<{SMALLEST_P}";{before}{code.removeprefix("#,##")}'
    if notation.signed and round(value, notation.decimals):
        return ";".join(before + part for part in format_code(notation).split(";"))
    # A code with one section would put a minus sign before the mark.
    return f"{before}{code};{before}-{code}" if mark else code


def format_code(notation: Notation) -> str:
    digits = f"{0:.{notation.decimals}f}"
    code = {"f": f"#,##{digits}", "%": f"{digits}%", "e": f"{digits}E+00"}[notation.style]
    return f"+{code};-{code};{code}" if notation.signed else code


def new_workbook(stream: IO[bytes], **options: Any) -> Workbook:
    """A workbook that leaves no temporary file."""
    return Workbook(stream, {"in_memory": True, **options})


def write_cell(
    sheet: Any, row: int, column: int, value: float | str | None, style: Any = None
) -> None:
    """Write a number, or text that is never taken for a formula, a link or a number."""
    if isinstance(value, bool | str):
        text = xml_safe(show(value))
        # Older XlsxWriters take a string of this shape for rich text, and do not escape it.
        if text.startswith("<r>") and text.endswith("</r>"):
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
        else:
            sheet.write_string(row, column, text, style)
    elif value is None:
        sheet.write_blank(row, column, None, style)
    elif math.isfinite(value):
        sheet.write_number(row, column, value, style)
    else:
        sheet.write_string(row, column, UNDEFINED, style)
