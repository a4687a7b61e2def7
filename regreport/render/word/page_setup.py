"""The page: its size and margins, and what runs along its head and foot."""

import re
from typing import Any, NamedTuple

from docx.shared import Pt

from regreport.document.blocks import Document
from regreport.render.office.markup import EMU_PER_POINT
from regreport.render.word.content import WordParagraph, run

PAPERS = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
LENGTHS = {"top_margin": 68, "bottom_margin": 62, "left_margin": 56, "right_margin": 56}
LENGTHS |= {"header_distance": 34, "footer_distance": 30, "gutter": 0}
LONGEST_RUNNING_TEXT = 90
_RUNNING_LINE = 13
"""About how tall a line of a template's header or footer is."""


class Page(NamedTuple):
    width: float
    height: float
    top: float
    text_width: float
    text_height: float


def set_up_page(section: Any, paper: str) -> None:
    """Give python-docx's section any length that it lacks."""
    if not (section.page_width and section.page_height):
        section.page_width, section.page_height = map(Pt, PAPERS[paper])
    for name, length in LENGTHS.items():
        if getattr(section, name) is None:
            setattr(section, name, Pt(length))


def measure_page(section: Any) -> Page:
    top, bottom, left, right, head, foot, gutter = (abs(getattr(section, n).pt) for n in LENGTHS)
    # A header that is taller than the margin pushes the text down.
    top = max(top, head + _height(section.header))
    bottom = max(bottom, foot + _height(section.footer))
    width, height = section.page_width.pt, section.page_height.pt
    return Page(width, height, top, width - left - right - gutter, height - top - bottom)


def _height(running: Any) -> float:
    if running.is_linked_to_previous:
        return 0
    lines = running.part.element.xpath("w:p | w:sdt | w:tbl/w:tr")
    pictures = running.part.element.xpath("//wp:inline/wp:extent/@cy")
    return _RUNNING_LINE * len(lines) + max(map(int, pictures), default=0) / EMU_PER_POINT


def own_running_text(section: Any, document: Document) -> list[tuple[Any, WordParagraph]]:
    """Our header and footer, each with its line."""
    # The mark keeps a name that is written from right to left apart from the date.
    client = [f"{_shortened(document.client)}\N{LEFT-TO-RIGHT MARK}"] if document.client else []
    head = [run(_shortened(document.title))]
    foot = [run("  ·  ".join([*client, document.date_in_words]) + "\t"), run("2", field="PAGE")]
    return [
        (section.header, WordParagraph("header", head, bookmark="_ReportHeader")),
        (section.footer, WordParagraph("footer", foot, bookmark="_ReportFooter")),
    ]


def missing_page_numbers(section: Any, facing_pages: bool) -> list[tuple[Any, WordParagraph]]:
    """Each of a template's footers whose pages have no number, with a line that gives one."""
    sides = [(section.header, section.footer)]
    sides += [(section.even_page_header, section.even_page_footer)] * facing_pages
    line = WordParagraph("footer", [run("2", field="PAGE")], align="right")
    return [(side[1], line) for side in sides if not any(map(_has_page_number, side))]


def _has_page_number(running: Any) -> bool:
    if running.is_linked_to_previous:
        return False
    fields = running.part.element.xpath("//w:instrText/text() | //w:fldSimple/@w:instr")
    return bool(re.search(r"\bPAGE\b", " ".join(fields), re.IGNORECASE))


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST_RUNNING_TEXT else f"{text[: LONGEST_RUNNING_TEXT - 1]}…"
