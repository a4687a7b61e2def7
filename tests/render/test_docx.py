"""The Word report is made of Word's own structures, so that it can be edited."""

import time
from io import BytesIO

import docx
import openpyxl
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap

from regreport.document import blocks as b
from regreport.document.markdown import prose
from regreport.document.plain import Image
from regreport.document.theme import DEFAULT_COLORS, Theme
from regreport.errors import OutputError
from regreport.render.docx import render_docx
from regreport.render.office.typeface import Typeface
from regreport.render.word.content import WordParagraph, plain
from regreport.render.word.page_flow import PageFlow
from regreport.render.word.word_styles import Style
from tests.render import specimen
from tests.render.client_templates import parts
from tests.render.word_files import assert_is_sound, opened, styled, text_of

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><circle r="1"/></svg>'
# This font comes with the package, so it can be measured on any machine.
THEME = Theme(
    colors=("#5a1030", *DEFAULT_COLORS[1:]),
    font="Source Sans Pro",
    paper="letter",
    logo=Image(media_type="image/svg+xml", content=SVG),
)


@pytest.fixture(scope="module")
def content():
    return render_docx(specimen.everything(theme=THEME))


@pytest.fixture(scope="module")
def file(content):
    return docx.Document(BytesIO(content))


def test_the_file_is_sound(content):
    assert_is_sound(content)


def test_the_cover_and_headings_have_words_own_styles(file):
    assert styled(file, "Title") == ["A specimen"]
    assert styled(file, "Heading 1") == ["Key findings", "Commentary", "Statistical detail"]
    assert styled(file, "Heading 2") + styled(file, "Heading 3") == ["A heading", "A lesser one"]
    assert "Prepared for\tThe client" in styled(file, "Cover Details")
    assert file.sections[0].footer.part.element.xpath("//w:instrText/text()") == [" PAGE "]


def test_the_contents_are_filled_in_and_open_without_a_prompt(file):
    links = file.element.xpath("//w:sdt//w:p[w:pPr/w:pStyle/@w:val = 'TOC1']/w:hyperlink")
    entries = [[node.text for node in link.xpath(".//w:t")][-2:] for link in links]
    titles, pages = zip(*entries, strict=True)
    assert titles == ("Key findings", "Commentary", "Appendix", "Statistical detail")
    assert pages[0] == "3" and list(pages) == sorted(pages, key=int)
    for link, title in zip(links, titles, strict=True):
        (heading,) = file.element.xpath(f"//w:p[w:bookmarkStart/@w:name = '{link.anchor}']")
        assert text_of(heading) == title
    assert file.element.xpath("//w:sdt//w:instrText")[0].text.startswith(" TOC ")
    assert not file.settings.element.xpath("w:updateFields") + file.element.xpath("//@w:dirty")


def test_page_numbers_that_cannot_be_known_are_left_to_word():
    sections = [b.Section(name=name, title=name, blocks=()) for name in ("One", "Two")]
    file = opened(specimen.document(sections=sections, theme=Theme(font="A & B Sans")))
    assert text_of(file.element.xpath("//w:sdt")[0]) == "Contents1One2Two"
    assert file.settings.element.xpath("w:updateFields/@w:val") == ["true"]


def test_a_heading_goes_to_the_page_of_what_follows_it():
    styles = {"body": Style("", 10, after=5, leading=1), "head": Style("", 10, 8, 0, 2, keep=True)}
    flow = PageFlow(Typeface.named("Source Sans Pro"), styles, 400, 100)
    first, second = (WordParagraph("head", bookmark=name) for name in ("first", "second"))
    # 28 for the heading and 10 + 15 + 15 for the lines; then 28 more fit, but not 38.
    flow.add([first, *(plain("body", "A line") for _ in range(3))])
    assert flow.room() == (32, 100)
    flow.add([second, plain("body", "A line")])
    assert flow.pages() == {"first": 0, "second": 1}


def test_captions_are_numbered_by_fields_and_stay_with_their_exhibits(file):
    for name, count in (("Figure", 9), ("Table", 2)):
        field = f"//w:r[w:instrText = ' SEQ {name} \\* ARABIC ']/following-sibling::w:r[2]"
        assert [*map(text_of, file.element.xpath(field))] == [str(n + 1) for n in range(count)]
    assert file.styles["Caption"].paragraph_format.keep_with_next


