"""Pictures as Office files take them."""

import re
from collections.abc import Iterator
from io import BytesIO

import PIL.Image
from PIL import ImageOps

from regreport.document.plain import Image

_SVG_PAGE = b"""
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#image(bytes(sys.inputs.svg), format: "svg", width: 8in)
"""
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"
_PNG_METADATA = (b"tEXt", b"zTXt", b"iTXt", b"eXIf", b"tIME")
_JPEG_METADATA = (0xE1, 0xED, 0xFE)
"""The markers of Exif and XMP, of Photoshop's records, and of comments."""
_JPEG_SCAN = 0xDA
_SVG_METADATA = re.compile(
    rb'<metadata\b[^>]*(?<!/)>.*?</metadata>|<!--.*?-->|\s(?:inkscape|sodipodi):[\w-]+="[^"]*"',
    re.DOTALL,
)


def bitmap(image: Image) -> bytes:
    """The image's file, with SVG drawn as PNG: only recent versions of Office read SVG.

    Raises `ValueError` if it cannot be drawn.
    """
    if image.media_type != "image/svg+xml":
        return image.content
    import typst

    try:
        inputs = {"svg": image.content.decode()}
        drawn = typst.compile(_SVG_PAGE, format="png", ppi=200, sys_inputs=inputs)
    except typst.TypstError as error:
        raise ValueError(error.message) from error
    assert isinstance(drawn, bytes)
    return drawn


def picture_file(image: Image) -> tuple[bytes, tuple[int, int]]:
    """The image as a file that any Office program shows, and its size in pixels.

    Raises `ValueError` if it is no picture.
    """
    try:
        with PIL.Image.open(BytesIO(bitmap(image))) as opened:
            upright = ImageOps.exif_transpose(opened)
            mode = "RGBA" if upright.has_transparency_data else "RGB"
            photograph = opened.format == "JPEG"
            upright.convert(mode).save(
                stream := BytesIO(), "jpeg" if photograph else "png", quality=95
            )
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise ValueError(str(error)) from error
    return stream.getvalue(), upright.size


def without_metadata(content: bytes) -> bytes:
    """A PNG, JPEG or SVG file without the record of who made it. Its pixels are not touched."""
    if content.startswith(_PNG):
        return _PNG + b"".join(_png_chunks(content))
    if content.startswith(_JPEG):
        return _JPEG + b"".join(_jpeg_segments(content))
    return _SVG_METADATA.sub(b"", content) if content.lstrip().startswith(b"<") else content


def _png_chunks(content: bytes) -> Iterator[bytes]:
    start = len(_PNG)
    while start < len(content):
        # A chunk is its length, its type, its data and a checksum.
        end = start + 12 + int.from_bytes(content[start : start + 4])
        if content[start + 4 : start + 8] not in _PNG_METADATA:
            yield content[start:end]
        start = end


def _jpeg_segments(content: bytes) -> Iterator[bytes]:
    start = len(_JPEG)
    while start + 4 < len(content) and content[start + 1] not in (_JPEG_SCAN, 0xFF):
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if content[start + 1] not in _JPEG_METADATA:
            yield content[start:end]
        start = end
    yield content[start:]
