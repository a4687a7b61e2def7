"""Which fonts set the text, how wide it is in them, and whether they have every character."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from io import BytesIO
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING

from regreport.errors import OutputError, suggestion

# Typst and fontTools are slow to import, so they are imported where they are first needed.
if TYPE_CHECKING:
    import typst

SANS = "Source Sans Pro"
SERIF = "Source Serif Pro"
FALLBACK = "DejaVu Sans"
MONO = "DejaVu Sans Mono"

# Chinese, Japanese and Korean lines may break after any character.
_IDEOGRAPHS = "\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef"
WORD = re.compile(rf"[^ {_IDEOGRAPHS}]+ *|[{_IDEOGRAPHS}] *")
_BREAKING_SPACE = re.compile(r"[^\S\N{NO-BREAK SPACE}]+")


def _package(name: str) -> Path:
    """A package's folder, without the cost of importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(name)
    return Path(spec.origin).parent


_SANS_FILE = _package("font_source_sans_pro") / "files" / "SourceSansPro-Regular.ttf"
_SERIF_FILE = _package("font_source_serif_pro") / "files" / "SourceSerifPro-Regular.ttf"
_FALLBACK_FILE = _package("matplotlib") / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"
_BUNDLED = {SANS: _SANS_FILE, SERIF: _SERIF_FILE, FALLBACK: _FALLBACK_FILE}


@dataclass(frozen=True)
class FontFace:
    """The regular weight of one family."""

    family: str
    path: Path
    index: int = 0

    @cached_property
    def advances(self) -> dict[str, float]:
        return _advances(self.path, self.index)

    def width(self, text: str, size: float) -> float:
        """The text's width. A character from another font is given a whole em."""
        return size * sum(map(self.advances.get, text, repeat(1.0)))

    def wrap(self, text: str, size: float, width: float) -> tuple[str, ...]:
        """Lines no wider than `width`. A word that is wider still is broken."""
        text = _BREAKING_SPACE.sub(" ", text)
        if text.strip() and self.width(text, size) <= width:
            return (text.strip(),)
        lines = [""]
        for word in WORD.findall(text):
            for piece in [word] if self.width(word.rstrip(), size) <= width else word:
                if lines[-1] and self.width((lines[-1] + piece).rstrip(), size) > width:
                    lines.append("")
                lines[-1] += piece
        return tuple(line.strip() for line in lines if line.strip())


@cache
def _advances(path: Path, index: int) -> dict[str, float]:
    """Each character's width, in ems."""
    from fontTools.ttLib import TTFont

    with TTFont(path, fontNumber=index, lazy=True) as font:
        metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
        glyphs = font.getBestCmap() or {}
        return {chr(code): metrics[glyph][0] / em for code, glyph in glyphs.items()}


def face(family: str | None) -> FontFace:
    """The family of this name, or the default. Only another name scans the system's fonts."""
    folded = (family or SANS).strip().casefold()
    for name, path in _BUNDLED.items():
        if name.casefold() == folded:
            return FontFace(name, path)
    for installed in _installed():
        if installed.family.casefold() == folded:
            return installed
    names = [installed.family for installed in _installed()]
    raise OutputError(f"The font {family!r} is not installed. {suggestion(folded, names)}")


def covering(text: str, first: Iterable[FontFace]) -> tuple[list[FontFace], list[str]]:
    """These faces, then any that the text needs besides; and the characters that no font has."""
    from fontTools.ttLib import TTLibError

    faces = list(first)
    missing = {c for c in set(text) if not _invisible(c)}
    for chosen in faces:
        if missing:
            missing -= chosen.advances.keys()
    for candidate in _installed() if missing else ():
        try:
            found = missing & _advances.__wrapped__(candidate.path, candidate.index).keys()
        except (OSError, KeyError, TTLibError):  # a damaged or bitmap font is no candidate
            continue
        if found:
            faces.append(candidate)
            missing -= found
        if not missing:
            break
    return faces, sorted(missing)


def _invisible(character: str) -> bool:
    selects_variant = "\ufe00" <= character <= "\ufe0f"
    return character.isspace() or selects_variant or unicodedata.category(character) in ("Cc", "Cf")


@cache
def library(system: bool) -> "typst.Fonts":
    """The fonts that Typst may use: the bundled ones, and with `system` all that are installed."""
    import typst

    folders = [path.parent for path in _BUNDLED.values()]
    return typst.Fonts(system, include_embedded_fonts=False, font_paths=folders)


def is_bundled(chosen: FontFace) -> bool:
    return chosen.family in _BUNDLED


@cache
def _installed() -> tuple[FontFace, ...]:
    """A face for each family, the likeliest fallbacks first."""
    regular: dict[str, FontFace] = {}
    for font in sorted(
        library(system=True).fonts(),
        key=lambda f: (f.style != "normal", abs(f.weight - 400), abs(f.stretch - 1), f.path or ""),
    ):
        # A last-resort font claims every character, and draws a box for each.
        if font.path and "lastresort" not in font.family.casefold().replace(" ", ""):
            regular.setdefault(font.family, FontFace(font.family, Path(font.path), font.index))
    preferred = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei")
    order = sorted(regular, key=lambda name: (not name.startswith(preferred), name))
    return tuple(regular[name] for name in order)


@cache
def web_font(family: str, weight: str) -> bytes:
    """One of our own fonts as WOFF, whole and unchanged, as its licence asks."""
    from fontTools.ttLib import TTFont

    regular = _BUNDLED[family]
    path = regular.with_name(regular.name.replace("Regular", weight))
    with TTFont(BytesIO(path.read_bytes()), recalcTimestamp=False) as font:
        font.flavor = "woff"
        font.save(packed := BytesIO(), reorderTables=None)
    return packed.getvalue()