def test_each_chart_has_alt_text_and_a_workbook_with_its_numbers(file):
    assert all(file.element.xpath("//wp:docPr/@descr"))
    keys = file.element.xpath("//c:chart/@r:id")
    assert len(keys) >= 12
    chart = file.part.related_parts[keys[0]]
    (key,) = parse_xml(chart.blob).xpath("//*[local-name() = 'externalData']/@*")
    sheet = openpyxl.load_workbook(BytesIO(chart.related_parts[key].blob)).active
    rows = list(sheet.iter_rows(min_row=2, values_only=True))
    assert [row[0] for row in rows] == list(specimen.DRIVERS)
    assert all(share in row for share, row in zip(specimen.SHARES, rows, strict=True))
    assert any(b"Tier 3" in part.blob for part in chart.related_parts.values())


def test_the_brand_is_in_the_theme_the_styles_and_the_page(content, file):
    theme = parts(content)["word/theme/theme1.xml"]
    assert b'<a:accent1><a:srgbClr val="5A1030"/>' in theme and b"Source Sans Pro" in theme
    assert str(file.styles["Heading 1"].font.color.rgb) == "5A1030"
    assert file.sections[0].page_width.inches == 8.5
    assert file.inline_shapes[0].width / file.inline_shapes[0].height == pytest.approx(4, rel=0.01)


def test_the_properties_are_the_reports_own(content, file):
    own = file.core_properties
    assert (own.title, own.author, own.last_modified_by) == ("A specimen", *["The author"] * 2)
    assert own.modified.date().isoformat() == "2024-03-09"
    assert file.styles.element.xpath("//w:lang/@w:val") == ["en-GB"]
    assert not any(b"python-docx" in part for part in parts(content).values())


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    document = specimen.document(specimen.figure(specimen.bars()))
    first = render_docx(document)
    monkeypatch.setattr(time, "time", lambda: 4e9)
    assert render_docx(document) == first
    assert (
        b"2000-01-01"
        in parts(parts(first)["word/embeddings/Microsoft_Excel_Sheet1.xlsx"])["docProps/core.xml"]
    )


def test_a_wide_and_long_table_loses_nothing_and_repeats_its_headings():
    labels = specimen.long_labels(35)
    table = specimen.table(labels, [f"C{n}" for n in range(24)])
    file = opened(specimen.document(table))
    section, shown = file.sections[0], {}
    assert len(file.tables) > 1
    for part in file.tables:
        header, *rows = ([text_of(cell) for cell in row.tc_lst] for row in part._tbl.tr_lst)
        shown |= {(r[0], h): text for r in rows for h, text in zip(header, r, strict=True)}
        assert len(part._tbl.xpath("w:tr/w:trPr/w:cantSplit")) == 36
        assert part._tbl.xpath("w:tr[w:trPr/w:tblHeader]") == part._tbl.tr_lst[:1]
        room = section.page_width - section.left_margin - section.right_margin
        assert sum(column.width for column in part.columns) == pytest.approx(room, rel=0.002)
    assert shown == {
        (row[0].text, heading): cell.text
        for row in table.rows
        for heading, cell in zip(table.header, row, strict=True)
    }


def test_a_chart_of_many_rows_is_cut_into_pages_that_have_them_all():
    labels = specimen.long_labels(60, 120)
    file = opened(specimen.document(specimen.figure(specimen.bars(labels, [0.1] * 60))))
    charts = (file.part.related_parts[key] for key in file.element.xpath("//c:chart/@r:id"))
    path = "(//*[local-name() = 'cat'])[1]//*[local-name() = 'v']/text()"
    shown = [text for chart in charts for text in parse_xml(chart.blob).xpath(path)]
    assert [text.split() for text in shown] == [label.split() for label in labels]
    page = file.sections[0]
    room = page.page_height - page.top_margin - page.bottom_margin
    assert max(shape.height for shape in file.inline_shapes) < room


def test_lists_are_words_own_and_start_where_they_were_typed():
    typed = "- One\n  - Inner\n\n3. Three\n4. Four\n\nThen\n\n90210. A postcode"
    file = opened(specimen.document(b.Text(content=prose(typed))))
    assert styled(file, "List Bullet") == ["One", "Inner"]
    assert styled(file, "List Number") == ["Three", "Four"]
    assert file.element.xpath("//w:p[w:r/w:t = 'Inner']//w:ilvl/@w:val") == ["1"]
    assert file.part.numbering_part.element.xpath("//w:startOverride/@w:val") == ["3"]
    assert styled(file, "Body Text")[-1] == "90210. A postcode"


