"""A client's slide template gives its look, and nothing about its authors."""

import re
from io import BytesIO

import PIL.Image
import pptx
import pytest
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from regreport.render.office.pictures import without_metadata
from regreport.render.pptx import render_pptx
from tests.render import specimen
from tests.render.client_templates import (
    OFFICE,
    SECRET,
    hide_parts,
    leaks,
    parts,
    signed_picture,
)


def part(name, kind, content, package):
    return Part(PackURI(name), kind, package, content)


def test_a_slide_template_passes_on_its_logo_and_no_names(tmp_path):
    old = pptx.Presentation()
    master, package = old.slide_master, old.part.package
    hide_parts(part, package, [package, old.part, master.part, old.slide_layouts[0].part])
    old.notes_master.placeholders[0].text = SECRET
    _, logo = master.part.get_or_add_image_part(signed_picture("png"))
    link = master.part.relate_to(f"https://{SECRET}.example.org", f"{OFFICE}/hyperlink", True)
    source = master.part.relate_to(f"file:///{SECRET}/logo.png", f"{OFFICE}/image", True)
    book = part("/ppt/embeddings/a.bin", "application/octet-stream", SECRET.encode(), package)
    embedded = master.part.relate_to(book, f"{OFFICE}/oleObject")
    shapes = f"""<p:spTree {nsdecls("p", "a", "r")}><p:pic><p:nvPicPr>
        <p:cNvPr id="90" name="Logo" descr="C:\\Users\\{SECRET}\\logo.png">
        <a:hlinkClick r:id="{link}" tooltip="{SECRET}"/></p:cNvPr><p:cNvPicPr/><p:nvPr/></p:nvPicPr>
        <p:blipFill><a:blip r:embed="{logo}" r:link="{source}"/></p:blipFill><p:spPr/></p:pic>
        <p:graphicFrame><a:graphic><a:graphicData><p:oleObj name="{SECRET}" r:id="{embedded}"/>
        </a:graphicData></a:graphic></p:graphicFrame></p:spTree>"""
    master.element.cSld.spTree.extend(parse_xml(shapes))
    old.element.append(parse_xml(f'<p:modifyVerifier {nsdecls("p")} hashData="{SECRET}"/>'))
    old.save(path := tmp_path / "client.pptx")
    assert len(leaks(path.read_bytes())) > 40

    content = render_pptx(specimen.everything().model_copy(update={"sections": ()}), path)
    assert leaks(content) == []
    kept = pptx.Presentation(BytesIO(content)).slide_master
    assert [s.image.size for s in kept.shapes if not s.is_placeholder] == [(60, 20)]
    files = parts(content)
    for name, xml in files.items():
        folder, _, base = name.rpartition("/")
        for key in re.findall(rb' r:\w+=("rId\d+")', xml):
            assert key in files[f"{folder}/_rels/{base}.rels"]


@pytest.mark.parametrize("format", ["png", "jpeg"])
def test_a_picture_loses_its_maker_and_keeps_its_pixels(format):
    signed = signed_picture(format).getvalue()
    clean = without_metadata(signed)
    assert SECRET.encode() in signed and SECRET.encode() not in clean
    assert PIL.Image.open(BytesIO(clean)).tobytes() == PIL.Image.open(BytesIO(signed)).tobytes()
