"""Opens a client's PowerPoint or Word template, and keeps only what gives it its look.

A template is often last year's report. Besides its content it names its authors, reviewers, servers
and folders, in parts of more kinds than a list could name. So the lists here say what is kept.
They work on the packages of python-pptx and python-docx alike.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from lxml import etree

from regreport.errors import OutputError
from regreport.render.office.pictures import without_metadata

_RELATIONSHIP = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_PARSER = etree.XMLParser(resolve_entities=False)

# The kinds of part that are kept, by the last word of the relationship that leads to each.
_PARTS = {"officeDocument", "theme", "themeOverride", "image", "font"}
_PARTS |= {"slideMaster", "slideLayout", "tableStyles", "presProps"}
_PARTS |= {"styles", "numbering", "settings", "fontTable", "header", "footer"}

# Three parts mix the look with passwords, mailing lists and the like. These children are kept.
_CHILDREN = {
    "presentation": "sldMasterIdLst sldIdLst sldSz notesSz embeddedFontLst kinsoku "
    "defaultTextStyle",
    "presentationPr": "clrMru",
    "settings": "embedTrueTypeFonts mirrorMargins gutterAtTop defaultTabStop autoHyphenation "
    "hyphenationZone evenAndOddHeaders characterSpacingControl compat themeFontLang "
    "clrSchemeMapping decimalSymbol listSeparator",
}

# What cannot stand without the part that it refers to, and the ancestors that go with it.
_HOLDERS = {
    "blip": ("buBlip", "pic", "bg", "blipFill"),
    "snd": ("sndAc",),
    "sndTgt": ("timing",),
    "control": ("controls",),
    **dict.fromkeys(("oleObj", "chart", "relIds"), ("graphicFrame", "drawing")),
}
_REVIEW_MARKS = ("commentRangeStart", "commentRangeEnd", "commentReference", "permStart", "permEnd")
_PATH = re.compile(r"[A-Za-z]:\\|\\\\|://|/(Users|home)/|:Users:")


def open_main_part(package: Any, path: Path, name: str, types: tuple[str, str], advice: str) -> Any:
    """The main part of a file of either content type, a document's or a template's, as the first.

    `package` is the library's class, and `name` is what a message calls the file.
    """
    try:
        with path.open("rb") as stream:
            part = package.open(stream).main_document_part
    except OSError as error:
        raise OutputError(f"Cannot read the {name} {path}: {error.strerror}.") from None
    except (BadZipFile, KeyError, ValueError, SyntaxError):
        raise OutputError(f"The {name} {path} cannot be read. {advice}") from None
    if part._content_type not in types:
        raise OutputError(f"The {name} {path} is of another kind, or it has macros. {advice}")
    part._content_type = types[0]
    return part


def keep_only_the_look(package: Any) -> None:
    """Drop every part that is not listed, every link out of the file, and all that used them."""
    _drop_unlisted(package.rels if hasattr(package, "rels") else package._rels)
    seen, waiting = set(), [package.main_document_part]
    while waiting:
        if (part := waiting.pop()) in seen:
            continue
        seen.add(part)
        _drop_unlisted(part.rels)
        waiting += [link.target_part for link in part.rels.values()]
        if hasattr(part, "_element"):
            _clean(part._element, set(part.rels))
        elif part.content_type.startswith("image/"):
            part._blob = without_metadata(part.blob)
        elif part.content_type.endswith("+xml"):
            before = etree.tostring(root := etree.fromstring(part.blob, _PARSER))
            _clean(root, set(part.rels))
            if etree.tostring(root) != before:
                part._blob = etree.tostring(root, encoding="UTF-8", standalone=True)


def _drop_unlisted(links: Any) -> None:
    for key, link in list(links.items()):
        if link.is_external or link.reltype.rpartition("/")[2] not in _PARTS:
            links.pop(key)


def _name(element: Any) -> str:
    return etree.QName(element).localname


def _remove(element: Any) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _unwrap(element: Any) -> None:
    for child in list(element):
        element.addprevious(child)
    _remove(element)


def _clean(root: Any, keys: set[str]) -> None:
    """Clean a part's XML. `keys` are those of the relationships that it still has."""
    etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, with_tail=False)
    if kept := _CHILDREN.get(_name(root)):
        root[:] = [child for child in root if _name(child) in kept.split()]
    for element in list(root.iter("*")):
        for attribute in list(_broken_references(element, keys)):
            _drop_reference(element, attribute)
        name, attributes = _name(element), {etree.QName(a).localname: a for a in element.attrib}
        if "author" in attributes and name in ("ins", "moveTo"):
            _unwrap(element)  # a tracked change is accepted
        elif "author" in attributes or name in (*_REVIEW_MARKS, "custDataLst", "rsid"):
            _remove(element)
        # Office has described a picture by the path of its file.
        for label in attributes.keys() & {"descr", "title", "alt", "name"}:
            if _PATH.search(element.get(attributes[label])):
                element.set(attributes[label], "")


def _broken_references(element: Any, keys: set[str]) -> Iterator[str]:
    for attribute, key in element.attrib.items():
        if etree.QName(attribute).namespace == _RELATIONSHIP and key and key not in keys:
            yield attribute


def _drop_reference(element: Any, attribute: str) -> None:
    del element.attrib[attribute]
    if any(etree.QName(other).namespace == _RELATIONSHIP for other in element.attrib):
        return  # such as a picture that is embedded as well as linked
    if _name(element) == "hyperlink":
        _unwrap(element)
        return
    ancestors = {_name(each): each for each in reversed(list(element.iterancestors()))}
    holders = (
        ancestors[name] for name in ("ext", *_HOLDERS.get(_name(element), ())) if name in ancestors
    )
    holder = next(holders, element)
    if _name(holder) == "pic":
        holder = ancestors.get("drawing", holder)
    _remove(holder)
