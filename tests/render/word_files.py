"""Renders a Word file, and reads it back."""

from io import BytesIO

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from regreport.render.docx import render_docx
from tests.render.client_templates import parts

# The order that ISO/IEC 29500 gives to those properties that the report uses. Word refuses another.
ORDERS = {
    "pPr": "pStyle keepNext keepLines pageBreakBefore widowControl numPr pBdr shd tabs snapToGrid "
    "spacing ind contextualSpacing jc outlineLvl rPr",
    "rPr": "rStyle rFonts b bCs i iCs strike noProof color spacing kern sz szCs u vertAlign "
    "rtl lang",
    "tblPr": "tblStyle tblW tblInd tblBorders tblLayout tblCellMar tblLook tblCaption "
    "tblDescription",
    "tcPr": "tcW tcBorders shd vAlign",
    "tblCellMar": "top left bottom right",
    "sectPr": "headerReference footerReference pgSz pgMar titlePg docGrid",
    "numbering": "abstractNum num",
    "settings": "defaultTabStop evenAndOddHeaders characterSpacingControl updateFields compat "
    "themeFontLang clrSchemeMapping decimalSymbol listSeparator",
}


def opened(document, template=None):
    return docx.Document(BytesIO(render_docx(document, template)))


def text_of(element):
    return "".join(node.text or "" for node in element.iter(qn("w:t")))


def styled(file, name):
    return [each.text for each in file.paragraphs if each.style.name == name]


def assert_is_sound(content):
    """What Word would call unreadable: a wrong order, or a reference to nothing."""
    files = parts(content)
    roots = {
        name: parse_xml(xml)
        for name, xml in files.items()
        if name.startswith("word/") and name.endswith(".xml")
    }
    styles = set(roots["word/styles.xml"].xpath("w:style/@w:styleId"))
    lists = set(roots["word/numbering.xml"].xpath("w:num/@w:numId")) | {"0"}
    for name, root in roots.items():
        folder, _, base = name.rpartition("/")
        for element in root.iter("*"):
            tag = element.tag.removeprefix(qn("w:x")[:-1])
            if order := ORDERS.get(tag, "").replace("headerReference ", "").split():
                own = [child.tag.rpartition("}")[2] for child in element]
                known = [child for child in own if child in order]
                assert known == sorted(known, key=order.index), name
            if tag in ("pStyle", "rStyle", "tblStyle", "basedOn", "numId"):
                assert element.get(qn("w:val")) in (lists if tag == "numId" else styles)
            for key in filter(None, map(element.get, (qn("r:id"), qn("r:embed")))):
                assert f'"{key}"'.encode() in files[f"{folder}/_rels/{base}.rels"]
    body = roots["word/document.xml"]
    edges = body.xpath("//w:fldChar/@w:fldCharType")
    assert edges.count("begin") == edges.count("separate") == edges.count("end")
    assert set(body.xpath("//@w:anchor")) <= set(body.xpath("//w:bookmarkStart/@w:name"))
    ids = body.xpath("//wp:docPr/@id | //w:bookmarkStart/@w:id")
    assert len(ids) == len(set(ids))
    assert not body.xpath("//w:tc[not(w:p)] | //w:tbl[not(following-sibling::*[1][self::w:p])]")
