"""Which fonts set the pages, and what happens when one is missing."""

import pytest

from regreport.document.theme import Theme
from regreport.errors import OutputError
from regreport.render import render
from regreport.render.layout import fonts
from tests.render import specimen
from tests.render.pages import html, pdf, texts
from tests.render.specimen import document, figure


def fonts_on(page):
    return [font.get_object() for font in page["/Resources"]["/Font"].values()]


def test_greek_cyrillic_and_hebrew_need_no_installed_font(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: pytest.fail("the system was scanned"))
    labels = ("Εξυπηρέτηση", "Обслуживание", "שירות")
    reader = pdf(document(specimen.table(labels), figure(specimen.priority_map(labels))))
    text = texts(reader)[1]
    assert [text.count(label) + text.count(label[::-1]) for label in labels] == [2, 2, 2]


def test_a_character_that_no_font_has_is_named_and_html_still_shows_it(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", lambda: ())
    report = document(specimen.table(("服务",)))
    with pytest.raises(OutputError, match=r"服 \(U\+670D.*Noto Sans CJK"):
        pdf(report)
    assert "服务" in html(report).main.text


def test_another_installed_font_supplies_what_ours_lack(monkeypatch):
    stix = fonts.FontFace(
        "STIXGeneral", fonts.face(fonts.FALLBACK).path.with_name("STIXGeneral.ttf")
    )
    monkeypatch.setattr(fonts, "_installed", lambda: (stix,))
    page = pdf(document(specimen.table(("𝔄",)))).pages[1]
    assert "𝔄" in page.extract_text()
    assert any("STIX" in font["/BaseFont"] for font in fonts_on(page))


def test_the_themes_font_sets_everything():
    report = document(figure(specimen.lines()), theme=Theme(font="dejavu serif"))
    assert all(
        "DejaVuSerif" in f["/BaseFont"] for page in pdf(report).pages for f in fonts_on(page)
    )
    assert '"DejaVu Serif"' in html(report).style.text


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_an_unknown_font_gets_a_suggestion(suffix):
    with pytest.raises(OutputError, match=r"'DejaVu Serrif' is not installed.*'DejaVu Serif'"):
        render(document(theme=Theme(font="DejaVu Serrif")), [suffix])
