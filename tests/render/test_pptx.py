"""Which slides a deck has, and how text fits on them."""

import pytest

from regreport.document import blocks as b
from regreport.document.markdown import parse
from regreport.document.theme import Theme
from tests.render import specimen
from tests.render.decks import (
    assert_nothing_overlaps,
    opened,
    shapes,
    tables,
    words,
    workbook,
)

TYPED = ("=SUM(A1)", "<b>", "$x$ & #3", "{{ 7*7 }}", '"q"', "https://example.org", "長さ", "Αθήνα")


@pytest.fixture(scope="module")
def deck():
    return opened(specimen.everything(theme=Theme(logo=specimen.png())))


def test_every_slide_is_wide_titled_and_numbered(deck):
    assert deck.slide_width / deck.slide_height == pytest.approx(16 / 9)
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert titles[:3] == [
        "A specimen",
        "Value for money and helpful staff matter most to recommendation",
        "What the figure shows, in a sentence",
    ]
    assert titles.index("Appendix") < titles.index("The methods agree on four drivers")
    for slide, title in zip(deck.slides, titles, strict=True):
        numbered = slide.element.xpath(".//a:fld[@type='slidenum']")
        assert bool(numbered) == (title not in ("A specimen", "Appendix"))
        assert all(shape.text_frame.text for shape in slide.placeholders)
    assert "64%" in [p.text for s in deck.slides[1].shapes for p in s.text_frame.paragraphs]
    assert "ab12" * 16 in deck.slides[0].notes_slide.notes_text_frame.text


def test_every_exhibit_has_alt_text_and_every_chart_its_base(deck):
    for slide in deck.slides:
        assert all(slide.element.xpath(".//p:graphicFrame//p:cNvPr/@descr"))
        if any(shape.has_chart for shape in slide.shapes):
            assert "Base: 1,000 simulated customers." in slide.element.xpath(".//a:t/text()")


def test_long_commentary_runs_on_and_loses_no_word():
    numbered = [f"w{number}" for number in range(2400)]
    text = " ".join(numbered[:2000]) + "\n\n" + "\n".join(f"1. {w}" for w in numbered[2000:2060])
    deck = opened(specimen.document(*parse(text)))
    assert [word for word in words(deck).split() if word[0] == "w"] == numbered[:2060]
    assert_nothing_overlaps(deck)


@pytest.mark.parametrize(("count", "length"), [(2, 20), (12, 176), (30, 60)])
def test_nothing_overlaps_or_leaves_the_slide(count, length):
    assert_nothing_overlaps(opened(specimen.everything(specimen.long_labels(count, length))))


def test_a_long_title_is_made_smaller():
    long = "A finding that goes on. " * 11 + "The end"
    deck = opened(specimen.document(specimen.figure(specimen.lines(), finding=long)))
    (run,) = deck.slides[1].shapes.title.text_frame.paragraphs[0].runs
    assert run.text == long and 12 <= run.font.size.pt < 20


def test_text_stays_text_on_slides_and_in_charts_workbooks():
    labels = (*TYPED, "a\x00b\x1bc")
    blocks = (specimen.table(labels), specimen.figure(specimen.bars(labels), finding=TYPED[1]))
    deck = opened(specimen.document(*blocks, title="\x07" + TYPED[2], author="\ufffe"))
    expected = [*TYPED, "a b c"]
    assert [row[0] for row in tables(deck)[0][1:]] == expected
    assert deck.slides[2].shapes.title.text == TYPED[1]
    (chart,) = (shape.chart for shape in shapes(deck) if shape.has_chart)
    assert list(chart.plots[0].categories) == expected
    cells = workbook(chart)["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in expected]


def test_a_section_opens_on_its_headline_and_a_new_topic_gets_its_own_title():
    words = b.Text(content=(b.paragraph("Words and more words. " * 20),) * 4)
    sections = [
        b.Section(name=name, title=name, headline=f"The {name} headline", blocks=blocks)
        for name, blocks in {
            "first": (specimen.figure(specimen.bars()),),
            "second": (words, b.Heading(text="References"), words),
        }.items()
    ]
    slides = opened(specimen.document(sections=sections)).slides
    titles = [slide.shapes.title.text for slide in slides]
    assert titles[1:] == ["The first headline", "The second headline", "References"]
    assert "What the figure shows" in "".join(slides[1].element.itertext())
