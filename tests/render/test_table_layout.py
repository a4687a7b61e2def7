"""Tables' columns, headings and parts."""

import pytest

from regreport.document.blocks import Cell, Table
from regreport.render.layout import fonts
from regreport.render.layout.column_widths import fit_grid
from regreport.render.layout.tabular import heatmap_grid, table_grid
from tests.render import specimen

FACE = fonts.face(None)


@pytest.mark.parametrize("columns", [1, 9, 16, 50])
def test_a_split_table_keeps_each_cell_under_its_heading_and_beside_its_stub(columns):
    grid = table_grid(specimen.table(header=tuple(f"Heading {i}" for i in range(columns))))
    parts = fit_grid(grid, 483, FACE)

    def cells(table):
        pairs = ((row, zip(table.header[1:], row[1:], strict=True)) for row in table.rows)
        return [(row[0].text, head, entry.text) for row, rest in pairs for head, entry in rest]

    assert sorted(cell for part in parts for cell in cells(part)) == sorted(cells(grid))
    for part in parts:
        assert sum(part.widths) == pytest.approx(483, abs=0.2)
        for row in part.rows:
            for entry, room in zip(row[1:], part.widths[1:], strict=True):
                assert FACE.width(entry.text, part.size) <= room - 2 * part.padding


def test_a_matrix_with_two_equal_labels_numbers_them_apart():
    labels = (*specimen.long_labels(7), specimen.long_labels(1)[0])
    grid = heatmap_grid(specimen.correlations(labels))
    assert list(grid.header[2:]) == [row[0].text for row in grid.rows] == list("12345678")


def test_very_long_headings_get_a_key():
    labels = specimen.long_labels(4, 176)
    grid = table_grid(specimen.table(header=("Index", *labels)))
    assert grid.header[1] == "Index"
    assert tuple(dict(grid.key)[heading] for heading in grid.header[2:]) == labels


def test_decimal_points_line_up_in_a_column_of_any_magnitudes():
    rows = [(Cell(value="x"), Cell(value=v, format="number")) for v in (-0.002415, 1.5, 1403, None)]
    grid = table_grid(Table(title="", header=("Term", "Estimate"), rows=rows))
    padded = [(row[1].text, row[1].pad) for row in grid.rows]
    assert padded == [("−0.002415", 0), ("1.500", 3), ("1,403", 6.5), ("–", 0)]


def test_a_line_does_not_break_at_a_no_break_space():
    tied = "p\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}0.05"
    assert FACE.wrap(f"so\t {tied}", 10, FACE.width(tied, 10) + 1) == ("so", tied)
