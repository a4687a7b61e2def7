"""The story: at most 15 slides, which lose no warning and none of the author's words."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest

from regreport.document import blocks as b
from regreport.document.compose import with_commentary
from regreport.document.markdown import parse, prose
from regreport.document.parts import notice, point, remarks, small, warnings
from regreport.render.pptx import render_pptx
from regreport.render.slides.story import sentences_of
from tests.render import specimen
from tests.render.decks import assert_nothing_overlaps, opened, shapes, tables, words

TOPICS = ("Where we stand", "What matters", "What to do first")
SENTENCE = "This sentence only fills a paragraph of simulated findings. "
TABLE = "| Step | Cost |\n|---|---|\n| Retrain | 90 |"


def summary(*more, sentences=3, commentary=""):
    cell = b.Cell(value=2500, format="count")
    blocks = (
        b.KeyFigures(items=(b.KeyFigure(label="Customers", cell=cell, detail="Simulated"),) * 4),
        b.Text(content=[point(f"{t}.", SENTENCE * sentences) for t in TOPICS], role="summary"),
        *more,
    )
    blocks = with_commentary(blocks, commentary)
    return b.Section(name="findings", title="Summary", headline="Value matters most", blocks=blocks)


def exhibit(finding, **changes):
    small_chart = specimen.bars(specimen.DRIVERS[:3], specimen.SHARES[:3])
    return specimen.figure(small_chart, finding).model_copy(update=changes)


def section(name, *blocks, commentary="", appendix=False):
    blocks = with_commentary(blocks, commentary)
    return b.Section(name=name, title=name, headline=f"On {name}", blocks=blocks, appendix=appendix)


def deck_of(*sections, deck="short"):
    made = opened(specimen.document(sections=sections, deck=deck))
    assert_nothing_overlaps(made)
    return made


def titles(deck):
    return [slide.shapes.title.text for slide in deck.slides][1:]


def notes(deck):
    slides = (slide for slide in deck.slides if slide.has_notes_slide)
    return "\n".join(slide.notes_slide.notes_text_frame.text for slide in slides)


def test_the_full_deck_is_the_same_story_and_then_all_that_it_leaves_out():
    sections = (
        summary(small("Links are not causes.")),
        section(
            "trend",
            exhibit("First"),
            *remarks([point("Fall.", "It fell."), SENTENCE * 30 + "Too long."]),
            exhibit("Detail", supporting=True),
            exhibit("Second"),
        ),
        section("priorities", *parse("Only words.")),
        section("methods", exhibit("Method"), appendix=True),
    )
    short, story = deck_of(*sections), ["Value matters most", "On trend", "Second"]
    assert titles(short) == story
    columns = [shape for shape in short.slides[1].shapes if shape.name == "Summary"]
    assert tuple(shape.text_frame.paragraphs[0].text for shape in columns) == TOPICS
    assert min(run.font.size.pt for run in columns[0].text_frame.paragraphs[1].runs) >= 16
    assert all(said in words(short) for said in ("It fell.", "Links are not causes.", "Base: 1,0"))
    assert "Too long." not in words(short)
    assert all(said in notes(short) for said in ("Too long.", "In words"))
    full = deck_of(*sections, deck="full")
    assert titles(full) == [*story, "Appendix", "Detail", "On priorities", "On methods"]


def test_the_later_exhibits_of_the_longest_sections_give_way():
    counts = {"scores": 9, "trend": 2, "segments": 7}
    sections = [
        section(name, *(exhibit(f"{name} {n}") for n in range(count)))
        for name, count in counts.items()
    ]
    kept = [
        f"{name} {n}" for name, most in zip(counts, (6, 2, 5), strict=True) for n in range(most)
    ]
    assert titles(deck_of(summary(), *sections))[1:] == [
        re.sub("(.*) 0", r"On \1", k) for k in kept
    ]


def test_a_report_with_only_an_appendix_still_has_its_slides():
    assert titles(deck_of(section("methods", exhibit("Method"), appendix=True))) == ["On methods"]


@pytest.mark.parametrize(("count", "closes"), [(1, False), (4, True), (40, True)])
def test_no_warning_is_lost(count, closes):
    own, other = ([f"Mind {k}{n}x. {SENTENCE * 3}" for n in range(count)] for k in "ab")
    deck = deck_of(
        summary(*warnings("Take care", own)),
        section("segments", *warnings("Before you compare", other), exhibit("Gap")),
    )
    assert titles(deck) == ["Value matters most", "On segments", *["About these results"] * closes]
    assert "Mind a0x." in "".join(deck.slides[1].element.itertext())
    shown = words(deck) if count < 40 else notes(deck)
    assert all(text.strip() in shown for text in own + other)
    assert ("more." in words(deck)) == (count == 40)


def test_a_section_that_has_nothing_to_show_has_no_slide_unless_it_is_the_only_one():
    trend = section("trend", notice("Not available", "There is one wave."))
    deck = deck_of(summary(), trend)
    assert titles(deck) == ["Value matters most"]
    assert "There is one wave." in notes(deck)
    assert "There is one wave." in words(deck_of(trend))


def test_commentary_is_beside_its_exhibit_or_else_on_the_next_slide():
    deck = deck_of(
        summary(commentary=f"## Our plan\n\nTwo steps.\n\n{TABLE}"),
        section("trend", exhibit("Fall"), commentary="We expected this."),
        section("scores", *parse("Only words."), commentary="No chart, but a view."),
    )
    assert titles(deck) == ["Value matters most", "Our plan", "On trend", "scores: commentary"]
    assert tables(deck) == [[["Step", "Cost"], ["Retrain", "90"]]]
    assert all(said in words(deck) for said in ("Two steps.", "We expected this.", "but a view."))
    cards = [shape for shape in shapes(deck) if shape.name == "Key figure"]
    assert [card.width.pt > 200 for card in cards] == [True] * 4


def test_endless_words_keep_to_15_slides_and_go_on_in_the_notes():
    commentary = "\n\n".join(f"Word{n}. {SENTENCE * 12}" for n in range(70))
    deck = deck_of(summary(sentences=40), section("trend", exhibit("Fall"), commentary=commentary))
    assert len(deck.slides) == 15
    assert "continued in the speaker notes" in words(deck)
    assert all(f"Word{n}." in notes(deck) for n in range(70))


@pytest.mark.parametrize("start", [0, 32767, 90210])
def test_a_list_number_that_the_format_cannot_count_is_text(start):
    deck = opened(specimen.document(b.Text(content=prose(f"{start}. Here\n{start + 1}. There"))))
    counted = [int(at) for at in deck.slides[1].element.xpath(".//a:buAutoNum/@startAt")]
    assert counted == {0: [1], 32767: [32767], 90210: []}[start]
    assert all(f"{n}. " in words(deck) for n in (start, start + 1) if n not in counted)


def test_slides_keep_scripts_strikes_quotations_and_marks():
    spans = (b.Span(text="2", script="super"), b.Span(text="old", strike=True, underline=True))
    content = (b.Quotation(content=(b.Paragraph(spans=spans),)), b.Equation(math="x^2", text="x²"))
    row = (b.Cell(value="Price"), b.Cell(value=7, mark="▲"), b.Cell(value=5, mark="▼"))
    table = b.Table(title="Scores", header=("", "North", "South"), rows=(row,))
    slide = opened(specimen.document(b.Text(content=content), table)).slides[1].element
    assert slide.xpath(".//a:r[a:rPr/@baseline > 0]/a:t/text()") == ["2"]
    assert slide.xpath(".//a:r[a:rPr/@strike and a:rPr/@u]/a:t/text()") == ["old"]
    assert "x²" in slide.xpath(".//a:t/text()")
    tinted = slide.xpath(".//a:tc[a:tcPr/a:solidFill]")
    assert [cell.xpath(".//a:t/text()")[0][0] for cell in tinted] == ["▲", "▼"]
    assert slide.xpath(".//a:tcPr/a:solidFill/*/@val") == ["accent1", "accent2"]


def test_the_same_document_gives_the_same_bytes():
    document = specimen.document(sections=(summary(), section("trend", exhibit("Fall"))))
    content = render_pptx(document)
    assert content == render_pptx(document)
    assert {entry.date_time[0] for entry in ZipFile(BytesIO(content)).infolist()} == {1980}


def test_the_story_runs_from_where_we_stand_to_what_matters_to_what_to_do():
    later = (section(name, exhibit(name)) for name in ("scores", "trend", "priorities"))
    deck = deck_of(summary(exhibit("Ranking")), *later)
    assert titles(deck)[1:] == ["On scores", "On trend", "Ranking", "On priorities"]


def test_a_summary_without_an_exhibit_shows_its_remarks_itself():
    assert "A weak link can be missed." in words(
        deck_of(summary(*parse("A weak link can be missed.")))
    )


def test_a_name_with_a_full_stop_does_not_end_a_sentence():
    said = ["Dr. Fizz scores 1.5 of 2.", "“Q5. Staff” leads in the U.S. South.", "It fell."]
    assert sentences_of(" ".join(said)) == said


def test_a_table_of_one_row_goes_under_its_chart_in_the_appendix():
    row = specimen.table(("Only",)).model_copy(update={"finding": None})
    section = b.Section(
        name="residuals", title="A", appendix=True, blocks=(specimen.figure(specimen.lines()), row)
    )
    deck = opened(specimen.document(sections=(section,)))
    assert len(deck.slides) == 2
    assert_nothing_overlaps(deck)
