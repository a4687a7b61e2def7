"""A client's Word template gives its styles and its page, and none of its content or names."""

from io import BytesIO
from zipfile import ZipFile

import docx
import pptx
import pytest
from docx.enum.section import WD_ORIENT
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Cm, RGBColor

from regreport.document import blocks as b
from regreport.document.markdown import prose
from regreport.errors import OutputError
from regreport.render.docx import render_docx
from tests.render import specimen
from tests.render.client_templates import OFFICE, SECRET, hide_parts, leaks, parts, signed_picture
from tests.render.word_files import assert_is_sound, styled, text_of

SECTION = b.Section(
    name="a",
    title="Findings",
    blocks=(b.Text(content=prose("- One")), specimen.table(), specimen.figure(specimen.bars())),
)
REPORT = specimen.document(sections=(SECTION, SECTION), author="The author")


def field(instruction, result):
    marks = [f'<w:fldChar w:fldCharType="{kind}"/>' for kind in ("begin", "separate", "end")]
    runs = (marks[0], f"<w:instrText>{instruction}</w:instrText>", marks[1], f"<w:t>{result}</w:t>")
    return "".join(f"<w:r>{each}</w:r>" for each in (*runs, marks[2]))


def part(name, kind, content, package):
    return Part(PackURI(name), kind, content, package)


def last_years_report():
    """A cover, a body whose footer names people, and a landscape page at the end."""
    old = docx.Document()
    old.add_paragraph(SECRET)
    body = old.add_section()
    body.left_margin = Cm(4)
    old.add_comment(old.add_paragraph(SECRET).runs, SECRET, author=SECRET)
    old.add_picture(signed_picture("jpeg"))
    body.header.paragraphs[0].add_run().add_picture(signed_picture("png"))
    body.footer.is_linked_to_previous = False
    link = body.footer.part.relate_to(f"mailto:{SECRET}@example.org", f"{OFFICE}/hyperlink", True)
    footer = f"""<w:p {nsdecls("w", "r")}>
        <w:hyperlink r:id="{link}"><w:r><w:t>Muster|</w:t></w:r></w:hyperlink>
        <w:ins w:id="1" w:author="{SECRET}"><w:r><w:t>AG|</w:t></w:r></w:ins>
        <w:del w:id="2" w:author="{SECRET}"><w:r><w:delText>{SECRET}</w:delText></w:r></w:del>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>{SECRET}</w:t></w:r>
        <w:fldSimple w:instr="AUTHOR"><w:r><w:t>{SECRET}</w:t></w:r></w:fldSimple>
        <w:sdt><w:sdtPr><w:dataBinding w:xpath="/ns1:coreProperties[1]/ns0:title[1]"/></w:sdtPr>
        <w:sdtContent><w:r><w:t>{SECRET}</w:t></w:r></w:sdtContent></w:sdt>
        {field("FILENAME", SECRET)}{field(f"DOCPROPERTY {SECRET}", "|Intern|")}{field("PAGE", 7)}
        </w:p>"""
    body.footer.part.element.append(parse_xml(footer))
    back = old.add_section()
    back.orientation, back.page_width, back.page_height = WD_ORIENT.LANDSCAPE, Cm(30), Cm(21)
    old.add_paragraph(SECRET * 50)
    old.core_properties.author = old.core_properties.keywords = SECRET
    variables = f'<w:docVars {nsdecls("w")}><w:docVar w:name="a" w:val="{SECRET}"/></w:docVars>'
    old.settings.element.append(parse_xml(variables))
    old.part._settings_part.relate_to(f"file:///{SECRET}", f"{OFFICE}/attachedTemplate", True)
    hide_parts(part, old.part.package, [old.part.package, old.part])
    old.styles["Heading 1"].font.color.rgb = RGBColor(0x7A, 0x1F, 0x3D)
    old.styles["Title"].font.color.rgb = RGBColor(255, 255, 255)
    return old


@pytest.fixture(scope="module")
def content(tmp_path_factory):
    """On a .dotx as a German Word saves it, with its own identifiers for the built-in styles."""
    last_years_report().save(stream := BytesIO())
    changes = {b"document.main": b"template.main", b'"Heading1"': b'"berschrift1"'}
    changes |= {b'"Caption"': b'"Beschriftung"', b"en-US": b"de-DE"}
    changes |= {b'w:left="2268"': b'w:left="2267.7165"'}  # as Google Docs writes it
    with ZipFile(path := tmp_path_factory.mktemp("client") / "client.dotx", "w") as target:
        for name, xml in parts(stream.getvalue()).items():
            for old, new in changes.items():
                xml = xml.replace(old, new)
            target.writestr(name, xml)
    assert len(leaks(path.read_bytes())) > 25
    return render_docx(REPORT, path)


def test_no_name_and_no_content_is_passed_on(content):
    assert leaks(content) == []
    assert [name[-3:] for name in parts(content) if "media" in name] == ["png"]
    assert_is_sound(content)


def test_the_page_header_and_footer_are_those_of_the_running_text(content):
    (section,) = docx.Document(BytesIO(content)).sections
    assert section.page_width < section.page_height and round(section.left_margin.cm) == 4
    assert section.header.part.element.xpath("//pic:pic")
    footer = section.footer.part.element
    assert text_of(footer) == "Muster|AG|The authorA specimen|Intern|7"
    assert footer.xpath("//w:instrText/text()") == ["PAGE"]


def test_the_templates_styles_are_used_whatever_their_identifiers(content):
    file = docx.Document(BytesIO(content))
    assert styled(file, "Heading 1") == ["Findings"] * 2
    assert {"berschrift1", "Beschriftung"} <= set(file.element.xpath("//w:pStyle/@w:val"))
    assert str(file.styles["Heading 1"].font.color.rgb) == "7A1F3D"
    assert str(file.styles["Title"].font.color.rgb) != "FFFFFF"
    assert set(file.styles.element.xpath("//w:lang/@w:val")) == {"en-GB"}


def test_a_template_with_nothing_in_it_is_given_styles_lists_and_page_numbers(tmp_path):
    bare = docx.Document()
    bare.part.rels.clear()
    bare.element.body.clear()
    bare.save(tmp_path / "bare.docx")
    assert_is_sound(content := render_docx(REPORT, tmp_path / "bare.docx"))
    file = docx.Document(BytesIO(content))
    assert styled(file, "Heading 1") + styled(file, "List Bullet") == ["Findings"] * 2 + ["One"] * 2
    assert file.sections[0].footer.part.element.xpath("//w:instrText/text()") == [" PAGE "]


def test_a_report_can_be_the_next_ones_template(tmp_path):
    last = REPORT.model_copy(update={"title": SECRET, "client": SECRET})
    (tmp_path / "last.docx").write_bytes(render_docx(last))
    assert_is_sound(content := render_docx(REPORT, tmp_path / "last.docx"))
    assert leaks(content) == []


def test_a_file_that_is_no_template_is_named(tmp_path):
    (tmp_path / "text.docx").write_text("Not Word")
    pptx.Presentation().save(tmp_path / "slides.docx")
    for name in ("text.docx", "slides.docx", "absent.docx"):
        with pytest.raises(OutputError, match=name):
            render_docx(REPORT, tmp_path / name)
