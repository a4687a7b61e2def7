from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pytest

from regreport.document import blocks as b
from regreport.document.parts import point
from regreport.document.plain import Image
from regreport.document.theme import DEFAULT_COLORS, Theme
from regreport.errors import OutputError
from regreport.render.xlsx import render_xlsx
from tests.render import specimen

TYPED = ("=SUM(A1)", "{=A1}", "+1", "007", "https://example.org", "<r>a & b</r>", "_x000A_", "長さ")


def opened(document):
    return openpyxl.load_workbook(BytesIO(render_xlsx(document)))


def body(sheet):
    return list(sheet.iter_rows(min_row=4, values_only=True))


def test_the_contents_hold_the_findings_the_provenance_and_a_link_to_each_sheet():
    book = opened(specimen.everything())
    contents = book["Contents"]
    entries = dict(contents.iter_rows(values_only=True))
    assert entries["Explained (R²)"] == 0.64
    assert entries["SHA-256 of the data"] == "ab12" * 16
    assert entries["Spec"] == 'version = 1\nresponse = "recommend"'
    assert any("helpful staff matter most" in str(cell.value) for cell in contents["B"])
    links = [cell.hyperlink.location for cell in contents["A"] if cell.hyperlink]
    assert links == [f"'{name}'!A1" for name in book.sheetnames[1:]]
    assert len(links) == 10  # two tables, and every figure but the picture


def test_a_table_keeps_its_numbers_under_frozen_headings():
    table = specimen.table()
    sheet = opened(specimen.document(table)).worksheets[1]
    header, *rows = body(sheet)
    assert header == table.header and sheet.freeze_panes == "B5"
    for row, cells in zip(rows, table.rows, strict=True):
        assert row[0] == cells[0].value
        assert row[1:] == pytest.approx([cell.value for cell in cells[1:]], rel=1e-15)
    assert sheet.column_dimensions["A"].width > max(map(len, specimen.DRIVERS))


@pytest.mark.parametrize(
    ("value", "format", "stored", "code"),
    [
        (0.1234, "percent1", 0.1234, "0.0%"),
        (12345, "count", 12345, "#,##0"),
        (0.012345678, "number", 0.012345678, "#,##0.00000"),
        (1.5e-200, "number", 1.5e-200, "0.000E+00"),
        (1e-30, "p", 1e-30, '[<0.0001]"<0.0001";0.0000'),
        (True, "text", "Yes", "General"),
        (None, "number", None, "General"),
    ],
)
def test_a_cell_is_stored_whole_and_shown_as_on_the_page(value, format, stored, code):
    table = b.Table(title="T", header=("x",), rows=((b.Cell(value=value, format=format),),))
    cell = opened(specimen.document(table)).worksheets[1]["A5"]
    assert (cell.value, cell.number_format) == (stored, code)


def test_each_kind_of_chart_gives_its_numbers():
    bars, dots, points, lines = (
        specimen.bars(),
        specimen.dots(),
        specimen.priority_map(),
        specimen.lines(),
    )
    charts = (bars, dots, points, lines, specimen.correlations(), specimen.charts()[5])
    book = opened(specimen.document(*map(specimen.figure, charts)))
    columns = [
        {c[0]: c[1:] for c in zip(*body(sheet), strict=True)} for sheet in book.worksheets[1:]
    ]
    assert columns[0]["Share of information"] == specimen.SHARES
    assert columns[0]["High"] == pytest.approx([bar.high for bar in bars.bars])
    assert columns[0]["Shown as"][6] == "Lowers it"
    assert columns[1]["South: low"] == pytest.approx(dots.series[1].low)
    assert columns[2]["Item"] == points.labels
    assert columns[2]["Mean rating"] == pytest.approx(points.x)
    assert columns[3]["Value"] == pytest.approx(lines.lines[0].y)
    assert columns[4]["Website"] == pytest.approx([row[7] for row in charts[4].values])
    assert columns[5]["Against leverage: Residual"][:100] == pytest.approx(charts[5].panels[1].y)


def test_text_stays_text():
    table = specimen.table((*TYPED, "a\x00b\x1bc"), TYPED).model_copy(update={"title": TYPED[0]})
    content = render_xlsx(specimen.document(table, title=TYPED[0], author="a\x00b"))
    sheet = openpyxl.load_workbook(BytesIO(content)).worksheets[1]
    header, *rows = body(sheet)
    assert header[1:] == TYPED
    assert [row[0] for row in rows] == [*TYPED, "a b c"]
    with ZipFile(BytesIO(content)) as package:
        assert not any(b"<f>" in package.read(name) for name in package.namelist())


def test_any_titles_give_valid_and_distinct_sheet_names():
    titles = ("Same", "same", "", "History", "'a/b\\c[d]*?'", "x" * 99, "😀" * 40)
    tables = [specimen.table().model_copy(update={"title": title}) for title in titles]
    book = opened(specimen.document(*tables))
    assert [sheet["A1"].value or "" for sheet in book.worksheets[1:]] == list(titles)
    assert all(len(name.encode("utf-16-le")) <= 62 for name in book.sheetnames)


def test_the_theme_sets_the_font_and_the_headings_colour():
    theme = Theme(colors=("#5a1030", *DEFAULT_COLORS[1:]), font="Georgia")
    sheet = opened(specimen.document(specimen.table(), theme=theme)).worksheets[1]
    assert sheet["B4"].fill.fgColor.rgb == "FF5A1030"
    assert sheet["B4"].font.name == sheet["B5"].font.name == "Georgia"


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        (b.Cell(value=0.25, format="signed2"), "+#,##0.00;-#,##0.00;#,##0.00"),
        (b.Cell(value=0.2, format="signed"), "#,##0"),
        (b.Cell(value=0.4, format="percent", mark="▲"), '"▲ "0%;"▲ "-0%'),
        (b.Cell(value=-7, format="signed", mark="▼"), '"▼ "+#,##0;"▼ "-#,##0;"▼ "#,##0'),
    ],
)
def test_a_sign_or_a_mark_is_in_the_format_and_the_number_stays_a_number(cell, code):
    table = b.Table(title="T", header=("x",), rows=((cell,),))
    written = opened(specimen.document(table)).worksheets[1]["A5"]
    assert (written.value, written.number_format) == (cell.value, code)


def test_a_summary_has_a_row_for_each_of_its_headings():
    parts = {"How we are doing": "Well.", "What to do first": "Train the staff."}
    content = tuple(point(f"{heading}.", words) for heading, words in parts.items())
    contents = opened(specimen.document(b.Text(content=content, role="summary")))["Contents"]
    assert parts.items() <= dict(contents.iter_rows(values_only=True)).items()


def test_the_logo_stands_above_the_title_and_a_broken_one_is_named():
    document = specimen.document(specimen.table(), theme=Theme(logo=specimen.png()))
    contents = opened(document)["Contents"]
    (logo,) = contents._images
    assert logo.anchor.to.row == 0 and contents["A2"].value == document.title
    broken = Theme(logo=Image(media_type="image/png", content=b"no picture"))
    with pytest.raises(OutputError, match="cannot show the logo"):
        render_xlsx(specimen.document(specimen.table(), theme=broken))
