"""Every format shows the analysis's own numbers."""

import json
from collections import Counter
from io import BytesIO

import docx
import openpyxl
import pptx
import pypdf
import pytest
from bs4 import BeautifulSoup
from pptx.chart.chart import Chart
from pptx.oxml import parse_xml

from regreport.render import SUFFIXES
from tests.document.cases import MEASURES
from tests.render.specimen import LABELS

COEFFICIENTS = {
    "Estimate": "estimate",
    "Standard error": "std_error",
    "t": "t",
    "p": "p",
    "Lower 95%": "ci_low",
    "Upper 95%": "ci_high",
    "Beta": "beta",
    "VIF": "vif",
}


def html_tables(content):
    for table in BeautifulSoup(content, "html.parser").find_all("table"):
        rows = (row.find_all(["th", "td"]) for row in table.find_all("tr"))
        yield [[cell.get_text(strip=True) for cell in row] for row in rows]


def pdf_tables(content):
    """By way of the PDF's tags, which say what text is in which cell."""
    reader = pypdf.PdfReader(BytesIO(content))
    texts = {}
    for page in reader.pages:
        marks = []

        def mark(operator, operands, *_, marks=marks):
            if operator in (b"BDC", b"BMC"):
                marks.append(operands[-1].get("/MCID") if isinstance(operands[-1], dict) else None)

        def collect(text, *_, page=page, marks=marks):
            key = (page.indirect_reference.idnum, marks[-1] if marks else None)
            texts[key] = texts.get(key, "") + text

        page.extract_text(visitor_operand_after=mark, visitor_text=collect)

    def children(node):
        kids = node.get("/K", [])
        return [kid.get_object() for kid in (kids if isinstance(kids, list) else [kids])]

    def find(node, *kinds):
        for child in children(node):
            if isinstance(child, dict):
                yield from [child] if child.get("/S") in kinds else find(child, *kinds)

    def text_of(node):
        pieces = []
        for child in children(node):
            if isinstance(child, int):
                pieces.append(texts.get((node.raw_get("/Pg").idnum, child), ""))
            else:
                pieces.append(text_of(child))
        return " ".join(" ".join(pieces).split())

    for table in find(reader.root_object["/StructTreeRoot"], "/Table"):
        yield [[text_of(cell) for cell in find(row, "/TH", "/TD")] for row in find(table, "/TR")]


def docx_tables(content):
    for table in docx.Document(BytesIO(content)).tables:
        yield [[cell.text for cell in row.cells] for row in table.rows]


def pptx_tables(content):
    for slide in pptx.Presentation(BytesIO(content)).slides:
        for table in (shape.table for shape in slide.shapes if shape.has_table):
            yield [[cell.text for cell in row.cells] for row in table.rows]


def xlsx_tables(content):
    for sheet in openpyxl.load_workbook(BytesIO(content)).worksheets[1:]:
        yield list(sheet.iter_rows(min_row=4, values_only=True))


def json_tables(content):
    for section in json.loads(content)["sections"]:
        for table in (block for block in section["blocks"] if block["kind"] == "table"):
            yield [table["header"], *([cell["value"] for cell in row] for row in table["rows"])]


def assert_shows(shown, value):
    """A number is whole; text is right to its last digit."""
    if not isinstance(shown, str):
        assert shown == pytest.approx(value, rel=1e-15, abs=0)
    elif shown.startswith("<"):
        assert value < float(shown[1:])
    else:
        digits = shown.replace("−", "-").replace(",", "").rstrip("%")
        error = abs(float(digits) - value * (100 if shown.endswith("%") else 1))
        assert error <= 0.5 * 10.0 ** -len(digits.partition(".")[2])


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_has_the_analysis_numbers_under_their_headings(analysis, contents, suffix):
    readers = (html_tables, pdf_tables, docx_tables, pptx_tables, xlsx_tables, json_tables)
    tables = list(readers[SUFFIXES.index(suffix)](contents[suffix]))
    names = set(LABELS.values())
    for result, columns in ((analysis.fit(), COEFFICIENTS), (analysis.importance(), MEASURES)):
        header, *rows = next(table for table in tables if table and set(columns) <= set(table[0]))
        by_label = {row[0]: dict(zip(header, row, strict=True)) for row in rows if row[0] in names}
        for name, label in LABELS.items():
            for heading, column in columns.items():
                assert_shows(by_label[label][heading], result.table.loc[name, column])


@pytest.mark.parametrize("tables, suffix", [(pdf_tables, ".pdf"), (docx_tables, ".docx")])
def test_paged_formats_print_every_number_of_every_table(analysis, contents, tables, suffix):
    blocks = (block for section in analysis.report().document.sections for block in section.blocks)
    cells = (
        cell for block in blocks if block.kind == "table" for row in block.rows for cell in row
    )
    numbers = Counter("".join(cell.text.split()) for cell in cells if type(cell.value) is float)
    shown = (cell for table in tables(contents[suffix]) for row in table for cell in row)
    assert numbers.total() > 200
    assert not numbers - Counter("".join(cell.split()) for cell in shown)


def first_chart(content, suffix):
    if suffix == ".pptx":
        slides = pptx.Presentation(BytesIO(content)).slides
        return next(shape.chart for slide in slides for shape in slide.shapes if shape.has_chart)
    file = docx.Document(BytesIO(content))
    part = file.part.related_parts[file.element.xpath("//c:chart/@r:id")[0]]
    return Chart(parse_xml(part.blob), None)


@pytest.mark.parametrize("suffix", [".pptx", ".docx"])
def test_the_editable_ranking_has_the_analysis_shares_and_intervals(analysis, contents, suffix):
    chart = first_chart(contents[suffix], suffix)
    table = analysis.importance(intervals=True).table.rename(LABELS)
    shares, highs = {}, {}
    for series in chart.series:
        own = zip(chart.plots[0].categories, series.values, strict=True)
        values = {label: value for label, value in own if value is not None}
        reaches = map(float, series._element.xpath(".//c:plus//c:v/text()"))
        shares |= values
        highs |= {key: values[key] + reach for key, reach in zip(values, reaches, strict=True)}
    assert shares == table.theil_share.to_dict()
    assert highs == pytest.approx(table.theil_share_high.to_dict())
