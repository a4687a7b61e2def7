"""A client's Word template: its page, headers and footers stay, and its body goes."""

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from docx.opc.constants import CONTENT_TYPE as CT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.package import Package

from regreport.document.blocks import Document
from regreport.render.office.client_files import keep_only_the_look, open_main_part
from regreport.render.office.markup import xml_safe

_DOTX = "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
_RUNNING = (qn("w:headerReference"), qn("w:footerReference"))
_PAGE_SETUP = {*_RUNNING, *map(qn, ("w:pgSz", "w:pgMar", "w:pgBorders", "w:titlePg", "w:docGrid"))}
_LIVE_FIELDS = {"PAGE", "NUMPAGES", "SECTIONPAGES", "SECTION", "DATE", "TIME", "IF", "="}
"""Any other field refers to the old document, or to something outside it."""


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
        _update_properties(running.element, _properties(document))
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
            upright = (section.page_width or 0) <= (section.page_height or 0)
            candidates.append(((upright, bool(candidates), length), section))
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


def _update_properties(root: Any, properties: Mapping[str, str]) -> None:
    """Turn fields and bound controls into text: this report's, where they gave the old one's."""
    for binding in list(root.iter(qn("w:dataBinding"))):
        steps = re.findall(r":(\w+)", binding.get(qn("w:xpath"), "")) or [""]
        _write(
            list(binding.getparent().getparent().iter(qn("w:t"))), properties.get(steps[-1].lower())
        )
        binding.getparent().remove(binding)
    for prompt in list(root.iter(qn("w:placeholder"))):
        prompt.getparent().remove(prompt)
    for instruction, marks, texts in _fields(root):
        name, *arguments = instruction.replace('"', " ").split() or [""]
        if name.upper() == "STYLEREF" and "title" in map(str.lower, arguments):
            name = "title"
        if name.upper() in _LIVE_FIELDS:
            continue
        asked = arguments[0] if name.upper() == "DOCPROPERTY" and arguments else name
        _write(texts, properties.get(asked.lower()))
        for mark in marks:
            for child in list(mark):
                if mark.tag == qn("w:fldSimple"):
                    mark.addprevious(child)
            mark.getparent().remove(mark)


def _fields(root: Any) -> Iterator[tuple[str, list[Any], list[Any]]]:
    """Each field's instruction, the elements that make it a field, and those of its result."""
    for simple in list(root.iter(qn("w:fldSimple"))):
        yield simple.get(qn("w:instr"), ""), [simple], list(simple.iter(qn("w:t")))
    unfinished: list[list[Any]] = []
    for element in list(root.iter(qn("w:fldChar"), qn("w:instrText"), qn("w:t"))):
        edge = element.get(qn("w:fldCharType"))
        if edge == "begin":
            unfinished.append([])
        if unfinished:
            unfinished[-1].append(element)
            if edge == "end":
                own = unfinished.pop()
                instruction = "".join(e.text or "" for e in own if e.tag == qn("w:instrText"))
                texts = [e for e in own if e.tag == qn("w:t")]
                yield instruction, [e for e in own if e.tag != qn("w:t")], texts


def _write(texts: list[Any], value: str | None) -> None:
    for index, text in enumerate(texts if value is not None else ()):
        text.text = "" if index else xml_safe(" ".join(str(value).split()))
