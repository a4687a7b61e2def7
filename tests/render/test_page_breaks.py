"""What runs over the pages of a PDF, and what stays together."""

import re

import pytest

from regreport.document import blocks as b
from regreport.document import charts as c
from tests.render import specimen
from tests.render.pages import pdf, runs, texts
from tests.render.specimen import document, figure


def test_every_cell_of_a_large_matrix_is_in_the_pdf_legible_and_on_the_page():
    size = 34
    values = [[(row * size + column) / 1e4 for column in range(size)] for row in range(size)]
    labels = specimen.long_labels(size)
    chart = c.Heatmap(rows=labels, columns=labels, values=values, scale="signed", format="decimal4")
    reader = pdf(document(figure(chart)))
    cells = []
    for page, text in zip(reader.pages[1:], texts(reader)[1:], strict=True):
        for item, row in re.findall(r"Item(\d+)\D+((?:0\.\d{4} ?)+)", text):
            places = [divmod(round(float(cell) * 1e4), size) for cell in row.split()]
            assert {place[0] for place in places} == {int(item)}
            assert " ".join(str(place[1] + 1) for place in places) in text  # the repeated header
            cells += places
        assert all(55 <= x <= 540 and points >= 7.5 for _, x, _, points in runs(page))
    assert sorted(cells) == [(row, column) for row in range(size) for column in range(size)]


def test_two_hundred_bars_run_over_pages_that_each_have_the_axis():
    labels = specimen.long_labels(200, 20)
    pages = texts(pdf(document(figure(specimen.bars(labels, [0.1] * 200)))))[1:]
    assert len(pages) > 3
    assert all("Share of information" in page and "Base: 1,000" in page for page in pages)
    assert re.findall(r"Item\d+", " ".join(pages)) == [label[:7] for label in labels]


@pytest.mark.parametrize("filler", range(27, 40, 2))
def test_a_heading_stays_with_what_follows_and_a_note_with_its_table(filler):
    lines = b.Text(content=(b.paragraph("Filler"),) * filler)
    table = specimen.table(specimen.long_labels(filler + 8, 12))
    opening = (b.Heading(text="A heading"), b.Text(content=(b.paragraph("It shows"),)))
    for page in texts(pdf(document(lines, *opening, table))):
        assert ("A heading" in page) == ("Coefficients" in page) == ("Item002" in page)
        assert ("A footnote" in page) == (table.rows[-3][0].value[:7] in page)


def test_a_word_wider_than_the_page_is_broken():
    page = pdf(document(specimen.table(("word" * 60,)))).pages[1]
    lines = [text for text, *_ in runs(page) if "word" in text]
    assert len(lines) > 2
    assert "".join(lines).count("word") >= 55


def test_a_cell_deeper_than_the_page_runs_on_to_the_next():
    reader = pdf(document(specimen.table((", ".join(specimen.long_labels(120)),))))
    found = [(text, y) for page in reader.pages for text, _, y, _ in runs(page) if "Item" in text]
    assert sum(text.count("Item") for text, _ in found) == 120
    assert all(60 < y < 780 for _, y in found)


@pytest.mark.parametrize("filler", range(22, 36, 3))
def test_an_opening_stays_with_its_plot_or_its_warning(filler):
    lines = b.Text(content=(b.paragraph("Filler"),) * filler)
    opening = (b.Heading(text="A heading"), b.Text(content=(b.paragraph("It shows"),)))
    warning = b.Callout(tone="warning", content=(b.paragraph("Base: small"),) * 5)
    for block in (figure(specimen.lines()), warning):
        for page in texts(pdf(document(lines, *opening, block))):
            assert ("A heading" in page) == ("Base: " in page)


@pytest.mark.parametrize("warnings", [0, 5, 12])
def test_warnings_never_push_a_chart_across_two_pages(warnings):
    warning = b.Callout(tone="warning", content=(b.paragraph("A warning. " * 25),) * warnings)
    chart = figure(specimen.bars(specimen.long_labels(15), [0.1] * 15))
    counts = [page.count("Item") for page in texts(pdf(document(warning, chart)))]
    assert sorted(counts)[-2:] == [0, 15]


def test_a_map_is_shortened_rather_than_leave_most_of_a_page_empty():
    before = b.Section(name="a", title="A", blocks=(b.Text(content=(b.paragraph("Filler"),) * 10),))
    after = b.Section(name="b", title="B", blocks=(figure(specimen.priority_map()),))
    pages = texts(pdf(document(sections=(before, after))))
    assert len(pages) == 2
    assert "Improve first" in pages[1]


def test_the_ranking_closes_its_rows_rather_than_leave_the_first_page_half_empty():
    cards = b.KeyFigures(items=(b.KeyFigure(label="Cases", cell=b.Cell(value=1)),))
    chart = figure(specimen.bars(specimen.long_labels(15, 12), [0.1] * 15))
    pitches = []
    for filler in (1, 16):
        lines = b.Text(content=(b.paragraph("Filler"),) * filler)
        rows = [
            y
            for text, _, y, _ in runs(pdf(document(lines, cards, chart)).pages[1])
            if "Item" in text
        ]
        assert len(rows) == 15
        pitches.append(rows[0] - rows[1])
    assert pitches[1] < 0.85 * pitches[0]


def test_a_right_to_left_client_leaves_the_footer_s_date_whole():
    found = runs(pdf(document(specimen.table(), client="שלום עולם")).pages[1])
    footer = sorted((x, text) for text, x, y, _ in found if y < 60)
    assert "9 March 2024" in " ".join(text for _, text in footer)


def test_a_middling_table_in_the_appendix_splits_rather_than_leave_a_third_of_the_page():
    lines = b.Text(content=(b.paragraph("Filler"),) * 18)
    table = specimen.table(specimen.long_labels(16, 12))
    sections = (
        b.Section(name="front", title="Front", blocks=(lines,)),
        b.Section(name="back", title="Back", blocks=(lines, table), appendix=True),
    )
    pages = texts(pdf(document(sections=sections)))[-3:]
    assert "Item000" in pages[1]
    assert "Item015" in pages[2]


@pytest.mark.parametrize("filler", [14, 20, 26])
def test_a_front_section_opens_on_the_page_of_its_whole_table(filler):
    lines = b.Text(content=(b.paragraph("Filler"),) * filler)
    opening = b.Text(content=(b.paragraph("It shows"), b.paragraph("And more")))
    table = specimen.table(specimen.long_labels(22, 12))
    sections = (
        b.Section(name="first", title="First", blocks=(lines,)),
        b.Section(name="next", title="Next", headline="The finding", blocks=(opening, table)),
    )
    pages = texts(pdf(document(sections=sections)))
    (page,) = (own for own in pages if "The finding" in own)
    assert len(re.findall(r"Item\d+", page)) == 22


def test_a_front_chart_opens_up_into_the_room_that_its_page_has_left():
    def pitch(filler):
        lines = b.Text(content=(b.paragraph("Filler"),) * filler)
        chart = figure(specimen.bars(specimen.long_labels(12, 12), [0.1] * 12))
        closing = b.Text(content=(b.paragraph("Closing"),))
        (page,) = pdf(document(lines, chart, closing)).pages[1:]
        rows = [y for text, _, y, _ in runs(page) if "Item" in text]
        (end,) = (y for text, _, y, _ in runs(page) if "Closing" in text)
        assert 60 < end < rows[-1]
        return rows[0] - rows[1]

    assert pitch(1) > pitch(14) + 8
