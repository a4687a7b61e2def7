"""The images that an export may hold: whole, sound, and pointing at nothing outside themselves."""

import re
from base64 import b64decode
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import PIL.Image
from lxml import etree

from regreport.document.plain import Image

SVG = "image/svg+xml"
IMAGE_TYPES = (SVG, "image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp")
_NAMESPACE = "http://www.w3.org/2000/svg"
_DATA = re.compile(r"data:[^,]*?(;base64)?,(.*)", re.DOTALL)
_REMOTE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|[/\\]{2}")


class NotKept(Exception):
    """Its message ends the sentence "..., which"."""


def image_at(address: str, folder: Path, attachments: Mapping[str, Any]) -> Image:
    """An embedded or attached image, or one in the notebook's folder or below it."""
    if data := _DATA.fullmatch(address):
        return decoded(data[2]) if data[1] else checked(unquote_to_bytes(data[2]))
    name = unquote(address)
    for content in attachments.get(name.removeprefix("attachment:"), {}).values():
        return decoded(content)
    if name.startswith("attachment:"):
        raise NotKept("is no longer attached")
    if _REMOTE.match(name):
        raise NotKept("is not in the notebook’s folder")
    try:
        path = (folder / name.partition("?")[0]).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise NotKept("is not in the notebook’s folder")
        if path.is_file():
            return checked(path.read_bytes())
    except (OSError, ValueError) as error:
        raise NotKept("cannot be read") from error
    raise NotKept("was not found")


def decoded(content: str) -> Image:
    """From base64, or from the text of an SVG, as notebooks store them."""
    try:
        return checked(content.encode() if "<" in content else b64decode(unquote(content)))
    except ValueError as error:
        raise NotKept("is damaged") from error


def checked(content: bytes) -> Image:
    """The type comes from the content. One that a PDF cannot hold becomes a PNG."""
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return _self_contained(content)
    try:
        formats = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
        with PIL.Image.open(BytesIO(content), formats=formats) as image:
            image.load()
            if image.format in ("PNG", "JPEG"):
                return Image(media_type=f"image/{image.format.lower()}", content=content)
            image.convert("RGBA").save(png := BytesIO(), "png")
            return Image(media_type="image/png", content=png.getvalue())
    except (OSError, ValueError, SyntaxError, PIL.Image.DecompressionBombError) as error:
        raise NotKept("is damaged or is not an image") from error


def _self_contained(content: bytes) -> Image:
    """An SVG without its scripts, its handlers of events, or its links to other files."""
    parser = etree.XMLParser(resolve_entities=False, recover=True, huge_tree=True)
    root = etree.fromstring(content.strip(), parser)
    if root is None or root.tag not in ("svg", f"{{{_NAMESPACE}}}svg"):
        raise NotKept("is damaged or is not an image")
    etree.strip_elements(root, "{*}script", etree.Entity, with_tail=False)
    for element in list(root.iter(etree.Element)):
        for name, value in element.items():
            outside = name.endswith("href") and not value.startswith(("#", "data:image/"))
            if outside and element.tag.endswith(("image", "Image")):
                raise NotKept("draws on other files")
            if outside or name.startswith("on"):
                del element.attrib[name]
    if root.tag == "svg":  # inside HTML it needs no namespace, but by itself it does
        root.set("xmlns", _NAMESPACE)
    return Image(media_type=SVG, content=etree.tostring(root))
