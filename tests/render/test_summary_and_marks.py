"""The summary's paragraphs, marked cells and styled text, in HTML, PDF and plain text."""

import pytest

from regreport.document import blocks as b
from regreport.document.markdown import prose
from regreport.render.layout import fonts
from regreport.render.layout.tabular import table_grid
from regreport.render.text import plain
from tests.render.pages import html, pdf, runs, texts
from tests.render.specimen import document

SUMMARY = b.Text(
    role="summary",
    content=prose("**Where we stand.** Level.\n\n**What to do first.** These:\n\n- Price"),
)
CELLS = ((7.25, "▲"), (12.5, None), (0.5, "▼"))
MARKED = b.Table(
    title="Scores",
    header=("Brand", "Score"),
    rows=[(b.Cell(value="A"), b.Cell(value=v, format="number", mark=m)) for v, m in CELLS],
)
STYLED = b.Paragraph(
    spans=(
        b.Span(text="gone", strike=True),
        b.Span(text="raised", script="super"),
        b.Span(text="far", link="https://example.org/" + "a" * 9000),
    )
)
REPORT = document(SUMMARY, MARKED, b.Text(content=(b.Quotation(content=(STYLED,)),)))


@pytest.fixture(scope="module")
def reader():
    return pdf(REPORT)


def test_each_part_of_a_summary_stands_beside_its_heading(reader):
    rows = [" ".join(row.text.split()) for row in html(REPORT).select(".rr-overview > div")]
    assert rows == ["Where we stand Level.", "What to do first These: Price"]
    at = {text: (x, y) for text, x, y, _ in runs(reader.pages[1])}
    assert at["Where we stand"][1] == pytest.approx(at["Level."][1])
    assert at["Level."][0] == pytest.approx(at["These:"][0])
    assert plain([SUMMARY]).startswith("Where we stand\n  Level.\n\nWhat to do first\n  These:")


def test_a_mark_is_a_named_glyph_and_leaves_the_digits_in_line(reader):
    marks = html(REPORT).select("td [role=img]")
    assert [(mark.text, mark["aria-label"]) for mark in marks] == [("▲", "higher"), ("▼", "lower")]
    assert [row[1].pad for row in table_grid(MARKED).rows] == [1, 2, 0]
    assert {"▲", "▼"} <= fonts.face(None).advances.keys() & set(texts(reader)[1])


def test_styles_are_kept_and_a_link_too_long_for_a_pdf_keeps_its_text(reader):
    assert [tag.name for tag in html(REPORT).select("blockquote p *")] == ["s", "sup", "a"]
    at = {text: y for text, _, y, _ in runs(reader.pages[1])}
    assert at["raised"] > at["gone"] == pytest.approx(at["far"])


def test_an_emoji_that_no_font_has_is_written_by_its_name(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: ())
    assert "Done [party popper]" in texts(pdf(document(b.Text(content=prose("Done 🎉")))))[1]
