"""Where headlines break."""

import textwrap

import pytest

from regreport.document import blocks as b
from regreport.render import render
from regreport.render.layout.line_breaks import two_line_width
from tests.render import decks, word_files
from tests.render.pages import pdf, runs
from tests.render.specimen import document


@pytest.mark.parametrize(
    ("text", "second"),
    [
        ("Short enough for one line", None),
        ("NPS fell from 12 to 3 last year. Price is the strongest driver of all", "Price is"),
        ("The rating for the airport, in Q4 2025, is the lowest it has been", "is the lowest"),
        ("The largest gap is the one to Coca-Cola and it is now 92 points", "and it is"),
    ],
)
def test_a_title_breaks_between_sentences_or_near_its_middle(text, second):
    lines = textwrap.wrap(text, int(two_line_width(text, 60, len)))
    assert len(lines) == (2 if second else 1)
    assert lines[-1].startswith(second or text)


def test_the_pages_keep_a_wave_s_name_on_one_line():
    headlines = [f"{'Up ' * words}in Q4 2025 <and> {'on ' * words}" for words in range(9, 16)]
    text = (b.Text(content=(b.paragraph("Text"),)),)
    report = document(
        sections=tuple(
            b.Section(name=f"s{at}", title="A", headline=own, blocks=text)
            for at, own in enumerate(headlines)
        )
    )
    found = [run for page in pdf(report).pages[1:] for run, *_ in runs(page) if "Q4" in run]
    assert len(found) >= len(headlines)
    assert all("Q4 2025" in run for run in found)
    assert (
        b'<span class="rr-period">Q4 2025</span> &lt;and&gt;' in render(report, [".html"])[".html"]
    )


@pytest.mark.parametrize("format", ["docx", "pptx"])
def test_office_joins_a_wave_s_name_only_where_a_line_could_end_in_it(format):
    lines = [f"{'up ' * words}Q4 2025 and on" for words in range(1, 70)]
    report = document(b.Text(content=tuple(map(b.paragraph, lines))))
    if format == "docx":
        found = [own.text for own in word_files.opened(report).paragraphs]
    else:
        frames = (own for own in decks.shapes(decks.opened(report)) if own.has_text_frame)
        found = [own.text for shape in frames for own in shape.text_frame.paragraphs]
    joined = ["Q4\N{NO-BREAK SPACE}2025" in text for text in found if "Q4" in text]
    assert len(joined) == len(lines)
    assert 0 < sum(joined) < len(lines) / 4
    assert not any(joined[:20])
