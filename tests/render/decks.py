"""Renders a deck, and reads it back."""

from io import BytesIO
from itertools import combinations

import openpyxl
import pptx

from regreport.render.pptx import render_pptx

NUMBERED = tuple(f"How well kept is waiting area number {n}" for n in range(40))


def opened(document, template=None):
    return pptx.Presentation(BytesIO(render_pptx(document, template)))


def shapes(deck):
    return [shape for slide in deck.slides for shape in slide.shapes]


def tables(deck):
    found = (shape.table for shape in shapes(deck) if shape.has_table)
    return [[[cell.text for cell in row.cells] for row in table.rows] for table in found]


def words(deck):
    return "\n".join(shape.text_frame.text for shape in shapes(deck) if shape.has_text_frame)


def workbook(chart):
    return openpyxl.load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active


def assert_nothing_overlaps(deck):
    for slide in deck.slides:
        filled = [s for s in slide.shapes if not s.has_text_frame or s.text_frame.text]
        # These lie on a chart by design.
        boxes = [s for s in filled if s.name not in ("Group", "Guide's name")]
        for shape in boxes:
            assert 0 <= shape.left <= shape.left + shape.width <= deck.slide_width
            assert 0 <= shape.top <= shape.top + shape.height <= deck.slide_height
        for one, other in combinations(boxes, 2):
            across = min(one.left + one.width, other.left + other.width) - max(one.left, other.left)
            down = min(one.top + one.height, other.top + other.height) - max(one.top, other.top)
            assert min(across, down) < 100, (slide.shapes.title.text, one.name, other.name)
