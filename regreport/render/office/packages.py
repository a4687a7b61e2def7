"""The zip file that holds an Office document."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def reproducible(content: bytes) -> bytes:
    """The same package without the time at which each part was written."""
    with ZipFile(BytesIO(content)) as source, ZipFile(stream := BytesIO(), "w") as target:
        for name in source.namelist():
            entry = ZipInfo(name)
            entry.create_system = 0
            target.writestr(entry, source.read(name), ZIP_DEFLATED)
    return stream.getvalue()