def test_emphasis_links_quotations_summaries_and_marks_keep_their_form():
    spans = [
        b.Span(text="2", script="super"),
        b.Span(text="old", strike=True),
        b.Span(text="near", link="https://example.org/a b?c=1&d=2"),
        b.Span(text="far", link="https://example.org/" + "a" * 9000),
    ]
    quotation = b.Quotation(content=(b.paragraph("Said"),))
    cells = (b.Cell(value="Row"), b.Cell(value=7.25, format="decimal2", mark="▲"))
    document = specimen.document(
        b.Text(content=(b.Paragraph(spans=spans), quotation)),
        b.Text(content=prose("**Where we stand.** Ahead."), role="summary"),
        b.Table(title="Scores", header=("", "Ours"), rows=(cells,)),
    )
    file = opened(document)
    rich, summary = (each for each in file.paragraphs if each.style.name == "Body Text")
    assert rich.text == "2oldnearfar" and summary.text == "Ahead."
    assert rich.runs[0].font.superscript and rich.runs[1].font.strike
    assert [link.address for link in rich.hyperlinks] == ["https://example.org/a%20b?c=1&d=2"]
    assert styled(file, "Quote") + styled(file, "Summary Heading") == ["Said", "Where we stand"]
    assert file.tables[0].cell(1, 1).text == cells[1].text


def test_a_formula_is_an_equation_and_a_faulty_one_stays_as_typed():
    formula = b.Equation(math=r"\hat{y} = \sum_{i=1}^n \frac{x_i^2}{\sqrt{n}}", text="unused")
    faulty = b.Paragraph(spans=(b.Span(text=r"\frac{", math=r"\frac{"),))
    file = opened(specimen.document(b.Text(content=(formula, faulty))))
    (equation,) = file.element.xpath("//m:oMathPara/m:oMath")
    expected = {
        "m:acc/m:e": "y",
        "m:nary/m:sub": "i=1",
        "m:nary/m:e/m:f/m:num/m:sSubSup/m:sup": "2",
        "m:nary/m:e/m:f/m:den/m:rad/m:e": "n",
    }
    for path, text in expected.items():
        assert "".join(equation.xpath(f"{path}//m:t/text()", namespaces=nsmap)) == text
    assert "".join(equation.xpath(".//m:t/text()", namespaces=nsmap)) == "y=i=1nxi2n"
    assert styled(file, "Body Text") == [r"\frac{"]


def test_users_text_stays_text():
    words = '</w:t> &amp; {{ 7*7 }} "=SUM(A1)" שלום עולם\x00\x0b\ufffe.'
    shown = words.translate(dict.fromkeys((0, 11, 0xFFFE), " "))
    figure = b.Figure(finding=words, title=words, alt=words, chart=specimen.bars([words], [0.5]))
    blocks = (
        figure,
        specimen.table([words], [words]),
        b.Callout(tone="note", title=words, content=()),
    )
    section = b.Section(name="a", title=words, headline=words, blocks=blocks)
    cover = dict.fromkeys(("title", "subtitle", "client", "author"), words)
    content = render_docx(specimen.document(sections=(section,), **cover))
    assert_is_sound(content)
    file = docx.Document(BytesIO(content))
    assert text_of(file.element).count(shown) == 9
    assert file.core_properties.title == file.element.xpath("//wp:docPr/@descr")[0] == shown


def test_empty_blocks_and_untitled_sections_give_a_sound_file():
    nothing = (b.KeyFigures(items=()), b.Callout(tone="note", content=()), b.Text(content=()))
    bare = specimen.table().model_copy(update={"title": "", "note": None})
    tables = (bare, bare, specimen.table([]), b.Table(title="", header=(), rows=()))
    section = b.Section(name="a", title="", blocks=(*tables, *nothing))
    for sections in ((), (section, section)):
        assert_is_sound(render_docx(specimen.document(sections=sections)))


def test_a_damaged_logo_is_an_error():
    theme = Theme(logo=Image(media_type="image/png", content=b"not a picture"))
    with pytest.raises(OutputError, match="Logo"):
        render_docx(specimen.document(theme=theme))
