import base64

import pytest

from regreport.document import blocks as b
from regreport.document.markdown import parse, prose
from tests.render.specimen import png


def words(content):
    return ["".join(span.text for span in paragraph.spans) for paragraph in content]


def test_blocks_come_in_order_and_running_text_stays_together():
    blocks = parse("# Top\n\nOne\n\n- a\n- b\n\n### Low\n\n| x | y |\n|---|---|\n| 1 | **2** |")
    assert [block.kind for block in blocks] == ["heading", "text", "heading", "table"]
    assert (blocks[0].level, blocks[2].level) == (2, 3)
    assert [part.kind for part in blocks[1].content] == ["paragraph", "list"]
    assert blocks[3].header == ("x", "y")
    assert [cell.value for cell in blocks[3].rows[0]] == ["1", "2"]


def test_emphasis_nests():
    (paragraph,) = prose("**a *b* `c`** d")
    styles = {s.text.strip(): (s.bold, s.italic, s.code) for s in paragraph.spans}
    assert styles["b"] == (True, True, False)
    assert styles["c"] == (True, False, True)
    assert styles["d"] == (False, False, False)


def test_lists_nest_and_keep_their_first_number():
    (listing,) = prose("3. a\n   - b\n4. c")
    assert (listing.ordered, listing.start, len(listing.items)) == (True, 3, 2)
    assert words(listing.items[0][1].items[0]) == ["b"]


def test_raw_html_is_literal_text():
    assert words(prose("<script>x</script>\n\na <b>b</b>")) == ["<script>x</script>", "a <b>b</b>"]


@pytest.mark.parametrize("url", ["https://example.org/a", "http://example.org", "mailto:a@b.org"])
def test_web_and_mail_links_are_kept(url):
    assert prose(f"[here]({url})")[0].spans == (b.Span(text="here", link=url),)


@pytest.mark.parametrize("url", ["javascript:x", "file:///a", "../a.html", "data:text/html,a"])
def test_other_links_are_only_their_text(url):
    assert prose(f"[here]({url})")[0].spans == (b.Span(text="here"),)
    assert b.Span.model_validate({"text": "here", "link": url}).link is None


def test_an_embedded_image_becomes_a_figure_and_any_other_its_name():
    image = png()
    uri = f"data:image/png;base64,{base64.b64encode(image.content).decode()}"
    figure, text = parse(f"![A plot]({uri})\n\n![Elsewhere](https://example.org/a.png)")
    assert (figure.alt, figure.chart.image) == ("A plot", image)
    assert words(text.content) == ["Elsewhere"]


def test_prose_loses_no_words_of_headings_tables_or_quotes():
    content = prose("# Top\n\n> said\n\n| x | y |\n|---|---|\n| 1 | 2 |")
    assert list(b.lines_of(content)) == ["Top", "said", "x | y", "1 | 2"]
    assert content[1].kind == "quotation"
    assert content[0].spans[0].bold


def test_nothing_gives_no_blocks():
    assert parse(" \n") == prose("") == ()
