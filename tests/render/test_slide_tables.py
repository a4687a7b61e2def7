"""Tables on slides: how they are split, and the room that Office needs for their text."""

from io import BytesIO

import pytest
from pptx import Presentation
from pptx.util import Pt

from regreport.document import blocks as b
from regreport.document.blocks import Cell, Table
from regreport.document.formats import show
from regreport.document.markdown import parse
from regreport.document.theme import Theme
from regreport.render import render
from regreport.render.office.typeface import LEADING, Typeface
from regreport.render.slides.slide_tables import TEXT_COLUMN_GAP
from tests.render import specimen
from tests.render.decks import (
    NUMBERED,
    opened,
    tables,
    words,
)

# "predictor" in Helvetica-Bold's metrics, which are Arial Bold's, in thousandths of an em.
PREDICTOR = sum((611, 389, 556, 611, 278, 556, 333, 611, 389)) / 1000


@pytest.mark.parametrize("rows_wanted", [5, 12, 16, 50])
def test_a_bold_heading_has_room_for_its_longest_word(rows_wanted):
    labels = specimen.long_labels(rows_wanted, 75)
    rows = [
        (Cell(value=label), Cell(value=label), Cell(value=1, format="count")) for label in labels
    ]
    table = Table(title="Pairs", header=("One", "Other", "With that predictor"), rows=rows)
    deck = Presentation(BytesIO(render(specimen.document(table), [".pptx"])[".pptx"]))
    shown = next(s.table for slide in deck.slides for s in slide.shapes if s.has_table)
    cell = shown.cell(0, 2)
    size = cell.text_frame.paragraphs[0].runs[0].font.size
    assert shown.columns[2].width - cell.margin_left - cell.margin_right > 1.02 * PREDICTOR * size


@pytest.mark.parametrize("shortest", range(0, 60, 8))
def test_a_line_that_only_just_fits_is_given_room_to_spare(shortest):
    texts = [
        "Agree to disagree; " * 3 + "i " * count + "end" for count in range(shortest, shortest + 28)
    ]
    rows = [(Cell(value="Label " * 8), Cell(value=text)) for text in texts]
    table = Table(title="Coding", header=("Variable", "Read as"), rows=rows)
    deck = Presentation(BytesIO(render(specimen.document(table), [".pptx"])[".pptx"]))
    arial = Typeface.named("Arial")
    for shown in (s.table for slide in deck.slides for s in slide.shapes if s.has_table):
        for row in list(shown.rows)[1:]:
            cell, size = row.cells[1], row.cells[1].text_frame.paragraphs[0].runs[0].font.size
            room = (
                shown.columns[1].width - cell.margin_left - cell.margin_right - Pt(TEXT_COLUMN_GAP)
            )
            lines = len(arial.wrap(cell.text, 1.02 * size, room))
            assert LEADING * size * lines + cell.margin_top + cell.margin_bottom <= row.height


@pytest.fixture(scope="module")
def deck():
    return opened(specimen.everything(theme=Theme(logo=specimen.png())))


def test_a_large_table_is_split_with_every_cell_under_its_heading():
    table = specimen.table(NUMBERED, tuple(f"Wave {n}" for n in range(24)))
    parts = tables(opened(specimen.document(table)))
    assert len({tuple(part[0]) for part in parts}) > 1 and min(map(len, parts)) > 8
    read = {
        (row[0], heading): text
        for header, *rows in parts
        for row in rows
        for heading, text in zip(header[1:], row[1:], strict=True)
    }
    assert read == {
        (row[0].value, heading): show(cell.value, cell.format)
        for row in table.rows
        for heading, cell in zip(table.header[1:], row[1:], strict=True)
    }


def test_the_appendix_cuts_a_long_table_and_says_so():
    table = specimen.table(specimen.long_labels(120, 30))
    section = b.Section(name="detail", title="Detail", blocks=(table,), appendix=True)
    deck = opened(specimen.document(sections=(section,)))
    assert len(tables(deck)) == 1 and "Only the first part is shown" in words(deck)


def test_a_last_remark_stays_under_its_table():
    deck = opened(specimen.document(specimen.table(NUMBERED[:12]), *parse("## Notes\n\nOne line.")))
    assert len(deck.slides) == 2 and "One line." in words(deck)
