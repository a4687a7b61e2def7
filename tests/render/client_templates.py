"""Makes templates as clients send them: full of names that a report must not pass on."""

from io import BytesIO
from zipfile import ZipFile

import PIL.Image
from PIL.PngImagePlugin import PngInfo

SECRET = "Confidential"
OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
HIDDEN_PARTS = (
    *(f"{OFFICE}/{kind}" for kind in ("commentAuthors", "customXml", "custom-properties", "tags")),
    "http://schemas.microsoft.com/office/2016/11/relationships/changesInfo",
    "http://schemas.microsoft.com/office/2015/10/relationships/revisionInfo",
    "http://schemas.microsoft.com/office/2018/10/relationships/authors",
    "http://schemas.microsoft.com/office/2011/relationships/people",
    "http://schemas.microsoft.com/office/2020/02/relationships/classificationlabels",
    "http://example.org/relationships/notInventedYet",
)


def signed_picture(format):
    """A picture whose file names its maker."""
    (text := PngInfo()).add_text("Author", SECRET)
    (exif := PIL.Image.Exif())[0x013B] = SECRET
    picture = PIL.Image.new("RGB", (60, 20), "#a0457a")
    picture.save(stream := BytesIO(), format, pnginfo=text, exif=exif, comment=SECRET)
    return stream


def hide_parts(opc, package, owners):
    """Give each owner a part of every kind that holds names. `opc` makes a library's parts."""
    for number, (owner, kind) in enumerate((o, k) for o in owners for k in HIDDEN_PARTS):
        content = f"<people>{SECRET}</people>".encode()
        part = opc(f"/hidden/part{number}.xml", "application/xml", content, package)
        owner.relate_to(part, kind)


def parts(content):
    with ZipFile(BytesIO(content)) as package:
        assert len(set(package.namelist())) == len(package.namelist())
        return {name: package.read(name) for name in package.namelist()}


def leaks(content):
    """The parts that hold the secret."""
    return [name for name, part in parts(content).items() if SECRET.encode() in part]
