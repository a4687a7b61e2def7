"""A client's Word template: its page, headers and footers stay, and its body goes."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from docx.opc.constants import CONTENT_TYPE as CT
from docx.opc.part import PartFactory
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.package import Package
from docx.parts.document import DocumentPart

from regreport.document.blocks import Document
from regreport.render.office.client_files import keep_only_the_look, open_main_part
from regreport.render.office.markup import xml_safe

_DOTX = "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_RUNNING = (qn("w:headerReference"), qn("w:footerReference"))
_PAGE_SETUP = {*_RUNNING, *map(qn, ("w:pgSz", "w:pgMar", "w:pgBorders", "w:titlePg", "w:docGrid"))}
_LIVE_FIELDS = {"PAGE", "NUMPAGES", "SECTIONPAGES", "SECTION", "DATE", "TIME", "IF", "="}
"""Any other field refers to the old document, or to something outside it."""
_CHAPTER_FIELD = re.compile(r'\s*STYLEREF\s+(?:1|"[^"]* 1")', re.IGNORECASE)
"""The name of the current section, which Word keeps up to date."""
_HIDDEN = "//w:placeholder | //w:r[w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false')]]"
LONGEST_COVER = 400
"""In characters."""

# python-docx would load a template's main part as mere bytes.
PartFactory.part_type_for.setdefault(_DOTX, DocumentPart)


def open_letterhead(path: Path, document: Document) -> Any:
    """The main part of a .docx or .dotx file, with an empty body of one section."""
    advice = "Save it from Word as .docx or .dotx."
    part = open_main_part(Package, path, "Word template", (CT.WML_DOCUMENT_MAIN, _DOTX), advice)
    body = part.element.body
    body[:] = [_main_section(body)]
    used = set(part.element.xpath("//@r:id"))
    for key, link in list(part.rels.items()):
        if link.reltype.endswith(("/header", "/footer", "/image")) and key not in used:
            del part.rels[key]
    keep_only_the_look(part.package)
    for running in running_parts(part):
        for hidden in running.element.xpath(_HIDDEN):
            hidden.getparent().remove(hidden)
        _unbind_controls(running.element, _properties(document))
        _unlink_fields(running.element, _properties(document))
    return part


def running_parts(part: Any) -> list[Any]:
    """The headers and the footers."""
    links = part.rels.values()
    return [link.target_part for link in links if link.reltype.endswith(("/header", "/footer"))]


def _main_section(body: Any) -> Any:
    """The page setup of the running text, as against a cover's or a landscape insert's."""
    candidates: list[tuple[tuple[bool, bool, int], Any]] = []
    inherited: dict[tuple[str, str], Any] = {}
    length = 0
    for child in body.iter(qn("w:t"), qn("w:sectPr")):
        if child.tag == qn("w:t"):
            length += len(child.text or "")
        elif child.getparent().tag != qn("w:sectPrChange"):
            # A section without a header of some type has that of the section before.
            inherited |= {(e.tag, e.get(qn("w:type"))): e for e in child if e.tag in _RUNNING}
            section = OxmlElement("w:sectPr")
            section.extend(map(deepcopy, inherited.values()))
            section.extend(deepcopy(e) for e in child if e.tag in _PAGE_SETUP - set(_RUNNING))
            # Google Docs writes lengths with fractions, which the standard does not allow.
            for own in section.xpath("w:pgSz | w:pgMar"):
                own.attrib.update({k: re.sub(r"\.\d+$", "", v) for k, v in own.items()})
            upright = (section.page_width or 0) <= (section.page_height or 0)
            cover = not candidates and length < LONGEST_COVER
            candidates.append(((upright, not cover, length), section))
            length = 0
    return max(candidates, key=lambda own: own[0])[1] if candidates else OxmlElement("w:sectPr")


def _properties(document: Document) -> dict[str, str]:
    """This report's answers to what a header may ask about its document."""
    names = ("author", "creator", "lastsavedby", "lastmodifiedby", "username", "manager")
    dates = ("createdate", "savedate", "printdate", "publishdate")
    return {
        "title": document.title,
        "subject": document.subtitle or "",
        **dict.fromkeys(names, document.author or ""),
        **dict.fromkeys(dates, document.date_in_words),
        **dict.fromkeys(("filename", "userinitials", "useraddress", "styleref", "ref"), ""),
        **dict.fromkeys(("comments", "description", "keywords", "template", "mergefield"), ""),
    }


def _unbind_controls(root: Any, properties: Mapping[str, str]) -> None:
    """A control that showed a property of the old document is given this report's."""
    for binding in list(root.iter("{*}dataBinding")):
        steps = re.findall(r":(\w+)", binding.get(qn("w:xpath"), "")) or [""]
        control = binding.getparent().getparent()
        _write(list(control.iter(qn("w:t"))), properties.get(steps[-1].lower()))
        binding.getparent().remove(binding)


def _unlink_fields(root: Any, properties: Mapping[str, str]) -> None:
    """Turn fields into their text: this report's, where they gave a property of the old one."""
    for instructions, marks, texts in _fields(root):
        words = [own.replace('"', " ").split() or [""] for own in instructions]
        if all(name.upper() in _LIVE_FIELDS for name, *_ in words):
            continue
        name, argument, *_ = (word.lower() for word in (*words[0], ""))
        asked = argument if name == "docproperty" or argument == "title" else name
        _write(texts, properties.get(asked))
        for mark in () if _CHAPTER_FIELD.match(instructions[0]) else marks:
            for child in list(mark) if mark.tag == qn("w:fldSimple") else ():
                mark.addprevious(child)
            mark.getparent().remove(mark)


def _fields(root: Any) -> Iterator[tuple[list[str], list[Any], list[Any]]]:
    """Each field's instruction and any inside it, what makes it a field, and its result."""
    for simple in list(root.iter(qn("w:fldSimple"))):
        yield [simple.get(qn("w:instr"), "")], [simple], list(simple.iter(qn("w:t")))
    depth = 0
    instructions: list[str] = []
    marks: list[Any] = []
    texts: list[Any] = []
    for element in list(root.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:t"))):
        edge = element.get(qn("w:fldCharType"))
        if edge == "begin":
            depth += 1
            instructions.append("")
        if not depth:
            continue
        (texts if element.tag == qn("w:t") else marks).append(element)
        if element.tag == qn("w:instrText"):
            instructions[-1] += element.text or ""
        depth -= edge == "end"
        if not depth:
            yield instructions, marks, texts
            instructions, marks, texts = [], [], []


def _write(texts: list[Any], value: str | None) -> None:
    for index, text in enumerate(texts if value is not None else ()):
        text.text = "" if index else xml_safe(" ".join(str(value).split()))
