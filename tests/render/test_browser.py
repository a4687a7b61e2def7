"""What only a browser can tell: sizes, overflow and colours as they are drawn."""

import re
import shutil
from base64 import b64decode
from io import BytesIO
from itertools import combinations

import pytest
from playwright.sync_api import Error, sync_playwright
from pypdf import PdfReader

from regreport.document import blocks as b
from regreport.document import charts as c
from regreport.document.theme import contrast
from regreport.render import render
from regreport.render.html import fragment
from tests.render import specimen
from tests.render.pages import runs, texts

LABELS = {
    "short": specimen.DRIVERS,
    "long": ("one_unbroken_name_" * 6, *specimen.long_labels(33, 176)),
}
FIGURE_TEXT = """() => [...document.querySelectorAll('svg')]
    .filter(svg => svg.checkVisibility())
    .map(svg => [...svg.querySelectorAll('text')].map(text => {
        const box = text.getBoundingClientRect();
        const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
        return {left: box.left, right: box.right, middle: box.top + box.height / 2, size};
    }))"""


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        except Error:
            pytest.skip("no Chromium is installed")
        yield browser.new_page()
        browser.close()


@pytest.mark.parametrize("labels", LABELS)
@pytest.mark.parametrize("width", [390, 700, 1280])
def test_the_page_never_scrolls_sideways_and_figure_text_is_legible_and_apart(page, labels, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.set_content(render(specimen.everything(LABELS[labels]), [".html"])[".html"].decode())
    page.evaluate("document.fonts.ready.then(() => true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width
    drawings = page.evaluate(FIGURE_TEXT)
    assert len(drawings) == 10
    for labels in drawings:
        assert all(t["size"] >= 10 and t["left"] >= 0 and t["right"] <= width for t in labels)
        for one, other in combinations(labels, 2):
            beside = one["right"] <= other["left"] or other["right"] <= one["left"]
            assert beside or abs(one["middle"] - other["middle"]) >= 0.9 * one["size"]


def test_a_wide_table_scrolls_under_its_stub(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.set_content(fragment([specimen.table(header=tuple("abcdefghijkl"))]))
    page.evaluate("document.querySelector('.rr-scroll').scrollLeft = 9999")
    stub, last = (page.locator(f"tbody tr:first-child > :{n}-child") for n in ("first", "last"))
    assert 0 <= stub.bounding_box()["x"] < last.bounding_box()["x"] < 390


@pytest.mark.parametrize(("light", "paper"), [("true", "#ffffff"), ("false", "#111111")])
def test_a_fragments_text_is_legible_in_either_notebook_theme(page, light, paper):
    blocks = [block for section in specimen.everything().sections for block in section.blocks]
    page.set_content(f'<body data-jp-theme-light="{light}">{fragment(blocks)}')
    script = "found => [...new Set(found.map(each => getComputedStyle(each).color))]"
    colors = page.eval_on_selector_all(".rr :is(p, b, th, h3, a, text)", script)
    assert len(colors) > 2
    for color in colors:
        assert contrast("#" + bytes(map(int, re.findall(r"\d+", color))).hex(), paper) >= 4.5


def test_as_jupyter_sanitises_it_a_fragment_still_shows_its_intervals_and_its_map(page):
    figures = [specimen.figure(specimen.bars()), specimen.figure(specimen.priority_map())]
    page.set_content(re.sub(r"(?s)<(style|svg)\b.*?</\1>", "", fragment(figures)))
    assert "27%" in page.inner_text("body")
    script = "all => all.filter(i => i.naturalWidth && i.checkVisibility()).map(i => i.src)"
    *rows, _axis, plot = (
        b64decode(uri.partition(",")[2]).decode()
        for uri in page.eval_on_selector_all("img", script)
    )
    first, second = (float(re.search(r'H([\d.]+)"[^>]*"14"', row)[1]) for row in rows[:2])
    assert first / second == pytest.approx(0.27 / 0.21, rel=0.01)
    assert all('stroke-width="1.5"' in row for row in rows)
    assert "Improve first" in plot

    page.set_content(fragment(figures))
    assert page.eval_on_selector_all("img", script) == []

    # Another notebook in the same page may be trusted, and so have its style sheet.
    sanitised = re.sub(r"(?s)<(style|svg)\b.*?</\1>|</?rr-output[^>]*>", "", fragment(figures))
    page.set_content(fragment(figures) + sanitised)
    assert len(page.eval_on_selector_all("img", script)) == len(rows) + 2


def test_a_scrolled_matrix_keeps_the_numbers_that_key_its_columns(page):
    page.set_viewport_size({"width": 700, "height": 600})
    page.set_content(fragment([specimen.figure(specimen.correlations(specimen.long_labels(20)))]))
    page.evaluate("document.querySelector('.rr-scroll').scrollTo(9999, 9999)")
    frame = page.locator(".rr-scroll").bounding_box()
    number, label = (page.locator(f"tbody tr:last-child > :nth-child({n})") for n in (1, 2))
    assert number.bounding_box()["x"] == pytest.approx(frame["x"], abs=1)
    assert label.bounding_box()["x"] > frame["x"] + 0.9 * number.bounding_box()["width"]
    assert page.locator("thead").bounding_box()["y"] == pytest.approx(frame["y"], abs=1)


def test_printing_loses_no_cell_or_line_and_strands_no_caption(page):
    size = 36
    values = [[(row * size + column) / 1e4 for column in range(size)] for row in range(size)]
    labels = specimen.long_labels(size, 40)
    chart = c.Heatmap(rows=labels, columns=labels, values=values, scale="signed", format="decimal4")
    headings = tuple(f"Heading{number:02d}" for number in range(24))
    line = b.Preformatted(text=" ".join(f"word{number:02d}" for number in range(60)))
    report = specimen.document(
        b.Text(content=(line,)),
        *[specimen.figure(specimen.lines(), "Caption")] * 4,
        specimen.figure(chart),
        specimen.table(header=headings),
        client="שלום עולם",
    )
    page.set_content(render(report, [".html"])[".html"].decode())
    reader = PdfReader(BytesIO(page.pdf(format="A4")))
    sheets = texts(reader)
    printed = " ".join(sheets)
    assert sorted(re.findall(r"0\.\d{4}", printed)) == [f"{v:.4f}" for row in values for v in row]
    assert all(word in printed for word in (*headings, *line.text.split()))
    assert all(sheet.count("Caption") == sheet.count("Terms") for sheet in sheets)
    assert all("9 March 2024" in sheet for sheet in sheets)
    assert all(x < 545 for sheet in reader.pages for _, x, _, _ in runs(sheet))


def test_the_first_heading_of_a_table_without_row_labels_is_not_squeezed(page):
    row = (b.Cell(value=1.9), b.Cell(value=0.1))
    table = b.Table(title="Statistics", header=("Durbin-Watson D", "PRESS"), rows=(row,))
    page.set_viewport_size({"width": 1150, "height": 800})
    page.set_content(render(specimen.document(table), [".html"])[".html"].decode())
    assert page.locator("thead th").first.bounding_box()["height"] < 36
