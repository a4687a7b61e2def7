"""A deck's branding, and a client's template."""

from io import BytesIO
from zipfile import ZipFile

import openpyxl
import pptx
import pytest

from regreport.document.plain import Image
from regreport.document.theme import DEFAULT_COLORS, Theme
from regreport.errors import OutputError
from regreport.render.pptx import render_pptx
from tests.render import specimen
from tests.render.decks import (
    assert_nothing_overlaps,
    opened,
    words,
)


@pytest.fixture(scope="module")
def deck():
    return opened(specimen.everything(theme=Theme(logo=specimen.png())))


@pytest.fixture(params=[".pptx", ".potx"])
def template(request, tmp_path):
    """A 4:3 deck with last year's slide still in it."""
    old = pptx.Presentation()
    slide = old.slides.add_slide(old.slide_layouts[1])
    slide.shapes.title.text = slide.notes_slide.notes_text_frame.text = "Confidential"
    old.core_properties.subject = "Confidential"
    old.save(stream := BytesIO())
    path = tmp_path / f"client{request.param}"
    kind = b"template.main" if request.param == ".potx" else b"presentation.main"
    with ZipFile(stream) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"presentation.main", kind))
    return path


def test_the_brand_is_in_the_decks_own_theme():
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 1"><circle r="1"/></svg>'
    logo = Image(media_type="image/svg+xml", content=svg)
    theme = Theme(colors=("#5a1030", *DEFAULT_COLORS[1:]), font="A & B Sans", logo=logo)
    content = render_pptx(specimen.document(specimen.figure(specimen.bars()), theme=theme))
    with ZipFile(BytesIO(content)) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert b'<a:accent1><a:srgbClr val="5A1030"/>' in parts["ppt/theme/theme1.xml"]
    assert b'typeface="A &amp; B Sans"' in parts["ppt/theme/theme1.xml"]
    own = [xml for name, xml in parts.items() if name.startswith(("ppt/slides", "ppt/charts"))]
    assert not any(b"srgbClr" in xml for xml in own)
    master = pptx.Presentation(BytesIO(content)).slide_master
    (picture,) = (shape for shape in master.shapes if shape.name == "Picture")
    assert picture.width / picture.height == pytest.approx(4, rel=0.01)


def test_a_clients_template_gives_the_layouts_and_keeps_none_of_its_slides(template):
    document = specimen.everything()
    content = render_pptx(document.model_copy(update={"sections": document.sections[:2]}), template)
    deck = pptx.Presentation(BytesIO(content))
    assert deck.slide_width / deck.slide_height == pytest.approx(4 / 3)
    assert [slide.slide_layout.name for slide in deck.slides][:2] == ["Title Slide", "Title Only"]
    assert "Prepared for The client" in words(deck)
    assert_nothing_overlaps(deck)
    with ZipFile(BytesIO(content)) as package, ZipFile(template) as source:
        assert len(set(package.namelist())) == len(package.namelist())
        assert not any(b"Confidential" in package.read(name) for name in package.namelist())
        assert package.read("ppt/theme/theme1.xml") == source.read("ppt/theme/theme1.xml")


def test_a_file_that_is_no_template_is_named(tmp_path):
    (tmp_path / "text.pptx").write_text("Not slides")
    openpyxl.Workbook().save(tmp_path / "book.pptx")
    blank = pptx.Presentation()
    for layout in list(blank.slide_layouts):
        if layout.name != "Blank":
            blank.slide_layouts.remove(layout)
    blank.save(tmp_path / "blank.pptx")
    for name in ("text.pptx", "book.pptx", "blank.pptx", "absent.pptx"):
        with pytest.raises(OutputError, match=name):
            render_pptx(specimen.document(), tmp_path / name)


def test_a_damaged_logo_is_an_error():
    theme = Theme(logo=Image(media_type="image/png", content=b"not a picture"))
    with pytest.raises(OutputError, match="Logo"):
        render_pptx(specimen.document(theme=theme))
