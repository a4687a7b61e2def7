"""Users' text is printed as typed in HTML and PDF."""

import pytest

from regreport.document import blocks as b
from tests.render import specimen
from tests.render.pages import html, pdf, texts
from tests.render.specimen import document, figure

AWKWARD = ("<b>", "$x$", "#3", "=SUM(A1)", "{{ 7*7 }}", 'a"\\b', "*a* _b_ @c", "// --", "&amp;")


@pytest.mark.parametrize(
    "block",
    [
        specimen.table(AWKWARD),
        specimen.table(header=AWKWARD),
        figure(specimen.bars(AWKWARD)),
        figure(specimen.priority_map(AWKWARD)),
        b.Text(content=tuple(map(b.paragraph, AWKWARD))),
        b.Callout(tone="note", title=" ".join(AWKWARD), content=()),
    ],
)
def test_labels_are_printed_as_typed(block):
    report = document(block)
    for text in (html(report).main.text, texts(pdf(report))[1]):
        assert [label for label in AWKWARD if label not in text] == []


def test_the_cover_and_headings_are_printed_as_typed():
    words = " ".join(AWKWARD)
    section = b.Section(name=words, title=words, headline=words, blocks=())
    report = document(title=words, subtitle=words, sections=(section,))
    assert html(report).body.text.count(words) == 5
    assert texts(pdf(report))[0].count(words) == 2
